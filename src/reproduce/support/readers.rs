    /// Reads the bytes of a value.
    pub fn touch<T: ?Sized>(value: &T) {
        let bytes = value as *const T as *const std::mem::MaybeUninit<u8>;
        for offset in 0..std::mem::size_of_val(value) {
            unsafe { bytes.add(offset).read_volatile() };
        }
    }

    static NOTED: std::sync::Mutex<(usize, usize)> = std::sync::Mutex::new((0, 0));

    /// The target of a reference that the program could go on using.
    pub fn note<T: ?Sized>(target: &T) {
        *NOTED.lock().unwrap() = extent(target);
    }

    fn extent<T: ?Sized>(target: &T) -> (usize, usize) {
        let start = target as *const T as *const u8 as usize;
        (start, start + std::mem::size_of_val(target))
    }

    pub fn touch_noted() {
        let (first, last) = *NOTED.lock().unwrap();
        touch(unsafe { std::slice::from_raw_parts(first as *const std::mem::MaybeUninit<u8>, last - first) })
    }

    /// The bytes of a value that has no padding. Valgrind only reports those that a branch depends on.
    pub fn bytes<T: ?Sized>(value: &T) -> Vec<u8> {
        let start = value as *const T as *const u8;
        let read = |offset| match unsafe { start.add(offset).read_volatile() } {
            0 => std::hint::black_box(0),
            byte => byte,
        };
        quietly(|| (0..std::mem::size_of_val(value)).map(read).collect())
    }

    /// Formats an error and each of its sources.
    pub fn report(error: &dyn std::error::Error) {
        let _ = (format!("{error}"), format!("{error:?}"));
        error.source().into_iter().for_each(report)
    }

    /// Reads a value and all that it owns or refers to.
    pub fn inspect<T: ?Sized + Inspect>(value: &T) {
        value.read_all()
    }

    pub trait Inspect {
        fn read_all(&self);
    }

    macro_rules! inspected {
        ($([$($generics:tt)*] $ty:ty => |$it:ident| $body:expr;)*) => {$(
            impl<$($generics)*> Inspect for $ty {
                fn read_all(&self) {
                    let $it = self;
                    $body;
                }
            }
        )*};
        ($($ty:ident)*) => { inspected! { $([] $ty => |it| bytes(it);)* } };
    }

    inspected!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
    inspected! {
        [] bool => |it| require(bytes(it)[0] < 2, "a `bool` is neither 0 nor 1");
        [] char => |it| require(std::char::from_u32(std::hint::black_box(*it as u32)).is_some(), "a `char` is invalid");
        [] str => |it| require(std::str::from_utf8(&bytes(it)).is_ok(), "a `str` is not UTF-8");
        [] String => |it| inspect::<str>(it);
        ['a, T: ?Sized + Inspect] &'a T => |it| inspect::<T>(it);
        ['a, T: ?Sized + Inspect] &'a mut T => |it| inspect::<T>(it);
        [T: ?Sized + Inspect] Box<T> => |it| inspect::<T>(it);
        [T: Inspect] [T] => |it| it.iter().take(if std::mem::size_of::<T>() == 0 { 1 } else { usize::MAX }).for_each(inspect);
        [T: Inspect, const N: usize] [T; N] => |it| inspect::<[T]>(it);
        [T: Inspect] Vec<T> => |it| inspect::<[T]>(it);
        [T: Inspect] Option<T> => |it| it.iter().for_each(inspect);
        [T: Inspect, E: Inspect] Result<T, E> => |it| it.as_ref().map_or_else(inspect, inspect);
        [] () => |it| ();
        [A: Inspect] (A,) => |it| inspect(&it.0);
        [A: Inspect, B: Inspect] (A, B) => |it| (inspect(&it.0), inspect(&it.1));
        [A: Inspect, B: Inspect, C: Inspect] (A, B, C) => |it| inspect(&(&it.0, (&it.1, &it.2)));
        [A: Inspect, B: Inspect, C: Inspect, D: Inspect] (A, B, C, D) => |it| inspect(&(&it.0, &it.1, (&it.2, &it.3)));
    }

    pub fn with_capacity<T>(capacity: usize, items: Vec<T>) -> Vec<T> {
        let mut roomy = Vec::with_capacity(capacity);
        roomy.extend(items);
        roomy
    }

    pub fn c_string(bytes: &[u8]) -> std::ffi::CString {
        std::ffi::CString::from_vec_with_nul(bytes.to_vec()).unwrap()
    }

    pub fn fill<T>(places: &mut [T], items: Box<[T]>) {
        places.iter_mut().zip(Vec::from(items)).for_each(|(place, item)| *place = item)
    }

    /// Lends a value for as long as `owner` keeps it.
    pub fn lend<T: ?Sized>(owner: &mut Option<Box<T>>, value: Box<T>) -> &mut T {
        owner.insert(value)
    }

    /// Formats a value, into a writer that may fail.
    pub fn show<T: ?Sized>(value: &T, method: fn(&T, &mut std::fmt::Formatter) -> std::fmt::Result) -> std::fmt::Result {
        struct Shown<'a, T: ?Sized + 'a>(&'a T, fn(&T, &mut std::fmt::Formatter) -> std::fmt::Result);
        impl<'a, T: ?Sized> std::fmt::Display for Shown<'a, T> {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                (self.1)(self.0, out)
            }
        }
        struct Writer;
        impl std::fmt::Write for Writer {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                inspect(text);
                may_call_back();
                happens(Fault::FailedWrite, 1).map_or(Ok(()), |_| Err(std::fmt::Error))
            }
        }
        std::fmt::write(&mut Writer, std::format_args!("{}", Shown(value, method)))
    }

    /// Moves a value to `place`, where it is never dropped.
    pub unsafe fn relocate<T: ?Sized>(value: Box<T>, place: *mut u8) -> *mut T {
        let (size, mut value) = (std::mem::size_of_val::<T>(&value), Box::into_raw(value));
        std::ptr::copy_nonoverlapping(value as *const u8, place, size);
        *(&mut value as *mut *mut T as *mut *mut u8) = place;
        value
    }

    /// No allocator has returned the address of the result.
    pub fn like_a_static<'a, T: ?Sized>(value: Box<T>) -> &'a mut T {
        let layout = std::alloc::Layout::for_value::<T>(&value);
        let (whole, offset) = std::alloc::Layout::new::<u64>().extend(layout).unwrap();
        unsafe { &mut *relocate(value, std::alloc::alloc(whole).add(offset)) }
    }

    pub fn unchanged<T: ?Sized>(value: &T, before: &[u8]) {
        require(bytes(value) == before, "the target of a `&` has changed")
    }

    /// For an enum with no fields.
    pub fn one_of<T>(value: &T, variants: &[T]) {
        require(variants.iter().any(|it| bytes(it) == bytes(value)), "an enum has none of its variants")
    }
