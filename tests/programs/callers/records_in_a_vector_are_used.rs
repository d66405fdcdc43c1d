//! The caller takes records out of a vector, and calls the methods of their fields. The twin's is too short for one.

pub struct Pair(Box<[u8]>);

impl Pair {
    pub fn second(&self) -> u8 {
        unsafe { *self.0.as_ptr().add(1) } //~ out-of-bounds
    }
}

pub struct Row {
    pub pair: Pair,
    pub number: u8,
}

pub fn rows(number: u8) -> Vec<Row> {
    vec![Row { pair: Pair(Box::new([number; «1¦2»])), number }]
}
