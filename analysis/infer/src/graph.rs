//! A heap, concrete or abstract, reduced to what learning looks at.

use std::collections::BTreeMap;

use shapecheck_interp::Memory;
use shapecheck_ir::TypeId;
use shapecheck_logic::{Block, Grammar, State, Term};

/// Larger samples say nothing new.
const MOST_SAMPLED_BLOCKS: usize = 120;
const MOST_SAMPLED_BYTES: u64 = 1024;

/// The live heap blocks of one state and the pointers between them.
#[derive(Clone)]
pub struct HeapGraph {
    pub(super) pointer_size: i64,
    pub(super) types: Vec<Option<TypeId>>,
    /// For a block and an offset, the block that it points to and the offset there. `None` dangles.
    pub(super) edges: BTreeMap<(usize, u64), Option<(usize, i64)>>,
    /// Blocks with two fields that hold one address, which need not be on the heap.
    pub(super) twins: Vec<(usize, [u64; 2], u64)>,
}

impl HeapGraph {
    pub fn of_memory(memory: &Memory, pointer_size: u8) -> HeapGraph {
        let blocks = memory.blocks();
        let live =
            (0..blocks.len()).filter(|&at| blocks[at].live && blocks[at].allocator.is_heap());
        let live: Vec<usize> = live.take(MOST_SAMPLED_BLOCKS).collect();
        let (mut edges, mut twins) = (BTreeMap::new(), Vec::new());
        for (node, block) in live.iter().map(|&at| &blocks[at]).enumerate() {
            let words = block.size.min(MOST_SAMPLED_BYTES) / u64::from(pointer_size);
            let mut held: Vec<(u64, u64)> = Vec::new();
            for offset in (0..words).map(|word| word * u64::from(pointer_size)) {
                let value = block.read(offset, pointer_size);
                let Some(index) = memory.nearest(value.bits as u64).filter(|_| value.uninit == 0)
                else {
                    continue;
                };
                let address = value.bits as u64;
                let earlier = held.iter().filter(|earlier| earlier.1 == address);
                twins.extend(earlier.take(2).map(|earlier| (node, [earlier.0, offset], address)));
                held.push((offset, address));
                let within = address.wrapping_sub(blocks[index].start) as i64;
                if let Ok(target) = live.binary_search(&index) {
                    edges.insert((node, offset), Some((target, within)));
                } else if !blocks[index].live {
                    edges.insert((node, offset), None);
                }
            }
        }
        HeapGraph {
            pointer_size: pointer_size.into(),
            types: live.iter().map(|&at| blocks[at].ty).collect(),
            edges,
            twins,
        }
    }

    /// A segment counts as one block.
    pub(super) fn of_state(state: &State, grammar: &Grammar) -> HeapGraph {
        let is_node = |block: &Block| block.is_live() && block.allocator.is_heap();
        let blocks = state.blocks.iter().filter(|entry| is_node(&entry.1)).map(|(var, block)| {
            (
                Some(*var),
                block.ty,
                block
                    .cells
                    .iter()
                    .filter(|cell| !cell.is_in_window())
                    .map(|cell| (cell.offset, &cell.value))
                    .collect(),
            )
        });
        let segments = state.preds.iter().map(|pred| {
            let definition = &grammar[pred.def];
            let ways =
                definition.rules.iter().filter_map(|rule| Some(&rule.calls[rule.way?].start[0]));
            let link = ways
                .filter_map(
                    |way| if let Term::Local(offset, _) = way { Some(*offset) } else { None },
                )
                .next();
            (
                pred.start[0].base(),
                definition.ty,
                Vec::from_iter(link.zip(pred.end.as_ref().map(|end| &end[0]))),
            )
        });
        let nodes: Vec<(_, _, Vec<_>)> = blocks.chain(segments).collect();
        let mut edges = BTreeMap::new();
        for (node, (.., pointers)) in nodes.iter().enumerate() {
            for (offset, value) in pointers.iter().filter(|pointer| pointer.1.base().is_some()) {
                if let Some(target) = nodes.iter().position(|other| other.0 == value.base()) {
                    edges.insert((node, *offset), Some((target, value.constant as i64)));
                }
            }
        }
        HeapGraph {
            pointer_size: state.pointer_size as i64,
            types: nodes.iter().map(|node| node.1).collect(),
            edges,
            twins: Vec::new(),
        }
    }

    pub(super) fn target(&self, node: usize, offset: u64) -> Option<usize> {
        Some((*self.edges.get(&(node, offset))?)?.0)
    }

    /// Whether following the field at `offset` from `from` leads to `to`.
    pub(super) fn leads(&self, from: usize, offset: u64, to: usize) -> bool {
        let path =
            std::iter::successors(self.target(from, offset), |&node| self.target(node, offset));
        let lap = path.take(self.types.len()).take_while(|&node| node != from || node == to);
        lap.into_iter().any(|node| node == to)
    }
}
