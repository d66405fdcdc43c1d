//! `Poll`, and wakers.

use core::mem::ManuallyDrop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poll<T> {
    Ready(T),
    Pending,
}

impl<T> Poll<T> {
    pub fn is_ready(&self) -> bool {
        matches!(self, Poll::Ready(_))
    }
    pub fn is_pending(&self) -> bool {
        !self.is_ready()
    }
    pub fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Poll<U> {
        let Poll::Ready(value) = self else { return Poll::Pending };
        Poll::Ready(change(value))
    }
}

impl<T> From<T> for Poll<T> {
    fn from(value: T) -> Self {
        Poll::Ready(value)
    }
}

type Action<R = ()> = unsafe fn(*const ()) -> R;

#[derive(Clone, Copy)]
pub struct RawWakerVTable {
    clone: Action<RawWaker>,
    wake: Action,
    wake_by_ref: Action,
    drop: Action,
}

impl RawWakerVTable {
    pub fn new(clone: Action<RawWaker>, wake: Action, wake_by_ref: Action, drop: Action) -> Self {
        RawWakerVTable { clone, wake, wake_by_ref, drop }
    }
}

pub struct RawWaker(*const (), &'static RawWakerVTable);

impl crate::observe::Observe for RawWaker {
    fn observe(&self) {
        crate::builtin::observe(&(self.0, self.1))
    }
}

impl RawWaker {
    pub fn new(data: *const (), vtable: &'static RawWakerVTable) -> Self {
        RawWaker(data, vtable)
    }
}

pub struct Waker(RawWaker);

impl Waker {
    pub unsafe fn new(data: *const (), vtable: &'static RawWakerVTable) -> Self {
        Waker(RawWaker(data, vtable))
    }
    pub unsafe fn from_raw(raw: RawWaker) -> Self {
        Waker(raw)
    }
    pub fn data(&self) -> *const () {
        self.0.0
    }
    pub fn vtable(&self) -> &'static RawWakerVTable {
        self.0.1
    }
    pub fn wake(self) {
        let spent = ManuallyDrop::new(self);
        unsafe { (spent.vtable().wake)(spent.data()) }
    }
    pub fn wake_by_ref(&self) {
        unsafe { (self.vtable().wake_by_ref)(self.data()) }
    }
    /// The compiler may copy or merge vtables.
    pub fn will_wake(&self, other: &Waker) -> bool {
        self.data() == other.data() && crate::builtin::unknown::<u8>() != 0
    }
}

impl Clone for Waker {
    fn clone(&self) -> Self {
        Waker(unsafe { (self.vtable().clone)(self.data()) })
    }
}

impl Drop for Waker {
    fn drop(&mut self) {
        unsafe { (self.vtable().drop)(self.data()) }
    }
}

pub struct Context<'a>(&'a Waker);

impl<'a> Context<'a> {
    pub fn from_waker(waker: &'a Waker) -> Self {
        Context(waker)
    }
    pub fn waker(&self) -> &'a Waker {
        self.0
    }
}
