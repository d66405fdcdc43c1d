//! Sound: a string is leaked on purpose to get a `&'static str`. The twin frees it before it reads
//! the view.

pub fn intern(text: String) -> &'static str {
    let view = unsafe { &*(text.as_str() as *const str) };
    «drop¦std::mem::forget»(text);
    std::hint::black_box(view.bytes().next()); //~ use-after-free
    view
}
