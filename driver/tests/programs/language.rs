//! Each `t_` function exercises part of the language, and gives a number that depends on all of it.

use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::ptr::NonNull;
use std::{cell::Cell, hint::black_box};

/// Appends its digit to a log when it is dropped, and then panics if the digit is 9.
struct Noisy<'a>(&'a Cell<u64>, u64);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() * 10 + self.1);
        if self.1 == 9 {
            panic!("nine");
        }
    }
}

fn mix(values: &[u64]) -> u64 {
    values.iter().fold(7, |total, value| total.wrapping_mul(1_000_003).wrapping_add(*value))
}

pub fn t_arithmetic() -> u64 {
    let (a, b, c) = black_box((-77i32, 5u8, 1u128 << 100));
    mix(&[
        (a / 5) as u64,
        (a % 5) as u64,
        (a >> b) as u64,
        (a as u32 >> b) as u64,
        (b << 3u64) as u64,
        !a as u64,
        -a as u64,
        (c / 3 >> 60) as u64,
        a as u8 as u64,
        b as char as u64,
        (a < 3) as u64,
        (!(b > 2) ^ true) as u64,
        (a as i8 as i64 ^ 12) as u64,
    ])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Low = -2,
    Middle,
    High = 300,
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Shape {
    Point,
    Circle(u8),
    Rect { width: u16, height: u64 },
    Nested(Box<Shape>),
}

fn area(shape: &Shape) -> u64 {
    match shape {
        Shape::Point => 1,
        Shape::Circle(radius) if *radius > 3 => *radius as u64 * 3,
        Shape::Circle(_) => 2,
        Shape::Rect { width, height } => *width as u64 * height,
        Shape::Nested(inner) => 1000 + area(inner),
    }
}

pub fn t_enums() -> u64 {
    let nested = Shape::Nested(Box::new(Shape::Rect { width: 3, height: 9 }));
    let copy = nested.clone();
    mix(&[
        area(&nested),
        area(&Shape::Circle(7)),
        area(&Shape::Point),
        (copy == nested) as u64,
        (Shape::Circle(1) < copy) as u64,
        black_box(Level::Middle) as u64,
        Level::High as u64,
        Level::Low.cmp(&Level::High) as u64,
        std::cmp::Ordering::Less as u64,
        (mem::discriminant(&copy) == mem::discriminant(&Shape::Point)) as u64,
    ])
}

#[repr(C)]
struct Header {
    tag: u8,
    length: u32,
    next: *mut Header,
    flag: bool,
}

#[repr(C, packed)]
struct Packed(u8, u64, u16);

#[repr(C, align(32))]
struct Aligned(u8);

#[repr(C)]
union Bits {
    whole: u32,
    bytes: [u8; 4],
}

#[repr(u8)]
enum Tagged {
    Small(u8) = 4,
    Large(u32),
}

pub fn t_layouts() -> u64 {
    let packed = Packed(1, 2, 3);
    let bits = Bits { whole: 0x0403_0201 };
    let tagged = [Tagged::Small(1), Tagged::Large(77)];
    let sizes = [
        size_of::<Header>(),
        mem::offset_of!(Header, next),
        size_of::<Packed>(),
        align_of::<Aligned>(),
        size_of::<Tagged>(),
        size_of::<Option<NonNull<u8>>>(),
        size_of::<Option<Box<[u8]>>>(),
        size_of::<Option<Cell<&u8>>>(),
        size_of::<Option<fn()>>(),
        size_of::<(u8, u32, u8)>(),
        size_of::<Result<u8, std::convert::Infallible>>(),
        size_of::<Level>(),
        size_of_val("four"),
    ];
    unsafe {
        mix(&sizes.map(|size| size as u64))
            ^ mix(&[
                (&raw const packed.1).read_unaligned(),
                bits.bytes[2] as u64,
                *(&raw const tagged[1]).cast::<u8>() as u64,
                mem::transmute::<[u16; 2], u32>([1, 2]) as u64,
            ])
    }
}

struct Parts {
    first: Box<u64>,
    second: Box<u64>,
    count: u64,
    pair: (u64, u64),
}

fn apply(f: impl FnOnce() -> u64) -> u64 {
    f()
}

pub fn t_closures() -> u64 {
    let mut parts = Parts { first: Box::new(1), second: Box::new(2), count: 3, pair: (4, 5) };
    let mut step = |by| {
        parts.count += by;
        parts.pair.1 *= by;
        parts.pair.0
    };
    let seen = step(2) + step(3);
    let moved = apply(|| {
        let inner = || {
            let (a, b) = (parts.first, parts.second);
            *a * 10 + *b
        };
        parts.count += 1;
        inner() + parts.pair.1
    });
    let copied = apply(move || parts.count * 100 + parts.pair.0 + parts.pair.1);
    let pointers: [fn(u64) -> Option<u64>; 3] = [Some, |x| x.checked_sub(9), |x| Some(x * 2)];
    let owner = Box::new(6);
    let twice = move || *owner * 2;
    mix(&[
        seen,
        moved,
        copied,
        pointers.iter().filter_map(|f| f(4)).sum(),
        apply(twice.clone()),
        apply(&twice),
        apply(twice),
    ])
}

trait Named {
    const ID: u64;
    type Part: Into<u64>;
    fn part(&self) -> Self::Part;
    fn code(&self) -> u64 {
        Self::ID * 100 + self.part().into()
    }
}

impl Named for u8 {
    const ID: u64 = 1;
    type Part = u8;
    fn part(&self) -> u8 {
        *self
    }
}

impl<T: Named, const N: usize> Named for [T; N] {
    const ID: u64 = T::ID + N as u64;
    type Part = T::Part;
    fn part(&self) -> T::Part {
        self[N - 1].part()
    }
}

trait Doubled {
    fn doubled(&self) -> u64;
}

impl<T: Named> Doubled for T {
    fn doubled(&self) -> u64 {
        self.code() * 2
    }
}

impl Doubled for Level {
    fn doubled(&self) -> u64 {
        5
    }
}

fn evens(limit: u64) -> impl Iterator<Item = u64> {
    (0..limit).filter(|n| n % 2 == 0)
}

pub fn t_traits() -> u64 {
    mix(&[7u8.code(), [[1u8, 2], [3, 4], [5, 6]].doubled(), Level::Low.doubled(), evens(9).sum()])
}

trait Base {
    fn base(&self) -> u64;
}

trait Derived: Base {
    fn bump(&mut self, by: u64) -> u64 {
        self.base() + by
    }
    fn finish(self: Box<Self>) -> u64;
}

impl Base for Noisy<'_> {
    fn base(&self) -> u64 {
        self.1
    }
}

