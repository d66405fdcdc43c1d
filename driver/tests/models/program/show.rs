// Logs the results of a case, without a callback of their own.

/// Evaluates, logs and drops each expression in turn.
macro_rules! see {
    ($($value:expr),*) => { $(Show::show(&($value));)* };
}

trait Show {
    fn show(&self);
}

macro_rules! shown {
    ($([$($generics:tt)*] $ty:ty, $this:ident => $body:expr;)*) => {$(
        impl<$($generics)*> Show for $ty {
            fn show(&$this) { $body }
        }
    )*};
}

macro_rules! numbers {
    ($($ty:ty),*) => { shown! { $([] $ty, self => note("=", *self as u64);)* } };
}
numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, bool, char, Ordering);

shown! {
    [] (), self => ();
    [] u128, self => (*self as u64, (*self >> 64) as u64).show();
    [] i128, self => (*self as u128).show();
    [] E, self => self.0.show();
    [] str, self => self.as_bytes().show();
    [] String, self => self.as_str().show();
    [] fmt::Error, self => ();
    [T: ?Sized + Show] &T, self => T::show(self);
    [T: ?Sized + Show] &mut T, self => T::show(self);
    [T: ?Sized + Show] Box<T>, self => T::show(self);
    [T: Show] Vec<T>, self => self.as_slice().show();
    [T: Show, const N: usize] [T; N], self => <[T]>::show(self);
    [A: Show, B: Show] (A, B), self => { self.0.show(); self.1.show() };
    [A: Show, B: Show, C: Show] (A, B, C), self => { self.0.show(); self.1.show(); self.2.show() };
    [T: Show] [T], self => {
        let mut index = 0;
        note("= length", self.len() as u64);
        while index < self.len() {
            self[index].show();
            index += 1;
        }
    };
    [T: Show] Option<T>, self => match self {
        Some(value) => { note("= some", 1); value.show() }
        None => note("= some", 0),
    };
    [T: Show, U: Show] Result<T, U>, self => match self {
        Ok(value) => { note("= ok", 1); value.show() }
        Err(error) => { note("= ok", 0); error.show() }
    };
}

/// Logs the items of an iterator, and the hint before each.
fn walk<I: Iterator<Item: Show>>(mut items: I) {
    loop {
        items.size_hint().show();
        let Some(item) = items.next() else { return };
        item.show();
    }
}

/// Logs the length of an iterator, and takes an item from each end. The rest are left to its drop.
fn ends<I: DoubleEndedIterator<Item: Show> + ExactSizeIterator>(mut items: I) {
    see!(items.len(), items.next_back(), items.next(), items.size_hint());
}
