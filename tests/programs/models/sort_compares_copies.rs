//! A sort may show its comparison copies of the items, which lie outside the slice.

pub fn order(items: &mut [u32]) -> usize {
    let range = items.as_ptr_range();
    items.sort_by(|a, b| {
        unsafe { std::hint::assert_unchecked(«range.contains(&(a as *const u32))¦!(a as *const u32).is_null()») }; //~ invalid-value
        a.cmp(b)
    });
    items.len()
}
