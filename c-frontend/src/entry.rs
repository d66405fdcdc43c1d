//! What the C runtime does around the program: it runs constructors, then calls `main`.

use rucc_sema::{DeclKind, Priority};
use shapecheck_ir::{
    Comparison, FunctionBuilder, FunctionId, Op, Operand, Root, SpanId, Terminator,
};

use crate::link::{Item, Linker};
use crate::lower::CallShape;

impl Linker<'_> {
    pub fn add_entry(&mut self) {
        if let Some(main) = self.main() {
            let function = self.call_main(main);
            self.program.roots.push(Root::new("main", function));
        }
        let constructors = self.constructors();
        let Some(&first) = constructors.first() else { return };
        let span = self.definition_span(first);
        let constructors: Vec<_> = constructors.iter().map(|&item| self.function(item)).collect();
        for index in 0..self.program.roots.len() {
            // The root of an export allows for whatever they write.
            if self.program.functions[self.program.roots[index].function].role.is_caller() {
                continue;
            }
            let mut builder = FunctionBuilder::new(None, span);
            for &function in constructors.iter().chain([&self.program.roots[index].function]) {
                builder.call(None, Operand::Function(function), Vec::new(), None);
            }
            self.program.roots[index].function = self.finish("run constructors", builder);
        }
    }

    pub fn constructors(&self) -> Vec<Item> {
        let priority = |item: Item| self.decl(item).body.and(self.decl(item).startup.before);
        let mut items: Vec<_> = self.items().filter(|&item| priority(item).is_some()).collect();
        items.sort_by_key(|&item| match priority(item) {
            Some(Priority::Numbered(number)) => u32::from(number),
            _ => u32::MAX,
        });
        items
    }

    fn call_main(&mut self, main: Item) -> FunctionId {
        let callee = Operand::Function(self.function(main));
        self.lower_pending();
        let unit = self.units[main.unit];
        let shape = CallShape::of(unit, self.decl(main).ty);
        let is_used = |&decl| self.used_parameters.contains(&Item { decl, ..main });
        let used: Vec<bool> = unit.tast[self.decl(main).params].iter().map(is_used).collect();
        let span: SpanId = self.definition_span(main);
        let mut builder = FunctionBuilder::new(None, span);
        let word = self.program.target.pointer_size;
        if shape.returns_in_memory || ![4, word, word].starts_with(&shape.params) {
            builder.terminate(Terminator::Unsupported("`main` has an unusual signature".into()));
        }

        // Arrays of strings are hard on the analysis, so `main` gets only those that it reads.
        let mut args = vec![Operand::Uninit; shape.params.len()];
        if used.get(1) == Some(&true) {
            builder.emit(Op::Assumption("`main` is given at least the program's name".into()));
            let more = self.call_model(&mut builder, "__shapecheck_any_count", 4, Vec::new());
            args[0] = builder.binary(shapecheck_ir::BinaryOp::Add, 4, more, Operand::Const(1));
            args[1] = self.strings(&mut builder, args[0]);
        } else if used.first() == Some(&true) {
            builder.emit(Op::Assumption("`main` is given at least the program's name".into()));
            args[0] = builder.define(4, |dest| Op::Input { dest });
            let positive = Comparison::Lt { signed: true };
            let positive = builder.compare(positive, 4, Operand::Const(0), args[0]);
            builder.emit(Op::Assume(positive));
        }
        if used.get(2) == Some(&true) {
            let count = self.call_model(&mut builder, "__shapecheck_any_count", 4, Vec::new());
            args[2] = self.strings(&mut builder, count);
        }
        let dest = shape.result.map(|size| builder.register(size));
        builder.call(dest, callee, args, None);
        self.finish("start", builder)
    }

    fn strings(&mut self, builder: &mut FunctionBuilder, count: Operand) -> Operand {
        let size = self.program.target.pointer_size;
        self.call_model(builder, "__shapecheck_any_strings", size, vec![count])
    }

    fn call_model(
        &mut self,
        builder: &mut FunctionBuilder,
        name: &str,
        size: u8,
        args: Vec<Operand>,
    ) -> Operand {
        let dest = builder.register(size);
        builder.call(Some(dest), self.model(name), args, None);
        dest.into()
    }

    /// A helper that the models define.
    pub fn model(&mut self, name: &str) -> Operand {
        Operand::Function(match self.symbol(name, DeclKind::Function) {
            Some(item) => self.function(item),
            None => self.program.function_for_symbol(name),
        })
    }

    fn finish(&mut self, name: &str, mut builder: FunctionBuilder) -> FunctionId {
        builder.terminate(Terminator::Return(None));
        let function = self.program.declare_function(name);
        self.program.functions[function].body = Some(builder.finish());
        function
    }
}
