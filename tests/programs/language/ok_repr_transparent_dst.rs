//! Sound: a validated slice is viewed as a transparent unsized wrapper.

#[repr(transparent)]
pub struct NonEmpty([u8]);

impl NonEmpty {
    pub fn new(bytes: &[u8]) -> Option<&NonEmpty> {
        if bytes.«len() == 1¦is_empty()» {
            None
        } else {
            Some(unsafe { &*(bytes as *const [u8] as *const NonEmpty) })
        }
    }

    pub fn first(&self) -> u8 {
        unsafe { *self.0.get_unchecked(0) } //~ out-of-bounds
    }
}
