//! Gives a root to each function that code out of sight may call, and that no root reaches: those
//! that a library exports, its constructors, and those whose address these hand out.

use rucc_sema::DeclKind;
use rucc_types::{TypeId, TypeKind};
use rustc_hash::FxHashMap;
use shapecheck_ir::references;
use shapecheck_ir::{FunctionId, Parameter, ParameterKind};

use crate::link::{Item, Linker};
use crate::types::{Class, Number};

impl Linker<'_> {
    pub fn add_exports(&mut self, exports: &[Item]) {
        if self.main().is_some() {
            return;
        }
        let reached = self.program.drop_reached_exports();
        let entries = exports.iter().copied().chain(self.constructors());
        let mut functions: Vec<_> = entries.map(|item| self.function(item)).collect();
        let is_object =
            |&item: &Item| self.decl(item).kind == DeclKind::Object && self.is_visible(item);
        let objects: Vec<_> = self.items().filter(is_object).collect();
        let globals: Vec<_> = objects.iter().map(|&item| self.global(item)).collect();
        self.program.library.exported_globals.extend(&globals);
        self.lower_pending();

        let starts = (functions.iter().map(|&it| references::Item::Function(it)))
            .chain(globals.into_iter().map(references::Item::Global));
        functions.extend(self.program.handed_out_functions(starts));
        let definition = |(&item, &id): (&Item, &FunctionId)| Some((id, self.definition(item)?));
        let mut definitions: FxHashMap<_, _> =
            self.functions.iter().filter_map(definition).collect();
        for function in functions.into_iter().filter(|function| !reached.contains(function)) {
            let source = self.program.functions[function].source;
            if let Some(item) = definitions.remove(&function)
                && source.is_some_and(|source| self.program.source_functions[source].checked)
            {
                let params = self.parameters(item);
                self.program.add_export(function, params, Vec::new(), Vec::new());
            }
        }
    }

    /// In the order of the IR's convention for calls.
    fn parameters(&mut self, item: Item) -> Vec<Parameter> {
        let (unit, decl) = (self.units[item.unit], self.decl(item));
        let Some(signature) = unit.signature(decl.ty) else { return Vec::new() };
        let result =
            (unit.class(signature.ret) == Class::Memory).then_some(("return", signature.ret));
        let named = unit.tast[decl.params].iter().map(|&it| (unit.name(it), unit.tast[it].ty));
        let parameter = |(name, ty): (&str, TypeId)| Parameter {
            name: name.into(),
            kind: match unit.pointee(ty) {
                Some(pointee) => {
                    let is_record = matches!(unit.kind(pointee), TypeKind::Record(_));
                    let is_known = is_record && unit.size(pointee).is_some();
                    ParameterKind::Pointer(is_known.then(|| self.ir_type(item.unit, pointee)))
                }
                None if unit.class(ty) == Class::Memory => {
                    ParameterKind::Aggregate(self.ir_type(item.unit, ty))
                }
                None if matches!(unit.number(ty), Some((Number::Float, _))) => ParameterKind::Float,
                None => ParameterKind::Number,
            },
        };
        let rest = Parameter { name: "...".into(), kind: ParameterKind::Pointer(None) };
        let fixed = result.into_iter().chain(named).map(parameter);
        fixed.chain(signature.variadic.then_some(rest)).collect()
    }
}
