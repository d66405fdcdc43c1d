//! `UnsafeCell`, `Cell` and `RefCell`.

use core::mem;
use core::ops::{Deref, DerefMut};

use crate::builtin;

/// The driver hides the niche of what this holds.
#[derive(Default)]
#[repr(transparent)]
pub struct UnsafeCell<T: ?Sized> {
    value: T,
}

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        UnsafeCell { value }
    }
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    pub fn get(&self) -> *mut T {
        builtin::reinterpret(self)
    }
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value
    }
    pub fn raw_get(this: *const Self) -> *mut T {
        this as *mut T
    }
}

#[derive(Default)]
#[repr(transparent)]
pub struct Cell<T: ?Sized> {
    value: UnsafeCell<T>,
}

impl<T> Cell<T> {
    pub fn new(value: T) -> Self {
        Cell { value: UnsafeCell::new(value) }
    }
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        builtin::read(self.as_ptr())
    }
    pub fn set(&self, value: T) {
        self.replace(value);
    }
    pub fn replace(&self, value: T) -> T {
        mem::replace(builtin::reinterpret(self), value)
    }
    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }
    pub fn swap(&self, other: &Self) {
        // Aligned cells can overlap in part only if they are larger than their alignment.
        if builtin::size_of::<T>() > builtin::align_of::<T>() && !core::ptr::eq(self, other) {
            let distance = (self.as_ptr() as usize).abs_diff(other.as_ptr() as usize);
            if distance < builtin::size_of::<T>() {
                builtin::panic()
            }
        }
        unsafe { core::ptr::swap(self.as_ptr(), other.as_ptr()) }
    }
    pub fn update(&self, f: impl FnOnce(T) -> T)
    where
        T: Copy,
    {
        self.set(f(self.get()))
    }
    pub fn into_inner(self) -> T {
        self.value.value
    }
}

impl<T: ?Sized> Cell<T> {
    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
    pub fn from_mut(value: &mut T) -> &Self {
        builtin::reinterpret(value)
    }
}

impl<T: Copy> Clone for Cell<T> {
    fn clone(&self) -> Self {
        Cell::new(self.get())
    }
}

impl<T: Copy + PartialEq> PartialEq for Cell<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Copy + core::fmt::Debug> core::fmt::Debug for Cell<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.get().fmt(f)
    }
}

/// `borrows` counts the readers, or is -1 for a writer.
#[derive(Default)]
pub struct RefCell<T: ?Sized> {
    borrows: Cell<isize>,
    value: UnsafeCell<T>,
}

#[derive(Debug)]
pub struct BorrowError;

#[derive(Debug)]
pub struct BorrowMutError;

pub struct Ref<'a, T: ?Sized> {
    value: *const T,
    borrows: &'a Cell<isize>,
}

pub struct RefMut<'a, T: ?Sized> {
    value: *mut T,
    borrows: &'a Cell<isize>,
}

impl<T> RefCell<T> {
    pub fn new(value: T) -> Self {
        RefCell { borrows: Cell::new(0), value: UnsafeCell::new(value) }
    }
    pub fn into_inner(self) -> T {
        self.value.value
    }
    pub fn replace(&self, value: T) -> T {
        mem::replace(&mut self.borrow_mut(), value)
    }
    pub fn take(&self) -> T
    where
        T: Default,
    {
        self.replace(T::default())
    }
}

impl<T: ?Sized> RefCell<T> {
    pub fn try_borrow(&self) -> Result<Ref<'_, T>, BorrowError> {
        let readers = self.borrows.get();
        if readers < 0 || readers == isize::MAX { Err(BorrowError) } else { Ok(self.borrow()) }
    }
    pub fn try_borrow_mut(&self) -> Result<RefMut<'_, T>, BorrowMutError> {
        if self.borrows.get() != 0 { Err(BorrowMutError) } else { Ok(self.borrow_mut()) }
    }
    pub fn borrow(&self) -> Ref<'_, T> {
        let readers = self.borrows.get();
        if readers < 0 || readers == isize::MAX {
            builtin::panic()
        }
        self.borrows.set(builtin::add(readers, 1));
        Ref { value: self.value.get(), borrows: &self.borrows }
    }
    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        if self.borrows.get() != 0 {
            builtin::panic()
        }
        self.borrows.set(-1);
        RefMut { value: self.value.get(), borrows: &self.borrows }
    }
    pub fn as_ptr(&self) -> *mut T {
        self.value.get()
    }
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T: ?Sized> Deref for Ref<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        unsafe { &*self.value }
    }
}

impl<T: ?Sized> Deref for RefMut<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        unsafe { &*self.value }
    }
}

impl<T: ?Sized> DerefMut for RefMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        unsafe { &mut *self.value }
    }
}

impl<T: ?Sized> Drop for Ref<'_, T> {
    fn drop(&mut self) {
        self.borrows.set(builtin::sub(self.borrows.get(), 1));
    }
}

impl<T: ?Sized> Drop for RefMut<'_, T> {
    fn drop(&mut self) {
        self.borrows.set(0);
    }
}

impl<T> From<T> for UnsafeCell<T> {
    fn from(value: T) -> Self {
        UnsafeCell::new(value)
    }
}

impl<T> From<T> for Cell<T> {
    fn from(value: T) -> Self {
        Cell::new(value)
    }
}

impl<T> From<T> for RefCell<T> {
    fn from(value: T) -> Self {
        RefCell::new(value)
    }
}

impl<T: Clone> Clone for RefCell<T> {
    fn clone(&self) -> Self {
        RefCell::new(self.borrow().clone())
    }
}

impl<T: ?Sized + core::fmt::Debug> core::fmt::Debug for RefCell<T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        if self.borrows.get() < 0 { f.pad("") } else { T::fmt(&self.borrow(), f) }
    }
}
