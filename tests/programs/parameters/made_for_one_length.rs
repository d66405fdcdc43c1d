// A proof for every length does not cover the values that only a method of another type makes.
pub struct Row<const N: usize> {
    used: usize,
    items: [u8; N],
}

impl<const N: usize> Row<N> {
    pub fn new() -> Self {
        Row { used: 0, items: [0; N] }
    }
    pub fn items(&self) -> &[u8] {
        unsafe { self.items.get_unchecked(..self.used) } //~ out-of-bounds
    }
}

pub struct Maker(*const u8);

impl Maker {
    pub fn new() -> Maker {
        Maker(&0)
    }
    pub fn row(&self) -> Row<2> {
        Row { used: «3¦2», items: [unsafe { *self.0 }; 2] }
    }
}
