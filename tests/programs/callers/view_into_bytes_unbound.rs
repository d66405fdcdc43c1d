//! A view is consumed into a slice with an unbound lifetime.

pub struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(rest: &'a [u8]) -> Self {
        Reader { rest }
    }

    pub fn into_rest«<'b>¦»(self) -> &«'b¦'a» [u8] {
        unsafe { std::slice::from_raw_parts(self.rest.as_ptr(), self.rest.len()) } //~ use-after-free
    }
}
