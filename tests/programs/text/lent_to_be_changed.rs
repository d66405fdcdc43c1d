// Whoever holds a `&mut str` leaves a text in it. Whoever holds its bytes need not.
include!("auxiliary/inline.rs");

impl<const N: usize> Inline<N> {
    pub fn edit(&mut self) -> &mut «[u8]¦str» {
        let bytes = unsafe { std::slice::from_raw_parts_mut(self.start(), self.length) };
        «bytes¦unsafe { std::str::from_utf8_unchecked_mut(bytes) }»
    }
}
