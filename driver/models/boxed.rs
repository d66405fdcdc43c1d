//! `Box`. The driver's glue drops the contents, and then calls `Drop` here to free the block.

use core::borrow::Borrow;
use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::pin::Pin;

use crate::alloc::{Global, obtain, release, require_releasable};
use crate::iter::Iterator;
use crate::ptr::{NonNull, Unique};
use crate::vec::Vec;
use crate::{builtin, ops, receipts};

crate::declare_of!();

pub struct Box<T: ?Sized, A = Global>(Unique<T>, A);

impl<T> Box<T> {
    pub fn new(value: T) -> Self {
        let pointer = obtain(builtin::size_of::<T>(), builtin::align_of::<T>()) as *mut T;
        builtin::write(pointer, value);
        builtin::reinterpret(pointer)
    }
    pub fn new_uninit() -> Box<MaybeUninit<T>> {
        Box::new(MaybeUninit::uninit())
    }
    pub fn new_zeroed() -> Box<MaybeUninit<T>> {
        Box::new(MaybeUninit::zeroed())
    }
    pub fn pin(value: T) -> Pin<Self> {
        Box::into_pin(Box::new(value))
    }
}

impl<T> Box<MaybeUninit<T>> {
    pub unsafe fn assume_init(self) -> Box<T> {
        self.assume_init_ref();
        builtin::reinterpret(self)
    }
    pub fn write(mut this: Self, value: T) -> Box<T> {
        (*this).write(value);
        builtin::reinterpret(this)
    }
}

impl<T: ?Sized> Box<T> {
    pub unsafe fn from_raw(pointer: *mut T) -> Self {
        builtin::require(!pointer.is_null(), "a null pointer is made into a `Box`");
        builtin::require_aligned(pointer);
        let (size, align) = (builtin::size_of_val(pointer), builtin::align_of_val(pointer));
        require_releasable(pointer as *mut u8, size, align);
        if builtin::is_hidden_token::<T>() {
            receipts::open(pointer as *mut u8, align);
        }
        Box(
            Unique { pointer: builtin::reinterpret::<_, NonNull<T>>(pointer), marker: PhantomData },
            Global,
        )
    }
    pub fn into_raw(this: Self) -> *mut T {
        if builtin::is_hidden_token::<T>() {
            let pointer: *mut T = builtin::reinterpret(this);
            let receipt = receipts::issue(pointer as *mut u8, builtin::align_of_val(pointer));
            return builtin::read(&raw const receipt as *const *mut T);
        }
        builtin::reinterpret(this)
    }
    pub fn into_pin(this: Self) -> Pin<Self> {
        builtin::reinterpret(this)
    }
    pub fn leak<'a>(this: Self) -> &'a mut T {
        builtin::disown(this.0.pointer.as_ptr());
        builtin::reinterpret(this)
    }
    /// What `leak` means where its result becomes a raw pointer, which still owns the block.
    pub fn leak_to_pointer<'a>(this: Self) -> &'a mut T {
        builtin::reinterpret(Box::into_raw(this))
    }
}

impl<T: ?Sized, A> Drop for Box<T, A> {
    fn drop(&mut self) {
        let pointer = self.0.pointer.as_ptr();
        release(pointer as *mut u8, builtin::size_of_val(pointer), builtin::align_of_val(pointer));
        if builtin::is_hidden_token::<T>() {
            receipts::redeem(pointer as *mut u8, builtin::align_of_val(pointer));
        }
    }
}

/// What `vec![a, b]` expands to.
pub fn box_assume_init_into_vec_unsafe<T, const N: usize>(
    items: Box<MaybeUninit<[T; N]>>,
) -> Vec<T> {
    Vec::of_parts(Box::into_raw(items) as *mut T, N, N)
}

pub fn box_new<T>(value: T) -> Box<T> {
    Box::new(value)
}

impl<T: ?Sized> Deref for Box<T> {
    type Target = T;
    fn deref(&self) -> &T {
        unsafe { &*self.0.pointer.as_ptr() }
    }
}

impl<T: ?Sized> DerefMut for Box<T> {
    fn deref_mut(&mut self) -> &mut T {
        unsafe { &mut *self.0.pointer.as_ptr() }
    }
}

impl<T: ?Sized> AsRef<T> for Box<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> AsMut<T> for Box<T> {
    fn as_mut(&mut self) -> &mut T {
        self
    }
}

