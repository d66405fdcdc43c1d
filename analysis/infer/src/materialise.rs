//! Decides which blocks stay unfolded: those that variables point to, and where structures meet.
//!
//! The materialised blocks and their aliasing are a state's silhouette (Li, 2018, ch. 8), and only states
//! with the same silhouette are compared. This is a heuristic, and guarantees nothing.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use shapecheck_ir::{DISCRIMINANT, Field, Program, TypeId, TypeKind};
use shapecheck_logic::{Block, Cell, Expr, Grammar, LARGEST_TAG, Name, State, Var};

use super::Roles;
use super::members::{is_atom, known_targets};
use super::roles::FieldRole;

/// Exposing stops after so many states, which no invariant could hold anyway.
const MOST_LOOKS: u32 = 4000;
const MOST_NICHES: i128 = 256;
const LONGEST_ARRAY: i128 = 32;
/// Unfolding the target of a stray pointer may show another, and so on for ever.
const MOST_STRAYS: usize = 8;

/// In the order that a walk from the roots meets them.
pub struct Materialised(Vec<Var>);

impl Materialised {
    /// A block of a type that has no links holds its pointers as a variable would.
    pub fn of(state: &State, roles: &Roles) -> Materialised {
        let mut materialised = Materialised(Vec::new());
        state.root_addresses().for_each(|var| materialised.add(var));
        let mut next = 0;
        while let Some(&var) = materialised.0.get(next) {
            next += 1;
            let cells = state
                .block(var)
                .filter(|block| is_holder(block, roles))
                .into_iter()
                .flat_map(|block| &block.cells)
                .filter(|cell| !cell.is_in_window());
            let targets = cells.filter_map(|cell| state.address_in(&cell.value));
            targets
                .filter(|&var| !stays_folded(state, var, roles))
                .for_each(|var| materialised.add(var));
        }
        for var in materialised.tied_payloads(state, roles) {
            materialised.add(var);
        }
        // A search that has left an express lane still depends on where that lane goes next.
        let cursors = state.roots.iter().filter(|root| matches!(root.name, Name::Reg(_)));
        for block in cursors.filter_map(|root| state.block(root.value.base()?)) {
            let cells = block.cells.iter().filter(|cell| is_express(block, cell, roles));
            cells
                .filter_map(|cell| state.address_in(&cell.value))
                .for_each(|var| materialised.add(var));
        }
        materialised
    }

    /// The blocks that materialised nodes own, and that hold a number which a holder or a variable has too.
    fn tied_payloads(&self, state: &State, roles: &Roles) -> Vec<Var> {
        if !roles.needs_sets() {
            return Vec::new();
        }
        let blocks = || self.0.iter().filter_map(|&var| state.block(var));
        let is_held = |number: Var| {
            let mut cells =
                blocks().filter(|block| is_holder(block, roles)).flat_map(|block| &block.cells);
            !state.numbers.is_address(number)
                && (cells.any(|cell| cell.value.mentions(number))
                    || state.roots.iter().any(|root| root.value.mentions(number)))
        };
        let is_tied = |block: &Block| {
            is_holder(block, roles)
                && block.cells.iter().flat_map(|cell| cell.value.vars()).any(is_held)
        };
        let targets = blocks().flat_map(|block| &block.cells).filter_map(|cell| cell.value.base());
        targets
            .filter(|&var| !self.contains(var) && state.block(var).is_some_and(is_tied))
            .collect()
    }

    fn add(&mut self, var: Var) {
        if !self.contains(var) {
            self.0.push(var);
        }
    }

