//! A header is viewed through a pointer cast, so its enum field can hold any byte.

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Kind {
    Data,
    Ack,
    Nack,
}

#[repr(C)]
pub struct Header {
    pub kind: Kind,
    pub len: u8,
}

pub fn header(bytes: &[u8]) -> Option<&Header> { //~ invalid-value
    if bytes.len() < 2«¦ || bytes[0] > 2» {
        return None;
    }
    Some(unsafe { &*(bytes.as_ptr() as *const Header) }) //~ invalid-value
}
