//! Cuts a state into the connected components of its shape graph, and puts such parts together again
//! (Manevich, Berdine, Cook, Ramalingam and Sagiv, "Shape Analysis by Graph Decomposition", 2007).
//!
//! Guarantees that composing the parts of a state describes at least what the state did. Parts share
//! no address but their holder's. Each keeps its own copy of a number that they shared, which only forgets a relation.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shapecheck_ir::GlobalId;

use super::{Cell, Expr, HOME, Name, SHARE, State, Var};

/// What code can name, and so what tells which part of a state it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Root(Name),
    /// A global that may be written. The part that has its block also has every pointer to it.
    Global(GlobalId),
    /// A word of the holder.
    Word(u64),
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
    /// The first constant in a variable that it has.
    pub constant: Option<i128>,
    /// Components that numbers relate have the same one.
    pub cluster: usize,
    items: Vec<Item>,
}

/// A piece of a state, by its index.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Root(usize),
    Block(usize),
    Pred(usize),
    /// Of the holder.
    Cell(usize),
}

impl State {
    pub fn for_each_key(&self, is_mutable: IsMutable<'_>, mut visit: impl FnMut(Key)) {
        self.items().for_each(|item| self.for_each_key_of(item, is_mutable, &mut visit));
    }

    pub fn components(&self, is_mutable: IsMutable<'_>) -> Vec<Component> {
        let (items, holder): (Vec<Item>, _) = (self.items().collect(), self.holder());
        let (mut linked, mut related) = (Sets::of(items.len()), Sets::of(items.len()));
        let mut first_of_var: FxHashMap<Var, usize> = FxHashMap::default();
        let mut first_of_key: BTreeMap<Key, usize> = BTreeMap::new();
        for (at, &item) in items.iter().enumerate() {
            self.for_each_key_of(item, is_mutable, &mut |key| {
                let other = *first_of_key.entry(key).or_insert(at);
                linked.unite(at, other);
                related.unite(at, other);
            });
            self.for_each_var_of(item, &mut |var| {
                if var.index().is_some() && Some(var) != holder {
                    let other = *first_of_var.entry(var).or_insert(at);
                    related.unite(at, other);
                    if self.numbers.is_address(var) {
                        linked.unite(at, other);
                    }
                }
            });
        }
        for sum in self.numbers.sums() {
            let near: Vec<usize> =
                sum.vars().filter_map(|var| first_of_var.get(&var).copied()).collect();
            near.windows(2).for_each(|pair| related.unite(pair[0], pair[1]));
        }

        let empty = |_| Component { count: Some(0), ..Component::default() };
        let mut components: Vec<Component> = items.iter().map(empty).collect();
        for (at, &item) in items.iter().enumerate() {
            let component = &mut components[linked.leader(at)];
            component.cluster = related.leader(at);
            self.add_item(component, item);
        }
        first_of_key.into_iter().for_each(|(key, at)| components[linked.leader(at)].keys.push(key));
        components.retain(|component| !component.items.is_empty());
        components
    }

    fn add_item(&self, component: &mut Component, item: Item) {
        let (count, value) = match item {
            Item::Root(index) => (None, Some(&self.roots[index].value)),
            Item::Block(index) => {
                let block = &self.blocks[index].1;
                let count = block.allocator.is_heap().then(|| Some(block.is_live().into()));
                (count, block.cells.first().map(|cell| &cell.value))
            }
            Item::Pred(index) => (Some(self.preds[index].length.as_constant()), None),
            Item::Cell(index) => (None, Some(&self.shared_cells()[index].value)),
        };
        if let Some(count) = count {
            component.heap += 1;
            component.count = component.count.zip(count).map(|(sum, count)| sum + count);
        }
        component.constant = component.constant.or(value.and_then(Expr::as_constant));
        component.items.push(item);
    }

