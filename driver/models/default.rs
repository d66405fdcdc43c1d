//! `Default`.

use core::default::Default as Real;
use core::marker::PhantomData;

use crate::builtin;
use crate::marker::Scalar;

crate::declare_of!();

pub trait Default: Sized {
    fn default() -> Self;
}

impl<T: Scalar> Default for Of<T> {
    fn default() -> Self {
        unsafe { core::mem::zeroed() }
    }
}

impl Default for () {
    fn default() {}
}

impl<T: ?Sized> Default for PhantomData<T> {
    fn default() -> Self {
        builtin::uninit()
    }
}

impl<T> Default for *mut T {
    fn default() -> Self {
        core::ptr::null_mut()
    }
}

impl<T> Default for *const T {
    fn default() -> Self {
        core::ptr::null()
    }
}

impl Default for &str {
    fn default() -> Self {
        ""
    }
}

impl<T> Default for &[T] {
    fn default() -> Self {
        unsafe { core::slice::from_raw_parts(core::ptr::dangling(), 0) }
    }
}

impl<T> Default for &mut [T] {
    fn default() -> Self {
        unsafe { core::slice::from_raw_parts_mut(core::ptr::dangling_mut(), 0) }
    }
}

impl<T: Real, const N: usize> Default for [T; N] {
    fn default() -> Self {
        core::array::from_fn(|_| T::default())
    }
}

macro_rules! tuple {
    ($($ty:ident $other:ident $index:tt),*) => {
        impl<$($ty: Real),*> Default for ($($ty,)*) {
            fn default() -> Self {
                ($($ty::default(),)*)
            }
        }
    };
}
crate::for_tuples!(tuple);
