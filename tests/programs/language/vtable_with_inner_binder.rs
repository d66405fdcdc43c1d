//! Two vtables that differ only in where a lifetime is bound need not have the same entries.
//@ known-miss: missed: types are compared without their lifetimes, so the transmute only costs the proof

pub trait Takes<U> {
    fn answer(&self) -> u8 {
        1
    }
}

impl<U> Takes<U> for () {}

pub fn answer() -> u8 {
    let narrow: &dyn Takes<«fn(&'static u8)¦fn(u8)»> = &();
    let wide: &dyn Takes<«fn(&u8)¦fn(u8)»> = unsafe { std::mem::transmute(narrow) }; //~ invalid-value
    wide.answer()
}
