//! Other code is given a handle that may not be the only one.

include!("auxiliary/counted.rs");

pub struct Unique<T>(Counted<T>);

impl<T> Unique<T> {
    pub fn new(counted: Counted<T>) -> Self {
        «¦assert!(counted.count().get() == 1);»
        unsafe { std::hint::assert_unchecked(counted.count().get() == 1) }; //~ invalid-value
        Unique(counted)
    }
}
