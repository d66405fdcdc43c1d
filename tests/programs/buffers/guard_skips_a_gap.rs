//! While a gap is being filled, a guard drops what lies on both sides of it. Its loop has three phases.

use std::ops::Range;
use std::ptr;

struct Guard<T> {
    start: *mut T,
    gap: Range<usize>,
    len: usize,
}

impl<T> Drop for Guard<T> {
    fn drop(&mut self) {
        for index in 0..self.len {
            if «index != self.gap.start¦!self.gap.contains(&index)» {
                unsafe { ptr::drop_in_place(self.start.add(index)) } //~ double-free|uninit-read|invalid-value
            }
        }
    }
}

pub fn insert_with<T>(items: &mut Vec<T>, index: usize, count: usize, mut make: impl FnMut() -> T) {
    let len = items.len();
    assert!(index <= len);
    items.reserve(count);
    unsafe {
        items.set_len(0);
        let start = items.as_mut_ptr();
        ptr::copy(start.add(index), start.add(index + count), len - index);
        let mut guard = Guard { start, gap: index..index + count, len: len + count };
        while guard.gap.start < guard.gap.end {
            start.add(guard.gap.start).write(make());
            guard.gap.start += 1;
        }
        std::mem::forget(guard);
        items.set_len(len + count);
    }
}
