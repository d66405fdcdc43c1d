//! A format that names one argument twice runs its `fmt` twice, and this one frees its block.

use std::fmt;

struct Once(*mut u32);

impl fmt::Display for Once {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = unsafe { *Box::from_raw(self.0) }; //~ use-after-free|double-free
        fmt::Display::fmt(&value, f)
    }
}

pub fn show() {
    let once = Once(Box::into_raw(Box::new(1)));
    println!("{once}« {once}¦»");
}
