//! Sound: `'long: 'short` follows from the struct's own field, not from a where clause. The twin's
//! argument has any lifetime.

pub struct Scope<'short, 'long> {
    outer: &'short &'long u32,
}

impl<'short, 'long> Scope<'short, 'long> {
    pub fn new(outer: &'short &'long u32) -> Self {
        Scope { outer }
    }

    pub fn pick(&self, other: &«¦'long »u32) -> &'short u32 {
        if **self.outer > 0 { self.outer } else { unsafe { &*(other as *const u32) } } //~ use-after-scope|use-after-free
    }
}
