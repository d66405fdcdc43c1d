//! Sound: a C API passes ownership as `Option<Box<T>>`. The twin's getter frees what it reads.

pub struct Ctx {
    value: Box<u32>,
}

#[no_mangle]
pub extern "C" fn ctx_new(v: u32) -> Box<Ctx> {
    Box::new(Ctx { value: Box::new(v) })
}

#[no_mangle]
pub extern "C" fn ctx_get(ctx: &Ctx) -> u32 {
    unsafe { «*std::ptr::read(&ctx.value)¦std::ptr::read(&*ctx.value)» } //~ use-after-free|double-free
}

#[no_mangle]
pub extern "C" fn ctx_free(_ctx: Option<Box<Ctx>>) {}
