pub struct Inline<const N: usize> {
    length: usize,
    bytes: [std::mem::MaybeUninit<u8>; N],
}

impl<const N: usize> Inline<N> {
    pub fn new(text: &str) -> Self {
        assert!(text.len() <= N);
        let mut own = Inline { length: text.len(), bytes: [std::mem::MaybeUninit::uninit(); N] };
        unsafe { text.as_ptr().copy_to_nonoverlapping(own.start(), text.len()) };
        own
    }
    fn start(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr().cast()
    }
    pub fn as_str(&self) -> &str {
        let bytes = unsafe { std::slice::from_raw_parts(self.bytes.as_ptr().cast(), self.length) };
        unsafe { std::str::from_utf8_unchecked(bytes) } //~ invalid-value
    }
}
