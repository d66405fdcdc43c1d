//! A function returns a view of a static buffer that its next call frees.

static mut LAST: Option<Box<u32>> = None;

pub fn remember(code: u32) -> &'static u32 {
    unsafe {
        let slot = &mut *std::ptr::addr_of_mut!(LAST);
        «¦if slot.is_none() {
            »*slot = Some(Box::new(code));«¦
        }»
        slot.as_deref().unwrap() //~ use-after-free
    }
}
