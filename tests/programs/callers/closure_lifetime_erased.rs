//! A registry stores closures that need not be 'static, so one runs after what it captured is gone.

pub struct Hooks {
    hook: Option<Box<dyn FnMut() + 'static>>,
}

impl Hooks {
    pub fn new() -> Self {
        Hooks { hook: None }
    }

    pub fn set<'a«¦: 'static», F: FnMut() + 'a>(&mut self, f: F) {
        let boxed: Box<dyn FnMut() + 'a> = Box::new(f);
        self.hook =
            Some(unsafe { std::mem::transmute::<Box<dyn FnMut() + 'a>, Box<dyn FnMut()>>(boxed) });
    }

    pub fn fire(&mut self) {
        if let Some(hook) = &mut self.hook {
            hook() //~ use-after-free|use-after-scope
        }
    }
}
