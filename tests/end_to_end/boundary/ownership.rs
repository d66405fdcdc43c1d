//! Who frees what, when a pointer goes from one language to the other.

use super::{assert_each_twin, mixed};

const OWNERSHIP_C: &str = r#"
#include <stdlib.h>
#include <string.h>
void rust_release(int *);
char *c_name(void) { return strdup("name"); }
void c_consume(int *value) {
    «free¦rust_release»(value); //~ mismatched-free
}
int c_make(int **out) { return (*out = calloc(1, sizeof **out)) ? 0 : -1; }
int c_maybe(int flag, int *out) { if (flag) *out = 1; return flag; }
struct watcher { const char *name; };
struct watcher *c_watch(const char *name) {
    struct watcher *it = malloc(sizeof *it);
    if (!it) abort();
    it->name = name;
    return it;
}
int c_poll(struct watcher *it) {
    return *it->name; //~ use-after-free
}
void c_call(void (*visit)(void)) { visit(); }
int c_first(const char *text) { return *text; }
void c_each(int count, void (*visit)(void *, int), void *data) {
    for (int index = 0; index < count; index++) visit(data, index);
}
"#;

const OWNERSHIP_RS: &str = r#"
use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::mem::MaybeUninit;
extern "C" {
    fn free(block: *mut c_void);
    fn c_name() -> *mut c_char;
    fn c_consume(value: *mut c_int);
    fn c_make(out: *mut *mut c_int) -> c_int;
    fn c_maybe(flag: c_int, out: *mut c_int) -> c_int;
    fn c_watch(name: *const c_char) -> *mut c_void;
    fn c_poll(watcher: *mut c_void) -> c_int;
    fn c_call(visit: extern "C" fn());
    fn c_first(text: *const c_char) -> c_int;
    fn c_each(count: c_int, visit: extern "C" fn(*mut c_void, c_int), data: *mut c_void);
}
#[no_mangle]
unsafe extern "C" fn rust_release(value: *mut c_int) { drop(Box::from_raw(value)) }
pub fn c_frees_a_box() { unsafe { c_consume(Box::into_raw(Box::new(1))) } }
pub fn rust_frees_a_block() { unsafe {
    let name = c_name();
    if name.is_null() { return }
    «drop(CString::from_raw(name))¦free(name.cast())»; //~ mismatched-free
} }
pub fn a_null_result() -> usize { unsafe {
    let name = c_name();
    «¦if name.is_null() { return 0 }»
    let length = CStr::from_ptr(name).count_bytes(); //~ null-deref
    free(name.cast());
    length
} }
pub fn an_owning_out_parameter() { unsafe {
    let mut made = std::ptr::null_mut();
    if c_make(&mut made) != 0 { return }
    free(made.cast());
    «free(made.cast());¦» //~ double-free
} }
pub fn an_unwritten_out_parameter(flag: bool) -> c_int { unsafe {
    let mut value = MaybeUninit::uninit();
    if c_maybe(flag.into(), value.as_mut_ptr()) == 0 { «¦return 0» }
    value.assume_init() //~ uninit-read
} }
pub fn a_kept_pointer() { unsafe {
    let name = CString::new("name").unwrap();
    let watcher = c_watch(name.as_ptr());
    «drop(name);¦»
    c_poll(watcher);
    free(watcher);
} }
pub fn a_lent_string() { unsafe {
    let text = CString::new("text").unwrap().into_raw(); //~ memory-leak
    c_first(text);
    «¦drop(CString::from_raw(text));»
} }
extern "C" fn add(data: *mut c_void, value: c_int) {
    unsafe { *data.cast::<c_int>() ^= value } //~ use-after-scope
}
pub fn user_data(count: c_int) {
    «let data: *mut c_int = { let mut sum = 0; &mut sum };¦let mut sum = 0; let data: *mut c_int = &mut sum;»
    unsafe { c_each(count, add, data.cast()) }
}
extern "«C-unwind¦C»" fn fail(data: *mut c_void, _: c_int) {
    drop(unsafe { Box::from_raw(data.cast::<c_int>()) });
    panic!()
}
extern "C-unwind" {
    #[link_name = "c_each"]
    fn c_each_unwinding(count: c_int, visit: *const (), data: *mut c_void);
}
pub fn a_panic_aborts_unless_the_abi_unwinds() {
    let mut owner = Box::new(1);
    unsafe { c_each_unwinding(1, fail as *const (), (&raw mut *owner).cast()) }
} //~ double-free
pub fn a_panic_may_not_come_back_through_c() { unsafe {
    let data = Box::into_raw(Box::new(1)).cast();
    c_each(1, std::mem::transmute(fail as *const ()), data) //~ invalid-value
} }
pub fn a_callers_callback_aborts(visit: extern "C" fn()) { unsafe { c_call(visit) } }
"#;

#[test]
fn ownership_crosses_in_both_directions() {
    assert_each_twin(&[("src/lib.rs", OWNERSHIP_RS), ("native.c", OWNERSHIP_C)], mixed);
}

#[test]
fn units_and_symbols_link_into_one_program() {
    let first = "static int table[2]; static int *pick(void) { return table; }
        const int limit = 4;
        int *first_table(void) { return pick(); }";
    let second = "static int table[4]; static int *pick(void) { return table; }
        extern int RUST_INDEX; int exported(void);
        int *second_table(void) { return pick(); }
        int second_read(void) {
            return table[RUST_INDEX + exported()]; //~ out-of-bounds
        }";
    let main = r#"
        extern "C" {
            static limit: i32;
            #[link_name = "«first¦second»_table"]
            fn table() -> *mut i32;
            fn first_table() -> *mut i32;
            fn second_read() -> i32;
        }
        #[no_mangle]
        static RUST_INDEX: i32 = 2;
        #[export_name = "exported"]
        extern "C" fn renamed() -> i32 { «2¦1» }
        pub fn last() -> i32 {
            unsafe { *first_table() ^ *table().add(3) } //~ out-of-bounds
        }
        pub fn by_limit() -> u8 {
            unsafe { *[0; «4¦5»].as_ptr().add(limit as usize) } //~ out-of-bounds
        }
        pub fn through_c() -> i32 { unsafe { second_read() } }"#;
    assert_each_twin(&[("src/lib.rs", main), ("first.c", first), ("second.c", second)], mixed);
}
