//! Sound on this compiler, which checks it: `Option<char>` is kept in four bytes.
//@ known-miss: false-warning: an invariant has one range for a number, and none with a gap

const _: () = assert!(std::mem::size_of::<Option<char>>() == 4);

pub struct Packed {
    word: u32,
}

impl Packed {
    pub fn new(c: Option<char>) -> Self {
        let mut word = 0u32;
        unsafe { (&mut word as *mut u32 as *mut Option<char>).write(c) };
        Packed { word }
    }

    pub fn get(&self) -> Option<char> {
        unsafe { (&self.word as *const u32 as *const Option<char>)«.add(1)¦».read() } //~ out-of-bounds
    }
}
