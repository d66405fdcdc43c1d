//! Keys that hash alike may differ, so a miss of one says nothing of the other.
//@ every-marker

use std::{
    collections::HashMap,
    hash::{Hash, Hasher},
};

#[derive(PartialEq, Eq)]
struct Key(u8, bool);

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state)
    }
}

pub struct Boxes(HashMap<Key, *mut u8>);

impl Boxes {
    pub fn new() -> Self {
        Boxes(HashMap::new())
    }

    pub fn add(&mut self, key: u8) {
        if !self.0.contains_key(&Key(key, false)) {
            let _old = self.0.insert(Key(key, true), Box::into_raw(Box::new(0))); //~ memory-leak
            «¦drop(_old.map(|raw| unsafe { Box::from_raw(raw) }));»
        }
    }
}

impl Drop for Boxes {
    fn drop(&mut self) {
        self.0.drain().for_each(|(_, raw)| drop(unsafe { Box::from_raw(raw) }));
    }
}
