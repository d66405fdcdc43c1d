//! `Option<bool>` has three values, and the byte is a fourth.

pub fn is_missing() -> bool {
    let byte: u8 = «3¦2»;
    unsafe { matches!(*(&raw const byte).cast::<Option<bool>>(), None) } //~ invalid-value
}
