//! A closure or a method of the caller's gets its references all at once, so a `&mut` among them must be alone.

pub fn neighbours(items: &mut [u32], at: usize, visit: impl FnOnce(&mut u32, &u32)) {
    assert!(at < items.len() && at > 0);
    let start = items.as_mut_ptr();
    unsafe { visit(&mut *start.add(at), &*start.add(at - «0¦1»)) } //~ aliasing
}

pub trait Merge {
    fn merge(&mut self, into: &mut u32, from: &u32);
}

pub fn merge_ends(items: &mut [u32], merger: &mut impl Merge) {
    assert!(items.len() > «0¦1»);
    let (start, last) = (items.as_mut_ptr(), items.len() - 1);
    unsafe { merger.merge(&mut *start, &*start.add(last)) } //~ aliasing
}

pub fn with_contents(boxes: &mut (Box<u32>, Box<u32>), visit: fn(&u32, &mut Box<u32>)) {
    let contents: *const u32 = &*boxes.«0¦1»;
    visit(unsafe { &*contents }, &mut boxes.0) //~ use-after-free
}
