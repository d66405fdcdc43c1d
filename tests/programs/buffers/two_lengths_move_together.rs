//! An index goes up as a remainder goes down, and only their sum is bounded.

pub fn sum_from(items: &[u32], start: usize, most: usize) -> u32 {
    let (mut index, mut left, mut sum) = (start, most, 0_u32);
    if start > items.len() || most > «items.len()¦items.len() - start» {
        return 0;
    }
    while left > 0 {
        sum = sum.wrapping_add(unsafe { *items.get_unchecked(index) }); //~ out-of-bounds
        (index, left) = (index + 1, left - 1);
    }
    sum
}