    pub fn contains(&self, var: Var) -> bool {
        self.0.contains(&var)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Picks what should stay unfolded and is not, in `state` or in a case that comes of unfolding it.
    pub fn chooser<'a>(
        state: &State,
        roles: &'a Roles,
        grammar: &'a Grammar,
    ) -> impl Fn(&State) -> Option<Var> + use<'a> {
        let most_blocks = state.blocks.len() + Materialised::of(state, roles).count() + MOST_STRAYS;
        let looks = std::cell::Cell::new(0);
        move |state| {
            (looks.replace(looks.get() + 1) < MOST_LOOKS).then_some(())?;
            let materialised = Materialised::of(state, roles);
            let starts_pred = |var: Var| state.preds.iter().any(|pred| pred.start[0].mentions(var));
            let stray = materialised
                .entrances(state, roles)
                .filter(|&var| !starts_pred(var) && !state.is_member(var))
                .filter(|_| state.blocks.len() < most_blocks);
            let targets = state
                .blocks
                .iter()
                .flat_map(|(_, block)| known_targets(state, block.ty, &block.cells, roles));
            // A member pointer that was copied is folded with neither copy.
            let copied = state.sets.bounds().into_iter().map(|entry| entry.0.var).filter(|&var| {
                let holds = |block: &Block| block.cells.iter().any(|cell| cell.value.mentions(var));
                state.blocks.iter().filter(|entry| holds(&entry.1)).count() > 1
            });
            let wanted = materialised
                .0
                .iter()
                .copied()
                .chain(stray)
                .chain(targets.map(|target| target.1))
                .chain(copied);
            wanted.into_iter().find(|&var| state.is_folded(var, grammar))
        }
    }

    /// The targets of all pointers in blocks, except for back pointers and express lanes, which
    /// only mirror other links.
    pub(super) fn entrances<'a>(
        &'a self,
        state: &'a State,
        roles: &'a Roles,
    ) -> impl Iterator<Item = Var> {
        state.blocks.iter().flat_map(move |(var, block)| {
            block.cells.iter().enumerate().filter_map(move |(index, cell)| {
                let is_copy = block.cells[..index].iter().any(|earlier| {
                    earlier.value == cell.value
                        && is_link(block, earlier, roles)
                        && is_link(block, cell, roles)
                });
                let target =
                    state.address_in(&cell.value).filter(|target| target != var && !is_copy)?;
                let is_back = roles.points_back(block.ty, cell.offset);
                let is_mirror = is_back && (!self.contains(*var) || leads_to(state, target, *var));
                (!is_mirror && !is_express(block, cell, roles)).then_some(target)
            })
        })
    }

    /// Small constants count if they are bytes or in a root that `is_flag` picks. If `is_fine`, they
    /// all do, and so do the null links of the blocks that registers point to.
    pub fn silhouette(
        &self,
        state: &State,
        (program, roles): (&Program, &Roles),
        is_fine: bool,
        is_flag: impl Fn(Name) -> bool,
    ) -> u64 {
        let mut hasher = FxHasher::default();
        let describe = |value: &Expr, is_telling: bool| match state.address_in(value) {
            Some(var) => {
                let offset = state.area_of(value).map_or(value.constant, |area| area.start.into());
                Some((self.0.iter().position(|&node| node == var), offset))
            }
            None if state.is_ascii_word(value) => Some((None, i128::MAX)),
            None => value
                .as_constant()
                .filter(|&constant| {
                    (is_telling || is_fine) && (-1..=3).contains(&constant)
                        || is_niche(constant, state.pointer_size)
                })
                .map(|c| (None, c)),
        };
        // A loop over an array of structures is followed an index at a time.
        let holds_pointers =
            |block: &Block| block.cells.iter().any(|cell| state.address_in(&cell.value).is_some());
        let is_table =
            |block: &Block| block.is_indexed && !block.is_array() && holds_pointers(block);
        // So is one over a string literal, whose length no state knows.
        let is_literal = |value: &Expr| {
            value
                .base()
                .is_some_and(|var| matches!(var, Var::Global(_)) && state.block(var).is_none())
        };
        let has_array = state.blocks.iter().any(|entry| is_table(&entry.1))
            || state.roots.iter().any(|root| is_literal(&root.value));
        for root in &state.roots {
            let is_index = |value: &i128| {
                has_array
                    && matches!(root.name, Name::Reg(_))
                    && (0..=LONGEST_ARRAY).contains(value)
            };
            (
                root.name,
                describe(&root.value, root.size == 1 || is_flag(root.name)),
                root.value.as_constant().filter(is_index),
            )
                .hash(&mut hasher);
        }
        // Which link of a cursor is free often goes with how its key compared.
        let cursors =
            state.roots.iter().filter(|root| is_fine && matches!(root.name, Name::Reg(_)));
        for block in cursors.filter_map(|root| state.block(root.value.base()?)) {
            let links = || block.cells.iter().filter(|cell| is_link(block, cell, roles));
            if links().count() > 1 {
                let is_free = |cell: &Cell| {
                    cell.value.is_zero()
                        || roles.leaf_fields.contains_key(&block.ty)
                            && cell.value.base().is_some_and(|var| self.contains(var))
                };
                links().for_each(|cell| is_free(cell).hash(&mut hasher));
            }
        }
        let is_index = |cell: &Cell| {
            cell.value
                .base()
                .is_some_and(|var| !self.contains(var) && stays_folded(state, var, roles))
        };
        for block in self.0.iter().filter_map(|&var| state.block(var)) {
            block.is_live().hash(&mut hasher);
            for cell in block.cells.iter().filter(|cell| !cell.is_in_window()) {
                let is_number = state.address_in(&cell.value).is_none();
                let is_materialised = cell.value.base().is_some_and(|var| self.contains(var));
                if is_holder(block, roles) && (is_number || !is_index(cell))
                    || is_materialised && is_express(block, cell, roles)
                    || is_number
                        && cell.size <= LARGEST_TAG
                        && roles.of(block.ty, cell.offset).is_none()
                {
                    let tag = cell.value.as_constant().filter(|&it| it > 3).filter(|_| {
                        block.declared.0.is_some_and(|ty| is_tag(program, ty, cell.offset))
                    });
                    (describe(&cell.value, cell.size == 1).or(tag.map(|it| (None, it))))
                        .into_iter()
                        .for_each(|seen| (cell.offset, seen).hash(&mut hasher));
                }
            }
        }
        hasher.finish()
    }
}

