//! What a library exports to code that is not in sight.

use rustc_hash::FxHashSet;

use crate::references::{Item, References};
use crate::{
    Contents, FunctionBuilder, FunctionId, GlobalId, Op, Operand, Program, Role, Root,
    SourceFunctionId, SpanId, Terminator, Text, TypeId,
};

/// What code that is not in sight may call or write. The text form leaves it out.
#[derive(Clone, Debug, Default)]
pub struct Library {
    pub exports: Vec<Export>,
    pub exported_globals: Vec<GlobalId>,
}

#[derive(Clone, Debug)]
pub struct Export {
    pub function: FunctionId,
    /// The function of its root.
    pub caller: FunctionId,
    /// Its signature, which is the place of all that the root does.
    pub span: SpanId,
    pub params: Vec<Parameter>,
    /// What the front end took for granted.
    pub assumptions: Vec<Text>,
}

/// One parameter in the IR.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Text,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Number,
    Float,
    /// With the record that it points to, if that is known.
    Pointer(Option<TypeId>),
    /// The address of an aggregate that the source passes or returns by value.
    Aggregate(TypeId),
}

impl Program {
    /// The offset, target and addend of each pointer that a global starts with.
    pub fn initial_pointers(&self, global: GlobalId) -> &[(u64, Operand, i64)] {
        match &self.globals[global].contents {
            Contents::Data { pointers, .. } => pointers,
            Contents::Computed(_) | Contents::Unknown(_) => &[],
        }
    }

    /// Adds a root for `function`, which has a source function. The analysis writes its body.
    pub fn add_export(
        &mut self,
        function: FunctionId,
        params: Vec<Parameter>,
        trusts: Vec<SourceFunctionId>,
        assumptions: Vec<Text>,
    ) {
        let Some(source) = self.functions[function].source else { return };
        let (name, span) = {
            let source = &self.source_functions[source];
            (source.name.clone(), source.span)
        };
        let mut out = FunctionBuilder::new(None, span);
        let value = Operand::Function(function);
        out.define(self.target.pointer_size, |dest| Op::Assign { dest, value });
        out.terminate(Terminator::Unsupported("its caller was not written".into()));
        let caller = self.declare_function(format!("call {name}"));
        self.functions[caller].role = Role::Caller { guesses: true };
        self.functions[caller].body = Some(out.finish());
        self.roots.push(Root { trusts, ..Root::new(name, caller) });
        self.library.exports.push(Export { function, caller, span, params, assumptions });
    }

    /// Takes away the root of each export that a root of another kind leads to, and gives all the
    /// functions that the remaining roots lead to.
    pub fn drop_reached_exports(&mut self) -> FxHashSet<FunctionId> {
        let is_caller = |root: &Root| self.functions[root.function].role.is_caller();
        let others = self.roots.iter().filter(|root| !is_caller(root));
        let others =
            References::from_items(self, others.map(|it| Item::Function(it.function)).collect());
        let source = |function: FunctionId| self.functions[function].source;
        let reached: FxHashSet<_> =
            others.items().filter_map(|it| source(it.function()?)).collect();
        let is_reached =
            |it: &mut Export| source(it.function).is_some_and(|it| reached.contains(&it));
        for export in self.library.exports.extract_if(.., is_reached) {
            self.roots.retain(|root| root.function != export.caller);
        }
        References::from_roots(self).items().filter_map(Item::function).collect()
    }

    /// The functions whose address is taken, in code or data that `starts` lead to.
    pub fn handed_out_functions(&self, starts: impl Iterator<Item = Item>) -> Vec<FunctionId> {
        let mut found = Vec::new();
        let mut note = |operand: &Operand| {
            if let Operand::Function(function) = *operand {
                found.push(function);
            }
        };
        for item in References::from_items(self, starts.collect()).items() {
            match item {
                Item::Global(global) => {
                    self.initial_pointers(global).iter().for_each(|it| note(&it.1));
                }
                Item::Function(function) => {
                    let body = self.functions[function].body.iter();
                    for block in body.flat_map(|body| body.blocks.values()) {
                        block.insts.iter().for_each(|inst| inst.op.for_each_operand(&mut note));
                        match &block.terminator {
                            Terminator::Call { args, .. } => args.iter().for_each(&mut note),
                            other => other.for_each_operand(&mut note),
                        }
                    }
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
