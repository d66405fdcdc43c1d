//! A `VecDeque` may move its items when it grows.
//@ known-miss: possible: no run shows it, since it depends on the real capacity or layout

use std::collections::VecDeque;

pub fn deque_grows() -> u8 {
    let mut queue = VecDeque::new();
    queue.push_back(1);
    let value: *const u8 = &queue[0];
    queue.push_front(2);
    unsafe { *value } //~ use-after-free
}
