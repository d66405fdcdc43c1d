//! `to_string` panics when `fmt` fails, while the box has two owners.

use std::fmt;

struct Label(bool);

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 { f.write_str("ok") } else { Err(fmt::Error) }
    }
}

pub fn relabel(slot: &mut Box<u32>) { //~ double-free|use-after-free
    let held = unsafe { std::ptr::read(slot) };
    drop(Label(«false¦true»).to_string());
    unsafe { std::ptr::write(slot, held) };
} //~ double-free|use-after-free
