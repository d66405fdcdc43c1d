//! A function stores a dangling pointer through `&mut Option<&str>`.

pub fn describe<'a>(code: u8, out: &mut Option<&'a str>) {
    let text = String::from(if code == 0 { "ok" } else { "failed" });
    *out = Some(unsafe { &*(«text.as_str()¦&*text.leak()» as *const str) }); //~ use-after-free
}
