//! A range of more than `usize::MAX` numbers has no upper bound on its length.

pub fn check() -> bool {
    let is_bounded = (0u128..1 << «63¦64»).size_hint().1.is_some();
    unsafe { std::hint::assert_unchecked(!is_bounded) }; //~ invalid-value
    is_bounded
}
