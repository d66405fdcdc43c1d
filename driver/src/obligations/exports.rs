//! Gives a root to each exported `unsafe fn` that no safe function leads to. It is checked from its
//! contract, or from an inferred precondition.

use shapecheck_ir::{FunctionId, Parameter, Text};

use super::Writer;
use crate::lowering::{Arguments, Cases};
use crate::model::DefId;

/// One instance of an exported function.
struct ExportCase {
    function: FunctionId,
    params: Vec<Parameter>,
    assumptions: Vec<Text>,
}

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
            for ExportCase { function, params, assumptions } in
                self.export_cases(def).unwrap_or_default()
            {
                let program = &mut *self.lowerer.program;
                program.add_export(function, params, trusts.clone(), assumptions);
                // Nothing here says which statics other crates can write.
                program.library.exported_globals = program.globals.keys().collect();
            }
        }
    }

    /// The function of each case. If one cannot be lowered there are none, and the export stays unproved.
    fn export_cases(&mut self, def: DefId) -> Option<Vec<ExportCase>> {
        let generics = &self.store.item(def).generics;
        let (mut arguments, mut case, mut choices) = self.first_case(generics, &[]);
        let (mut cases, mut exports) = (Cases::new(&case), Vec::new());
        loop {
            match arguments {
                Ok(Arguments { types, assumptions }) => {
                    let (function, params) = self.lowerer.export(def, types).ok()?;
                    exports.push(ExportCase { function, params, assumptions });
                }
                Err(unfit) => cases.fail(unfit),
            }
            cases.vary(self.lowerer, &case, &choices);
            let Some(next) = cases.pop() else { break };
            (arguments, choices) = self.lowerer.arguments_of_case(generics, &[], &next);
            case = next;
        }
        let left_out = cases.finish(self.lowerer);
        exports.iter_mut().for_each(|export| export.assumptions.extend(left_out.clone()));
        Some(exports)
    }
}
