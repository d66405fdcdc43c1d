//! Lets a proof go by the signature of a dependency's safe function whose code it cannot follow.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::references::{Item, References};
use shapecheck_ir::{FunctionBuilder, FunctionId, Operand, Terminator};

use super::Lowerer;
use super::instance::Instance;
use crate::model::{DefId, Ty, ValuePath};

impl Lowerer<'_> {
    /// Replaces the innermost such functions, so that as much code as possible is still read.
    pub(super) fn skip_unsupported_dependencies(&mut self) {
        let selected = self.store.selected();
        let is_dependency =
            |def: DefId| !self.is_model(def) && !selected.contains(&self.store.crate_of(def));
        let instances = self.instances.iter().filter_map(|(instance, callee)| match instance {
            Instance::Body { def, args } if is_dependency(*def) => {
                Some((callee.id, (*def, args.clone())))
            }
            _ => None,
        });
        let functions: FxHashMap<FunctionId, (DefId, Vec<Ty>)> = instances.collect();
        let mut roots: Vec<Item> = functions.keys().copied().map(Item::Function).collect();
        roots.sort();
        let references = References::from_items(self.program, roots);
        let mut unsupported = FxHashSet::default();
        for group in references.components() {
            let reached = references
                .reach(group[0], |item| group.contains(&item) || unsupported.contains(&item));
            if !reached.iter().any(|item| unsupported.contains(item) || self.gives_up(*item)) {
                continue;
            }
            // A signature does not say what becomes of a static, which other code may read.
            let reached = references.reach(group[0], |_| true);
            let mut globals = reached.iter().filter_map(|item| item.global());
            let is_pure = globals.all(|global| {
                self.program.globals[global].read_only || self.thread_locals.contains(&global)
            });
            for item in group {
                let function = item.function().and_then(|id| Some((id, functions.get(&id)?)));
                let is_skipped = function.is_some_and(|(id, (def, args))| {
                    is_pure && self.prove_by_signature(id, *def, args).is_some()
                });
                unsupported.extend((!is_skipped).then_some(item));
            }
        }
    }

    fn gives_up(&self, item: Item) -> bool {
        let body = item.function().and_then(|id| self.program.functions[id].body.as_ref());
        let mut blocks = body.into_iter().flat_map(|body| body.blocks.values());
        blocks.any(|block| matches!(block.terminator, Terminator::Unsupported(_)))
    }

    /// Runs keep to the real code, so that they can still confirm a fault in it.
    fn prove_by_signature(&mut self, id: FunctionId, def: DefId, args: &[Ty]) -> Option<()> {
        let code = self.safe_call(&self.store.item(def), args)?;
        let by_signature =
            self.library_function(&ValuePath::Item { def, args: args.to_vec() }, code)?;
        let real = self.program.declare_function(self.program.functions[id].name.clone());
        let body = self.program.functions[id].body.take()?;

        let mut out = FunctionBuilder::new(body.result, self.nowhere);
        let params = body.params.iter().map(|&param| out.param(body.registers[param].size).into());
        let params: Vec<Operand> = params.collect();
        let (runs, proofs) = out.runs_and_proofs();
        for (block, callee) in [(runs, real), (proofs, by_signature.id)] {
            out.switch_to(block);
            let result = body.result.map(|size| out.register(size));
            out.call(result, Operand::Function(callee), params.clone(), None);
            out.terminate(Terminator::Return(result.map(Operand::from)));
        }
        self.program.functions[real].body = Some(body);
        self.program.functions[id].body = Some(out.finish());
        Some(())
    }
}
