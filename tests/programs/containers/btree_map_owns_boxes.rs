//! A `BTreeMap` owns boxes through raw pointers. The twin frees one that stays in it.

use std::collections::BTreeMap;

pub struct Registry {
    boxes: BTreeMap<u8, *mut u32>,
}

impl Registry {
    pub fn new() -> Self {
        Registry { boxes: BTreeMap::new() }
    }

    pub fn set(&mut self, key: u8, value: u32) {
        if let Some(old) = self.boxes.insert(key, Box::into_raw(Box::new(value))) {
            drop(unsafe { Box::from_raw(old) }); //~ use-after-free|double-free
        }
    }

    pub fn unset(&mut self, key: u8) {
        if let Some(old) = self.boxes.«get(&key).copied()¦remove(&key)» {
            drop(unsafe { Box::from_raw(old) }); //~ use-after-free|double-free
        }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        for value in self.boxes.values() {
            drop(unsafe { Box::from_raw(*value) }); //~ use-after-free|double-free
        }
    }
}
