//! Which functions and globals mention which: a call graph that also covers indirect calls.

use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{Contents, FunctionId, GlobalId, Operand, Program, Role, Root};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Function(FunctionId),
    Global(GlobalId),
}

impl Item {
    pub fn function(self) -> Option<FunctionId> {
        if let Item::Function(function) = self { Some(function) } else { None }
    }

    pub fn global(self) -> Option<GlobalId> {
        if let Item::Global(global) = self { Some(global) } else { None }
    }
}

/// The mentions among everything that the given items lead to, in reachable blocks or not.
pub struct References {
    graph: DiGraphMap<Item, (), FxBuildHasher>,
}

impl References {
    pub fn from_roots(program: &Program) -> References {
        let roots = program.roots.iter().flat_map(Root::functions).map(Item::Function);
        References::from_items(program, roots.collect())
    }

    pub fn from_items(program: &Program, mut pending: Vec<Item>) -> References {
        let mut graph = DiGraphMap::default();
        for &item in &pending {
            graph.add_node(item);
        }
        while let Some(item) = pending.pop() {
            for_each_mention(program, item, |mentioned| {
                if !graph.contains_node(mentioned) {
                    pending.push(mentioned);
                }
                graph.add_edge(item, mentioned, ());
            });
        }
        References { graph }
    }

    pub fn items(&self) -> impl Iterator<Item = Item> + '_ {
        self.graph.nodes()
    }

    /// Everything that `start` leads to, itself included, through items that pass `enter`.
    pub fn reach(&self, start: Item, mut enter: impl FnMut(Item) -> bool) -> Vec<Item> {
        let mut seen = FxHashSet::from_iter([start]);
        let mut reached = vec![start];
        let mut next = 0;
        while let Some(&item) = reached.get(next) {
            next += 1;
            reached.extend(self.graph.neighbors(item).filter(|&to| seen.insert(to) && enter(to)));
        }
        reached
    }

    /// The same, without the functions that only concrete runs call.
    pub fn proof_reach(
        &self,
        program: &Program,
        start: FunctionId,
        mut enter: impl FnMut(Item) -> bool,
    ) -> Vec<Item> {
        self.reach(Item::Function(start), |item| !is_for_runs(program, item) && enter(item))
    }

    /// The items whose proofs may come to `goal`.
    pub fn proof_sources(&self, program: &Program, goal: Item) -> FxHashSet<Item> {
        let (mut sources, mut pending) = (FxHashSet::default(), vec![goal]);
        while let Some(item) = pending.pop() {
            let mentioning = self.graph.neighbors_directed(item, petgraph::Incoming);
            pending
                .extend(mentioning.filter(|&it| sources.insert(it) && !is_for_runs(program, it)));
        }
        sources
    }

    /// Groups of items that lead to each other, callees first.
    pub fn components(&self) -> Vec<Vec<Item>> {
        petgraph::algo::kosaraju_scc(&self.graph)
    }

    /// All items, each with whether it is in a cycle. One mentions only those of its own cycle, and of
    /// earlier layers.
    pub fn layers(&self) -> Vec<Vec<(Item, bool)>> {
        let (mut layers, mut depths) = (Vec::new(), FxHashMap::<Item, usize>::default());
        for group in self.components() {
            let mentioned = group.iter().flat_map(|&item| self.graph.neighbors(item));
            let depth = mentioned.filter_map(|it| Some(depths.get(&it)? + 1)).max().unwrap_or(0);
            let is_cycle = group.len() > 1 || self.graph.contains_edge(group[0], group[0]);
            depths.extend(group.iter().map(|&item| (item, depth)));
            layers.resize_with(layers.len().max(depth + 1), Vec::new);
            layers[depth].extend(group.into_iter().map(|item| (item, is_cycle)));
        }
        layers
    }
}

fn is_for_runs(program: &Program, item: Item) -> bool {
    item.function().is_some_and(|id| program.functions[id].role == Role::Sequence)
}

fn for_each_mention(program: &Program, item: Item, mut visit: impl FnMut(Item)) {
    let mut visit_operand = |operand: &Operand| match *operand {
        Operand::Function(function) => visit(Item::Function(function)),
        Operand::Global(global) => visit(Item::Global(global)),
        Operand::Reg(_) | Operand::Const(_) | Operand::Uninit | Operand::Slot(_) => {}
    };
    match item {
        Item::Function(function) => {
            for block in program.functions[function].body.iter().flat_map(|b| b.blocks.values()) {
                for inst in &block.insts {
                    inst.op.for_each_operand(&mut visit_operand);
                }
                block.terminator.for_each_operand(&mut visit_operand);
            }
        }
        Item::Global(global) => match &program.globals[global].contents {
            Contents::Data { pointers, .. } => {
                pointers.iter().for_each(|(_, target, _)| visit_operand(target));
            }
            Contents::Computed(function) => visit_operand(&Operand::Function(*function)),
            Contents::Unknown(_) => {}
        },
    }
}
