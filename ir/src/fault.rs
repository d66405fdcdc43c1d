//! What can go wrong in a run, and how to say it in the user's terms.

use serde::{Deserialize, Serialize};

use crate::{Allocator, Code, Program, Text, TypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Use {
    Read,
    Write,
    /// Making a reference.
    Borrow,
    /// Pointer arithmetic that must stay in its block.
    Offset,
    Free,
    Call,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Violation {
    Null(Use),
    /// The address is a small alignment, as that of an empty `Vec` is. So is that of a field at null.
    Dangling(Use),
    Freed(Use),
    OutOfScope(Use),
    OutOfBounds(Use),
    /// The address is in no block at all.
    Wild(Use),
    /// The address is in a block, but the pointer was not derived from that block.
    NoProvenance(Use),
    UninitPointer(Use),
    UninitValue,
    /// The pointer is no multiple of this.
    Misaligned(u64),
    ReadOnly,
    /// Writing or freeing what the caller has lent by a shared reference.
    Lent(Use),
    /// A `&mut` overlaps another reference.
    Aliased,
    /// Freeing something other than the start of a heap block.
    NotAllocated,
    WrongAllocator {
        allocated: Allocator,
        freed: Allocator,
    },
    WrongLayout,
    Overlap,
    Leak,
    Asserted {
        code: Code,
        message: Text,
    },
    /// `why` names the checker, and the link that it found wrong.
    Contract {
        subject: Text,
        why: Option<Text>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fault {
    pub violation: Violation,
    /// The pointer at fault, in the user's words.
    pub pointer: Option<Text>,
    /// What the block holds, or what the pointer should point to.
    pub ty: Option<TypeId>,
}

impl From<Violation> for Fault {
    fn from(violation: Violation) -> Fault {
        Fault { violation, pointer: None, ty: None }
    }
}

impl Fault {
    pub fn code(&self) -> Code {
        match &self.violation {
            Violation::Freed(Use::Free) => Code::DoubleFree,
            Violation::Null(Use::Free)
            | Violation::OutOfScope(Use::Free)
            | Violation::OutOfBounds(Use::Free)
            | Violation::Wild(Use::Free)
            | Violation::NoProvenance(Use::Free)
            | Violation::Lent(Use::Free)
            | Violation::NotAllocated => Code::InvalidFree,
            Violation::Lent(_) | Violation::Aliased => Code::Aliasing,
            Violation::Null(_) | Violation::Dangling(_) => Code::NullDeref,
            Violation::Freed(_) => Code::UseAfterFree,
            Violation::OutOfScope(_) => Code::UseAfterScope,
            Violation::OutOfBounds(_)
            | Violation::Wild(_)
            | Violation::NoProvenance(_)
            | Violation::ReadOnly
            | Violation::Overlap => Code::OutOfBounds,
            Violation::UninitPointer(_) | Violation::UninitValue => Code::UninitRead,
            Violation::WrongAllocator { .. } | Violation::WrongLayout => Code::MismatchedFree,
            Violation::Misaligned(_) => Code::Misaligned,
            Violation::Leak => Code::MemoryLeak,
            Violation::Asserted { code, .. } => *code,
            Violation::Contract { .. } => Code::BrokenInvariant,
        }
    }

    /// The diagnostic's first line.
    pub fn headline(&self, program: &Program) -> String {
        let object = match self.ty {
            Some(ty) => format!("`{}`", program.types[ty].name),
            None => "block".to_owned(),
        };
        match &self.violation {
            Violation::Freed(Use::Free) => format!("second free of the same {object}"),
            Violation::Null(how) => format!("{} a null pointer", how.through()),
            Violation::Dangling(how) => format!("{} a dangling pointer", how.through()),
            Violation::Freed(how) => format!("{} a freed {object}", how.of()),
            Violation::OutOfScope(how) => format!("{} a variable whose scope has ended", how.of()),
            Violation::OutOfBounds(how) => format!("{} memory outside the {object}", how.of()),
            Violation::Wild(how) => format!("{} a pointer that points to nothing", how.through()),
            Violation::NoProvenance(how) => {
                format!("{} a pointer that has lost its provenance", how.through())
            }
            Violation::UninitPointer(how) => format!("{} an uninitialised pointer", how.through()),
            Violation::UninitValue => "use of an uninitialised value".to_owned(),
            Violation::Misaligned(align) => {
                format!("use of a pointer that is not aligned to {align} bytes")
            }
            Violation::ReadOnly => "write to read-only memory".to_owned(),
            Violation::Lent(how) => format!("{} memory behind a shared reference", how.of()),
            Violation::Aliased => {
                "safe code is left with a `&mut` that overlaps another reference".to_owned()
            }
            Violation::NotAllocated => "free of a pointer that no allocator returned".to_owned(),
            Violation::WrongAllocator { allocated, freed } => format!(
                "{object} from {} is freed through {}",
                allocated.description(),
                freed.description()
            ),
            Violation::WrongLayout => format!("{object} is freed with the wrong layout"),
            Violation::Overlap => "a copy that must not overlap does".to_owned(),
            Violation::Leak => format!("leaked {object}"),
            Violation::Asserted { message, .. } => message.to_string(),
            Violation::Contract { subject, why: None } => format!("{subject} does not hold"),
            Violation::Contract { subject, why: Some(why) } => {
                format!("{subject} does not hold: {why}")
            }
        }
    }

    /// What to say under the faulty code, of a fault that is `certain` or only possible.
    pub fn label(&self, certain: bool) -> String {
        let pointer = match &self.pointer {
            Some(pointer) => format!("`{pointer}`"),
            None => "the pointer".to_owned(),
        };
        let (is, points) = if certain { ("is", "points") } else { ("may be", "may point") };
        match &self.violation {
            Violation::Null(_) => format!("{pointer} {is} null"),
            Violation::Dangling(_) => format!("{pointer} {is} just above null, where no memory is"),
            Violation::Freed(Use::Free) => format!("this memory {is} already freed"),
            Violation::Freed(_) => format!("{pointer} {points} to freed memory"),
            Violation::OutOfScope(_) => format!("{pointer} {points} to a variable that is gone"),
            Violation::OutOfBounds(_) => format!("this {is} out of bounds"),
            Violation::Wild(_) => format!("{pointer} {points} to no live memory"),
            Violation::NoProvenance(_) => format!("{pointer} {is} only an address"),
            Violation::UninitPointer(_) => format!("{pointer} {is} uninitialised"),
            Violation::UninitValue => format!("this {is} uninitialised"),
            Violation::Misaligned(_) => format!("{pointer} {is} misaligned"),
            Violation::ReadOnly => format!("{pointer} {points} to a constant"),
            Violation::Lent(_) => format!("{pointer} {points} to what the caller only lent"),
            Violation::Aliased => format!("the reference that this gives {is} not the only one"),
            Violation::NotAllocated => format!("{pointer} {is} not the start of a heap block"),
            Violation::WrongAllocator { .. } => "freed here".to_owned(),
            Violation::WrongLayout => format!("the size or alignment {is} not the allocation's"),
            Violation::Leak if certain => "allocated here, and never freed".to_owned(),
            Violation::Leak => "allocated here, and perhaps never freed".to_owned(),
            Violation::Overlap | Violation::Asserted { .. } | Violation::Contract { .. } => {
                format!("this {is} violated")
            }
        }
    }
}

impl Use {
    fn of(self) -> &'static str {
        match self {
            Use::Read => "read of",
            Use::Write => "write to",
            Use::Borrow => "reference to",
            Use::Offset => "offset into",
            Use::Free => "free of",
            Use::Call => "call of",
        }
    }

    fn through(self) -> &'static str {
        match self {
            Use::Read => "read through",
            Use::Write => "write through",
            Use::Borrow => "reference made from",
            Use::Offset => "offset from",
            Use::Free => "free of",
            Use::Call => "call through",
        }
    }
}

impl Allocator {
    /// Of what a library keeps for itself, and of what the runtime hands to `main`. It never leaks.
    pub const RUNTIME: Allocator = Allocator::Custom(u8::MAX);

    pub fn is_heap(self) -> bool {
        !matches!(self, Allocator::Stack | Allocator::Static)
    }

    /// Whether its blocks may be lost without a leak.
    pub fn needs_no_free(self) -> bool {
        [Allocator::RUNTIME, Allocator::Static].contains(&self)
    }

    fn description(self) -> &'static str {
        match self {
            Allocator::Stack => "the stack",
            Allocator::Static => "static memory",
            Allocator::Malloc => "C's allocator",
            Allocator::RustGlobal => "Rust's global allocator",
            Allocator::Custom(_) => "a custom allocator",
            Allocator::Address { .. } => "arithmetic",
        }
    }
}
