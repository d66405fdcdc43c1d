//! No downstream crate can reach a fault: `Raw` is not exported, and `release` is called once.

mod raw {
    pub(crate) struct Raw(*mut u8);
    impl Raw {
        pub(crate) fn new() -> Raw {
            Raw(Box::into_raw(Box::new(0)))
        }

        pub(crate) fn release(&mut self) {
            drop(unsafe { Box::from_raw(self.0) }) //~ double-free|use-after-free
        }
    }

    impl Drop for Raw {
        fn drop(&mut self) {
            self.release()
        }
    }
}

pub struct Text(#[allow(dead_code)] raw::Raw);

impl Text {
    pub fn new() -> Text {
        Text(raw::Raw::new())
    }«

    pub fn clear(&mut self) {
        self.0.release()
    }¦»
}