impl<T: ?Sized> Borrow<T> for Box<T> {
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: Clone> Clone for Box<T> {
    fn clone(&self) -> Self {
        Box::new(T::clone(self))
    }
    fn clone_from(&mut self, source: &Self) {
        T::clone_from(self, source)
    }
}

impl<T: Default> Default for Box<T> {
    fn default() -> Self {
        Box::new(T::default())
    }
}

impl<T> From<T> for Box<T> {
    fn from(value: T) -> Self {
        Box::new(value)
    }
}

impl<T: Clone> Clone for Box<[T]> {
    fn clone(&self) -> Self {
        Box::from(&**self)
    }
    fn clone_from(&mut self, source: &Self) {
        if self.len() == source.len() {
            self.clone_from_slice(source)
        } else {
            *self = source.clone()
        }
    }
}

impl<T> Default for Box<[T]> {
    fn default() -> Self {
        Vec::new().into_boxed_slice()
    }
}

impl<T: Clone> From<&[T]> for Box<[T]> {
    fn from(items: &[T]) -> Self {
        Vec::from(items).into_boxed_slice()
    }
}

impl From<&str> for Box<str> {
    fn from(text: &str) -> Self {
        builtin::reinterpret(Vec::<u8>::from(text).into_boxed_slice())
    }
}

impl<T> FromIterator<T> for Box<[T]> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        builtin::reinterpret(real::vec::Vec::from_iter(items).into_boxed_slice())
    }
}

impl<T> Box<[T]> {
    pub fn new_uninit_slice(length: usize) -> Box<[MaybeUninit<T>]> {
        let mut items = Vec::with_capacity(length);
        items.set_length(length);
        items.into_boxed_slice()
    }
}

/// Comparing, hashing and formatting a smart pointer do the same to what it points to.
macro_rules! forward_to_target {
    ($pointer:ident, $is_shared:expr) => {
        impl<T: ?Sized + PartialEq> PartialEq for $pointer<T> {
            fn eq(&self, other: &Self) -> bool {
                // Two handles of one value are equal without a look at it, if its type is `Eq`.
                $is_shared && builtin::is_eq::<T>() && core::ptr::addr_eq::<T, T>(&**self, &**other)
                    || T::eq(self, other)
            }
            fn ne(&self, other: &Self) -> bool {
                !($is_shared
                    && builtin::is_eq::<T>()
                    && core::ptr::addr_eq::<T, T>(&**self, &**other))
                    && T::ne(self, other)
            }
        }

        impl<T: ?Sized + Eq> Eq for $pointer<T> {}

        impl<T: ?Sized + PartialOrd> PartialOrd for $pointer<T> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                T::partial_cmp(self, other)
            }
            fn lt(&self, other: &Self) -> bool {
                T::lt(self, other)
            }
            fn le(&self, other: &Self) -> bool {
                T::le(self, other)
            }
            fn gt(&self, other: &Self) -> bool {
                T::gt(self, other)
            }
            fn ge(&self, other: &Self) -> bool {
                T::ge(self, other)
            }
        }

        impl<T: ?Sized + Ord> Ord for $pointer<T> {
            fn cmp(&self, other: &Self) -> Ordering {
                T::cmp(self, other)
            }
        }

        impl<T: ?Sized + Hash> Hash for $pointer<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                T::hash(self, state)
            }
        }

        impl<T: ?Sized + fmt::Debug> fmt::Debug for $pointer<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
            }
        }

        impl<T: ?Sized + fmt::Display> fmt::Display for $pointer<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::fmt(self, f)
            }
        }
    };
}
pub(crate) use forward_to_target;
forward_to_target!(Box, false);

macro_rules! iterator {
    ([$($generics:tt)*] $ty:ty, $this:ident => $inner:expr, {$($more:tt)*}) => {
        impl<$($generics)*> Iterator for $ty {
            type Item = I::Item;
            fn next(&mut $this) -> Option<I::Item> { I::next(&mut $inner) }
            fn size_hint(&$this) -> (usize, Option<usize>) { I::size_hint(&$inner) }
            fn nth(&mut $this, skipped: usize) -> Option<I::Item> { I::nth(&mut $inner, skipped) }
            $($more)*
        }
    };
}

// Of two impls that fit, the driver takes the first.
iterator!([I: Iterator] Of<real::boxed::Box<I>>, self => *self.0, {
    fn last(self) -> Option<I::Item> { I::last(*self.0) }
});
iterator!([I: ?Sized + Iterator] Box<I>, self => **self, {});

/// A `dyn FnOnce` cannot be moved, so its vtable holds this, which calls it where it lies.
pub trait CallInPlace<A>: ops::FnOnce<A> {
    fn call_in_place(&mut self, args: A) -> Self::Output;
}

impl<A, F: ops::FnOnce<A>> CallInPlace<A> for F {
    fn call_in_place(&mut self, args: A) -> F::Output {
        F::call_once(builtin::read(self), args)
    }
}

impl<A, F: ?Sized + CallInPlace<A>> ops::FnOnce<A> for Box<F> {
    type Output = F::Output;
    fn call_once(self, args: A) -> F::Output {
        let mut block: Box<core::mem::ManuallyDrop<F>> = builtin::reinterpret(self);
        F::call_in_place(&mut block, args)
    }
}

impl<A, F: ?Sized + CallInPlace<A> + ops::FnMut<A>> ops::FnMut<A> for Box<F> {
    fn call_mut(&mut self, args: A) -> F::Output {
        F::call_mut(self, args)
    }
}

impl<A, F: ?Sized + CallInPlace<A> + ops::Fn<A>> ops::Fn<A> for Box<F> {
    fn call(&self, args: A) -> F::Output {
        F::call(self, args)
    }
}
