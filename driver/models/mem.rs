//! `mem`, `MaybeUninit` and `ManuallyDrop`.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use crate::builtin;

/// The MIR of Rust 1.93 and 1.94 asks for layouts through this.
pub trait SizedTypeProperties: Sized {
    const SIZE: usize = builtin::size_of::<Self>();
    const ALIGN: usize = builtin::align_of::<Self>();
}
impl<T> SizedTypeProperties for T {}

pub fn size_of<T>() -> usize {
    builtin::measured_size::<T>(0 as *const T)
}
pub fn align_of<T>() -> usize {
    builtin::measured_alignment::<T>(0 as *const T)
}
pub fn size_of_val<T: ?Sized>(value: &T) -> usize {
    builtin::measured_size(value)
}
pub fn align_of_val<T: ?Sized>(value: &T) -> usize {
    builtin::measured_alignment(value)
}
pub fn needs_drop<T: ?Sized>() -> bool {
    builtin::admits_destructor::<T>()
}
pub fn drop<T>(_: T) {}
pub fn forget<T>(value: T) {
    builtin::forget(value)
}

pub fn replace<T>(place: &mut T, value: T) -> T {
    let old = builtin::read_bytes(place);
    builtin::write(place, value);
    old
}

pub fn swap<T>(a: &mut T, b: &mut T) {
    crate::ptr::exchange(a, b)
}
pub fn take<T: Default>(place: &mut T) -> T {
    replace(place, T::default())
}
pub unsafe fn zeroed<T>() -> T {
    builtin::require(
        !builtin::holds_parameter::<T>(),
        "a type parameter is zeroed, which it may not allow",
    );
    // Zero is `None` for the types of our runs, but `Some` for a `String`.
    if builtin::has_parameter::<T>() && builtin::is_proof() {
        builtin::require(
            false,
            "an enum that holds a type parameter is zeroed, which it may not allow",
        );
    }
    MaybeUninit::zeroed().assume_init()
}
pub unsafe fn uninitialized<T>() -> T {
    let value = MaybeUninit::<T>::uninit();
    if builtin::size_of::<T>() == 0 {
        return value.assume_init();
    }
    builtin::read(value.as_ptr())
}
pub unsafe fn transmute_copy<A, B>(value: &A) -> B {
    if size_of::<A>() < size_of::<B>() {
        builtin::panic()
    }
    builtin::read_bytes(value as *const A as *const MaybeUninit<B>).assume_init()
}

pub struct Discriminant<T>(isize, PhantomData<T>);

pub fn discriminant<T>(value: &T) -> Discriminant<T> {
    Discriminant(builtin::discriminant(value), PhantomData)
}

impl<T> PartialEq for Discriminant<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

/// The driver gives this no drop glue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct ManuallyDrop<T: ?Sized> {
    value: T,
}

impl<T> ManuallyDrop<T> {
    pub fn new(value: T) -> Self {
        ManuallyDrop { value }
    }
    pub fn into_inner(slot: Self) -> T {
        builtin::reinterpret(slot)
    }
    pub unsafe fn take(slot: &mut Self) -> T {
        builtin::read(&slot.value)
    }
}

impl<T: ?Sized> ManuallyDrop<T> {
    pub unsafe fn drop(slot: &mut Self) {
        builtin::drop_in_place(&mut slot.value)
    }
}

impl<T: ?Sized> Deref for ManuallyDrop<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: ?Sized> DerefMut for ManuallyDrop<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// `vec!` reaches into these fields.
pub union MaybeUninit<T> {
    uninit: (),
    value: core::mem::ManuallyDrop<T>,
}

impl<T> MaybeUninit<T> {
    pub fn new(value: T) -> Self {
        builtin::reinterpret(value)
    }
    pub fn uninit() -> Self {
        builtin::uninit()
    }
    pub fn zeroed() -> Self {
        let mut result = Self::uninit();
        builtin::fill(&mut result, 0, 1);
        result
    }
    pub fn as_ptr(&self) -> *const T {
        self as *const Self as *const T
    }
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self as *mut Self as *mut T
    }
    pub fn write(&mut self, value: T) -> &mut T {
        builtin::write(self.as_mut_ptr(), value);
        builtin::reinterpret(self)
    }
    pub unsafe fn assume_init(self) -> T {
        builtin::assume_valid(self)
    }
    pub unsafe fn assume_init_read(&self) -> T {
        builtin::read_bytes(self).assume_init()
    }
    pub unsafe fn assume_init_drop(&mut self) {
        builtin::drop_in_place(self.assume_init_mut())
    }
    pub unsafe fn assume_init_ref(&self) -> &T {
        builtin::forget(self.assume_init_read());
        builtin::reinterpret(self)
    }
    pub unsafe fn assume_init_mut(&mut self) -> &mut T {
        builtin::forget(self.assume_init_read());
        builtin::reinterpret(self)
    }
}

impl<T: Copy> Copy for MaybeUninit<T> {}

impl<T: Copy> Clone for MaybeUninit<T> {
    fn clone(&self) -> Self {
        *self
    }
}
