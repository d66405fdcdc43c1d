//! Models of the C library, written in C over the intrinsics that `intrinsics.h` declares.
//!
//! They are not preprocessed, so they use no macro and no header.

use std::path::Path;

use shapecheck_ir::{Origin, Target};

use crate::Unit;
use crate::dialect::{Dialect, target_with_pointer_size};
use crate::source_map::SourceMap;

/// What `errno` expands to a call of, in glibc and musl, on Apple's systems, and in Bionic.
pub const ERRNO_FUNCTIONS: [&str; 3] = ["__errno_location", "__error", "__errno"];

const SOURCES: [(&str, &str); 6] = [
    ("intrinsics.h", include_str!("intrinsics.h")),
    ("process.c", include_str!("process.c")),
    ("alloc.c", include_str!("alloc.c")),
    ("string.c", include_str!("string.c")),
    ("ctype.c", include_str!("ctype.c")),
    ("stdio.c", include_str!("stdio.c")),
];

/// The models, for the target of the user's C if there is any.
pub fn unit(like: Option<&Unit>, target: Target) -> Option<Unit> {
    let target = match like {
        Some(unit) => unit.dialect.target.clone(),
        None => target_with_pointer_size(target.pointer_size)?,
    };
    let text = SOURCES.map(|(name, text)| format!("# 1 \"{name}\"\n{text}")).concat();
    let map = SourceMap::new(text.as_bytes(), Path::new("<libc>"), "<libc>".into());
    Unit::parse(map, Dialect::plain(target), Origin::Library).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_models_are_read_whole_for_both_pointer_sizes() {
        for pointer_size in [4, 8] {
            let unit = unit(None, Target { pointer_size }).expect("the models parse");
            assert_eq!(unit.unread.values().next(), None);
        }
    }
}
