//! A reference to a freed value of a std type with hidden fields is returned.

use std::num::NonZeroU32;

pub fn id<'a>(raw: NonZeroU32) -> &'a NonZeroU32 { //~ use-after-free
    let boxed = «Box::new(raw)¦Box::leak(Box::new(raw))»;
    unsafe { &*(&*boxed as *const NonZeroU32) } //~ use-after-free
}
