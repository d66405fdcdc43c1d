//! Follows MIR's temporaries back to what the user wrote, and forward to what becomes of them.

use shapecheck_ir::Text;

use super::Lowerer;
use super::body::BodyLowering;
use crate::model::{
    Body, Local, Operand, Place, Projection, Rvalue, StatementKind, TerminatorKind, TyKind,
    ValuePath,
};

/// Methods that give the same pointer at another type.
const CONVERSIONS: &[&str] = &[
    "as_ptr",
    "as_mut_ptr",
    "as_ref",
    "as_mut",
    "cast",
    "cast_mut",
    "cast_const",
    "unwrap",
    "unwrap_unchecked",
];

const LONGEST_CHAIN: u32 = 16;

/// For each temporary that is set once, the place that it copies or borrows.
pub(super) struct Definitions<'b>(Vec<Option<&'b Place>>);

impl<'b> Definitions<'b> {
    pub fn new(body: &'b Body) -> Definitions<'b> {
        let mut sources = vec![None; body.locals.len()];
        let mut is_set = vec![false; body.locals.len()];
        let mut define = |dest: &Place, source| {
            if dest.projections.is_empty() {
                sources[dest.local] =
                    if std::mem::replace(&mut is_set[dest.local], true) { None } else { source };
            }
        };
        for block in &body.blocks {
            for statement in &block.statements {
                if let StatementKind::Assign(dest, value) = &statement.kind {
                    define(
                        dest,
                        match value {
                            Rvalue::Use(operand) | Rvalue::Cast { operand, .. } => {
                                place_of(operand)
                            }
                            Rvalue::Ref { place, .. } | Rvalue::RawPtr { place, .. } => Some(place),
                            _ => None,
                        },
                    );
                }
            }
            if let TerminatorKind::Call { callee, args, dest, .. } = &block.terminator.kind {
                let converts = match body.operand_ty(callee).kind() {
                    TyKind::FnItem(ValuePath::Inherent { name, .. }) => {
                        CONVERSIONS.contains(&&**name)
                    }
                    _ => false,
                };
                define(dest, args.first().and_then(place_of).filter(|_| converts));
            }
        }
        Definitions(sources)
    }
}

fn place_of(operand: &Operand) -> Option<&Place> {
    match operand {
        Operand::Copy(place) | Operand::Move(place) => Some(place),
        Operand::Const(_) => None,
    }
}

impl BodyLowering<'_, '_, '_> {
    /// The place in the user's words, such as `self.tail`.
    pub fn name_of(&mut self, local: Local, projections: &[Projection]) -> Option<Text> {
        self.describe(&Place { local, projections: projections.to_vec() }, LONGEST_CHAIN)
            .map(Text::from)
    }

    /// A temporary has the name of the place that it came from. Borrows and conversions go unsaid.
    fn describe(&mut self, place: &Place, steps: u32) -> Option<String> {
        self.spell(place).or_else(|| {
            let origin = self.describe(self.definitions.0[place.local]?, steps.checked_sub(1)?)?;
            self.append(origin, place, 0)
        })
    }

    fn spell(&mut self, place: &Place) -> Option<String> {
        let captured = self.body.debug_places.iter().find_map(|(name, known)| {
            // What a closure captures by reference is named through that reference.
            let known_projections =
                known.projections.strip_suffix(&[Projection::Deref]).unwrap_or(&known.projections);
            (known.local == place.local && place.projections.starts_with(known_projections))
                .then(|| (name.replace("__", "."), known_projections.len()))
        });
        let (name, used) = captured
            .or_else(|| Some((self.body.locals[place.local].name.as_ref()?.to_string(), 0)))?;
        self.append(name, place, used)
    }

    /// Adds the projections of the place from `first` on. Dereferences go unsaid, as in `a.b.c`.
    fn append(&mut self, mut name: String, place: &Place, first: usize) -> Option<String> {
        for position in first..place.projections.len() {
            match &place.projections[position] {
                Projection::Field(index, _) => {
                    let owner = self.body.place_ty(&Place {
                        local: place.local,
                        projections: place.projections[..position].to_vec(),
                    });
                    match owner.kind() {
                        TyKind::Tuple(_) => name = format!("{name}.{index}"),
                        TyKind::Adt { def, .. } if !self.e.cx.is_model(*def) => {
                            if let [only] = &self.e.cx.store.item(*def).as_adt()?.variants[..] {
                                name = format!("{name}.{}", only.fields.get(*index)?.name);
                            }
                        }
                        TyKind::Adt { .. } => {}
                        _ => return None,
                    }
                }
                Projection::Index(_)
                | Projection::ConstantIndex { .. }
                | Projection::Subslice { .. } => name.push_str("[..]"),
                Projection::Deref | Projection::Downcast(_) | Projection::Cast(_) => {}
            }
        }
        Some(name)
    }
}

/// Whether the reference in `reference` is anywhere turned into a `*mut` or a `NonNull`, which
/// could own it.
pub(super) fn becomes_raw_pointer(cx: &mut Lowerer, body: &Body, reference: &Place) -> bool {
    let mut aliases = vec![reference.local];
    let mut next = 0;
    while let Some(&alias) = aliases.get(next) {
        next += 1;
        let is_alias = |place: &Place| {
            place.local == alias
                && place.projections.iter().all(|projection| *projection == Projection::Deref)
        };
        for block in &body.blocks {
            for statement in &block.statements {
                let StatementKind::Assign(dest, value) = &statement.kind else { continue };
                let copies = match value {
                    Rvalue::RawPtr { place, mutable: true } if is_alias(place) => return true,
                    Rvalue::Ref { place, .. } => is_alias(place),
                    Rvalue::Use(operand) | Rvalue::Cast { operand, .. } => {
                        place_of(operand).is_some_and(is_alias)
                    }
                    _ => false,
                };
                if copies && !aliases.contains(&dest.local) {
                    aliases.push(dest.local);
                }
            }
            if let TerminatorKind::Call { args, dest, .. } = &block.terminator.kind
                && args.iter().filter_map(place_of).any(is_alias)
            {
                let result = body.place_ty(dest);
                if matches!(result.kind(), TyKind::Ptr { mutable: true, .. })
                    || &*cx.std_name(&result) == "ptr::NonNull"
                {
                    return true;
                }
            }
        }
    }
    false
}
