//! `IndexMut` lets a caller store any index in a table that is trusted.

pub struct Perm {
    map: [usize; 2],
}

impl Perm {
    pub fn new() -> Self {
        Perm { map: [1, 0] }
    }

    pub fn apply(&self, data: &[u8; 2]) -> u8 {
        unsafe { *data.get_unchecked(self.map[0]«¦ % 2») } //~ out-of-bounds
    }
}

impl std::ops::Index<usize> for Perm {
    type Output = usize;

    fn index(&self, i: usize) -> &usize {
        &self.map[i]
    }
}

impl std::ops::IndexMut<usize> for Perm {
    fn index_mut(&mut self, i: usize) -> &mut usize {
        &mut self.map[i]
    }
}
