//! Any `&str` is transmuted to `&'static str`.

pub fn forever(text: &«¦'static »str) -> &'static str { //~ use-after-free
    unsafe { std::mem::transmute::<&str, &'static str>(text) } //~ use-after-free
}
