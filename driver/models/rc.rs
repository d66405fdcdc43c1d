//! `Rc`, for sized contents. To one thread, `Arc` is the same.

macro_rules! counted_pointer {
    ($name:ident, $inner:ident) => {
        use core::cell::Cell;
        use core::cmp::Ordering;
        use core::fmt;
        use core::hash::{Hash, Hasher};
        use core::marker::PhantomData;
        use core::ops::Deref;
        use core::ptr::NonNull;

        use crate::alloc::{Global, release};
        use crate::boxed::{Box, forward_to_target};
        use crate::builtin;

        /// The strong handles together hold one weak count.
        #[repr(C)]
        struct $inner<T: ?Sized> {
            strong: Cell<usize>,
            weak: Cell<usize>,
            value: T,
        }

        pub struct $name<T: ?Sized, A = Global> {
            inner: NonNull<$inner<T>>,
            allocator: PhantomData<A>,
        }

        pub struct Weak<T: ?Sized, A = Global> {
            /// That of `Weak::new` is `usize::MAX`.
            inner: NonNull<$inner<T>>,
            allocator: PhantomData<A>,
        }

        fn increment(count: &Cell<usize>) {
            if count.get() == usize::MAX {
                builtin::halt()
            }
            count.set(builtin::add(count.get(), 1));
        }

        fn decrement(count: &Cell<usize>) -> usize {
            count.set(builtin::sub(count.get(), 1));
            count.get()
        }

        impl<T> $name<T> {
            pub fn new(value: T) -> Self {
                let inner = Box::new($inner { strong: Cell::new(1), weak: Cell::new(1), value });
                builtin::reinterpret(inner)
            }
            pub fn try_unwrap(this: Self) -> Result<T, Self> {
                if $name::strong_count(&this) != 1 {
                    return Err(this);
                }
                this.inner().strong.set(0);
                let value = builtin::read(&this.inner().value);
                let _weak: Weak<T> = builtin::reinterpret(this);
                Ok(value)
            }
            pub fn into_inner(this: Self) -> Option<T> {
                $name::try_unwrap(this).ok()
            }
            pub fn pin(value: T) -> core::pin::Pin<Self> {
                builtin::reinterpret($name::new(value))
            }
            pub unsafe fn increment_strong_count(value: *const T) {
                let this = $name::from_raw(value);
                increment(&this.inner().strong);
                builtin::forget(this);
            }
            pub unsafe fn decrement_strong_count(value: *const T) {
                drop($name::from_raw(value))
            }
            pub unsafe fn from_raw(value: *const T) -> Self {
                let inner = value.byte_sub(core::mem::offset_of!($inner<T>, value)) as *mut u8;
                let this: Self = builtin::assume_valid(inner);
                let is_alive = $name::strong_count(&this) != 0;
                builtin::require(
                    is_alive,
                    "a counted pointer is made to a value that has been dropped",
                );
                let (size, align) =
                    (builtin::size_of::<$inner<T>>(), builtin::align_of::<$inner<T>>());
                crate::alloc::require_releasable(inner, size, align);
                this
            }
        }

        impl<T: ?Sized> $name<T> {
            fn inner(&self) -> &$inner<T> {
                unsafe { self.inner.as_ref() }
            }
            pub fn as_ptr(this: &Self) -> *const T {
                unsafe { &raw const (*this.inner.as_ptr()).value }
            }
            pub fn into_raw(this: Self) -> *const T {
                let value = $name::as_ptr(&this);
                builtin::forget(this);
                value
            }
            pub fn strong_count(this: &Self) -> usize {
                this.inner().strong.get()
            }
            pub fn weak_count(this: &Self) -> usize {
                builtin::sub(this.inner().weak.get(), 1)
            }
            pub fn ptr_eq(a: &Self, b: &Self) -> bool {
                core::ptr::addr_eq(a.inner.as_ptr(), b.inner.as_ptr())
            }
            pub fn get_mut(this: &mut Self) -> Option<&mut T> {
                let unique = $name::strong_count(this) == 1 && $name::weak_count(this) == 0;
                if unique { Some(unsafe { &mut this.inner.as_mut().value }) } else { None }
            }
            pub fn downgrade(this: &Self) -> Weak<T> {
                increment(&this.inner().weak);
                Weak { inner: this.inner, allocator: PhantomData }
            }
        }

        impl<T: ?Sized> Clone for $name<T> {
            fn clone(&self) -> Self {
                increment(&self.inner().strong);
                $name { inner: self.inner, allocator: PhantomData }
            }
        }

        impl<T: ?Sized> Deref for $name<T> {
            type Target = T;
            fn deref(&self) -> &T {
                &self.inner().value
            }
        }

        impl<T: ?Sized, A> Drop for $name<T, A> {
            fn drop(&mut self) {
                if decrement(unsafe { &self.inner.as_ref().strong }) == 0 {
                    let _weak: Weak<T> = Weak { inner: self.inner, allocator: PhantomData };
                    builtin::drop_in_place(unsafe { &raw mut (*self.inner.as_ptr()).value });
                }
            }
        }

        impl<T: Default> Default for $name<T> {
            fn default() -> Self {
                $name::new(T::default())
            }
        }

        impl<T> From<T> for $name<T> {
            fn from(value: T) -> Self {
                $name::new(value)
            }
        }

        impl<T: ?Sized> core::borrow::Borrow<T> for $name<T> {
            fn borrow(&self) -> &T {
                self
            }
        }

        impl<T: ?Sized> AsRef<T> for $name<T> {
            fn as_ref(&self) -> &T {
                self
            }
        }

        forward_to_target!($name, true);

        impl<T: ?Sized> crate::observe::Observe for $name<T> {
            fn observe(&self) {
                builtin::observe(&self.inner().strong);
                // Handles may form a cycle, so a run must be able to stop.
                if builtin::either() {
                    builtin::observe(&self.inner().value)
                }
            }
        }

        impl<T: ?Sized> crate::observe::Observe for Weak<T> {
            fn observe(&self) {
                if let Some(inner) = self.block()
                    && self.strong_count() != 0
                    && builtin::either()
                {
                    builtin::observe(unsafe { &(*inner.as_ptr()).value })
                }
            }
        }

        impl<T> Weak<T> {
            pub fn new() -> Self {
                Weak { inner: builtin::reinterpret(usize::MAX), allocator: PhantomData }
            }
        }

        impl<T: ?Sized, A> Weak<T, A> {
            fn block(&self) -> Option<NonNull<$inner<T>>> {
                if builtin::address(self.inner) as usize == usize::MAX {
                    None
                } else {
                    Some(self.inner)
                }
            }
        }

        impl<T: ?Sized> Weak<T> {
            pub fn as_ptr(&self) -> *const T {
                match self.block() {
                    Some(inner) => unsafe { &raw const (*inner.as_ptr()).value },
                    None => builtin::reinterpret(self.inner),
                }
            }
            pub fn strong_count(&self) -> usize {
                self.block().map_or(0, |inner| unsafe { (*inner.as_ptr()).strong.get() })
            }
            pub fn upgrade(&self) -> Option<$name<T>> {
                let inner = self.block()?;
                let strong = unsafe { &(*inner.as_ptr()).strong };
                if strong.get() == 0 {
                    return None;
                }
                increment(strong);
                Some($name { inner, allocator: PhantomData })
            }
        }

        impl<T: ?Sized> Clone for Weak<T> {
            fn clone(&self) -> Self {
                if let Some(inner) = self.block() {
                    increment(unsafe { &(*inner.as_ptr()).weak });
                }
                Weak { inner: self.inner, allocator: PhantomData }
            }
        }

        impl<T: ?Sized, A> Drop for Weak<T, A> {
            fn drop(&mut self) {
                let Some(inner) = self.block().map(NonNull::as_ptr) else { return };
                if decrement(unsafe { &(*inner).weak }) == 0 {
                    release(
                        inner as *mut u8,
                        builtin::size_of_val(inner),
                        builtin::align_of_val(inner),
                    );
                }
            }
        }
    };
}
pub(crate) use counted_pointer;

counted_pointer!(Rc, RcInner);
