//! Among many methods, two leave dropped elements behind if a destructor panics. Both show only in `drop`.

pub struct Pile<T>(Vec<T>);

macro_rules! counts {
    ($($name:ident $least:literal)*) => {$(
        pub fn $name(&self) -> bool { self.0.len() >= $least }
    )*};
}

impl<T> Pile<T> {
    pub fn new() -> Pile<T> {
        Pile(Vec::new())
    }

    pub fn push(&mut self, value: T) {
        self.0.push(value)
    }

    counts!(a 1 b 2 c 3 d 4 e 5 f 6 g 7 h 8 i 9 j 10 k 11 l 12 m 13 n 14);

    pub fn clear(&mut self) {
        let all: *mut [T] = self.0.as_mut_slice();
        unsafe {
            «¦self.0.set_len(0);»
            all.drop_in_place(); //~ double-free
            self.0.set_len(0);
        }
    }

    pub fn discard_top(&mut self) {
        let Some(rest) = self.0.len().checked_sub(1) else { return };
        unsafe {
            «¦self.0.set_len(rest);»
            self.0.as_mut_ptr().add(rest).drop_in_place(); //~ double-free
            self.0.set_len(rest);
        }
    }
}
