//! The types of std that have no model.
//!
//! Only safe functions can look into one, and those go by their signatures. So a value needs to show
//! no more than what it owns and what it borrows.

use super::place::constant;
use super::{Emitter, Lowered, Lowerer, Place};
use crate::model::{ItemKind, Ty, TyKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opaque {
    /// It owns and borrows nothing. It is a word that is not modelled.
    Inert,
    /// It has a lifetime parameter. It is a `&[u8]` into what it borrows.
    View,
    /// It may own memory. It is a `Token` of the models' `opaque.rs`.
    Token,
    /// An unsized run of bytes.
    Text,
}

/// The types that are `Copy`, or have no destructor, provided that their arguments have none.
const INERT_TYPES: &[&str] = &[
    "char::CharTryFromError",
    "char::ParseCharError",
    "char::TryFromCharError",
    "cmp::Reverse",
    "fmt::Alignment",
    "fs::FileTimes",
    "fs::FileType",
    "io::Empty",
    "io::ErrorKind",
    "io::Sink",
    "io::Stderr",
    "io::Stdin",
    "io::Stdout",
    "net::AddrParseError",
    "net::Shutdown",
    "net::SocketAddr",
    "net::SocketAddrV4",
    "net::SocketAddrV6",
    "num::FpCategory",
    "num::IntErrorKind",
    "num::ParseFloatError",
    "num::ParseIntError",
    "num::Saturating",
    "process::ExitCode",
    "process::ExitStatus",
    "str::ParseBoolError",
    "thread::AccessError",
    "thread::ThreadId",
    "time::Duration",
    "time::Instant",
    "time::SystemTime",
    "time::SystemTimeError",
];

/// The types of which a caller can surely make a value whose destructor releases something.
const OWNING_TYPES: &[&str] = &[
    "ffi::OsString",
    "fs::File",
    "io::BufReader",
    "io::BufWriter",
    "io::Error",
    "net::TcpListener",
    "net::TcpStream",
    "net::UdpSocket",
    "path::PathBuf",
    "process::Command",
    "thread::Thread",
];

/// The same for collections, whose defining paths differ from their visible ones.
const OWNING_COLLECTIONS: &[&str] = &["BinaryHeap", "LinkedList"];

/// The enums that every `match` has a default arm for, so that any discriminant is a valid one.
const OPEN_ENUMS: &[&str] = &["io::ErrorKind", "num::IntErrorKind"];

impl Lowerer<'_> {
    /// Whether the type is one of std's whose fields are not modelled. Safe code can only move, drop
    /// or lend such a value, and reach its type arguments.
    pub fn is_opaque(&mut self, ty: &Ty) -> bool {
        self.opaque(ty).is_some()
    }

    pub(super) fn opaque(&mut self, ty: &Ty) -> Option<Opaque> {
        let TyKind::Adt { def, args, .. } = ty.kind() else { return None };
        let name = self.std_path(*def);
        if matches!(&*name, "path::Path" | "ffi::OsStr") {
            return Some(Opaque::Text);
        }
        // A path in braces stands for an item of a dependency that was not found.
        let is_std = !name.is_empty() && !name.starts_with('{');
        if !is_std || !matches!(self.store.item(*def).kind, ItemKind::Unknown(_)) {
            return None;
        }
        Some(if self.store.has_lifetimes(*def) {
            Opaque::View
        } else if INERT_TYPES.contains(&&*name) && args.iter().all(|arg| self.is_copy(arg)) {
            Opaque::Inert
        } else {
            Opaque::Token
        })
    }

    pub(super) fn is_inert(&mut self, ty: &Ty) -> bool {
        self.opaque(ty) == Some(Opaque::Inert)
    }

    pub(super) fn is_open_enum(&mut self, ty: &Ty) -> bool {
        OPEN_ENUMS.contains(&&*self.std_name(ty))
    }

    pub(super) fn has_known_destructor(&mut self, ty: &Ty) -> bool {
        let name = self.std_name(ty);
        let last = name.rsplit("::").next().unwrap_or_default();
        OWNING_TYPES.contains(&&*name)
            || name.starts_with("collections::") && OWNING_COLLECTIONS.contains(&last)
    }

    /// The type whose layout, drop glue and reads stand for those of a stand-in or an opaque type.
    pub(super) fn representation(&mut self, ty: &Ty) -> Option<Ty> {
        if let TyKind::StandIn { .. } = ty.kind() {
            return Some(self.behind(ty));
        }
        match self.opaque(ty)? {
            Opaque::View => Some(Ty::reference(false, bytes())),
            Opaque::Token => {
                Some(Ty::adt(self.store.std_type("opaque::Token"), vec![ty.clone(), parts(ty)]))
            }
            Opaque::Inert | Opaque::Text => None,
        }
    }

    /// Whether a token covers the type. It cannot follow a borrow that the real value holds, nor
    /// hold a value that safe code cannot make, or that would take another such token to make.
    pub(super) fn is_plain_token(&mut self, ty: &Ty) -> bool {
        let parts = parts(ty);
        !self.has_borrow(ty)
            && !self.reaches(&parts, &mut |_, part| part == ty)
            && self.has_values(&parts)
            && self.can_make(&parts)
    }
}

impl Emitter<'_, '_> {
    /// With `is_any`, it stands for every value of its type, so also for one that owns memory.
    pub(super) fn make_token(&mut self, dest: &Place, is_any: bool) -> Lowered<()> {
        let make =
            self.cx.model_function("opaque::make", vec![dest.ty.clone(), parts(&dest.ty)])?;
        let has_destructor = self.cx.has_known_destructor(&dest.ty);
        let flags = [has_destructor, has_destructor && is_any]
            .map(|flag| Place::value(Ty::new(TyKind::Bool), constant(flag.into())));
        let abort = self.abort_block();
        self.call(&make, &flags, dest, Some(abort))
    }

    /// Writes a value that the code names, such as `ErrorKind::Other` or `Duration::ZERO`.
    ///
    /// A constant needs definite contents. Any will do, since all that is learnt of them is a guess.
    pub(super) fn make_named(&mut self, dest: &Place, in_initialiser: bool) -> Lowered<()> {
        match (self.cx.is_inert(&dest.ty), in_initialiser) {
            (true, true) => self.set(dest, constant(0)),
            (true, false) => self.make_unknown(dest),
            (false, _) => Err(self.cx.no_model(&dest.ty)),
        }
    }
}

/// A tuple of the type arguments, each of which a token owns one value of.
pub(super) fn parts(ty: &Ty) -> Ty {
    let args = if let TyKind::Adt { args, .. } = ty.kind() { &args[..] } else { &[] };
    let types =
        args.iter().filter(|arg| !matches!(arg.kind(), TyKind::Const(_) | TyKind::Symbol { .. }));
    Ty::new(TyKind::Tuple(types.cloned().collect()))
}

pub(super) fn bytes() -> Ty {
    let byte = Ty::u8();
    Ty::new(TyKind::Slice(byte))
}