    /// The part that has just these of its components, in canonical form.
    pub fn part<'c>(&self, components: impl Iterator<Item = &'c Component>) -> State {
        let mut items: Vec<Item> = components.flat_map(|c| &c.items).copied().collect();
        items.sort_unstable();
        let mut part = State::empty(self.pointer_size);
        (part.numbers, part.excused) = (self.numbers.clone(), self.excused);
        let (holder, mut cells, mut has_pointer) = (self.holder(), Vec::new(), false);
        for item in items {
            self.for_each_var_of(item, &mut |var| has_pointer |= Some(var) == holder);
            match item {
                Item::Root(index) => part.roots.push(self.roots[index].clone()),
                Item::Block(index) => part.blocks.push(self.blocks[index].clone()),
                Item::Pred(index) => part.preds.push(self.preds[index].clone()),
                Item::Cell(index) => cells.push(self.shared_cells()[index].clone()),
            }
        }
        if let Some(var) = holder.filter(|_| has_pointer || !cells.is_empty()) {
            part.set(SHARE, self.pointer_size, Some(var.into()));
            part.add_block(
                var,
                self.block(var).expect("a part shows its holder").with_cells(cells),
            );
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
        let holders = self.holder().zip(other.holder());
        let moved = self.numbers.append(&other.numbers);
        let rename = |var| holders.filter(|pair| pair.1 == var).map_or(moved(var), |pair| pair.0);
        let mut other = other.clone();
        other.for_each_value_mut(|value, _| value.rename(rename));
        for root in other.roots {
            assert!(root.name == SHARE || self.get(root.name).is_none(), "two parts have one root");
            self.set(root.name, root.size, Some(root.value));
        }
        for (var, block) in other.blocks {
            if holders.is_some_and(|pair| pair.1 == var) {
                self.add_words(rename(var), block);
            } else {
                assert!(self.block(rename(var)).is_none(), "two parts have one block");
                self.add_block(rename(var), block);
            }
        }
        self.preds.extend(other.preds);
        self.excused |= other.excused;
    }

    fn shared_cells(&self) -> &[Cell] {
        self.holder().and_then(|var| self.block(var)).map_or(&[], |block| &block.cells)
    }

    fn items(&self) -> impl Iterator<Item = Item> {
        let holder = self.holder();
        let roots = (0..self.roots.len()).filter(|&index| self.roots[index].name != SHARE);
        let blocks =
            (0..self.blocks.len()).filter(move |&index| Some(self.blocks[index].0) != holder);
        (roots.map(Item::Root).chain(blocks.map(Item::Block)))
            .chain((0..self.preds.len()).map(Item::Pred))
            .chain((0..self.shared_cells().len()).map(Item::Cell))
    }

    fn for_each_key_of(&self, item: Item, is_mutable: IsMutable<'_>, visit: &mut impl FnMut(Key)) {
        // A holder that is a global goes by that name only at its home.
        let mut holder = self.holder();
        match item {
            Item::Root(index) => {
                holder.take_if(|_| self.roots[index].name == HOME);
                visit(Key::Root(self.roots[index].name));
            }
            Item::Cell(index) => {
                let cell = &self.shared_cells()[index];
                Key::words(cell.offset, cell.end()).for_each(&mut *visit);
            }
            Item::Block(_) | Item::Pred(_) => {}
        }
        self.for_each_var_of(item, &mut |var| match var {
            Var::Global(id) if Some(var) != holder && is_mutable(id) => visit(Key::Global(id)),
            _ => {}
        });
    }

    fn for_each_var_of(&self, item: Item, visit: &mut impl FnMut(Var)) {
        let mut mention = |value: &Expr| value.vars().for_each(&mut *visit);
        match item {
            Item::Root(index) => mention(&self.roots[index].value),
            Item::Block(index) => {
                let (var, block) = &self.blocks[index];
                mention(&Expr::from(*var));
                mention(&block.size);
                block.cells.iter().for_each(|cell| mention(&cell.value));
            }
            Item::Pred(index) => {
                self.preds[index].args().chain([&self.preds[index].length]).for_each(mention);
            }
            Item::Cell(index) => mention(&self.shared_cells()[index].value),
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
