//! A lock may be poisoned.
//@ known-miss: possible: no run confirms that the lock is poisoned

pub fn after_a_panic() -> u8 {
    let lock = std::sync::Mutex::new(0u8);
    let _ = std::panic::catch_unwind(|| {
        let _held = lock.lock();
        panic!()
    });
    unsafe { lock.into_inner().unwrap_unchecked() } //~ invalid-value
}
