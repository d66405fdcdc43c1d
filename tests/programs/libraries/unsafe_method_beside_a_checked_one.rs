//! An unsafe method with no contract is tried where its safe form gives `Some`. In the twin that form checks too little.
//@ known-miss: missed: a fault under an inferred precondition is not reported

use std::num::NonZeroU32;

pub struct Slots([u32; 2]);

impl Slots {
    pub fn new(first: u32, second: u32) -> Self {
        Slots([first, second])
    }

    pub fn first(&self) -> Option<NonZeroU32> {
        NonZeroU32::new(self.0[«1¦0»])
    }

    pub unsafe fn first_unchecked(&self) -> NonZeroU32 {
        unsafe { NonZeroU32::new_unchecked(self.0[0]) } //~ invalid-value
    }
}
