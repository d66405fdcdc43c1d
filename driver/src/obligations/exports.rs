//! Gives a root to each exported `unsafe fn` that no safe function leads to. It is checked from its
//! contract, or from an inferred precondition.

use super::Writer;

impl Writer<'_, '_> {
    pub(super) fn add_exports(&mut self) {
        let (store, api) = (self.store, self.api);
        let entries = api.entries.iter().map(|entry| entry.def);
        let reached = api.graph.reach(entries, |callee| api.is_selected(callee));
        // What safe callers lead to is proved, or not, for them.
        let trusts: Vec<_> = reached.iter().filter_map(|&def| self.source(def)).collect();
        for &def in &api.functions {
            let item = store.item(def);
            let is_open = self.source(def).is_some_and(|source| {
                let function = &self.lowerer.program.source_functions[source];
                let mut roots = self.lowerer.program.roots.iter();
                function.checked
                    && function.exported
                    && !trusts.contains(&source)
                    && !roots.any(|root| root.name == function.name)
            });
            if !is_open || !item.as_function().is_some_and(|it| it.signature.is_unsafe) {
                continue;
            }
            let unknown = vec![None; item.generics.params.len()];
            let Ok(mut arguments) = self.complete(&item.generics, &unknown) else { continue };
            if !unknown.is_empty() {
                let name = store.function_name(def);
                let text = format!("the type parameters of `{name}` are not zero-sized");
                arguments.assumptions.push(text.into());
            }
            // One that cannot be lowered stays unproved, like any export that has no root.
            if let Ok((function, params)) = self.lowerer.export(def, arguments.types) {
                let program = &mut *self.lowerer.program;
                program.add_export(function, params, trusts.clone(), arguments.assumptions);
                // Nothing here says which statics other crates can write.
                program.library.exported_globals = program.globals.keys().collect();
            }
        }
    }
}
