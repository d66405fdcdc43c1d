// A wide number is split by multiplying with a reciprocal. Shifted too far, that leaves too large a remainder.
const GROUP: u128 = 1_000_000;
/// 2⁸³ / `GROUP`, rounded up.
const RECIPROCAL: u128 = (1 << 83) / GROUP + 1;

fn split(number: u64) -> (u64, u32) {
    let high = (u128::from(number >> 1) * RECIPROCAL) >> «84¦83»;
    let low = u128::from(number >> 1) - high * GROUP;
    (high as u64, low as u32)
}

static NAMES: [u8; 10] = *b"0123456789";

/// The first of the last six digits of half the number.
pub fn sixth_digit(number: u64) -> u8 {
    let (_, low) = split(number);
    unsafe { *NAMES.get_unchecked(low as usize / 100_000) } //~ out-of-bounds
}

pub fn small_digit(number: u128) -> u8 {
    if number > 9 { b'+' } else { unsafe { *NAMES.get_unchecked(number as usize) } }
}
