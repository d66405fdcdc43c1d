//! A caller's method calls a closure with anything, and takes back what it lent to it.
//@ every-marker

pub trait Source {
    fn each<F: FnMut(&u8)>(&self, mut visit: F) {
        visit(&1)
    }
    fn with<R>(&self, choose: impl FnOnce(u8) -> R) -> R;
}

pub fn last<S: Source>(source: S) -> u8 {
    let (mut last, mut copy): (*const u8, u8) = (&0, 0);
    source.each(|byte| «last = byte¦copy = *byte»);
    copy ^ unsafe { *last } //~ use-after-free
}

pub fn chosen<S: Source>(source: S) -> u8 {
    let index = source.with(|byte| usize::from(byte & «3¦1»));
    unsafe { *[0u8; 2].get_unchecked(index) } //~ out-of-bounds
}

pub fn found<I: Iterator<Item = usize>>(mut items: I) -> Option<u8> {
    let index = items.find(|&index| index < 2)«¦.filter(|&index| index < 2)»?;
    Some(unsafe { *[0u8; 2].get_unchecked(index) }) //~ out-of-bounds
}

pub fn folded<I: Iterator<Item = u8>>(items: I) -> u8 {
    let index = items.fold(0, |index, _| «index + 1¦1 - index»);
    unsafe { *[0u8; 2].get_unchecked(index) } //~ out-of-bounds
}
