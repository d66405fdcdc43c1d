// A list hides the types of its values. Boxes of values with no size all have one address, so that does not
// show that a value is there twice.
struct Entry {
    next: Option<Box<Entry>>,
    value: *mut (),
    destroy: unsafe fn(*mut ()),
}

unsafe fn destroy<T>(value: *mut ()) {
    drop(unsafe { Box::from_raw(value.cast::<T>()) }); //~ double-free
}

pub struct Keeper(Option<Box<Entry>>);

impl Keeper {
    pub fn new() -> Self {
        Keeper(None)
    }

    pub fn keep<T: 'static>(&mut self, value: T) {
        let value = Box::into_raw(Box::new(value)).cast::<()>();
        let is_kept = self.0.as_ref().is_some_and(|first| first.value == value);
        self.0 = Some(Box::new(Entry { next: self.0.take(), value, destroy: destroy::<T> }));
        if is_kept {
            «unsafe { destroy::<T>(value) }¦()»;
        }
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        while let Some(entry) = self.0.take() {
            self.0 = entry.next;
            unsafe { (entry.destroy)(entry.value) };
        }
    }
}
