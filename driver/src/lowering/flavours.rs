//! The layouts and destructors that a stand-in can have.

use super::Lowerer;
use super::types::Metadata;
use crate::model::{Ty, TyKind};

/// The size and the alignment of the model `Large`.
pub const WIDEST_ALIGNMENT: u64 = 256;
/// A prime, so that it is a multiple of nothing that code may count on.
pub const LONGEST_SIZE: u64 = 4093;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Flavour {
    /// It owns a heap block, unless its bounds make it `Copy`.
    Owning,
    /// Large, highly aligned, and `Copy`.
    Large,
    /// Zero-sized, and `Copy`.
    Empty,
    /// It has this layout, and a destructor if it is to be dropped and its bounds allow one.
    Laid { size: u64, align: u64, is_dropped: bool },
    /// Zero-sized, with a destructor, where no code can duplicate a value.
    Uncounted { align: u64 },
    /// It may not be copied, though `needs_drop` says no, as with a `&mut`.
    Unique,
    /// A slice of values that own memory.
    Unsized,
    /// One of those that only runs try. Its parameters differ from each other.
    Sample(u8),
}

impl Flavour {
    pub const BYTE: Flavour = Flavour::Laid { size: 1, align: 1, is_dropped: false };
    pub const LONG: Flavour = Flavour::Laid { size: LONGEST_SIZE, align: 1, is_dropped: false };
    pub const TOKEN: Flavour = Flavour::Laid { size: 0, align: WIDEST_ALIGNMENT, is_dropped: true };

    /// What it comes to for a parameter that must be `Copy`.
    pub fn copied(self) -> Flavour {
        match self {
            Flavour::Owning | Flavour::Unique => Flavour::BYTE,
            Flavour::Laid { size, align, .. } => Flavour::Laid { size, align, is_dropped: false },
            Flavour::Uncounted { align } => Flavour::Laid { size: 0, align, is_dropped: false },
            Flavour::Large | Flavour::Empty | Flavour::Unsized | Flavour::Sample(_) => self,
        }
    }

    /// What it comes to where no code can duplicate a value.
    pub(super) fn uncounted(self) -> Flavour {
        match self {
            Flavour::Laid { size: 0, align, is_dropped: true } => Flavour::Uncounted { align },
            other => other,
        }
    }

    /// Samples have the flavours of proofs. The last of the usual ones has a small parameter beside a large one.
    fn of_sample(sample: u8, index: usize, is_copy: bool) -> Option<Flavour> {
        Some(match (sample, index % 2) {
            (2, 1) | (4, _) => Flavour::Large,
            (2, _) => Flavour::BYTE,
            (1, 0) if is_copy => Flavour::Large,
            (1, 0) => return None,
            (6, _) => Flavour::Empty,
            _ if is_copy => Flavour::BYTE,
            _ => Flavour::Owning,
        })
    }
}

impl Lowerer<'_> {
    pub(super) fn stand_in_model(&self, name: &str, args: Vec<Ty>) -> Ty {
        Ty::adt(self.store.std_type(&format!("stand_in::{name}")), args)
    }

    /// The model of the store of `stand_in`. `index` is the place of its parameter.
    pub(super) fn store_of(
        &self,
        stand_in: &Ty,
        flavour: Flavour,
        index: usize,
        is_copy: bool,
    ) -> Ty {
        let plain = |name: &str| self.stand_in_model(name, Vec::new());
        let owning = |name: &str| self.stand_in_model(name, vec![stand_in.clone()]);
        let number = |value: u64| Ty::new(TyKind::Const(value.into()));
        let token = |weight: u64| self.stand_in_model("Token", vec![number(weight)]);
        let padded = |store: Ty, align: u64, padding: u64| {
            let aligned = plain(&format!("Aligned{align}"));
            self.stand_in_model("Padded", vec![store, aligned, number(padding)])
        };
        let word = u64::from(self.word);
        match flavour {
            Flavour::Sample(sample) => match Flavour::of_sample(sample, index, is_copy) {
                Some(flavour) => self.store_of(stand_in, flavour, index, is_copy),
                None => owning("Wide"),
            },
            Flavour::Owning | Flavour::Unsized => owning("Owning"),
            Flavour::Unique => owning("Unique"),
            Flavour::Large => plain("Large"),
            Flavour::Empty => plain("Empty"),
            Flavour::BYTE => plain("Plain"),
            Flavour::Laid { size, align, is_dropped } => {
                let (store, used) = match (is_dropped, size) {
                    (true, _) if size >= word && align >= word => (owning("Owning"), word),
                    (true, 0) => (token(1), 0),
                    (true, _) => (owning("Narrow"), 1),
                    (false, 0) => (plain("Empty"), 0),
                    (false, _) => (plain("Plain"), 1),
                };
                padded(store, align, size - used)
            }
            Flavour::Uncounted { align } => padded(token(0), align, 0),
        }
    }

    /// The name of the model that holds the key of a stand-in, inside any padding.
    pub fn store_name(&mut self, stand_in: &Ty) -> Option<String> {
        let first = |ty: &Ty| match ty.kind() {
            TyKind::Adt { args, .. } => args.first().cloned(),
            _ => None,
        };
        let mut store = first(&self.behind(stand_in))?;
        if &*self.std_name(&store) == "stand_in::Padded" {
            store = first(&store)?;
        }
        self.std_name(&store).strip_prefix("stand_in::").map(String::from)
    }

    /// Notes that a value of `holder` may keep those of `arguments`, whichever its own type mentions.
    pub fn note_hidden(&mut self, arguments: &[Ty], holder: &Ty) {
        let shown = holder.stand_ins();
        let all = arguments.iter().flat_map(Ty::stand_ins);
        self.stand_ins.hidden.extend(all.filter(|it| !shown.contains(it)));
    }

    /// Whether a value of the type has no size, and holds a token of a hidden parameter.
    pub(super) fn is_hidden_token(&mut self, ty: &Ty) -> bool {
        let parts = self.inline_stand_ins(ty);
        parts.iter().any(|it| {
            self.stand_ins.hidden.contains(it) && self.has_tokens(it) && !self.has_uncounted(it)
        }) && !self.has_room(ty)
            && self.metadata(ty).is_ok_and(|it| it == Metadata::None)
            && self.layout(ty).is_ok_and(|it| it.size == 0)
    }

    /// Whether the type mentions a stand-in of the flavour `Uncounted`.
    pub(super) fn has_uncounted(&self, ty: &Ty) -> bool {
        ty.stand_ins().iter().any(|it| self.stand_ins.uncounted.contains(it))
    }

    /// Whether the type mentions a stand-in whose values are counted, for want of room to tell them apart.
    pub fn has_tokens(&mut self, ty: &Ty) -> bool {
        ty.any(&mut |part| {
            matches!(part.kind(), TyKind::StandIn { .. })
                && self.store_name(part).is_some_and(|it| it == "Token")
        })
    }
}
