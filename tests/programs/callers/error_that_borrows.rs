// An error that carries a `&str` borrows what that does, also where it is an argument.
#[derive(Clone, Copy, PartialEq)]
pub struct Full<T>(T);

impl<T> Full<T> {
    pub fn into_inner(self) -> T { //~ use-after-free
        self.0
    }
}

pub struct Line(*const u8, usize);

impl Line {
    pub fn new() -> Line {
        Line(&0, 0)
    }
    pub fn add<'a>(&mut self, text: &'a str) -> Result<u8, Full<&«'static¦'a» str>> {
        if text.len() > self.1 {
            return Err(Full(«unsafe { &*(text as *const str) }¦text»));
        }
        Ok(unsafe { *self.0 })
    }
}
