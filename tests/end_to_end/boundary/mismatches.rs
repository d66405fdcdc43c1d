//! Declarations in one language that disagree with definitions in the other.

use super::{assert_each_twin, mixed};

const DEFINITIONS: &str = r#"
#include <stddef.h>
struct stats { int min, max; long long sum; };
struct range { int low, high; };
struct named { char name[16]; char kind; };
const long long total = 1;
void count(size_t *out) { *out = 1; }
void fill(struct stats *out) { out->sum = 1; }
int low(struct range range) { return range.low; }
void name(struct named *out) { out->kind = 1; }
int add(int a, int b) { return a ^ b; }
double half(double value) { return value; }
void nothing(void) {}
int from_rust(«int¦long long» value);
int call_rust(void) {
    return from_rust(1); //~ ffi-mismatch
}
"#;

const DECLARATIONS: &str = r#"
#[repr(C)] #[derive(Default)] struct Stats { min: i32, max: i32, sum: «i32¦i64» }
#[repr(C)] struct Range { «high: i32, low: i32¦low: i32, high: i32» }
#[repr(C)] struct Named { name: [u8; «8¦16»], kind: u8 }
extern "C" {
    static total: «i32¦i64»;
    fn count(out: *mut «u32¦usize»);
    fn fill(out: *mut Stats);
    fn low(range: Range) -> i32;
    fn name(out: *mut Named);
    fn add(a: i32«¦, b: i32») -> i32;
    fn half(value: «u64¦f64») -> f64;
    fn nothing()« -> i32¦»;
    fn call_rust() -> i32;
}
#[no_mangle] extern "C" fn from_rust(_: i64) -> i32 { 0 }
pub fn a() { unsafe { count(&mut 0) } } //~ ffi-mismatch
pub fn b() { unsafe { fill(&mut Stats::default()) } } //~ ffi-mismatch
pub fn c() { unsafe { low(Range { low: 0, high: 1 }); } } //~ ffi-mismatch
pub fn d() { unsafe { name(&mut Named { name: [0; «8¦16»], kind: 0 }) } } //~ ffi-mismatch
pub fn e() { unsafe { add(1«¦, 2»); } } //~ ffi-mismatch
pub fn f() { unsafe { half(Default::default()); } } //~ ffi-mismatch
pub fn g() { unsafe { nothing(); } } //~ ffi-mismatch
pub fn h() -> bool { unsafe { total == 1 } } //~ ffi-mismatch
pub fn i() { unsafe { call_rust(); } }
"#;

#[test]
fn each_use_of_a_wrong_declaration_is_an_error() {
    assert_each_twin(&[("src/lib.rs", DECLARATIONS), ("native.c", DEFINITIONS)], mixed);
}

const HEADER_STYLES: &str = r#"
#include <stdarg.h>
enum colour { RED, GREEN };
union value { int number; void *pointer; };
struct hidden { long a; double b; };
struct flags { unsigned a : 1, b : 20; short after; };
struct text { int length; char bytes[]; };
struct head { int type; struct head *next; long private_part[3]; };
struct mixed { union value value; int (*hook)(void *, int); long spare[2]; char last; };
void styles(const char *text, unsigned sign, enum colour colour, struct hidden *a, struct hidden *b,
            struct hidden *c, struct flags *flags, struct text *flexible, struct head *prefix,
            struct mixed mixed, void (*callback)(int), struct head *bytes, _Bool truth) {}
int ignored_result(va_list list, ...) { return 0; }
struct inner { long long wide; };
struct outer { struct inner *inner; };
void deep(struct outer *outer) {}
void unused(long long value) {}
void unordered(struct head *head) {}
"#;

const BINDING_STYLES: &str = r#"
use std::ffi::{c_int, c_long, c_void};
#[repr(C)] pub enum Colour { Red, Green }
#[repr(C)] #[derive(Clone, Copy)] pub union Value { number: c_int, pointer: *mut c_void }
pub enum Empty {}
#[repr(C)] pub struct Unused { _unused: [u8; 0] }
#[repr(C)] pub struct Blob { _bindgen_opaque_blob: [u64; 2] }
#[repr(C)] pub struct Unit<S> { storage: S }
#[repr(C)] pub struct Flags { _align: [u32; 0], _bitfield_1: Unit<[u8; 3]>, after: i16 }
#[repr(C)] pub struct Incomplete<T>(std::marker::PhantomData<T>, [T; 0]);
#[repr(C)] pub struct Text { length: c_int, bytes: Incomplete<i8> }
#[repr(C)] pub struct Prefix { type_: c_int, next: Option<std::ptr::NonNull<Prefix>> }
#[repr(C)] pub struct Mixed {
    value: Value, hook: Option<unsafe extern "C" fn(*mut c_void, c_int) -> c_int>,
    reserved: [c_long; 2], last: u8,
}
#[repr(transparent)] pub struct Sign(i32);
#[repr(C)] pub struct Inner { wide: i32 }
#[repr(C)] pub struct Outer { inner: *mut Inner }
pub struct Unordered { r#type: c_int, next: *mut Unordered }
extern "C" {
    pub fn styles(text: *mut u8, sign: Sign, colour: Colour, a: *mut Empty, b: *const Unused,
        c: &mut Blob, flags: *mut Flags, flexible: *mut Text, prefix: *mut Prefix, mixed: Mixed,
        callback: Option<extern "C" fn()>, bytes: *mut c_void, truth: bool);
    pub fn ignored_result(list: *mut c_void, ...);
    pub fn deep(outer: *mut Outer);
    pub fn unused(value: i32);
    pub fn unordered(head: *mut Unordered);
}
"#;

#[test]
fn a_binding_may_say_less_and_an_unused_mismatch_is_a_warning() {
    let project = mixed(&[("src/lib.rs", BINDING_STYLES), ("native.c", HEADER_STYLES)]);
    let report = project.report(&[]);
    let mismatches = report.findings.iter().filter(|finding| finding.code == "ffi-mismatch");
    let found: Vec<_> = mismatches.map(|it| format!("{}: {}", it.level, it.message)).collect();
    let expected = [
        "`deep`: the field `wide` of `Inner` is `i32` (4 bytes) in Rust, but is `long long` (8 bytes) in C",
        "`unused`: parameter 1 is `i32` (4 bytes) in Rust, but is `long long` (8 bytes) in C",
        "`unordered`: `Unordered` has no fixed layout, for want of `repr(C)`, in Rust, but has one in C",
    ];
    assert_eq!(found, expected.map(|text| format!("warning: Rust and C disagree about {text}")));

    let shown = project.run(&[]).stderr;
    for side in ["pub fn unused(value: i32);", "void unused(long long value) {}"] {
        assert!(shown.contains(side), "{shown}");
    }
}
