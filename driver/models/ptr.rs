//! Raw pointers and `NonNull`.

use core::marker::PhantomData;

use crate::builtin;
use crate::guess::{any_below, guesses};

crate::declare_of!();

pub fn null<T>() -> *const T {
    0 as *const T
}
pub fn null_mut<T>() -> *mut T {
    0 as *mut T
}
pub fn dangling<T>() -> *const T {
    dangling_mut()
}
pub fn dangling_mut<T>() -> *mut T {
    builtin::align_of::<T>() as *mut T
}
pub fn without_provenance<T>(address: usize) -> *const T {
    without_provenance_mut(address)
}
pub fn without_provenance_mut<T>(address: usize) -> *mut T {
    builtin::without_provenance(address)
}
pub fn with_exposed_provenance<T>(address: usize) -> *const T {
    with_exposed_provenance_mut(address)
}
pub fn with_exposed_provenance_mut<T>(address: usize) -> *mut T {
    builtin::with_exposed_provenance(address)
}
pub fn from_ref<T: ?Sized>(value: &T) -> *const T {
    builtin::reinterpret(value)
}
pub fn from_mut<T: ?Sized>(value: &mut T) -> *mut T {
    builtin::reinterpret(value)
}
pub fn slice_from_raw_parts<T>(data: *const T, length: usize) -> *const [T] {
    builtin::with_length::<[T]>(data as *const u8, length)
}
pub fn slice_from_raw_parts_mut<T>(data: *mut T, length: usize) -> *mut [T] {
    builtin::with_length(data as *const u8, length)
}
pub fn eq<T: ?Sized>(a: *const T, b: *const T) -> bool {
    a == b
}
pub fn addr_eq<T: ?Sized, U: ?Sized>(a: *const T, b: *const U) -> bool {
    a as *const u8 == b as *const u8
}
pub unsafe fn read<T>(from: *const T) -> T {
    builtin::require_aligned(from);
    builtin::read_out(from)
}
pub unsafe fn read_unaligned<T>(from: *const T) -> T {
    builtin::read(from)
}
pub unsafe fn read_volatile<T>(from: *const T) -> T {
    read(from)
}
pub unsafe fn write<T>(to: *mut T, value: T) {
    builtin::require_aligned(to);
    builtin::write(to, value)
}
pub unsafe fn write_unaligned<T>(to: *mut T, value: T) {
    builtin::write(to, value)
}
pub unsafe fn write_volatile<T>(to: *mut T, value: T) {
    write(to, value)
}
pub unsafe fn write_bytes<T>(to: *mut T, byte: u8, count: usize) {
    builtin::fill(to, byte, fitting::<T>(count));
    builtin::require_aligned(to)
}
pub unsafe fn copy<T>(from: *const T, to: *mut T, count: usize) {
    builtin::shift(from, to, fitting::<T>(count));
    builtin::require_aligned(from);
    builtin::require_aligned(to)
}
pub unsafe fn copy_nonoverlapping<T>(from: *const T, to: *mut T, count: usize) {
    builtin::copy(from, to, fitting::<T>(count));
    builtin::require_aligned(from);
    builtin::require_aligned(to);
    builtin::require_apart(from, to, count);
    builtin::vacate(from, count)
}
pub unsafe fn drop_in_place<T: ?Sized>(value: *mut T) {
    builtin::require_aligned(value);
    builtin::touch(value);
    builtin::drop_in_place(value)
}

/// For a proof, faults unless so many elements are initialised. A run goes on until one is read, as
/// real code does.
pub fn require_initialised<T>(first: *const T, count: usize) {
    if builtin::size_of::<T>() != 0 && guesses() {
        builtin::forget(builtin::read(step(first, any_below(count))));
        // Only the other branch goes on, so that the rest of the proof has no element picked out.
        builtin::halt()
    }
}

/// A count whose size in bytes wrapped would look like a small one.
pub fn fitting<T>(count: usize) -> usize {
    let wraps = builtin::mul_overflows(count, builtin::size_of::<T>());
    builtin::require(!wraps, "a number of elements is too large for the address space");
    count
}

pub unsafe fn replace<T>(place: *mut T, value: T) -> T {
    let old = read(place);
    builtin::write(place, value);
    old
}

