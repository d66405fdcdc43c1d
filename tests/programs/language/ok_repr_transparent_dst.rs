//! Sound: a validated slice is viewed as a transparent unsized wrapper.
//@ known-miss: unproved: the methods of an unsized type are not called

#[repr(transparent)]
pub struct NonEmpty([u8]);

impl NonEmpty {
    pub fn new(bytes: &[u8]) -> Option<&NonEmpty> {
        if bytes.is_empty() {
            None
        } else {
            Some(unsafe { &*(bytes as *const [u8] as *const NonEmpty) })
        }
    }

    pub fn first(&self) -> u8 {
        unsafe { *self.0.get_unchecked(0) }
    }
}
