//! A weak handle is upgraded while a mutable reference is kept, unless there is none.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::{self, NonNull};

struct Inner<T> {
    strong: Cell<usize>,
    weak: Cell<usize>,
    value: ManuallyDrop<T>,
}

fn bump(count: &Cell<usize>) {
    count.set(count.get().checked_add(1).expect("too many handles"));
}

pub struct Shared<T> {
    ptr: NonNull<Inner<T>>,
    _owns: PhantomData<T>,
}

pub struct Weak<T> {
    ptr: NonNull<Inner<T>>,
}

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        let value = ManuallyDrop::new(value);
        let inner = Box::new(Inner { strong: Cell::new(1), weak: Cell::new(1), value });
        Shared { ptr: NonNull::from(Box::leak(inner)), _owns: PhantomData }
    }

    pub fn downgrade(this: &Self) -> Weak<T> {
        bump(unsafe { &(*this.ptr.as_ptr()).weak });
        Weak { ptr: this.ptr }
    }

    pub fn try_unwrap(this: Self) -> Result<T, Self> {
        let inner = this.ptr.as_ptr();
        unsafe {
            if (*inner).strong.get() != 1 {
                return Err(this);
            }
            let _joint = Weak { ptr: ManuallyDrop::new(this).ptr };
            (*inner).strong.set(0);
            Ok(ptr::read(&*(*inner).value))
        }
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        bump(unsafe { &(*self.ptr.as_ptr()).strong });
        Shared { ptr: self.ptr, _owns: PhantomData }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        unsafe { &(*self.ptr.as_ptr()).value }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        let strong = unsafe { &(*self.ptr.as_ptr()).strong };
        strong.set(strong.get() - 1);
        if strong.get() == 0 {
            let _joint = Weak { ptr: self.ptr };
            unsafe { ManuallyDrop::drop(&mut (*self.ptr.as_ptr()).value) };
        }
    }
}

impl<T> Weak<T> {
    pub fn upgrade(&self) -> Option<Shared<T>> {
        let strong = unsafe { &(*self.ptr.as_ptr()).strong };
        (strong.get() > 0).then(|| {
            bump(strong);
            Shared { ptr: self.ptr, _owns: PhantomData }
        })
    }
}

impl<T> Clone for Weak<T> {
    fn clone(&self) -> Self {
        bump(unsafe { &(*self.ptr.as_ptr()).weak });
        Weak { ptr: self.ptr }
    }
}

impl<T> Drop for Weak<T> {
    fn drop(&mut self) {
        let weak = unsafe { &(*self.ptr.as_ptr()).weak };
        weak.set(weak.get() - 1);
        if weak.get() == 0 {
            drop(unsafe { Box::from_raw(self.ptr.as_ptr()) });
        }
    }
}

impl<T> Shared<T> {
    pub fn get_mut(&mut self) -> Option<&mut T> {
        let inner = self.ptr.as_ptr();
        let is_unique = unsafe { (*inner).strong.get() == 1«¦ && (*inner).weak.get() == 1» };
        is_unique.then(|| unsafe { &mut *(*inner).value }) //~ aliasing
    }

    pub fn peek(&self) -> &T {
        self
    }
}
