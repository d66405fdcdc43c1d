//! Locks, for one thread. Whether a guard poisons its lock is not modelled, so it may.

use core::cell::{Cell, UnsafeCell};
use core::fmt;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};

use crate::builtin;

pub type LockResult<T> = Result<T, PoisonError<T>>;
pub type TryLockResult<T> = Result<T, TryLockError<T>>;

pub struct PoisonError<T>(T);

impl<T> PoisonError<T> {
    pub fn new(guard: T) -> Self {
        PoisonError(guard)
    }
    pub fn into_inner(self) -> T {
        self.0
    }
    pub fn get_ref(&self) -> &T {
        &self.0
    }
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> fmt::Debug for PoisonError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PoisonError { .. }")
    }
}

pub enum TryLockError<T> {
    Poisoned(PoisonError<T>),
    WouldBlock,
}

impl<T> fmt::Debug for TryLockError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TryLockError")
    }
}

const WRITER: u32 = u32::MAX;

/// The number of readers, or `WRITER`. `U` is what else the real lock holds.
struct Holders<U>(Cell<u32>, MaybeUninit<U>);

impl<U> Holders<U> {
    fn get(&self) -> u32 {
        builtin::assumption("no lock is used by two threads");
        self.0.get()
    }
    fn set(&self, count: u32) {
        self.0.set(count)
    }
}

fn checked<T>(poison: &Cell<u8>, value: T) -> LockResult<T> {
    if poison.get() == 0 { Ok(value) } else { Err(PoisonError(value)) }
}

/// A thread that waits for itself hangs, or panics on some targets.
fn waited<T>(attempt: TryLockResult<T>) -> LockResult<T> {
    match attempt {
        Ok(guard) => Ok(guard),
        Err(TryLockError::Poisoned(error)) => Err(error),
        Err(TryLockError::WouldBlock) if crate::guess::guesses() => builtin::panic(),
        Err(TryLockError::WouldBlock) => builtin::halt(),
    }
}

macro_rules! guard {
    ($guard:ident of $lock:ident) => {
        pub struct $guard<'a, T: ?Sized>(&'a $lock<T>);

        impl<T: ?Sized> Deref for $guard<'_, T> {
            type Target = T;
            fn deref(&self) -> &T {
                unsafe { &*self.0.value.get() }
            }
        }
    };
}

macro_rules! lock {
    ($lock:ident, $guard:ident, $take:ident, $try_take:ident, $rest:ty) => {
        pub struct $lock<T: ?Sized> {
            holders: Holders<$rest>,
            poison: Cell<u8>,
            value: UnsafeCell<T>,
        }

        impl<T> $lock<T> {
            pub fn new(value: T) -> Self {
                let holders = Holders(Cell::new(0), MaybeUninit::uninit());
                $lock { holders, poison: Cell::new(0), value: UnsafeCell::new(value) }
            }
            pub fn into_inner(self) -> LockResult<T> {
                checked(&self.poison, self.value.into_inner())
            }
        }

        impl<T: ?Sized> $lock<T> {
            pub fn $take(&self) -> LockResult<$guard<'_, T>> {
                waited(self.$try_take())
            }
            pub fn $try_take(&self) -> TryLockResult<$guard<'_, T>> {
                if self.holders.get() != 0 {
                    return Err(TryLockError::WouldBlock);
                }
                self.holders.set(WRITER);
                checked(&self.poison, $guard(self)).map_err(TryLockError::Poisoned)
            }
            pub fn get_mut(&mut self) -> LockResult<&mut T> {
                checked(&self.poison, self.value.get_mut())
            }
            pub fn is_poisoned(&self) -> bool {
                self.poison.get() != 0
            }
        }

        impl<T: Default> Default for $lock<T> {
            fn default() -> Self {
                Self::new(T::default())
            }
        }

        guard!($guard of $lock);

        impl<T: ?Sized> DerefMut for $guard<'_, T> {
            fn deref_mut(&mut self) -> &mut T {
                unsafe { &mut *self.0.value.get() }
            }
        }

        impl<T: ?Sized> Drop for $guard<'_, T> {
            fn drop(&mut self) {
                self.0.poison.set(builtin::unknown());
                self.0.holders.set(0);
            }
        }
    };
}

lock!(Mutex, MutexGuard, lock, try_lock, ());
lock!(RwLock, RwLockWriteGuard, write, try_write, u32);
guard!(RwLockReadGuard of RwLock);

impl<T: ?Sized> RwLock<T> {
    pub fn read(&self) -> LockResult<RwLockReadGuard<'_, T>> {
        waited(self.try_read())
    }
    pub fn try_read(&self) -> TryLockResult<RwLockReadGuard<'_, T>> {
        let holders = self.holders.get();
        // A second reader may be turned away.
        if holders >= WRITER - 1 || holders > 0 && crate::guess::guesses() {
            return Err(TryLockError::WouldBlock);
        }
        self.holders.set(builtin::add(holders, 1));
        checked(&self.poison, RwLockReadGuard(self)).map_err(TryLockError::Poisoned)
    }
}

impl<T: ?Sized> Drop for RwLockReadGuard<'_, T> {
    fn drop(&mut self) {
        self.0.holders.set(builtin::sub(self.0.holders.get(), 1));
    }
}
