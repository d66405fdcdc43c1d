//! A Rust enum says what a node owns. The twin leaves a stale variant.

enum Cell {
    End,
    Number(u64, *mut Cell),
    Boxed { value: *mut u8, next: *mut Cell },
}

fn raw<T>(value: T) -> *mut T {
    Box::into_raw(Box::new(value))
}

pub struct List(*mut Cell);

impl List {
    pub fn new() -> List {
        List(raw(Cell::End))
    }

    pub fn push(&mut self, value: u8) {
        self.0 = raw(Cell::Boxed { value: raw(value), next: self.0 })
    }

    pub fn unbox_first(&mut self) {
        unsafe {
            if let Cell::Boxed { value, next } = *self.0 {
                let number = *Box::from_raw(value); //~ use-after-free
                «¦*self.0 = Cell::Number(number as u64, next);»
            }
        }
    }
}

impl Drop for List {
    fn drop(&mut self) {
        unsafe {
            loop {
                self.0 = match *Box::from_raw(self.0) {
                    Cell::End => return,
                    Cell::Number(_, next) => next,
                    Cell::Boxed { value, next } => {
                        drop(Box::from_raw(value)); //~ double-free
                        next
                    }
                }
            }
        }
    }
}
