//! Types. They compare and hash without their lifetimes.
//!
//! Aliases and `Self` are expanded, and default arguments filled in. A list of generic arguments
//! holds types and constants only, the parent's first; a trait's starts with `Self`.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use shapecheck_ir::Text;

use super::DefId;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ty(Rc<TyKind>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    Bool,
    Char,
    Int(IntTy),
    /// With its size in bytes.
    Float(u8),
    Str,
    Never,
    /// A struct, enum or union; also a foreign type, or a type of std that has no model.
    Adt {
        def: DefId,
        args: Vec<Ty>,
        regions: Regions,
    },
    Ref {
        region: Region,
        mutable: bool,
        pointee: Ty,
    },
    Ptr {
        mutable: bool,
        pointee: Ty,
    },
    /// The element and the length.
    Array(Ty, Ty),
    Slice(Ty),
    Tuple(Vec<Ty>),
    FnItem(ValuePath),
    FnPtr(Signature),
    /// With the arguments of the item that the closure is written in.
    Closure {
        def: DefId,
        args: Vec<Ty>,
    },
    /// The bounds have [`TyKind::Erased`] for `Self`. Auto traits are left out.
    Dyn {
        bounds: Vec<Bound>,
        region: Region,
    },
    /// A type or const parameter, by its place in [`Generics::params`](super::Generics::params).
    Param {
        index: u32,
        name: Text,
    },
    /// A concrete type that stands for a type parameter: the worst that its bounds allow.
    StandIn {
        index: u32,
        name: Text,
    },
    /// Any value of a const parameter. Only proofs have these.
    Symbol {
        index: u32,
        name: Text,
    },
    /// `<T as Trait>::Name<args>`.
    Projection {
        trait_ref: TraitRef,
        name: Text,
        args: Vec<Ty>,
    },
    /// `impl Trait` as a result, in a signature. The function's body has the real type.
    Opaque {
        bounds: Vec<Bound>,
        regions: Regions,
    },
    /// `Self` in the bounds of a `dyn` or opaque type.
    Erased,
    /// The value of a const argument or of an array's length, sign-extended.
    Const(u128),
    /// A constant in a type that depends on parameters, or that takes more than arithmetic.
    Unevaluated(ValuePath),
    Unknown(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntTy {
    pub signed: bool,
    /// In bytes; none for `usize` and `isize`.
    pub size: Option<u8>,
}

/// A lifetime. All are equal, so that types are; tell them apart by [`Region::name`].
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// `'a`, `'static`, or a made-up name for an elided one. MIR has none.
    pub name: Option<Text>,
}

/// The lifetime arguments of a type. All lists are equal.
#[derive(Clone, Debug, Default)]
pub struct Regions(pub Vec<Region>);

macro_rules! always_equal {
    ($($name:ident),*) => {$(
        impl PartialEq for $name {
            fn eq(&self, _: &$name) -> bool {
                true
            }
        }
        impl Eq for $name {}
        impl Hash for $name {
            fn hash<H: Hasher>(&self, _: &mut H) {}
        }
    )*};
}
always_equal!(Region, Regions);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TraitRef {
    pub def: DefId,
    /// `Self` comes first. `Fn(A, B)` has the tuple `(A, B)` second.
    pub args: Vec<Ty>,
}

/// `Self: Trait<Name = Type>`. `Fn() -> R` binds `Output`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub trait_ref: TraitRef,
    pub bindings: Vec<(Text, Ty)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub inputs: Vec<Ty>,
    pub output: Ty,
    pub is_unsafe: bool,
    /// None for the Rust ABI; otherwise as written: `C`, `C-unwind`.
    pub abi: Option<Text>,
    pub variadic: bool,
}

/// Names a function or a constant, before traits are resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ValuePath {
    /// A free or foreign function, a constant, or an inherent item of a crate other than std.
    Item { def: DefId, args: Vec<Ty> },
    /// `<T as Trait>::name::<args>`; `args` are the item's own.
    Trait { trait_ref: TraitRef, name: Text, args: Vec<Ty> },
    /// `Type::name::<args>` for a primitive type or one of std; `args` are the item's own.
    Inherent { self_ty: Ty, name: Text, args: Vec<Ty> },
    /// A tuple struct or variant, used as a function.
    Constructor { ty: Ty, variant: usize },
}

impl Ty {
    pub fn new(kind: TyKind) -> Ty {
        Ty(Rc::new(kind))
    }

    pub fn kind(&self) -> &TyKind {
        &self.0
    }

    pub fn unit() -> Ty {
        Ty::new(TyKind::Tuple(Vec::new()))
    }

    pub fn u8() -> Ty {
        Ty::new(TyKind::Int(IntTy { signed: false, size: Some(1) }))
    }

