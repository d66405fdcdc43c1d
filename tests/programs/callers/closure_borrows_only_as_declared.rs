//! A closure's result borrows from its argument only if the bound says so.

pub fn length<F: Fn(&(u8, String)) -> &«¦'static »str>(name: F) -> Option<u8> {
    let entry = (1, String::from("a"));
    let text: *const str = name(&entry);
    drop(entry);
    unsafe { (&*text).as_bytes().first().copied() } //~ use-after-free
}
