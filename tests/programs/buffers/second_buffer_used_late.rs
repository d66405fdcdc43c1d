//! A callee that loops over one buffer of a struct turns to the other only at its end.

pub struct Columns {
    left: Vec<u32>,
    right: Vec<u32>,
}

fn total(columns: &Columns) -> u32 {
    let mut total = 0u32;
    for value in &columns.left {
        total = total.wrapping_add(*value);
    }
    if «columns.left¦columns.right».is_empty() {
        return total;
    }
    total ^ unsafe { *columns.right.get_unchecked(0) } //~ out-of-bounds
}

impl Columns {
    pub fn new() -> Columns {
        Columns { left: Vec::with_capacity(1), right: Vec::with_capacity(1) }
    }

    pub fn push(&mut self, value: u32, is_left: bool) {
        if is_left { self.left.push(value) } else { self.right.push(value) }
    }

    pub fn total(&self) -> u32 {
        total(self)
    }
}