    pub fn usize() -> Ty {
        Ty::new(TyKind::Int(IntTy { signed: false, size: None }))
    }

    pub fn adt(def: DefId, args: Vec<Ty>) -> Ty {
        Ty::new(TyKind::Adt { def, args, regions: Regions::default() })
    }

    pub fn reference(mutable: bool, pointee: Ty) -> Ty {
        Ty::new(TyKind::Ref { region: Region::default(), mutable, pointee })
    }

    pub fn pointer(mutable: bool, pointee: Ty) -> Ty {
        Ty::new(TyKind::Ptr { mutable, pointee })
    }

    pub fn unknown(reason: impl Into<Text>) -> Ty {
        Ty::new(TyKind::Unknown(reason.into()))
    }

    /// The primitive type that is spelled `name`.
    pub fn primitive(name: &str) -> Option<Ty> {
        let bytes = |bits: &str| {
            let sizes = [("8", 1), ("16", 2), ("32", 4), ("64", 8), ("128", 16)];
            sizes.into_iter().find(|(text, _)| *text == bits).map(|(_, size)| size)
        };
        Some(Ty::new(match (name, name.split_at_checked(1)?) {
            ("bool", _) => TyKind::Bool,
            ("char", _) => TyKind::Char,
            ("str", _) => TyKind::Str,
            (_, ("f", bits)) => TyKind::Float(bytes(bits).filter(|&size| size > 1)?),
            (_, (sign @ ("i" | "u"), bits)) => {
                let size = if bits == "size" { None } else { Some(bytes(bits)?) };
                TyKind::Int(IntTy { signed: sign == "i", size })
            }
            _ => return None,
        }))
    }

    /// Replaces each parameter by its argument. Projections are left to normalise.
    pub fn subst(&self, args: &[Ty]) -> Ty {
        match self.kind() {
            TyKind::Param { index, name } => args
                .get(*index as usize)
                .cloned()
                .unwrap_or_else(|| Ty::unknown(format!("the parameter `{name}`"))),
            _ => self.map_children(&mut |child| child.subst(args)),
        }
    }

    /// Rebuilds the type with `map` applied to each type directly inside it.
    pub fn map_children(&self, map: &mut dyn FnMut(&Ty) -> Ty) -> Ty {
        Ty::new(match self.kind() {
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Str
            | TyKind::Never
            | TyKind::Param { .. }
            | TyKind::StandIn { .. }
            | TyKind::Symbol { .. }
            | TyKind::Erased
            | TyKind::Const(_)
            | TyKind::Unknown(_) => return self.clone(),
            TyKind::Adt { def, args, regions } => {
                TyKind::Adt { def: *def, args: map_all(args, map), regions: regions.clone() }
            }
            TyKind::Ref { region, mutable, pointee } => {
                TyKind::Ref { region: region.clone(), mutable: *mutable, pointee: map(pointee) }
            }
            TyKind::Ptr { mutable, pointee } => {
                TyKind::Ptr { mutable: *mutable, pointee: map(pointee) }
            }
            TyKind::Array(element, length) => TyKind::Array(map(element), map(length)),
            TyKind::Slice(element) => TyKind::Slice(map(element)),
            TyKind::Tuple(fields) => TyKind::Tuple(map_all(fields, map)),
            TyKind::FnItem(path) => TyKind::FnItem(path.map(map)),
            TyKind::FnPtr(signature) => TyKind::FnPtr(signature.map(map)),
            TyKind::Closure { def, args } => {
                TyKind::Closure { def: *def, args: map_all(args, map) }
            }
            TyKind::Dyn { bounds, region } => TyKind::Dyn {
                bounds: bounds.iter().map(|bound| bound.map(map)).collect(),
                region: region.clone(),
            },
            TyKind::Projection { trait_ref, name, args } => TyKind::Projection {
                trait_ref: trait_ref.map(map),
                name: name.clone(),
                args: map_all(args, map),
            },
            TyKind::Opaque { bounds, regions } => TyKind::Opaque {
                bounds: bounds.iter().map(|bound| bound.map(map)).collect(),
                regions: regions.clone(),
            },
            TyKind::Unevaluated(path) => TyKind::Unevaluated(path.map(map)),
        })
    }

    /// Rebuilds the type with `map` applied to every lifetime in it, from left to right.
    pub fn map_regions(&self, map: &mut dyn FnMut(&Region) -> Region) -> Ty {
        let mut kind = self.kind().clone();
        match &mut kind {
            TyKind::Ref { region, .. } | TyKind::Dyn { region, .. } => *region = map(region),
            TyKind::Adt { regions, .. } | TyKind::Opaque { regions, .. } => {
                regions.0.iter_mut().for_each(|region| *region = map(region));
            }
            _ => {}
        }
        Ty::new(kind).map_children(&mut |child| child.map_regions(map))
    }

