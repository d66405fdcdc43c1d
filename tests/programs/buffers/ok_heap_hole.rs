//! A binary heap sifts with a hole that a guard fills again. The faulty twin looks at a right child that is not there.

use std::{mem::ManuallyDrop, ptr};

pub struct Heap<T> {
    v: Vec<T>,
}

struct Gap<'a, T> {
    v: &'a mut [T],
    held: ManuallyDrop<T>,
    at: usize,
}

impl<'a, T> Gap<'a, T> {
    unsafe fn open(v: &'a mut [T], at: usize) -> Self {
        let held = ManuallyDrop::new(ptr::read(v.get_unchecked(at)));
        Gap { v, held, at }
    }

    unsafe fn shift(&mut self, to: usize) {
        let p = self.v.as_mut_ptr();
        ptr::copy_nonoverlapping(p.add(to), p.add(self.at), 1);
        self.at = to
    }
}

impl<T> Drop for Gap<'_, T> {
    fn drop(&mut self) {
        unsafe { ptr::copy_nonoverlapping(&*self.held, self.v.as_mut_ptr().add(self.at), 1) }
    }
}

impl<T: Ord> Heap<T> {
    pub fn new() -> Self {
        Heap { v: Vec::new() }
    }

    pub fn push(&mut self, x: T) {
        let at = self.v.len();
        self.v.push(x);
        unsafe {
            let mut g = Gap::open(&mut self.v, at);
            while g.at > 0 {
                let up = (g.at - 1) / 2;
                if *g.held <= *g.v.get_unchecked(up) {
                    break;
                }
                g.shift(up)
            }
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let mut x = self.v.pop()?;
        if !self.v.is_empty() {
            std::mem::swap(&mut x, &mut self.v[0]);
            unsafe {
                let n = self.v.len();
                let mut g = Gap::open(&mut self.v, 0);
                loop {
                    let mut c = 2 * g.at + 1;
                    if c >= n {
                        break;
                    }
                    if «¦c + 1 < n &&» g.v.get_unchecked(c) < g.v.get_unchecked(c + 1) { //~ out-of-bounds
                        c += 1
                    }
                    if *g.held >= *g.v.get_unchecked(c) {
                        break;
                    }
                    g.shift(c)
                }
            }
        }
        Some(x)
    }
}
