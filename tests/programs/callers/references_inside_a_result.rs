//! The references in an array, a vector or a box are all live at once, and so are the items of an iterator.

fn two<T>(items: &mut [T], i: usize, j: usize) -> (*mut T, *mut T) {
    assert!(i < items.len() && j < items.len() «¦&& i != j»);
    let start = items.as_mut_ptr();
    unsafe { (start.add(i), start.add(j)) }
}

pub fn in_array(items: &mut [u32], i: usize, j: usize) -> [&mut u32; 2] {
    let (first, second) = two(items, i, j);
    unsafe { [&mut *first, &mut *second] } //~ aliasing
}

pub fn in_box(items: &mut [u32], i: usize, j: usize) -> Box<(Option<&u32>, &mut u32)> {
    let (first, second) = two(items, i, j);
    unsafe { Box::new((Some(&*first), &mut *second)) } //~ aliasing
}

pub fn beside_array(items: &mut [u32], i: usize, j: usize) -> (&mut u32, [&mut u32; 1]) {
    let (first, second) = two(items, i, j);
    unsafe { (&mut *first, [&mut *second]) } //~ aliasing
}

pub fn one_by_one(items: &mut [u32]) -> impl Iterator<Item = &mut u32> {
    let start = items.as_mut_ptr();
    (0..items.len()).map(move |index| unsafe { &mut *start.add(«index / 2¦index») }) //~ aliasing
}
