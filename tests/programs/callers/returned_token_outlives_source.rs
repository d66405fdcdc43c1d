//! What a caller's method returns may borrow its receiver, though its type is a token.
//@ known-miss: missed: what a returned trait object or associated type borrows is not modelled

pub trait Source {
    type Cursor<'a>: Iterator<Item = u8>
    where
        Self: 'a;
    fn cursor(&self) -> Self::Cursor<'_>;
    fn boxed(&self) -> Box<dyn Iterator<Item = u8> + '_>;
}

pub fn by_cursor<S: Source>(source: Box<S>) -> Option<u8> {
    let mut cursor = unsafe { &*(&raw const *source) }.cursor();
    drop(source);
    cursor.next() //~ use-after-free
}

pub fn by_box<S: Source>(source: Box<S>) -> Option<u8> {
    let mut cursor = unsafe { &*(&raw const *source) }.boxed();
    drop(source);
    cursor.next() //~ use-after-free
}
