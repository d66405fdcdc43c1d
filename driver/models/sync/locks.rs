//! Locks, for one thread. Whether a guard poisons its lock is not modelled, so it may.

use core::cell::{Cell, UnsafeCell};
use core::fmt;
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
        builtin::approximate();
        f.write_str("WouldBlock")
    }
}

const WRITER: usize = usize::MAX;

struct State {
    /// The number of readers, or `WRITER`.
    holders: Cell<usize>,
    poison: Cell<u8>,
}

impl State {
    fn holders(&self) -> usize {
        builtin::assumption("no lock is used by two threads");
        self.holders.get()
    }
    fn checked<T>(&self, value: T) -> LockResult<T> {
        if self.poison.get() == 0 { Ok(value) } else { Err(PoisonError(value)) }
    }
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
    ($lock:ident, $guard:ident, $take:ident, $try_take:ident) => {
        pub struct $lock<T: ?Sized> {
            state: State,
            value: UnsafeCell<T>,
        }

        impl<T> $lock<T> {
            pub fn new(value: T) -> Self {
                let state = State { holders: Cell::new(0), poison: Cell::new(0) };
                $lock { state, value: UnsafeCell::new(value) }
            }
            pub fn into_inner(self) -> LockResult<T> {
                self.state.checked(self.value.into_inner())
            }
        }

        impl<T: ?Sized> $lock<T> {
            pub fn $take(&self) -> LockResult<$guard<'_, T>> {
                waited(self.$try_take())
            }
            pub fn $try_take(&self) -> TryLockResult<$guard<'_, T>> {
                if self.state.holders() != 0 {
                    return Err(TryLockError::WouldBlock);
                }
                self.state.holders.set(WRITER);
                self.state.checked($guard(self)).map_err(TryLockError::Poisoned)
            }
            pub fn get_mut(&mut self) -> LockResult<&mut T> {
                self.state.checked(self.value.get_mut())
            }
            pub fn is_poisoned(&self) -> bool {
                self.state.poison.get() != 0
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
                self.0.state.poison.set(builtin::unknown());
                self.0.state.holders.set(0);
            }
        }
    };
}

lock!(Mutex, MutexGuard, lock, try_lock);
lock!(RwLock, RwLockWriteGuard, write, try_write);
guard!(RwLockReadGuard of RwLock);

impl<T: ?Sized> RwLock<T> {
    pub fn read(&self) -> LockResult<RwLockReadGuard<'_, T>> {
        waited(self.try_read())
    }
    pub fn try_read(&self) -> TryLockResult<RwLockReadGuard<'_, T>> {
        let holders = self.state.holders();
        // A second reader may be turned away.
        if holders >= WRITER - 1 || holders > 0 && crate::guess::guesses() {
            return Err(TryLockError::WouldBlock);
        }
        self.state.holders.set(builtin::add(holders, 1));
        self.state.checked(RwLockReadGuard(self)).map_err(TryLockError::Poisoned)
    }
}

impl<T: ?Sized> Drop for RwLockReadGuard<'_, T> {
    fn drop(&mut self) {
        self.0.state.holders.set(builtin::sub(self.0.state.holders.get(), 1));
    }
}
