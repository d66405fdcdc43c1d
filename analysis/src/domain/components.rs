//! Cuts a state into the connected components of its shape graph, and puts such parts together again
//! (Manevich, Berdine, Cook, Ramalingam and Sagiv, "Shape Analysis by Graph Decomposition", 2007).
//!
//! Guarantees that composing the parts of a state describes at least what the state did. Parts share
//! no address. Each keeps its own copy of a number that they shared, which only forgets a relation.

use rustc_hash::FxHashMap;
use shapecheck_ir::GlobalId;

use super::{Expr, Name, State, Var};

/// What code can name, and so what tells which part of a state it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Root(Name),
    /// A global that may be written. The part that has its block also has every pointer to it.
    Global(GlobalId),
}

pub type IsMutable<'a> = &'a dyn Fn(GlobalId) -> bool;

/// Roots, blocks and predicates that addresses connect.
#[derive(Default)]
pub struct Component {
    pub keys: Vec<Key>,
    /// How many heap blocks and predicates it has.
    pub heap: usize,
    /// How many heap blocks it stands for, if that is known.
    pub count: Option<i128>,
    /// Its value, if it is one constant in a variable.
    pub constant: Option<i128>,
    /// Components that numbers relate have the same one.
    pub cluster: usize,
    /// In order. The state's roots are counted first, then its blocks, then its predicates.
    items: Vec<usize>,
}

impl State {
    pub fn for_each_key(&self, is_mutable: IsMutable<'_>, mut visit: impl FnMut(Key)) {
        self.roots.iter().for_each(|root| visit(Key::Root(root.name)));
        self.for_each_mention(|_, var| match var {
            Var::Global(id) if is_mutable(id) => visit(Key::Global(id)),
            _ => {}
        });
    }

    pub fn components(&self, is_mutable: IsMutable<'_>) -> Vec<Component> {
        let count = self.roots.len() + self.blocks.len() + self.preds.len();
        let (mut linked, mut related) = (Sets::of(count), Sets::of(count));
        let mut first: FxHashMap<Var, usize> = FxHashMap::default();
        let mut keys: Vec<_> = self.roots.iter().map(|r| Key::Root(r.name)).enumerate().collect();
        self.for_each_mention(|item, var| {
            if !matches!(var, Var::Local(_)) && !matches!(var, Var::Global(id) if is_mutable(id)) {
                return;
            }
            let other = *first.entry(var).or_insert_with(|| {
                keys.extend(if let Var::Global(id) = var {
                    Some((item, Key::Global(id)))
                } else {
                    None
                });
                item
            });
            related.unite(item, other);
            if self.numbers.is_address(var) {
                linked.unite(item, other);
            }
        });
        for sum in self.numbers.bounds.iter().map(|bound| &bound.0).chain(&self.numbers.nonzero) {
            let items: Vec<usize> = sum.vars().filter_map(|var| first.get(&var).copied()).collect();
            items.windows(2).for_each(|pair| related.unite(pair[0], pair[1]));
        }

        let empty = |_| Component { count: Some(0), ..Component::default() };
        let mut components: Vec<Component> = (0..count).map(empty).collect();
        let blocks = self.blocks.iter().map(|(_, block)| {
            let count = block.allocator.is_heap().then(|| Some(block.is_live().into()));
            (count, if let [cell] = &block.cells[..] { cell.value.as_constant() } else { None })
        });
        let roots = self.roots.iter().map(|root| (None, root.value.as_constant()));
        let preds = self.preds.iter().map(|pred| (Some(pred.length.as_constant()), None));
        for (item, (count, constant)) in roots.chain(blocks).chain(preds).enumerate() {
            let component = &mut components[linked.leader(item)];
            if let Some(count) = count {
                component.heap += 1;
                component.count = component.count.zip(count).map(|(sum, count)| sum + count);
            }
            component.constant = constant;
            component.cluster = related.leader(item);
            component.items.push(item);
        }
        keys.into_iter().for_each(|(item, key)| components[linked.leader(item)].keys.push(key));
        components.retain(|component| !component.items.is_empty());
        components
    }

    /// The part that has just these of its components, in canonical form.
    pub fn part<'c>(&self, components: impl Iterator<Item = &'c Component>) -> State {
        let mut items: Vec<usize> = components.flat_map(|c| &c.items).copied().collect();
        items.sort_unstable();
        let mut part = State::empty(self.pointer_size);
        (part.numbers, part.excused) = (self.numbers.clone(), self.excused);
        let (roots, blocks) = (self.roots.len(), self.blocks.len());
        for item in items {
            if item < roots {
                part.roots.push(self.roots[item].clone());
            } else if item < roots + blocks {
                part.blocks.push(self.blocks[item - roots].clone());
            } else {
                part.preds.push(self.preds[item - roots - blocks].clone());
            }
        }
        part.canonicalise();
        part
    }

    /// Forgets that ended blocks differ from live ones, since other parts allocate unseen.
    pub fn set_apart(&mut self) {
        self.age_ended_blocks(|_| true);
    }

    /// Conjoins, separately, a part that has other keys. Both must have been set apart.
    pub fn compose(&mut self, other: &State) {
        let mut other = other.clone();
        let rename = self.numbers.append(&other.numbers);
        other.for_each_value_mut(|value, _| value.rename(rename));
        for root in other.roots {
            assert!(self.get(root.name).is_none(), "two parts of a state have one root");
            self.set(root.name, root.size, Some(root.value));
        }
        for (var, block) in other.blocks {
            assert!(self.block(rename(var)).is_none(), "two parts of a state have one block");
            self.add_block(rename(var), block);
        }
        self.preds.extend(other.preds);
        self.excused |= other.excused;
    }

    /// Visits each variable with the item that mentions it.
    fn for_each_mention(&self, mut visit: impl FnMut(usize, Var)) {
        let mut mention = |item, value: &Expr| value.vars().for_each(|var| visit(item, var));
        self.roots.iter().enumerate().for_each(|(item, root)| mention(item, &root.value));
        for (item, (var, block)) in (self.roots.len()..).zip(&self.blocks) {
            mention(item, &Expr::from(*var));
            mention(item, &block.size);
            block.cells.iter().for_each(|cell| mention(item, &cell.value));
        }
        for (item, pred) in (self.roots.len() + self.blocks.len()..).zip(&self.preds) {
            pred.args().chain([&pred.length]).for_each(|value| mention(item, value));
        }
    }
}

/// Disjoint sets of items, each led by its least.
struct Sets(Vec<usize>);

impl Sets {
    fn of(count: usize) -> Sets {
        Sets((0..count).collect())
    }

    fn leader(&mut self, mut item: usize) -> usize {
        while self.0[item] != item {
            self.0[item] = self.0[self.0[item]];
            item = self.0[item];
        }
        item
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b);
    }
}
