//! Guesses what each pointer field is for, from sampled heaps.
//!
//! The fields that link blocks of one type are split into a spanning tree and the rest, which
//! become parameters (the `cut` of Lee, Yang and Yi, 2005). A wrong guess only costs a proof.

use std::collections::BTreeMap;

use shapecheck_ir::TypeId;
use shapecheck_ir::interp::Memory;

use crate::domain::State;

/// Larger samples say nothing new.
const MOST_SAMPLED_BLOCKS: usize = 120;
const MOST_SAMPLED_BYTES: u64 = 1024;

/// A type, and an offset in it.
type Field = (Option<TypeId>, u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// Leads on to more of the same structure, this far into the next block.
    Link { entry: i64 },
    /// Points back into the block that links to this one: how far, for each link that may do so.
    Back { offsets: BTreeMap<u64, i64> },
    /// Points to something that other blocks point to as well.
    Shared,
    /// Points to a structure of its own.
    Owns,
}

/// The live heap blocks of one state and the pointers between them.
pub struct HeapGraph {
    types: Vec<Option<TypeId>>,
    /// For a block and an offset, the block that it points to and the offset there. `None` dangles.
    edges: BTreeMap<(usize, u64), Option<(usize, i64)>>,
}

impl HeapGraph {
    pub fn of_memory(memory: &Memory, pointer_size: u8) -> HeapGraph {
        let blocks = memory.blocks();
        let live =
            (0..blocks.len()).filter(|&at| blocks[at].live && blocks[at].allocator.is_heap());
        let live: Vec<usize> = live.take(MOST_SAMPLED_BLOCKS).collect();
        let mut edges = BTreeMap::new();
        for (node, block) in live.iter().map(|&at| &blocks[at]).enumerate() {
            let words = block.size.min(MOST_SAMPLED_BYTES) / u64::from(pointer_size);
            for offset in (0..words).map(|word| word * u64::from(pointer_size)) {
                let value = block.read(offset, pointer_size);
                let Some(index) = memory.nearest(value.bits as u64).filter(|_| value.uninit == 0)
                else {
                    continue;
                };
                let within = (value.bits as u64).wrapping_sub(blocks[index].start) as i64;
                if let Ok(target) = live.binary_search(&index) {
                    edges.insert((node, offset), Some((target, within)));
                } else if !blocks[index].live {
                    edges.insert((node, offset), None);
                }
            }
        }
        HeapGraph { types: live.iter().map(|&at| blocks[at].ty).collect(), edges }
    }

    fn of_state(state: &State) -> HeapGraph {
        let is_node = |block: &crate::domain::Block| block.is_live() && block.allocator.is_heap();
        let nodes: Vec<_> = state.blocks.iter().filter(|entry| is_node(&entry.1)).collect();
        let mut edges = BTreeMap::new();
        for (node, (_, block)) in nodes.iter().enumerate() {
            for cell in &block.cells {
                if let Some(target) =
                    nodes.iter().position(|entry| Some(entry.0) == cell.value.base())
                {
                    edges.insert((node, cell.offset), Some((target, cell.value.constant as i64)));
                }
            }
        }
        HeapGraph { types: nodes.iter().map(|entry| entry.1.ty).collect(), edges }
    }
}

#[derive(Default)]
pub struct Roles {
    /// Fields that were seen to point to their own type.
    inner: BTreeMap<Field, Role>,
    outer: BTreeMap<Field, Role>,
}

/// How one field's pointers behave.
#[derive(Default)]
struct Usage {
    edges: u32,
    dangling: u32,
    /// Pointers to a block that this field of another block points to as well.
    shared: u32,
    /// How often each offset of the target is pointed to.
    entries: BTreeMap<i64, u32>,
    /// For each field of the target that points back: how often, and the latest offset pointed to.
    inverses: BTreeMap<u64, (u32, i64)>,
    /// How often each field of a third block points to the same target.
    rivals: BTreeMap<u64, u32>,
}

impl Usage {
    fn is_often(&self, count: u32) -> bool {
        count * 8 > self.edges
    }

    fn entry(&self) -> i64 {
        self.entries.iter().max_by_key(|entry| entry.1).map_or(0, |entry| *entry.0)
    }

    /// Lower for the fields that make better links.
    fn rank(&self) -> impl Ord + use<> {
        let inverses = self.inverses.values().filter(|inverse| inverse.0 * 32 > self.edges).count();
        (inverses > 1, self.is_often(self.shared), self.is_often(self.dangling), self.entry() != 0)
    }
}

impl Roles {
    pub fn of(&self, ty: Option<TypeId>, offset: u64) -> Option<&Role> {
        self.inner.get(&(ty, offset)).or_else(|| self.outer.get(&(ty, offset)))
    }

    /// Where links point in a block of this type, if it has any.
    pub fn entry(&self, ty: Option<TypeId>) -> Option<i64> {
        self.inner.range((ty, 0)..=(ty, u64::MAX)).find_map(|(_, role)| match role {
            Role::Link { entry } => Some(*entry),
            _ => None,
        })
    }

    /// Learns from a state that has pointers that no sample had.
    pub fn learn_from_state(&mut self, state: &State) {
        let graph = HeapGraph::of_state(state);
        let is_new = |(&(from, offset), to): (&(usize, u64), &Option<(usize, i64)>)| {
            let ty = graph.types[from];
            to.is_some_and(|(to, _)| {
                let roles = if graph.types[to] == ty { &self.inner } else { &self.outer };
                to != from
                    && !self.inner.contains_key(&(ty, offset))
                    && !roles.contains_key(&(ty, offset))
            })
        };
        if graph.edges.iter().any(is_new) {
            self.learn(&[graph]);
        }
    }

    /// Gives a role to each field that has none yet.
    pub fn learn(&mut self, graphs: &[HeapGraph]) {
        for (field, usage) in usages(graphs, false) {
            let role = if usage.is_often(usage.shared) { Role::Shared } else { Role::Owns };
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

    fn inner_role(&self, ty: Option<TypeId>, usage: &Usage) -> Role {
        let is_link =
            |offset: u64| matches!(self.inner.get(&(ty, offset)), Some(Role::Link { .. }));
        let inverses = || usage.inverses.iter().filter(|inverse| is_link(*inverse.0));
        let rivals: u32 =
            usage.rivals.iter().filter(|rival| is_link(*rival.0)).map(|rival| rival.1).sum();
        if inverses().map(|inverse| inverse.1.0).sum::<u32>() * 2 > usage.edges {
            Role::Back { offsets: inverses().map(|(&link, inverse)| (link, inverse.1)).collect() }
        } else if usage.shared * 2 > usage.edges
            || rivals * 2 > usage.edges
            || self.entry(ty).is_some_and(|entry| entry != usage.entry())
        {
            Role::Shared
        } else {
            Role::Link { entry: usage.entry() }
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
            if to == from || (graph.types[to] == ty) != same_type {
                continue;
            }
            let usage = usages.entry((ty, offset)).or_default();
            usage.edges += 1;
            *usage.entries.entry(within).or_default() += 1;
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