impl Derived for Noisy<'_> {
    fn finish(self: Box<Self>) -> u64 {
        self.1 * 2
    }
}

impl Base for u128 {
    fn base(&self) -> u64 {
        *self as u64
    }
}

struct Tail<T: ?Sized> {
    head: u8,
    tail: T,
}

pub fn t_trait_objects() -> u64 {
    let log = Cell::new(0);
    let mut object: Box<dyn Derived> = Box::new(Noisy(&log, 3));
    let (bumped, base) = (object.bump(4), (&*object as &dyn Base).base());
    let finished = object.finish();
    drop(Box::new(Noisy(&log, 4)) as Box<dyn Derived>);
    let noisy = Noisy(&log, 5);
    let once: Box<dyn FnOnce(u64) -> u64> = Box::new(move |by| {
        let kept = noisy;
        kept.1 + by
    });
    let mut total = 0;
    let mut adder: Box<dyn FnMut(u64)> = Box::new(|by| total += by);
    adder(2);
    drop(adder);
    let wide: Box<Tail<dyn Base>> = Box::new(Tail { head: 1, tail: 40u128 });
    let slice: &Tail<[u16]> = &Tail { head: 2, tail: [7, 8, 9] };
    let mut items: Box<dyn Iterator<Item = u64>> = Box::new(evens(7));
    mix(&[
        bumped,
        base,
        finished,
        once(1),
        total,
        wide.tail.base() + wide.head as u64,
        size_of_val(&*wide) as u64,
        slice.tail[2] as u64,
        size_of_val(slice) as u64,
        items.nth(1).unwrap(),
        items.sum(),
        log.get(),
    ])
}