pub unsafe fn swap<T>(a: *mut T, b: *mut T) {
    builtin::require_aligned(a);
    builtin::require_aligned(b);
    exchange_untyped(a, b)
}

/// Where another type shares the memory, the padding of `T` may hold its data. No variable of `T` keeps that.
fn exchange_untyped<T>(a: *mut T, b: *mut T) {
    let (size, align) = (builtin::size_of::<T>(), builtin::align_of::<T>());
    if size == 0 || !builtin::is_punned::<T>() {
        return exchange(a, b);
    }
    let spare = builtin::allocate(size, align) as *mut T;
    builtin::copy(a, spare, 1);
    builtin::copy(b, a, 1);
    builtin::copy(spare, b, 1);
    builtin::free(spare as *mut u8, size, align)
}

pub fn exchange<T>(a: *mut T, b: *mut T) {
    let (first, second) = (builtin::read_bytes(a), builtin::read_bytes(b));
    builtin::write(a, second);
    builtin::write(b, first);
}

pub unsafe fn swap_nonoverlapping<T>(a: *mut T, b: *mut T, count: usize) {
    for index in 0..count {
        exchange_untyped(step(a, index), step(b, index));
    }
    builtin::require_aligned(a);
    builtin::require_aligned(b);
    builtin::require_apart(a, b, count)
}

fn distance<T>(end: *const T, start: *const T) -> isize {
    let (bytes, size) =
        (builtin::sub(end as isize, start as isize), builtin::size_of::<T>() as isize);
    let count = bytes / size;
    builtin::require_ahead(start as *const u8, bytes);
    builtin::require(
        builtin::mul(count, size) == bytes,
        "two pointers are no whole number of elements apart",
    );
    count
}

/// A count that is the distance to another block must not lead a proof there.
fn plain(count: usize) -> usize {
    without_provenance::<u8>(count) as usize
}

pub fn step<T>(pointer: *const T, count: usize) -> *mut T {
    builtin::offset(pointer, builtin::mul(count, builtin::size_of::<T>()))
}

/// The methods that all three kinds of pointer have. `$raw` and `$wrap` convert to and from `*mut
/// T`.
macro_rules! shared_methods {
    ($owner:ty, $pointer:ty, $other:ty, $raw:expr, $wrap:expr) => {
        impl<T: ?Sized> $owner {
            pub fn cast<U>(this: $pointer) -> $other {
                builtin::reinterpret($raw(this) as *mut U)
            }
            pub unsafe fn byte_add(this: $pointer, count: usize) -> $pointer {
                builtin::require_ahead($raw(this) as *const u8, count);
                $wrap(builtin::offset($raw(this), count))
            }
            pub unsafe fn byte_sub(this: $pointer, count: usize) -> $pointer {
                builtin::require_behind($raw(this) as *const u8, count);
                $wrap(builtin::offset($raw(this), builtin::sub(0, count)))
            }
            pub unsafe fn byte_offset_from<U, P>(this: $pointer, origin: P) -> isize {
                distance($raw(this) as *const u8, builtin::address(origin))
            }
            pub unsafe fn byte_offset(this: $pointer, count: isize) -> $pointer {
                builtin::require_ahead($raw(this) as *const u8, count);
                $wrap(builtin::offset($raw(this), count as usize))
            }
        }

        impl<T> $owner {
            pub unsafe fn add(this: $pointer, count: usize) -> $pointer {
                builtin::require_ahead($raw(this), count);
                $wrap(step($raw(this), count))
            }
            pub unsafe fn sub(this: $pointer, count: usize) -> $pointer {
                builtin::require_behind($raw(this), count);
                $wrap(step($raw(this), builtin::sub(0, count)))
            }
            pub unsafe fn offset(this: $pointer, count: isize) -> $pointer {
                builtin::require_ahead($raw(this), count);
                $wrap(step($raw(this), count as usize))
            }
            pub unsafe fn offset_from<P>(this: $pointer, origin: P) -> isize {
                distance($raw(this), builtin::reinterpret(origin))
            }
            pub unsafe fn offset_from_unsigned<P>(this: $pointer, origin: P) -> usize {
                let count = Self::offset_from(this, origin);
                builtin::require(count >= 0, "`offset_from_unsigned` is given a later origin");
                count as usize
            }
            pub fn align_offset(this: $pointer, align: usize) -> usize {
                if !align.is_power_of_two() {
                    builtin::panic()
                }
                let gap = ($raw(this) as usize).wrapping_neg() & (align - 1);
                match builtin::size_of::<T>() {
                    _ if gap == 0 => 0,
                    size if size.is_power_of_two() && gap % size == 0 => gap / size,
                    size if size.is_power_of_two() || size == 0 => usize::MAX,
                    _ => builtin::unsupported(
                        "`align_offset` for a type whose size is no power of two",
                    ),
                }
            }
            pub fn is_aligned(this: $pointer) -> bool {
                $raw(this) as usize & (builtin::align_of::<T>() - 1) == 0
            }
            pub unsafe fn read(this: $pointer) -> T {
                read($raw(this))
            }
            pub unsafe fn read_unaligned(this: $pointer) -> T {
                builtin::read($raw(this))
            }
            pub unsafe fn read_volatile(this: $pointer) -> T {
                read($raw(this))
            }
            pub unsafe fn copy_to<P>(this: $pointer, to: P, count: usize) {
                copy($raw(this), builtin::reinterpret(to), count)
            }
            pub unsafe fn copy_to_nonoverlapping<P>(this: $pointer, to: P, count: usize) {
                copy_nonoverlapping($raw(this), builtin::reinterpret(to), count)
            }
        }
    };
}

