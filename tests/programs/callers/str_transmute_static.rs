//! Any `&str` is transmuted to `&'static str`.
//@ known-miss: UNSOUND: a returned `&str` is never read

pub fn forever(text: &str) -> &'static str { //~ use-after-free
    unsafe { std::mem::transmute::<&str, &'static str>(text) } //~ use-after-free
}