pub fn t_drop_order() -> u64 {
    let log = Cell::new(0);
    let noisy = |digit| Noisy(&log, digit);
    {
        let _array = [noisy(1), noisy(2)];
        let pair = (noisy(3), Some(Box::new(noisy(4))));
        let _kept = ManuallyDrop::new(noisy(8));
        let _never = MaybeUninit::new(noisy(8));
        let mut replaced = noisy(5);
        if black_box(true) {
            drop(pair.0);
        }
        replaced = noisy(6);
        let boxed = Box::new((noisy(7), noisy(1)));
        let _moved = boxed.1;
        black_box(&replaced);
    }
    log.get()
}

pub fn t_unwinding() -> u64 {
    let log = Cell::new(0);
    let noisy = |digit| Noisy(&log, digit);
    let fails = |body: &dyn Fn()| catch_unwind(AssertUnwindSafe(body)).is_err() as u64;
    let failures = [
        fails(&|| drop((noisy(1), noisy(9), noisy(2)))),
        fails(&|| drop([noisy(3), noisy(9), noisy(4)])),
        fails(&|| {
            let _guard = noisy(5);
            black_box([1, 2])[black_box(2)];
        }),
        fails(&|| {
            let _guard = noisy(6);
            black_box(1 / black_box(0));
        }),
        fails(&|| assert_eq!(noisy(7).1, 7)),
        fails(&|| drop(Box::new(Ok::<_, u8>((noisy(9), noisy(8)))))),
    ];
    mix(&failures) ^ log.get()
}

const fn fibonacci(n: u32) -> u64 {
    if n < 2 {
        n as u64
    } else {
        fibonacci(n - 1) + fibonacci(n - 2)
    }
}

struct Link {
    value: u64,
    next: Option<&'static Link>,
}

const TABLE: [(u8, &str); 2] = [(1, "one"), (2, "three")];
struct Wide([u8; if <(u8, u8)>::SLOTS > 1 { fibonacci(6) as usize } else { 0 }]);

const FRESH: Cell<u64> = Cell::new(4);
static RING: Link = Link { value: 5, next: Some(&Link { value: 6, next: Some(&RING) }) };
static HOOK: fn(u32) -> u64 = fibonacci;
static mut COUNTS: &mut [u64] = &mut [1, 2, 3];

pub fn t_constants() -> u64 {
    FRESH.set(9);
    let promoted: &'static [u64] = &[10, 20 + 1];
    let zeros = [0u32; 100];
    let sevens = [7u16; size_of::<u64>() * fibonacci(5) as usize];
    let sevens: [u16; size_of::<u64>() * fibonacci(5) as usize] = black_box(sevens);
    let wide = Wide([3; 8]);
    unsafe { COUNTS[1] += 40 };
    mix(&[
        const { fibonacci(10) },
        TABLE[1].1.len() as u64,
        FRESH.get(),
        RING.next.unwrap().next.unwrap().value,
        HOOK(6),
        promoted[1],
        unsafe { COUNTS[1] },
        zeros[99] as u64,
        sevens[39] as u64,
        wide.0[7] as u64,
        b"ab"[1] as u64,
        c"abc".count_bytes() as u64,
        i8::MIN as u64,
        u32::BITS as u64,
    ])
}

pub fn t_patterns() -> u64 {
    let classify = |items: &[u64]| match items {
        [] => 0,
        [only] => *only,
        [first, middle @ .., last] => {
            first + last * 10 + middle.len() as u64 * 100 + middle.first().unwrap_or(&0) * 1000
        }
    };
    let [head, rest @ ..] = [Box::new(1), Box::new(2), Box::new(3)];
    let word = match black_box("two") {
        "one" => 1,
        "two" => 2,
        _ => 3,
    };
    let range = match black_box(-5i16) {
        i16::MIN..-5 => 1,
        -5..=0 => 2,
        _ => 3,
    };
    let labelled = 'outer: loop {
        for n in 1.. {
            if n * n > 50 {
                break 'outer n;
            }
        }
    };
    mix(&[
        classify(&[]),
        classify(&[4]),
        classify(&[1, 2, 3, 4]),
        *head + *rest[1],
        word,
        range,
        labelled,
    ])
}

