//! A `HashSet` does not promise to give its oldest item first.

use std::collections::HashSet;

fn first() -> u8 {
    let mut set = HashSet::new();
    set.insert(1);
    set.insert(2);
    *set.iter().next().unwrap()
}

pub fn oldest_is_first() {
    unsafe { std::hint::assert_unchecked(first() «== 1¦<= 2») } //~ invalid-value
}