    /// Visits this type and every type inside it, outermost first.
    pub fn walk(&self, visit: &mut dyn FnMut(&Ty)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }

    /// Visits each type directly inside it. The commonest kinds are not rebuilt for that.
    pub fn for_each_child(&self, visit: &mut dyn FnMut(&Ty)) {
        match self.kind() {
            TyKind::Adt { args: children, .. } | TyKind::Tuple(children) => {
                children.iter().for_each(visit)
            }
            TyKind::Ref { pointee, .. } | TyKind::Ptr { pointee, .. } => visit(pointee),
            _ => drop(self.map_children(&mut |child| {
                visit(child);
                child.clone()
            })),
        }
    }

    /// Whether `test` holds of this type or of one inside it.
    pub fn any(&self, test: &mut dyn FnMut(&Ty) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |ty| found = found || test(ty));
        found
    }

    /// The stand-ins that it mentions.
    pub fn stand_ins(&self) -> Vec<Ty> {
        self.parts(|kind| matches!(kind, TyKind::StandIn { .. }))
    }

    /// The const parameters that it mentions as symbols.
    pub fn symbols(&self) -> Vec<Ty> {
        self.parts(|kind| matches!(kind, TyKind::Symbol { .. }))
    }

    /// Each once, from left to right.
    fn parts(&self, is_wanted: fn(&TyKind) -> bool) -> Vec<Ty> {
        let mut found = Vec::new();
        self.walk(&mut |part| {
            if is_wanted(part.kind()) && !found.contains(part) {
                found.push(part.clone());
            }
        });
        found
    }

    /// Matches this type, as a pattern, against `actual`, and records what its parameters stand
    /// for. A projection or an unevaluated constant in the pattern matches anything.
    pub fn matches(&self, actual: &Ty, bound: &mut [Option<Ty>]) -> bool {
        match self.kind() {
            TyKind::Param { index, .. } => match bound.get_mut(*index as usize) {
                Some(slot) => slot.get_or_insert_with(|| actual.clone()) == actual,
                None => false,
            },
            TyKind::Projection { .. } | TyKind::Unevaluated(_) => true,
            TyKind::Unknown(_) => false,
            _ => {
                let ((head, parts), (actual_head, actual_parts)) = (self.split(), actual.split());
                head == actual_head
                    && parts.iter().zip(&actual_parts).all(|(part, ty)| part.matches(ty, bound))
            }
        }
    }

    /// The type with holes for its children, and the children.
    fn split(&self) -> (Ty, Vec<Ty>) {
        let mut children = Vec::new();
        let head = self.map_children(&mut |child| {
            children.push(child.clone());
            Ty::new(TyKind::Erased)
        });
        (head, children)
    }
}

impl std::fmt::Debug for Ty {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

fn map_all(types: &[Ty], map: &mut dyn FnMut(&Ty) -> Ty) -> Vec<Ty> {
    types.iter().map(map).collect()
}

impl TraitRef {
    pub fn self_ty(&self) -> &Ty {
        &self.args[0]
    }

    pub fn map(&self, map: &mut dyn FnMut(&Ty) -> Ty) -> TraitRef {
        TraitRef { def: self.def, args: map_all(&self.args, map) }
    }
}

impl Bound {
    pub fn map(&self, map: &mut dyn FnMut(&Ty) -> Ty) -> Bound {
        Bound {
            trait_ref: self.trait_ref.map(map),
            bindings: self.bindings.iter().map(|(name, ty)| (name.clone(), map(ty))).collect(),
        }
    }
}

impl Signature {
    pub fn map(&self, map: &mut dyn FnMut(&Ty) -> Ty) -> Signature {
        Signature { inputs: map_all(&self.inputs, map), output: map(&self.output), ..self.clone() }
    }
}

impl ValuePath {
    pub fn map(&self, map: &mut dyn FnMut(&Ty) -> Ty) -> ValuePath {
        match self {
            ValuePath::Item { def, args } => {
                ValuePath::Item { def: *def, args: map_all(args, map) }
            }
            ValuePath::Trait { trait_ref, name, args } => ValuePath::Trait {
                trait_ref: trait_ref.map(map),
                name: name.clone(),
                args: map_all(args, map),
            },
            ValuePath::Inherent { self_ty, name, args } => ValuePath::Inherent {
                self_ty: map(self_ty),
                name: name.clone(),
                args: map_all(args, map),
            },
            ValuePath::Constructor { ty, variant } => {
                ValuePath::Constructor { ty: map(ty), variant: *variant }
            }
        }
    }
}
