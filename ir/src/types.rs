//! Source types. They name things in messages, guide guesses, and say where a slot has padding.

use crate::{Text, TypeId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// As the user would write it: `Node<T>`, `struct request`.
    pub name: Text,
    pub size: u64,
    pub kind: TypeKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// An integer or a float of 1, 2, 4, 8 or 16 bytes.
    Scalar,
    /// A thin pointer, nullable or not.
    Pointer,
    /// A struct. Fields may overlap, so this also describes a union, or an enum as its tag and the
    /// fields of all its variants. Bytes under no field are padding, which a slot does not keep.
    Record(Vec<Field>),
    Array {
        element: TypeId,
        count: u64,
    },
    /// Bytes of unknown structure. A slot that holds any stays in memory.
    Opaque,
}

/// The name of the field that holds the tag of an enum.
pub const DISCRIMINANT: &str = "discriminant";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Text,
    pub offset: u64,
    pub ty: TypeId,
}
