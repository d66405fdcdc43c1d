//! Lowers the `scanf` family, whose format must be a literal, to a call of a model for each conversion.

use rucc_sema::ExprId;
use rucc_types::TypeId;
use shapecheck_ir::{ChoiceKind, Op, Operand, Terminator};

use crate::lower::{Lowerer, Value};
use crate::types::Class;

/// The model that stores what a conversion reads, and its second argument.
type Conversion = (&'static str, u32);

impl Lowerer<'_, '_> {
    /// Gives `None`, having emitted nothing, for a call that is not modelled.
    pub fn scan(&mut self, symbol: &str, args: &[ExprId], ty: TypeId) -> Option<Value> {
        let (source, args) = match symbol.rsplit('_').next()? {
            "fscanf" => (Some(("__shapecheck_use_stream", *args.first()?)), &args[1..]),
            "sscanf" => (Some(("__shapecheck_scan_text", *args.first()?)), &args[1..]),
            _ => (None, args),
        };
        let (&format, targets) = args.split_first()?;
        let long = self.unit.size(self.unit.types.int(rucc_types::IntKind::Long))? as u32;
        let conversions = conversions(&self.literal(format)?, long, self.word.into())?;
        let are_pointers = targets.iter().all(|&it| self.unit.pointee(self.ty(it)).is_some());
        let fits = conversions.len() == targets.len() && self.unit.class(ty) == Class::Scalar(4);
        if !are_pointers || !fits {
            return None;
        }
        let source = source.map(|(model, source)| (model, self.word_sized(source)));
        let targets: Vec<_> = targets.iter().map(|&target| self.word_sized(target)).collect();
        let call = |this: &mut Self, model: &str, args: Vec<Operand>| {
            let callee = this.linker.model(model);
            this.builder.call(None, callee, args, None);
        };
        source.into_iter().for_each(|(model, source)| call(self, model, vec![source]));
        call(self, "__shapecheck_transfer", Vec::new());

        // The input may end at once, and then each conversion may fail.
        let (count, end) = (self.builder.register(4), self.builder.block());
        let stop_or_go_on = |this: &mut Self, result: i32, is_loop_test: bool| {
            this.builder
                .emit(Op::Assign { dest: count, value: Operand::Const(result as u32 as u128) });
            let next = this.builder.block();
            this.builder.terminate(match is_loop_test {
                true => Terminator::Choice { kind: ChoiceKind::Repeat, targets: vec![end, next] },
                false => Terminator::Choice { kind: ChoiceKind::Failure, targets: vec![next, end] },
            });
            this.builder.switch_to(next);
        };
        stop_or_go_on(self, -1, true);
        for (done, (&(model, size), &target)) in (0..).zip(conversions.iter().zip(&targets)) {
            stop_or_go_on(self, done, false);
            call(self, model, vec![target, Operand::Const(size.into())]);
        }
        self.builder.emit(Op::Assign { dest: count, value: Operand::Const(targets.len() as u128) });
        self.builder.jump(end);
        self.builder.switch_to(end);
        Some(Value::Scalar(count.into()))
    }
}

/// Those of a format that store something, if all are modelled.
fn conversions(format: &str, long: u32, word: u32) -> Option<Vec<Conversion>> {
    let mut all = Vec::new();
    let mut rest = format.split('\0').next()?;
    while let Some((_, directive)) = rest.split_once('%') {
        let is_stored = !directive.starts_with(['*', '%']);
        let directive = directive.trim_start_matches('*');
        let (width, directive) = directive.split_at(directive.find(|c: char| !c.is_ascii_digit())?);
        let (length, directive) = directive.split_at(directive.find(|c| !"hlzjt".contains(c))?);
        let (letter, after) = directive.split_at_checked(1)?;
        let width =
            if width.is_empty() { None } else { Some(width.parse().ok().filter(|&it| it > 0)?) };
        let conversion = match (letter, length) {
            ("%", "") => ("", 0),
            ("s", "") => ("__shapecheck_scan_word", width.unwrap_or(0)),
            ("c", "") => ("__shapecheck_scan_bytes", width.unwrap_or(1)),
            ("e" | "f" | "g", "") => ("__shapecheck_scan_unknown", 4),
            ("e" | "f" | "g", "l") => ("__shapecheck_scan_unknown", 8),
            ("d" | "i" | "u" | "o" | "x" | "X", _) => {
                let sizes = [
                    ("hh", 1),
                    ("h", 2),
                    ("", 4),
                    ("l", long),
                    ("ll", 8),
                    ("j", 8),
                    ("z", word),
                    ("t", word),
                ];
                let (_, size) = sizes.into_iter().find(|&(letters, _)| letters == length)?;
                // A few digits cannot spell every value.
                (
                    if width.is_some() {
                        "__shapecheck_scan_unknown"
                    } else {
                        "__shapecheck_scan_integer"
                    },
                    size,
                )
            }
            _ => return None,
        };
        all.extend(is_stored.then_some(conversion));
        rest = after;
    }
    Some(all)
}