/// Whether an enum has its tag there, and fields that depend on it.
fn is_tag(program: &Program, ty: TypeId, offset: u64) -> bool {
    let TypeKind::Record(fields) = &program.types[ty].kind else { return false };
    let holds = |field: &Field| {
        offset.checked_sub(field.offset).is_some_and(|rest| {
            rest == 0 && &*field.name == DISCRIMINANT && fields.len() > 1
                || is_tag(program, field.ty, rest)
        })
    };
    offset < program.types[ty].size && fields.iter().any(holds)
}

/// No size has the top bit of a word, so an enum's tag may lie there, as that of `Option<Vec<T>>` does.
fn is_niche(constant: i128, word: u64) -> bool {
    let top = -(1 << (8 * word - 1));
    (top..top + MOST_NICHES).contains(&constant)
}

/// Member pointers make many cases, so beside them a list of spare nodes is not worth one for being
/// empty and one for its first block. Only one field leads to it, and nothing follows its back pointers.
fn stays_folded(state: &State, var: Var, roles: &Roles) -> bool {
    let is_spare = || match state.block(var) {
        Some(block) => {
            block.is_live()
                && block.allocator.is_heap()
                && block.cells.iter().any(|cell| {
                    roles.points_back(block.ty, cell.offset)
                        && state.address_in(&cell.value).is_none()
                })
                && !block.cells.iter().any(|cell| owns_something(state, block, cell, roles))
                && state.mentions(var) == 1
                && !is_atom(state, var)
        }
        None => state.preds.iter().any(|pred| {
            pred.start[0].base() == Some(var)
                && pred.end.is_none()
                && pred.start.len() == 1
                && roles.has_back_pointers()
                && state.mentions(var) == 2
                && pred.length.as_constant() != Some(1)
                && pred.name.is_some_and(|name| !is_atom(state, name))
        }),
    };
    starts_index(state, var, roles) || roles.needs_sets() && is_spare()
}

fn owns_something(state: &State, block: &Block, cell: &Cell, roles: &Roles) -> bool {
    let is_live = |var: Var| state.block(var).is_none_or(Block::is_live);
    roles.of(block.ty, cell.offset) == Some(&FieldRole::Owns)
        && state.address_in(&cell.value).is_some_and(is_live)
}

/// Whether `var` leads to a list of member pointers into another structure. Its first block is like
/// any other, and whether it has one follows from lengths.
fn starts_index(state: &State, var: Var, roles: &Roles) -> bool {
    match state.block(var) {
        Some(block) => block.is_live() && roles.is_index(block.ty) && state.mentions(var) == 1,
        None => state.preds.iter().any(|pred| {
            pred.start[0].base() == Some(var)
                && state.mentions(var) == 2
                && pred.name.is_some_and(|name| {
                    state
                        .sets
                        .within(name)
                        .iter()
                        .any(|(kind, _)| roles.is_index(kind.0) && !is_atom(state, name))
                })
        }),
    }
}

/// An array's elements are not materialised: a case for each being empty or not would be too many.
fn is_holder(block: &Block, roles: &Roles) -> bool {
    !block.is_indexed
        && !block.is_buffer()
        && (!block.allocator.is_heap() || roles.entry(block.ty).is_none())
}

fn is_link(block: &Block, cell: &Cell, roles: &Roles) -> bool {
    roles.of(block.ty, cell.offset).and_then(FieldRole::lane) == Some(0)
}

fn is_express(block: &Block, cell: &Cell, roles: &Roles) -> bool {
    roles.of(block.ty, cell.offset).and_then(FieldRole::lane) > Some(0)
}

/// Whether `from` is a block that points to `to`, or the last block of a segment that ends there.
pub(super) fn leads_to(state: &State, from: Var, to: Var) -> bool {
    let mut cells = state.block(from).into_iter().flat_map(|block| &block.cells);
    let mut ends = state.preds.iter().filter_map(|pred| pred.end.as_ref());
    cells.any(|cell| cell.value.mentions(to))
        || ends.any(|end| end[0].mentions(to) && end[1..].iter().any(|arg| arg.mentions(from)))
}
