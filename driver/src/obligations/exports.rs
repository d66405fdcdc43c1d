//! Gives a root to each exported `unsafe fn` that no safe function leads to. It is checked from its
//! contract, or from an inferred precondition.

use shapecheck_ir::{FunctionId, Parameter, SourceFunctionId, Text};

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
    /// The functions that safe callers lead to. They are proved, or not, for those.
    pub(super) fn trusted(&self) -> Vec<SourceFunctionId> {
        let entries = self.api.entries.iter().map(|entry| entry.def);
        let reached = self.api.graph.reach(entries, |callee| self.api.is_selected(callee));
        reached.iter().filter_map(|&def| self.source(def)).collect()
    }

    /// The exported unsafe functions that no safe caller leads to.
    pub(super) fn open_exports(&self, trusts: &[SourceFunctionId]) -> Vec<DefId> {
        let program = &*self.lowerer.program;
        let is_open = |source: SourceFunctionId| {
            let function = &program.source_functions[source];
            function.checked && function.exported && !trusts.contains(&source)
        };
        let is_unsafe = |def: DefId| {
            self.store.item(def).as_function().is_some_and(|it| it.signature.is_unsafe)
        };
        let functions = self.api.functions.iter().copied();
        functions.filter(|&def| self.source(def).is_some_and(is_open) && is_unsafe(def)).collect()
    }

    pub(super) fn add_exports(&mut self, trusts: &[SourceFunctionId]) {
        for def in self.open_exports(trusts) {
            let program = &*self.lowerer.program;
            let name = self.source(def).map(|source| &program.source_functions[source].name);
            if program.roots.iter().any(|root| Some(&root.name) == name) {
                continue;
            }
            for ExportCase { function, params, assumptions } in
                self.export_cases(def).unwrap_or_default()
            {
                let program = &mut *self.lowerer.program;
                program.add_export(function, params, trusts.to_vec(), assumptions);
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
