//! A `HashSet` does not promise to give its newest item first.
//@ known-miss: possible: no run shows it, since it depends on the real order

use std::collections::HashSet;

fn first() -> u8 {
    let mut set = HashSet::new();
    set.insert(1);
    set.insert(2);
    *set.iter().next().unwrap()
}

pub fn newest_is_first() {
    unsafe { std::hint::assert_unchecked(first() == 2) } //~ invalid-value
}