macro_rules! raw_methods {
    ($pointer:ty) => {
        impl<T: ?Sized> Of<$pointer> {
            pub fn is_null(this: $pointer) -> bool {
                this as *const u8 == 0 as *const u8
            }
            pub fn addr(this: $pointer) -> usize {
                this as *const u8 as usize
            }
            pub fn expose_provenance(this: $pointer) -> usize {
                builtin::expose(this as *const u8)
            }
            pub fn with_addr(this: $pointer, address: usize) -> $pointer {
                builtin::with_address(this, address)
            }
            pub fn map_addr(this: $pointer, f: impl FnOnce(usize) -> usize) -> $pointer {
                Self::with_addr(this, f(Self::addr(this)))
            }
            pub fn wrapping_byte_add(this: $pointer, count: usize) -> $pointer {
                builtin::offset(this, plain(count))
            }
            pub fn wrapping_byte_sub(this: $pointer, count: usize) -> $pointer {
                builtin::offset(this, builtin::sub(0, plain(count)))
            }
            pub fn wrapping_byte_offset(this: $pointer, count: isize) -> $pointer {
                builtin::offset(this, plain(count as usize))
            }
            pub unsafe fn as_ref<'a>(this: $pointer) -> Option<&'a T> {
                if Self::is_null(this) { None } else { Some(&*this) }
            }
        }

        impl<T> Of<$pointer> {
            pub fn wrapping_add(this: $pointer, count: usize) -> $pointer {
                step(this, plain(count))
            }
            pub fn wrapping_sub(this: $pointer, count: usize) -> $pointer {
                step(this, builtin::sub(0, plain(count)))
            }
            pub fn wrapping_offset(this: $pointer, count: isize) -> $pointer {
                step(this, plain(count as usize))
            }
        }
    };
}

macro_rules! writing_methods {
    ($owner:ty, $pointer:ty, $raw:expr) => {
        impl<T: ?Sized> $owner {
            pub unsafe fn drop_in_place(this: $pointer) {
                drop_in_place($raw(this))
            }
        }

        impl<T> $owner {
            pub unsafe fn write(this: $pointer, value: T) {
                write($raw(this), value)
            }
            pub unsafe fn write_unaligned(this: $pointer, value: T) {
                builtin::write($raw(this), value)
            }
            pub unsafe fn write_volatile(this: $pointer, value: T) {
                write($raw(this), value)
            }
            pub unsafe fn write_bytes(this: $pointer, byte: u8, count: usize) {
                write_bytes($raw(this), byte, count)
            }
            pub unsafe fn replace(this: $pointer, value: T) -> T {
                replace($raw(this), value)
            }
            pub unsafe fn swap(this: $pointer, other: $pointer) {
                swap($raw(this), $raw(other))
            }
            pub unsafe fn copy_from<P>(this: $pointer, from: P, count: usize) {
                copy(builtin::reinterpret(from), $raw(this), count)
            }
            pub unsafe fn copy_from_nonoverlapping<P>(this: $pointer, from: P, count: usize) {
                copy_nonoverlapping(builtin::reinterpret(from), $raw(this), count)
            }
        }
    };
}

