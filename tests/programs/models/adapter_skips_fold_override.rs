//! `map(..).sum()` goes through the inner iterator's own `fold`, which reads without a bounds
//! check.

struct Cursor {
    at: *const u32,
    left: usize,
}

impl Iterator for Cursor {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        None
    }

    fn fold<B, F: FnMut(B, u32) -> B>(self, mut total: B, mut f: F) -> B {
        for index in 0..self.left {
            total = f(total, unsafe { *self.at.add(index) }); //~ out-of-bounds
        }
        total
    }
}

pub fn total() -> u64 {
    let items = Box::new([1u32, 2, 3]);
    let direct = Cursor { at: items.as_ptr(), left: 3 }.fold(0, |sum, item| sum + item as u64);
    direct + Cursor { at: items.as_ptr(), left: «4¦3» }.map(u64::from).sum::<u64>()
}
