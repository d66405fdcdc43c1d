//! Finds the functions that the values of an invariant point to, directly or through a table.

use std::collections::BTreeSet;

use shapecheck_ir::facts::Facts;
use shapecheck_ir::references::Item;
use shapecheck_ir::{FunctionId, GlobalId, TypeId};
use shapecheck_logic::Renumbering;
use shapecheck_prove::TypeInvariant;

/// Changes no id.
#[derive(Default)]
struct Mentions(BTreeSet<Item>);

impl Renumbering for Mentions {
    fn ty(&mut self, id: TypeId) -> TypeId {
        id
    }

    fn function(&mut self, id: FunctionId) -> FunctionId {
        self.0.insert(Item::Function(id));
        id
    }

    fn global(&mut self, id: GlobalId) -> GlobalId {
        self.0.insert(Item::Global(id));
        id
    }
}

pub(super) fn functions(facts: &Facts<'_>, invariant: &mut TypeInvariant) -> BTreeSet<FunctionId> {
    let mut mentions = Mentions::default();
    invariant.renumber(&mut mentions);
    let mut held = BTreeSet::from_iter(mentions.0.iter().filter_map(|it| it.function()));
    for table in mentions.0.into_iter().filter(|it| it.global().is_some()) {
        facts.references().reach(table, |item| {
            held.extend(item.function());
            item.global().is_some()
        });
    }
    held
}
