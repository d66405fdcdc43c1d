//! The signatures are compatible, but the callee gets a null reference.

fn keep(_: &u8) {} //~ invalid-value

pub fn call() {
    let function: fn(*const u8) = unsafe { std::mem::transmute(keep as fn(_)) };
    function(«std::ptr::null()¦&1»)
}
