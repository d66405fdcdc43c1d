//! Guesses what each pointer field is for, from sampled heaps.
//!
//! The fields that link blocks of one type are split into a spanning tree and the rest, which
//! become parameters (the `cut` of Lee, Yang and Yi, 2005). A wrong guess only costs a proof.

use std::collections::BTreeMap;

use shapecheck_ir::TypeId;
use shapecheck_logic::{Block, Grammar, Pairing, State, Weakener};

use super::HeapGraph;
use super::members::member_fields;
use super::overlay::paired_fields;
use super::sentinel::{LeafFields, leaf_fields, without_sentinels};

/// A field that leads to so many blocks, none of which leads on, holds a payload of its own type.
const EDGES_TO_TELL_A_LEAF: u32 = 24;

/// A type, and an offset in it.
pub(super) type Field = (Option<TypeId>, u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldRole {
    /// Leads on to more of the same structure, this far into the next block.
    Link {
        entry: i64,
        /// Above 0, it skips ahead along the lanes below.
        lane: u8,
        /// Whether its low bits hold something else.
        is_tagged: bool,
    },
    /// Points back into the block that links to this one: how far, for each link that may do so.
    Back {
        offsets: BTreeMap<u64, i64>,
        /// Links whose targets point where their source does, as siblings do to a parent.
        siblings: Vec<u64>,
    },
    /// Points to something that other blocks point to as well.
    Shared,
    /// Points to some block of a structure that is reached in another way too.
    Member,
    /// Belongs to a doubly linked list through blocks that other links own.
    Paired(Pairing),
    /// Points to a structure of its own.
    Owns,
}

impl FieldRole {
    pub fn lane(&self) -> Option<u8> {
        if let FieldRole::Link { lane, .. } = self { Some(*lane) } else { None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Roles {
    /// Fields that were seen to point to their own type.
    inner: BTreeMap<Field, FieldRole>,
    outer: BTreeMap<Field, FieldRole>,
    pub(super) leaf_fields: LeafFields,
}

/// How one field's pointers behave.
#[derive(Default)]
pub(super) struct Usage {
    pub edges: u32,
    dangling: u32,
    /// Pointers to a block that has pointers of its own.
    onward: u32,
    /// Pointers to a block that this field of another block points to as well.
    pub shared: u32,
    /// How often each offset of the target is pointed to.
    entries: BTreeMap<i64, u32>,
    /// For each field of the target that points back: how often, and the latest offset pointed to.
    pub inverses: BTreeMap<u64, (u32, i64)>,
    /// How often each field of a third block points to the same target.
    pub rivals: BTreeMap<u64, u32>,
    /// How often the target lies ahead along each other field.
    shortcuts: BTreeMap<u64, u32>,
    /// How often the block that each other field leads to has the same target.
    echoes: BTreeMap<u64, u32>,
    is_tagged: bool,
}

impl Usage {
    pub fn is_often(&self, count: u32) -> bool {
        count * 8 > self.edges
    }

    pub fn entry(&self) -> i64 {
        self.entries.iter().max_by_key(|entry| entry.1).map_or(0, |entry| *entry.0)
    }

    /// In a ring everything lies ahead, but a back pointer is no shortcut.
    pub fn skips_along(&self, offset: u64) -> bool {
        let count = |counts: Option<u32>| counts.unwrap_or(0) * 8;
        count(self.shortcuts.get(&offset).copied()) > self.edges * 6
            && count(self.inverses.get(&offset).map(|inverse| inverse.0)) <= self.edges
    }

    /// Lower for the fields that make better links.
    fn rank(&self) -> impl Ord + use<> {
        let inverses = self.inverses.values().filter(|inverse| inverse.0 * 32 > self.edges).count();
        let skipped = self.shortcuts.keys().filter(|&&offset| self.skips_along(offset)).count();
        (
            inverses > 1,
            self.is_often(self.shared),
            skipped,
            self.onward == 0,
            self.is_often(self.dangling),
            self.entry() != 0,
        )
    }
}

impl Roles {
    pub fn of(&self, ty: Option<TypeId>, offset: u64) -> Option<&FieldRole> {
        self.inner.get(&(ty, offset)).or_else(|| self.outer.get(&(ty, offset)))
    }

    /// The types that it says anything about.
    pub fn types(&self) -> impl Iterator<Item = TypeId> + '_ {
        let fields = self.inner.keys().chain(self.outer.keys());
        fields.map(|field| field.0).chain(self.leaf_fields.keys().copied()).flatten()
    }

    pub fn renumbered(&self, mut renumber: impl FnMut(TypeId) -> TypeId) -> Roles {
        let mut ty = |ty: Option<TypeId>| ty.map(&mut renumber);
        let [inner, outer] = [&self.inner, &self.outer].map(|roles| {
            roles.iter().map(|(field, role)| ((ty(field.0), field.1), role.clone())).collect()
        });
        let leaf_fields = self.leaf_fields.iter().map(|(&own, &at)| (ty(own), at)).collect();
        Roles { inner, outer, leaf_fields }
    }

    pub fn points_back(&self, ty: Option<TypeId>, offset: u64) -> bool {
        matches!(self.of(ty, offset), Some(FieldRole::Back { .. }))
    }

    pub fn has_back_pointers(&self) -> bool {
        self.inner.values().any(|role| matches!(role, FieldRole::Back { .. }))
    }

    pub fn has_trees(&self) -> bool {
        self.inner.keys().any(|field| self.links(field.0).count() > 1)
    }

    /// Whether blocks must be found in the middle of a predicate.
    pub fn needs_sets(&self) -> bool {
        self.inner.values().any(|role| matches!(role, FieldRole::Member | FieldRole::Paired(_)))
    }

    /// Whether blocks of this type form a singly linked list of member pointers, and have no other links.
    pub(super) fn is_index(&self, ty: Option<TypeId>) -> bool {
        let members = self.inner_fields(ty).filter(|field| *field.1 == FieldRole::Member).count();
        members > 0 && self.inner_fields(ty).count() == members + 1 && self.links(ty).count() == 1
    }

    pub(super) fn inner_fields(
        &self,
        ty: Option<TypeId>,
    ) -> impl Iterator<Item = (u64, &FieldRole)> {
        self.inner.range((ty, 0)..=(ty, u64::MAX)).map(|(field, role)| (field.1, role))
    }

    /// The offsets of a type's links.
    pub fn links(&self, ty: Option<TypeId>) -> impl Iterator<Item = u64> {
        let fields = self.inner.range((ty, 0)..=(ty, u64::MAX));
        fields.filter(|field| field.1.lane().is_some()).map(|field| field.0.1)
    }

    /// Where links point in a block of this type, if it has any.
    pub fn entry(&self, ty: Option<TypeId>) -> Option<i64> {
        self.inner.range((ty, 0)..=(ty, u64::MAX)).find_map(|(_, role)| match role {
            FieldRole::Link { entry, .. } => Some(*entry),
            _ => None,
        })
    }

    /// Gives a block with no type that of the block that links to it.
    pub fn spread_types(&self, state: &mut Weakener<'_>) {
        for index in 0..state.blocks.len() {
            let (var, block) = &state.blocks[index];
            if block.ty.is_none() && block.allocator.is_heap() {
                let links_here = |other: &&Block| {
                    let is_link =
                        |offset| self.of(other.ty, offset).and_then(FieldRole::lane).is_some();
                    // A link may also lead to a head that is embedded in a block of another type.
                    other.size == block.size
                        && other.cells.iter().any(|cell| {
                            cell.value.base() == Some(*var)
                                && is_link(cell.offset)
                                && Some(cell.value.constant as i64) == self.entry(other.ty)
                        })
                };
                let linker = state.blocks.iter().map(|entry| &entry.1).find(links_here);
                let (var, ty) = (*var, linker.and_then(|other| other.ty));
                state.label(var, ty);
            }
        }
    }

    /// Learns from a state that has pointers that no sample had.
    pub fn learn_from_state(&mut self, state: &State, grammar: &Grammar) {
        let graph = HeapGraph::of_state(state, grammar);
        let is_new = |(&(from, offset), to): (&(usize, u64), &Option<(usize, i64)>)| {
            let ty = graph.types[from];
            to.is_some_and(|(to, _)| {
                let roles = if graph.types[to] == ty { &self.inner } else { &self.outer };
                to != from
                    && graph.types[to].is_some()
                    && !self.inner.contains_key(&(ty, offset))
                    && !roles.contains_key(&(ty, offset))
            })
        };
        if graph.edges.iter().any(is_new) {
            self.learn_links(&[graph]);
        }
    }

    /// Learns from the samples, before any proof.
    pub fn learn(&mut self, graphs: &[HeapGraph]) {
        self.leaf_fields = leaf_fields(graphs);
        let graphs: Vec<_> =
            graphs.iter().map(|graph| without_sentinels(graph, &self.leaf_fields)).collect();
        let paired = paired_fields(&usages(&graphs, true)).into_iter();
        self.inner.extend(paired.map(|(field, pairing)| (field, FieldRole::Paired(pairing))));
        self.learn_links(&graphs);
        let members = member_fields(&graphs, self).into_iter();
        self.inner.extend(members.map(|field| (field, FieldRole::Member)));
    }

    /// Makes `field` a member pointer, unless the samples lack it or show it as a part of a structure.
    pub fn prefer_member(&mut self, field: Field) {
        if matches!(self.of(field.0, field.1), Some(FieldRole::Shared | FieldRole::Owns)) {
            self.inner.insert(field, FieldRole::Member);
        }
    }

    /// Gives a role to each field that has none yet.
    fn learn_links(&mut self, graphs: &[HeapGraph]) {
        for (field, usage) in usages(graphs, false) {
            let role =
                if usage.is_often(usage.shared) { FieldRole::Shared } else { FieldRole::Owns };
            self.outer.entry(field).or_insert(role);
        }
        let mut inner: Vec<(Field, Usage)> = usages(graphs, true).into_iter().collect();
        inner.sort_by_key(|(_, usage)| usage.rank());
        for (field, usage) in inner {
            if !self.inner.contains_key(&field) {
                self.inner.insert(field, self.inner_role(field.0, &usage));
            }
        }
    }

    fn inner_role(&self, ty: Option<TypeId>, usage: &Usage) -> FieldRole {
        let is_link =
            |offset: u64| matches!(self.inner.get(&(ty, offset)), Some(FieldRole::Link { .. }));
        let inverses = || usage.inverses.iter().filter(|inverse| is_link(*inverse.0));
        let rivals: u32 =
            usage.rivals.iter().filter(|rival| is_link(*rival.0)).map(|rival| rival.1).sum();
        let mirrors = |link: &u64| usage.inverses.get(link).map_or(0, |inverse| inverse.0);
        let echoes =
            || usage.echoes.iter().filter(|echo| is_link(*echo.0) && *echo.1 > mirrors(echo.0));
        let mirrored: u32 = inverses().map(|inverse| inverse.1.0).sum();
        let lane_of = |offset: &u64| {
            self.inner.get(&(ty, *offset))?.lane().filter(|_| usage.skips_along(*offset))
        };
        let skipped = usage.shortcuts.keys().filter_map(lane_of).max();
        if usage.is_often(mirrored)
            && (mirrored + echoes().map(|echo| echo.1).sum::<u32>()) * 2 > usage.edges
        {
            let offsets = inverses().map(|(&link, inverse)| (link, inverse.1)).collect();
            FieldRole::Back { offsets, siblings: echoes().map(|echo| *echo.0).collect() }
        } else if usage.shared * 2 > usage.edges
            || rivals * 2 > usage.edges && skipped.is_none()
            || self.entry(ty).is_some_and(|entry| entry != usage.entry())
        {
            FieldRole::Shared
        } else if usage.onward == 0
            && usage.edges >= EDGES_TO_TELL_A_LEAF
            && self.entry(ty).is_some()
        {
            FieldRole::Owns
        } else {
            FieldRole::Link {
                entry: usage.entry(),
                lane: skipped.map_or(0, |lane| lane + 1),
                is_tagged: usage.is_tagged,
            }
        }
    }
}

/// Counts the pointers to blocks of the same type, or those to blocks of other types.
fn usages(graphs: &[HeapGraph], same_type: bool) -> BTreeMap<Field, Usage> {
    let mut usages: BTreeMap<Field, Usage> = BTreeMap::new();
    for graph in graphs {
        let mut incoming = vec![Vec::new(); graph.types.len()];
        for (&from, to) in &graph.edges {
            to.iter().for_each(|to| incoming[to.0].push(from));
        }
        for (&(from, offset), to) in &graph.edges {
            let ty = graph.types[from];
            let Some((to, within)) = *to else {
                usages.entry((ty, offset)).or_default().dangling += 1;
                continue;
            };
            // A block that was never accessed, as one from `calloc` may be, has no type yet.
            if to == from
                || graph.types[to].is_none() && ty.is_some()
                || (graph.types[to] == ty) != same_type
            {
                continue;
            }
            let usage = usages.entry((ty, offset)).or_default();
            usage.edges += 1;
            usage.onward += u32::from(graph.edges.range((to, 0)..=(to, u64::MAX)).next().is_some());
            let tag = within.rem_euclid(graph.pointer_size);
            usage.is_tagged |= tag != 0;
            *usage.entries.entry(within - tag).or_default() += 1;
            for (&(_, other), _) in
                graph.edges.range((from, 0)..=(from, u64::MAX)).filter(|edge| edge.0.1 != offset)
            {
                *usage.shortcuts.entry(other).or_default() +=
                    u32::from(graph.leads(from, other, to));
                if graph
                    .target(from, other)
                    .is_some_and(|next| next != from && graph.target(next, offset) == Some(to))
                {
                    *usage.echoes.entry(other).or_default() += 1;
                }
            }
            let peers =
                || incoming[to].iter().filter(|peer| graph.types[peer.0] == ty && peer.0 != to);
            usage.shared += u32::from(peers().any(|&(node, at)| node != from && at == offset));
            for &(_, at) in peers().filter(|peer| peer.1 != offset) {
                *usage.rivals.entry(at).or_default() += 1;
            }
            for &(_, at) in incoming[from].iter().filter(|peer| peer.0 == to && peer.1 != offset) {
                let inverse = usage.inverses.entry(at).or_default();
                *inverse = (inverse.0 + 1, within);
            }
        }
    }
    usages.retain(|_, usage| usage.edges > 0);
    usages
}
