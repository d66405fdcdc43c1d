//! A getter's `&str` is not tied to its owner.

pub struct Name {
    text: String,
}

impl Name {
    pub fn new(text: String) -> Self {
        Name { text }
    }

    pub fn get<'a>(&«¦'a »self) -> &'a str { //~ use-after-free
        unsafe { &*(self.text.as_str() as *const str) } //~ use-after-free
    }
}
