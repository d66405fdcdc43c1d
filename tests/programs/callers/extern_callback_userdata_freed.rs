//! A C-style registration keeps a pointer to a closure that lives only for the call.

pub struct Timer {
    call: Option<unsafe fn(*mut ())>,
    data: *mut (),
}

unsafe fn trampoline<F: FnMut()>(data: *mut ()) {
    (*(data as *mut F))() //~ use-after-scope|use-after-free
}

impl Timer {
    pub fn new() -> Self {
        Timer { call: None, data: std::ptr::null_mut() }
    }

    pub fn on_tick<F: FnMut() + 'static>(&mut self, «mut f: F¦f: &'static mut F») {
        self.data = «&mut ¦»f as *mut F as *mut ();
        self.call = Some(trampoline::<F>);
    }

    pub fn tick(&mut self) {
        if let Some(call) = self.call {
            unsafe { call(self.data) }
        }
    }
}
