//! What single-threaded code uses of `thread`.

use core::any::Any;
use core::cell::{Cell, RefCell};

use real::boxed::Box;

use crate::builtin;

pub type Result<T> = core::result::Result<T, Box<dyn Any + Send>>;

/// The real one is a counted pointer. Here each handle owns a block, so that it too must be dropped just once.
#[derive(Clone)]
pub struct Thread(Box<u8>);

impl Thread {
    pub fn unpark(&self) {
        builtin::read(&*self.0);
    }
}

pub fn current() -> Thread {
    Thread(Box::new(0))
}

/// The real one may return for no reason, too.
pub fn park() {}

/// Only runs reach a thread-local, and their one thread does not end.
pub struct LocalKey<T> {
    /// It takes the value that it is given, if the thread has none yet.
    find: fn(Option<&mut Option<T>>) -> *const T,
}

impl<T> LocalKey<T> {
    pub fn new(find: fn(Option<&mut Option<T>>) -> *const T) -> Self {
        LocalKey { find }
    }
    pub fn with<F: FnOnce(&T) -> R, R>(&self, f: F) -> R {
        f(unsafe { &*(self.find)(None) })
    }
    pub fn try_with<F: FnOnce(&T) -> R, R>(
        &self,
        f: F,
    ) -> core::result::Result<R, std::thread::AccessError> {
        Ok(self.with(f))
    }
}

impl<T> LocalKey<Cell<T>> {
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        self.with(|cell| cell.get())
    }
    pub fn set(&self, value: T) {
        let mut first = Some(Cell::new(value));
        let cell = unsafe { &*(self.find)(Some(&mut first)) };
        if let Some(unused) = first {
            cell.set(unused.into_inner())
        }
    }
    pub fn replace(&self, value: T) -> T {
        self.with(|cell| cell.replace(value))
    }
}

impl<T> LocalKey<RefCell<T>> {
    pub fn with_borrow<F: FnOnce(&T) -> R, R>(&self, f: F) -> R {
        self.with(|cell| f(&cell.borrow()))
    }
    pub fn with_borrow_mut<F: FnOnce(&mut T) -> R, R>(&self, f: F) -> R {
        self.with(|cell| f(&mut cell.borrow_mut()))
    }
}

/// What `thread_local!` expands to.
pub mod local_impl {
    use core::cell::UnsafeCell;
    use core::marker::PhantomData;

    pub struct EagerStorage<T>(T);

    impl<T> EagerStorage<T> {
        pub fn new(value: T) -> Self {
            EagerStorage(value)
        }
        pub fn get(&self) -> *const T {
            &self.0
        }
    }

    pub struct LazyStorage<T, D>(UnsafeCell<Option<T>>, PhantomData<D>);

    impl<T, D> LazyStorage<T, D> {
        pub fn new() -> Self {
            LazyStorage(UnsafeCell::new(None), PhantomData)
        }
        pub fn get_or_init(
            &self,
            first: Option<&mut Option<T>>,
            make: impl FnOnce() -> T,
        ) -> *const T {
            if let Some(value) = unsafe { &*self.0.get() } {
                return value;
            }
            let value = first.and_then(|it| it.take()).unwrap_or_else(make);
            unsafe { (*self.0.get()).insert(value) }
        }
    }
}
