//! Typed MIR, as rustc has it once drops are elaborated and before it optimises.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::Text;

use super::{DefId, Span, Ty, TyKind, ValuePath};

/// An index into [`Body::locals`].
pub type Local = usize;
/// An index into [`Body::blocks`].
pub type BlockIndex = usize;

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The result, then the arguments, then the rest.
    pub locals: Vec<LocalDecl>,
    pub arg_count: usize,
    /// The user's variables that are not whole locals, such as what a closure captures.
    pub debug_places: Vec<(Text, Place)>,
    /// The entry comes first.
    pub blocks: Vec<BasicBlock>,
    /// The functions that it names and that are safe to call, whether or not they have a model.
    pub safe_functions: FxHashSet<ValuePath>,
    /// For those, the inputs that are references whose lifetime is nowhere else in the signature.
    pub brief_borrows: FxHashMap<ValuePath, Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct LocalDecl {
    pub ty: Ty,
    /// The user's name for it.
    pub name: Option<Text>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct BasicBlock {
    pub statements: Vec<Statement>,
    pub terminator: Terminator,
    pub is_cleanup: bool,
}

/// Code from another crate's macro has the nearest span in the function's own crate.
#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

/// Statements that do nothing at run time are left out.
#[derive(Clone, Debug)]
pub enum StatementKind {
    Assign(Place, Rvalue),
    /// `let _ = place`, which computes the address and reads nothing.
    Mention(Place),
    SetDiscriminant {
        place: Place,
        variant: usize,
    },
    StorageLive(Local),
    StorageDead(Local),
    Assume(Operand),
    /// `count` is in elements.
    CopyNonOverlapping {
        source: Operand,
        dest: Operand,
        count: Operand,
    },
    Unknown(Text),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub local: Local,
    pub projections: Vec<Projection>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Projection {
    /// Of a reference or a raw pointer. A `Box` is opened by field projections and a transmute.
    Deref,
    /// With the field's type.
    Field(usize, Ty),
    /// To the variant of this name.
    Downcast(Text),
    Index(Local),
    /// `[offset]`, or `[length - offset]`.
    ConstantIndex {
        offset: u64,
        from_end: bool,
    },
    /// `[from..to]`, or `[from..length - to]`.
    Subslice {
        from: u64,
        to: u64,
        from_end: bool,
    },
    /// The same bytes at another type.
    Cast(Ty),
}

#[derive(Clone, Debug)]
pub enum Operand {
    Copy(Place),
    Move(Place),
    Const(Constant),
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub ty: Ty,
    pub value: ConstValue,
}

#[derive(Clone, Debug)]
pub enum ConstValue {
    /// An integer (sign-extended), a `bool`, a `char`, the bits of a float, or a bare address.
    Scalar(u128),
    /// The one value of a zero-sized type. A function is this, at the type `TyKind::FnItem`.
    ZeroSized,
    /// A reference to these bytes: `&str`, `&[u8]`, `&[u8; N]`, or `&CStr` with its terminator.
    Bytes(Vec<u8>),
    /// The address of a static.
    Static(DefId),
    /// A named, associated, inline or promoted constant, whose body gives the value.
    Path(ValuePath),
    /// A const parameter, as a `TyKind::Param`.
    Param(Ty),
    Unknown(Text),
}

#[derive(Clone, Debug)]
pub enum Rvalue {
    Use(Operand),
    /// The element and the count.
    Repeat(Operand, Ty),
    Ref {
        mutable: bool,
        place: Place,
    },
    RawPtr {
        mutable: bool,
        place: Place,
    },
    ThreadLocal(DefId),
    /// Whether this is a debug build, as a `debug_assert!` of a checked crate asks.
    DebugAssertions,
    Cast {
        kind: CastKind,
        operand: Operand,
        ty: Ty,
    },
    Binary(BinOp, Operand, Operand),
    Unary(UnOp, Operand),
    Discriminant(Place),
    /// Its type is that of the place assigned to.
    Aggregate(AggregateKind, Vec<Operand>),
    Unknown(Text),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AggregateKind {
    Array,
    Tuple,
    /// A struct (variant 0) or an enum.
    Adt {
        variant: usize,
    },
    Union {
        field: usize,
    },
    Closure,
    /// From an address and metadata.
    RawPtr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastKind {
    IntToInt,
    IntToFloat,
    FloatToInt,
    FloatToFloat,
    /// Also `*mut T` to `*const T`, a pointer to an array to one to its element, and a function
    /// pointer to a raw or an unsafe one. It drops metadata when the target is thin.
    PtrToPtr,
    PtrToInt,
    IntToPtr,
    Transmute,
    Unsize,
    ReifyFnPointer,
    ClosureFnPointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    AddUnchecked,
    SubUnchecked,
    MulUnchecked,
    AddWithOverflow,
    SubWithOverflow,
    MulWithOverflow,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    ShlUnchecked,
    ShrUnchecked,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Cmp,
    Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnOp {
    Not,
    Neg,
    PtrMetadata,
    /// These ask about the type that the operand points to.
    SizeOf,
    AlignOf,
    OffsetOf {
        variant: u32,
        field: u32,
    },
}

#[derive(Clone, Debug)]
pub struct Terminator {
    pub kind: TerminatorKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TerminatorKind {
    Goto(BlockIndex),
    /// Each case is the value's bits, zero-extended.
    Switch {
        value: Operand,
        cases: Vec<(u128, BlockIndex)>,
        otherwise: BlockIndex,
    },
    Return,
    Unreachable,
    /// Goes on unwinding.
    Resume,
    /// Aborts.
    Terminate,
    Drop {
        place: Place,
        target: BlockIndex,
        unwind: Unwind,
    },
    /// There is no `target` if the callee never returns.
    Call {
        callee: Operand,
        args: Vec<Operand>,
        dest: Place,
        target: Option<BlockIndex>,
        unwind: Unwind,
    },
    /// Panics unless `condition` is `expected`.
    Assert {
        condition: Operand,
        expected: bool,
        kind: AssertKind,
        target: BlockIndex,
        unwind: Unwind,
    },
    Unknown(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssertKind {
    /// A check that release builds leave out.
    Overflow,
    /// A check that every build makes: bounds, division by zero, overflow in a division.
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    Continue,
    Unreachable,
    Terminate,
    Cleanup(BlockIndex),
}

impl Place {
    pub fn local(local: Local) -> Place {
        Place { local, projections: Vec::new() }
    }
}

impl Operand {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Operand::Copy(place) | Operand::Move(place) => Some(place),
            Operand::Const(_) => None,
        }
    }
}

impl Rvalue {
    pub fn operands(&self) -> Vec<&Operand> {
        match self {
            Rvalue::Use(operand)
            | Rvalue::Repeat(operand, _)
            | Rvalue::Unary(_, operand)
            | Rvalue::Cast { operand, .. } => vec![operand],
            Rvalue::Binary(_, left, right) => vec![left, right],
            Rvalue::Aggregate(_, operands) => operands.iter().collect(),
            Rvalue::Ref { .. }
            | Rvalue::RawPtr { .. }
            | Rvalue::ThreadLocal(_)
            | Rvalue::DebugAssertions
            | Rvalue::Discriminant(_)
            | Rvalue::Unknown(_) => Vec::new(),
        }
    }

    /// The place that it uses without copying it.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Rvalue::Ref { place, .. }
            | Rvalue::RawPtr { place, .. }
            | Rvalue::Discriminant(place) => Some(place),
            _ => None,
        }
    }
}

impl Body {
    pub fn place_ty(&self, place: &Place) -> Ty {
        let project = |ty: Ty, projection: &Projection| match (projection, ty.kind()) {
            (Projection::Field(_, ty) | Projection::Cast(ty), _) => ty.clone(),
            (Projection::Downcast(_), _) | (Projection::Subslice { .. }, TyKind::Slice(_)) => {
                ty.clone()
            }
            (Projection::Deref, TyKind::Ref { pointee, .. } | TyKind::Ptr { pointee, .. }) => {
                pointee.clone()
            }
            (
                Projection::Index(_) | Projection::ConstantIndex { .. },
                TyKind::Array(element, _) | TyKind::Slice(element),
            ) => element.clone(),
            (Projection::Subslice { from, to, from_end: false }, TyKind::Array(element, _)) => {
                let length = Ty::new(TyKind::Const(to.saturating_sub(*from).into()));
                Ty::new(TyKind::Array(element.clone(), length))
            }
            (_, TyKind::Unknown(_)) => ty.clone(),
            _ => Ty::unknown("a place whose type could not be worked out"),
        };
        place.projections.iter().fold(self.locals[place.local].ty.clone(), project)
    }

    /// The constants that its assignments, calls and tests use.
    pub fn constants(&self) -> impl Iterator<Item = &Constant> {
        let mut operands: Vec<&Operand> = Vec::new();
        for block in &self.blocks {
            for statement in &block.statements {
                if let StatementKind::Assign(_, value) = &statement.kind {
                    operands.extend(value.operands());
                }
            }
            match &block.terminator.kind {
                TerminatorKind::Call { callee, args, .. } => {
                    operands.extend(args.iter().chain([callee]))
                }
                TerminatorKind::Switch { value, .. }
                | TerminatorKind::Assert { condition: value, .. } => operands.push(value),
                _ => {}
            }
        }
        operands.into_iter().filter_map(|operand| match operand {
            Operand::Const(constant) => Some(constant),
            Operand::Copy(_) | Operand::Move(_) => None,
        })
    }

    pub fn operand_ty(&self, operand: &Operand) -> Ty {
        match operand {
            Operand::Copy(place) | Operand::Move(place) => self.place_ty(place),
            Operand::Const(constant) => constant.ty.clone(),
        }
    }
}

impl TerminatorKind {
    pub fn successors(&self) -> Vec<BlockIndex> {
        let cleanup =
            |unwind: &Unwind| if let Unwind::Cleanup(block) = unwind { Some(*block) } else { None };
        match self {
            TerminatorKind::Goto(target) => vec![*target],
            TerminatorKind::Switch { cases, otherwise, .. } => {
                cases.iter().map(|&(_, target)| target).chain([*otherwise]).collect()
            }
            TerminatorKind::Drop { target, unwind, .. }
            | TerminatorKind::Assert { target, unwind, .. } => {
                [*target].into_iter().chain(cleanup(unwind)).collect()
            }
            TerminatorKind::Call { target, unwind, .. } => {
                target.iter().copied().chain(cleanup(unwind)).collect()
            }
            TerminatorKind::Return
            | TerminatorKind::Unreachable
            | TerminatorKind::Resume
            | TerminatorKind::Terminate
            | TerminatorKind::Unknown(_) => Vec::new(),
        }
    }
}
