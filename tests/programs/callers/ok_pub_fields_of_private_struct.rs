//! Sound: a crate-private struct with `pub` fields is built in one place, after a check.

mod span {
    pub struct Span {
        pub start: usize,
    }

    pub(crate) fn first(bytes: &[u8], span: &Span) -> u8 {
        unsafe { *bytes.get_unchecked(span.start) } //~ out-of-bounds
    }
}

pub fn find(bytes: &[u8], start: usize) -> Option<u8> {
    (start <«=¦» bytes.len()).then(|| span::first(bytes, &span::Span { start }))
}
