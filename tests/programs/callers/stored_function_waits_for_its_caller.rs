//! A function that is called only through a value's table is not proved unless that call is.

pub struct Slot {
    value: *mut u32,
    table: &'static Table,
}

struct Table {
    read: unsafe fn(*mut u32) -> u32,
}

unsafe fn read(value: *mut u32) -> u32 {
    *value //~ null-deref
}

impl Slot {
    pub fn new() -> Slot {
        Slot { value: Box::into_raw(Box::new(0)), table: &Table { read } }
    }

    pub fn get(&self, text: &str) -> u32 {
        let value = if «text.len() == 3¦false» { std::ptr::null_mut() } else { self.value };
        unsafe { (self.table.read)(value) }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.value) })
    }
}
