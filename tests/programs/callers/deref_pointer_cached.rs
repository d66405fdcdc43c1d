//! An owning reference trusts any `Deref` to keep its target in place, as if it were `StableDeref`.

use std::ops::Deref;

pub struct OwningRef<P> {
    _owner: P,
    target: *const u64,
}

impl<P: Deref<Target = u64>> OwningRef<P> {
    pub fn new(owner: P) -> Self {
        let target = &*owner as *const u64;
        OwningRef { _owner: owner, target }
    }

    pub fn get(&self) -> u64 {
        unsafe { «*self.target¦*(&*self._owner as *const u64)» } //~ use-after-scope|use-after-free
    }
}
