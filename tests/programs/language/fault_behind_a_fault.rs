//! Every value starts with a fault, and the search goes on to find the one behind it.
//@ every-marker

pub struct Pair {
    bytes: [u8; 2],
}

impl Pair {
    pub fn new() -> Pair {
        #[allow(invalid_value)]
        let byte: u8 = unsafe { std::mem::MaybeUninit::«uninit¦zeroed»().assume_init() }; //~ uninit-read
        Pair { bytes: [byte, 0] }
    }

    pub fn last(&self) -> u8 {
        unsafe { *self.bytes.get_unchecked(«2¦1») } //~ out-of-bounds
    }
}
