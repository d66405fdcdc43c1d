// One method keeps values with no size, and the other larger ones. The fault needs both.
struct Entry {
    next: Option<Box<Entry>>,
    value: *mut (),
    destroy: unsafe fn(*mut ()),
}

unsafe fn destroy<T>(value: *mut ()) {
    drop(unsafe { Box::from_raw(value.cast::<T>()) }); //~ double-free
}

pub struct Keeper {
    first: Option<Box<Entry>>,
    has_bytes: bool,
}

impl Keeper {
    pub fn new() -> Self {
        Keeper { first: None, has_bytes: false }
    }

    fn push<T>(&mut self, value: T) -> *mut () {
        let value = Box::into_raw(Box::new(value)).cast::<()>();
        self.first = Some(Box::new(Entry { next: self.first.take(), value, destroy: destroy::<T> }));
        value
    }

    pub fn keep<T: 'static>(&mut self, value: T) {
        self.has_bytes |= size_of::<T>() != 0;
        self.push(value);
    }

    pub fn keep_marker<M: 'static>(&mut self, marker: M) {
        let _value = self.push(marker);
        if size_of::<M>() == 0 && self.has_bytes {
            «unsafe { destroy::<M>(_value) }¦()»;
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        while let Some(entry) = self.first.take() {
            self.first = entry.next;
            unsafe { (entry.destroy)(entry.value) };
        }
    }
}