shared_methods!(
    Of<*const T>,
    *const T,
    *const U,
    builtin::reinterpret::<_, *mut T>,
    builtin::reinterpret::<*mut T, _>
);
shared_methods!(
    Of<*mut T>,
    *mut T,
    *mut U,
    builtin::reinterpret::<_, *mut T>,
    builtin::reinterpret::<*mut T, _>
);
shared_methods!(NonNull<T>, NonNull<T>, NonNull<U>, NonNull::as_ptr, NonNull::new_unchecked);
raw_methods!(*const T);
raw_methods!(*mut T);
writing_methods!(Of<*mut T>, *mut T, builtin::reinterpret::<_, *mut T>);
writing_methods!(NonNull<T>, NonNull<T>, NonNull::as_ptr);

impl<T: ?Sized> Of<*const T> {
    pub fn cast_mut(this: *const T) -> *mut T {
        this as *mut T
    }
}

impl<T: ?Sized> Of<*mut T> {
    pub fn cast_const(this: *mut T) -> *const T {
        this
    }
    pub unsafe fn as_mut<'a>(this: *mut T) -> Option<&'a mut T> {
        if Self::is_null(this) { None } else { Some(&mut *this) }
    }
}

impl<T> Of<*const [T]> {
    pub fn len(this: *const [T]) -> usize {
        builtin::length(this)
    }
}

impl<T> Of<*mut [T]> {
    pub fn len(this: *mut [T]) -> usize {
        builtin::length(this)
    }
}

/// The driver gives this the null niche.
#[repr(transparent)]
pub struct NonNull<T: ?Sized> {
    pointer: *const T,
}

impl<T: ?Sized> NonNull<T> {
    pub fn new(pointer: *mut T) -> Option<Self> {
        if pointer.is_null() { None } else { Some(NonNull { pointer }) }
    }
    pub unsafe fn new_unchecked(pointer: *mut T) -> Self {
        builtin::require(!pointer.is_null(), "a null pointer is made into a `NonNull`");
        NonNull { pointer }
    }
    pub fn with_addr(self, address: core::num::NonZeroUsize) -> Self {
        NonNull { pointer: builtin::with_address(self.pointer, address.get()) }
    }
    pub fn map_addr(
        self,
        f: impl FnOnce(core::num::NonZeroUsize) -> core::num::NonZeroUsize,
    ) -> Self {
        self.with_addr(f(self.addr()))
    }
    pub fn addr(self) -> core::num::NonZeroUsize {
        builtin::reinterpret(self.pointer as *const u8)
    }
    pub fn from_ref(value: &T) -> Self {
        builtin::reinterpret(value)
    }
    pub fn from_mut(value: &mut T) -> Self {
        builtin::reinterpret(value)
    }
    pub fn as_ptr(self) -> *mut T {
        self.pointer as *mut T
    }
    pub unsafe fn as_ref<'a>(&self) -> &'a T {
        &*self.pointer
    }
    pub unsafe fn as_mut<'a>(&mut self) -> &'a mut T {
        &mut *(self.pointer as *mut T)
    }
}

impl<T> NonNull<T> {
    pub fn dangling() -> Self {
        NonNull { pointer: dangling() }
    }
}

impl<T> NonNull<[T]> {
    pub fn slice_from_raw_parts(data: NonNull<T>, length: usize) -> Self {
        NonNull { pointer: slice_from_raw_parts(data.pointer, length) }
    }
    pub fn len(self) -> usize {
        builtin::length(self.pointer)
    }
}

impl<T: ?Sized> Copy for NonNull<T> {}

impl<T: ?Sized> Clone for NonNull<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> From<&T> for NonNull<T> {
    fn from(value: &T) -> Self {
        Self::from_ref(value)
    }
}

impl<T: ?Sized> From<&mut T> for NonNull<T> {
    fn from(value: &mut T) -> Self {
        Self::from_mut(value)
    }
}

/// MIR reaches through this to dereference a `Box`.
#[repr(transparent)]
pub struct Unique<T: ?Sized> {
    pub(crate) pointer: NonNull<T>,
    pub(crate) marker: PhantomData<T>,
}
