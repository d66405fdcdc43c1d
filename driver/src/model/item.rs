//! Items: what a crate declares.

use shapecheck_ir::Text;

use super::{Bound, DefId, Signature, Span, TraitRef, Ty, TyKind};

#[derive(Clone, Debug)]
pub struct Item {
    pub def: DefId,
    /// The last segment of its path: `pop`, `{impl#0}`, `{closure#1}`.
    pub name: Text,
    /// The module, impl, trait or function that it is written in.
    pub parent: Option<DefId>,
    /// For a function, its signature.
    pub span: Span,
    pub visibility: Visibility,
    /// A closure, a promoted value or an inline constant has those of its function.
    pub generics: Generics,
    pub kind: ItemKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// To its own module and the modules inside that.
    Private,
    /// `pub(crate)`, `pub(super)` or `pub(in ..)`.
    Restricted,
    /// Also the items of traits and of their impls, and the fields of enums.
    Public,
}

#[derive(Clone, Debug, Default)]
pub struct Generics {
    /// Type and const parameters: first those of the enclosing impl or trait (a trait's start with
    /// `Self`), then the item's own, then one for each `impl Trait` argument.
    pub params: Vec<GenericParam>,
    /// How many of `params` are the parent's.
    pub parent_count: usize,
    /// The item's own lifetime parameters.
    pub lifetimes: Vec<Text>,
    /// Every trait bound, the parent's included. A trait's supertraits are bounds on `Self`.
    pub bounds: Vec<Bound>,
    /// `'a: 'b` as `('a, 'b)`, and `T: 'a` as `(T, 'a)`, the parent's included.
    pub outlives: Vec<(Text, Text)>,
}

#[derive(Clone, Debug)]
pub struct GenericParam {
    /// `T`, or `impl Into<u8>`.
    pub name: Text,
    /// The type of a const parameter.
    pub const_ty: Option<Ty>,
    pub default: Option<Ty>,
    /// Whether it is bounded by `?Sized`.
    pub maybe_unsized: bool,
}

impl Generics {
    /// Each parameter as its own argument.
    pub fn identity(&self) -> Vec<Ty> {
        let param = |(index, param): (u32, &GenericParam)| {
            Ty::new(TyKind::Param { index, name: param.name.clone() })
        };
        (0..).zip(&self.params).map(param).collect()
    }
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Module,
    Adt(Adt),
    Trait(Trait),
    Impl(Impl),
    Function(Function),
    /// Its body takes the closure, or a reference to it, then each argument by itself.
    Closure,
    /// A named, associated, inline, anonymous or promoted constant. The body gives the value.
    Const {
        has_body: bool,
    },
    Static(Static),
    /// A type alias or an associated type. The bounds are those that a trait asks of the latter.
    Alias {
        ty: Option<Ty>,
        bounds: Vec<Bound>,
    },
    /// `extern { type T; }`.
    ForeignType,
    /// An item of std that has no model, or one that could not be read, with the reason.
    Unknown(Text),
}

#[derive(Clone, Debug)]
pub struct Adt {
    pub kind: AdtKind,
    pub repr: Repr,
    /// A struct or a union has one.
    pub variants: Vec<Variant>,
    /// Whether it is a struct that other crates cannot build from its fields.
    pub is_non_exhaustive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdtKind {
    Struct,
    Enum,
    Union,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repr {
    pub c: bool,
    pub transparent: bool,
    pub simd: bool,
    pub int: Option<super::IntTy>,
    pub align: Option<u64>,
    pub packed: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Text,
    /// Sign-extended. None if it could not be evaluated.
    pub discriminant: Option<u128>,
    pub fields: Vec<FieldDef>,
}

#[derive(Clone, Debug)]
pub struct FieldDef {
    /// `next`, or `0`.
    pub name: Text,
    pub ty: Ty,
    pub visibility: Visibility,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Trait {
    pub is_unsafe: bool,
    pub is_auto: bool,
    pub items: Vec<(Text, DefId)>,
}

#[derive(Clone, Debug)]
pub struct Impl {
    pub self_ty: Ty,
    pub trait_ref: Option<TraitRef>,
    pub is_unsafe: bool,
    pub is_negative: bool,
    pub items: Vec<(Text, DefId)>,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// With lifetimes: an elided one in the result has the name of the one that it stands for.
    pub signature: Signature,
    /// Whether the first input is `self`.
    pub has_self: bool,
    pub has_body: bool,
    pub is_async: bool,
    /// Whether it is declared in an `extern` block.
    pub is_foreign: bool,
    /// The name that it links as, if it is foreign, `no_mangle` or has an `export_name`.
    pub symbol: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Static {
    pub ty: Ty,
    pub mutable: bool,
    pub is_foreign: bool,
    pub symbol: Option<Text>,
}

impl Item {
    pub fn as_adt(&self) -> Option<&Adt> {
        if let ItemKind::Adt(adt) = &self.kind { Some(adt) } else { None }
    }

    pub fn as_trait(&self) -> Option<&Trait> {
        if let ItemKind::Trait(definition) = &self.kind { Some(definition) } else { None }
    }

    pub fn as_impl(&self) -> Option<&Impl> {
        if let ItemKind::Impl(definition) = &self.kind { Some(definition) } else { None }
    }

    pub fn as_function(&self) -> Option<&Function> {
        if let ItemKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The item of this trait or impl that is called `name`.
    pub fn member(&self, name: &str) -> Option<DefId> {
        let members = match &self.kind {
            ItemKind::Trait(definition) => &definition.items,
            ItemKind::Impl(definition) => &definition.items,
            _ => return None,
        };
        members.iter().find(|(member, _)| &**member == name).map(|&(_, def)| def)
    }
}
