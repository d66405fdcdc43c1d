//! Models of the C library, written in C over the intrinsics that `intrinsics.h` declares.
//!
//! They are not preprocessed, so they use no macro and no header.

mod math;

use std::path::Path;

use rucc_target::TargetInfo;
use shapecheck_ir::{Allocator, Origin, Program, Span, SpanId, Target};

use crate::Unit;
use crate::dialect::{Dialect, target_with_pointer_size};
use crate::source_map::{SourceMap, start_of_line};

/// What `errno` expands to a call of, in glibc and musl, on Apple's systems, and in Bionic.
pub const ERRNO_FUNCTIONS: [&str; 3] = ["__errno_location", "__error", "__errno"];

macro_rules! embed {
    ($($name:literal)*) => { [$(($name, include_str!($name))),*] };
}

const PORTABLE: [(&str, &str); 11] = embed! {
    "intrinsics.h" "process.c" "alloc.c" "string.c" "ctype.c" "input.c" "stdio.c" "streams.c"
    "scan.c" "stdlib.c" "unistd.c"
};
const LINUX: [(&str, &str); 1] = embed! { "linux.c" };

/// The models, read ahead of need for the target that seems likely. The default has none.
#[derive(Default)]
pub struct Models(Option<Unit>);

impl Models {
    /// To be called while a compiler with these flags is at work.
    pub fn likely(flags: &[String]) -> Models {
        let size = if flags.iter().any(|flag| flag == "-m32") { 4 } else { 8 };
        Models(target_with_pointer_size(size).and_then(|target| read(target, true)))
    }

    /// For the target of the user's C, if there is any.
    pub(crate) fn unit(
        self,
        like: Option<&Unit>,
        target: Target,
        other_system: bool,
    ) -> Option<Unit> {
        let is_linux = like.map_or(!other_system, has_linux_records);
        let target = match like {
            Some(unit) => unit.dialect.target.clone(),
            None => target_with_pointer_size(target.pointer_size)?,
        };
        let fits = |unit: &Unit| is_linux && unit.dialect.target == target;
        self.0.filter(fits).or_else(|| read(target, is_linux))
    }
}

fn read(target: TargetInfo, is_linux: bool) -> Option<Unit> {
    let math = math::source();
    let sources = PORTABLE.into_iter().chain(LINUX.into_iter().filter(|_| is_linux));
    let sources = sources.chain([("math.c", &*math)]);
    let text: String = sources.map(|(name, text)| format!("# 1 \"{name}\"\n{text}")).collect();
    let map = SourceMap::new(text.as_bytes(), Path::new("<libc>"), "<libc>".into());
    Unit::parse(map, Dialect::plain(target), Origin::Library).ok()
}

/// On 64 bits, musl's records are glibc's.
fn has_linux_records(unit: &Unit) -> bool {
    let has = |name: &str| unit.map.macros.contains_key(name.as_bytes());
    has("__linux__") && !has("__ANDROID__") && (has("__LP64__") || has("__GLIBC__"))
}

/// The allocator of a kind in `enum resource`.
pub fn resource_allocator(kind: u8) -> Allocator {
    Allocator::Custom(u8::MAX - 1 - kind)
}

/// A span for code that stands for a library's, and has no source.
pub fn library_span(program: &mut Program) -> SpanId {
    let (file, place) = (program.add_file("<libc>", Origin::Library), start_of_line(1));
    let (start, end) = (place.start, place.end);
    program.add_span(Span { file, start, end, function: None, inlined_at: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_models_are_read_whole_for_both_pointer_sizes() {
        for pointer_size in [4, 8] {
            let unit = Models::default().unit(None, Target { pointer_size }, false);
            let unit = unit.expect("the models parse");
            assert_eq!(unit.unread.values().next(), None);
        }
    }
}
