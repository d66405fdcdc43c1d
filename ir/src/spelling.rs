//! How a front end's language writes the fields of a type, so that a learned shape can be shown as
//! source. Nothing here affects a proof.

use crate::{Language, Text};

/// Stands for the object in [`Member::read`] and [`MemberKind::Cases`].
pub const OBJECT: &str = "$";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelling {
    pub language: Language,
    /// The type parameters that the type's name mentions.
    pub parameters: Vec<Text>,
    /// What the type asks of them: `T: Ord`.
    pub bounds: Vec<Text>,
    /// The numbers and pointers that it holds, in the order of the source. Some may be missing.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub offset: u64,
    pub size: u64,
    /// An identifier that suits a variable for it.
    pub name: Text,
    /// The way to it through fields alone, if there is one: `link.next`.
    pub path: Option<Text>,
    /// An expression for its value, given a pointer to the object.
    pub read: Text,
    pub kind: MemberKind,
    /// The arm of a union that it is in, or the variant of an enum. Empty outside any.
    pub arm: Text,
    /// The offset and value of each tag without which it may not be read.
    pub tags: Vec<(u64, i128)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// It is read as a raw pointer to the type of this name.
    Pointer {
        pointee: Text,
    },
    Integer {
        signed: bool,
    },
    /// It is not read, but tested: each value that it may have comes with the test for it.
    Cases(Vec<(i128, Text)>),
}

/// The expression without parentheses around the whole of it, which rustc warns of.
pub fn bare(text: &str) -> &str {
    let inner = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_balanced = |inner: &&str| {
        let step = |depth: usize, character| match character {
            '(' => Some(depth + 1),
            ')' => depth.checked_sub(1),
            _ => Some(depth),
        };
        inner.chars().try_fold(0, step).is_some()
    };
    inner.filter(is_balanced).unwrap_or(text)
}