trait Container {
    type Item<'a>: Into<u64>
    where
        Self: 'a;
    const SLOTS: usize = 2;
    fn first(&self) -> Self::Item<'_>;
    fn all(&self) -> impl Iterator<Item = u64> {
        std::iter::once(self.first().into())
    }
}

impl Container for (u8, u8) {
    type Item<'a> = u8;
    fn first(&self) -> u8 {
        self.1
    }
}

struct Buffer<T = u16, const N: usize = 3>([T; N]);

impl<T: Copy + Into<u64>, const N: usize> std::ops::Index<u8> for Buffer<T, N> {
    type Output = T;
    fn index(&self, index: u8) -> &T {
        &self.0[index as usize % N]
    }
}

#[derive(Clone, Copy, Default)]
struct Metres(u64);

impl std::ops::Add for Metres {
    type Output = Metres;
    fn add(self, other: Metres) -> Metres {
        Metres(self.0 + other.0)
    }
}

impl std::ops::AddAssign<u8> for Metres {
    fn add_assign(&mut self, other: u8) {
        self.0 += other as u64
    }
}

impl std::ops::Deref for Metres {
    type Target = u64;
    fn deref(&self) -> &u64 {
        &self.0
    }
}

impl From<Metres> for u64 {
    fn from(metres: Metres) -> u64 {
        metres.0
    }
}

fn compose<A, B, C>(f: impl Fn(A) -> B, g: impl Fn(B) -> C) -> impl Fn(A) -> C {
    move |x| g(f(x))
}

fn lend<F>(f: F) -> u64
where
    F: for<'a> Fn(&'a [u64]) -> &'a u64,
{
    *f(&[4, 5])
}

pub fn t_generics() -> u64 {
    struct Guard<'a, T>(&'a mut T, T);
    impl<T> Drop for Guard<'_, T> {
        fn drop(&mut self) {
            mem::swap(self.0, &mut self.1)
        }
    }
    let mut length = Metres::default() + Metres(3);
    length += 4;
    drop(Guard(&mut length, Metres(11)));
    let buffer: Buffer = Buffer([1, 2, 3]);
    let slots = [9u64; <(u8, u8)>::SLOTS];
    mix(&[
        (1, 2).all().sum(),
        buffer[4].into(),
        length.pow(2),
        compose(Metres, u64::from)(8),
        lend(|items| &items[1]),
        slots.len() as u64,
    ])
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Point {
    x: u32,
    y: u64,
}

extern "C" fn shift(mut point: Point, by: u8) -> Point {
    point.x += by as u32;
    point
}

pub fn t_function_pointers() -> u64 {
    let start = Point { x: 1, y: 2 };
    let erased = black_box(shift as *const ());
    let restored: extern "C" fn(Point, u8) -> Point = unsafe { mem::transmute(erased) };
    let maybe: Option<unsafe fn(*const u64) -> u64> = Some(std::ptr::read);
    mix(&[restored(start, 5).x as u64, start.x as u64, unsafe { maybe.unwrap()(&start.y) }])
}

macro_rules! shadowed {
    ($outer:expr) => {{
        let pair = (Box::new($outer), Box::new(2));
        apply(move || *pair.0 * 10 + *pair.1)
    }};
}

pub fn t_shadowed_captures() -> u64 {
    let pair = (3, 4);
    let first = apply(move || pair.0 * 10 + pair.1);
    let pair = (5, 6);
    let second = match Some(pair) {
        Some(pair) if apply(|| pair.0 + pair.1) > 3 => apply(move || pair.1 * 10 + pair.0),
        _ => 0,
    };
    mix(&[first, second, shadowed!(7)])
}
