//! The bytes of a string are changed, and safe code then gets it.

pub fn marked() -> String { //~ invalid-value
    let mut text = String::from("a");
    unsafe { text.as_mut_vec()[0] = «0xff¦b'b'» };
    text
}
