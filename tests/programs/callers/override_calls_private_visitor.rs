//! A caller's method may call the methods of what it is lent, so it cannot go by its signature.

pub trait Visitor {
    fn visit(&mut self, index: usize);
}

pub trait Source {
    fn accept<V: Visitor>(&self, visitor: &mut V) {
        visitor.visit(2)
    }
}

struct Last(pub usize);

impl Visitor for Last {
    fn visit(&mut self, index: usize) {
        self.0 = index«¦ % 2»
    }
}

pub fn last<S: Source>(source: S) -> u8 {
    let mut last = Last(0);
    source.accept(&mut last);
    unsafe { *[1u8, 2].get_unchecked(last.0) } //~ out-of-bounds
}
