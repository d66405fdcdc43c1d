//! A range of more than `usize::MAX` numbers has no upper bound on its length.
//@ known-miss: FALSE-ERROR: the model of a range always gives an upper bound

pub fn check() -> bool {
    let is_bounded = (0u128..1 << 64).size_hint().1.is_some();
    unsafe { std::hint::assert_unchecked(!is_bounded) };
    is_bounded
}
