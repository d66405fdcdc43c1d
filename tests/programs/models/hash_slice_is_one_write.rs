//! A slice of integers reaches the hasher as one long `write`, which overruns the word.

use std::hash::{Hash, Hasher};

struct Word(u64);

impl Hasher for Word {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        let mut word = [0u8; 8];
        unsafe { bytes.as_ptr().copy_to(word.as_mut_ptr(), bytes.len()) }; //~ out-of-bounds
        self.0 ^= u64::from_le_bytes(word);
    }
}

pub fn digest() -> u64 {
    let mut hasher = Word(0);
    [«1u32, 2, 3¦1u32, 2»].hash(&mut hasher);
    hasher.finish()
}
