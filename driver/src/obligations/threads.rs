//! Gives the verdicts on `Send` and `Sync` impls their place in the program.

use shapecheck_ir::{Code, Op, Operand};

use super::Writer;
use super::steps::Heading;
use crate::api::{Race, ThreadSafety};
use crate::model::Ty;

impl Writer<'_, '_> {
    pub(super) fn check_thread_impls(&mut self) {
        for (def, safety) in self.api.thread_impls() {
            let Some(source) = self.source(def) else { continue };
            match safety {
                ThreadSafety::Unknown(reason) => {
                    self.lowerer.program.source_functions[source].gap = Some(reason.into())
                }
                ThreadSafety::Covered(functions) => {
                    let functions: Vec<_> =
                        functions.into_iter().filter_map(|it| self.source(it)).collect();
                    self.lowerer.program.safe_callers.entry(source).or_default().extend(functions);
                }
                ThreadSafety::Broken(race) => {
                    let name = self.lowerer.program.source_functions[source].name.clone();
                    let heading = self.type_heading("send", &self.api.generic_type(race.adt));
                    let span = self.lowerer.program.source_functions[source].span;
                    self.race(Heading { name, def, span, calls_def: true, ..heading }, &race);
                }
            }
        }
    }

    /// A step that tells the race, and faults.
    fn race(&mut self, heading: Heading, Race { adt, is_sent, param, lacking }: &Race) {
        let (ty, name) =
            (self.store.short_name(*adt), self.variable_name(&self.api.generic_type(*adt)));
        let witness = if *lacking == "Send" { "an `Rc`" } else { "a `Cell`" };
        let (how, given) = if *is_sent { ("sent to", "move || ") } else { ("shared with", "|| ") };
        self.step(None, heading, |writer, out, scene, _| {
            writer.narrate(out, format!("// `{name}` is a `{ty}` whose `{param}` holds {witness}, which this thread can reach too."));
            writer.narrate(out, format!("std::thread::scope(|scope| {{ scope.spawn({given}use_it(&{name})); use_it_too() }});"));
            let generics = &writer.store.item(*adt).generics;
            let args = writer.complete(generics, &[]).map_err(|_| "no type was found that meets its bounds")?.types;
            let position = generics.params.iter().position(|it| it.name == *param);
            let stand_in = args[position.ok_or("the type has no such parameter")?].clone();
            writer.script_race(out, (&Ty::adt(*adt, args), *is_sent), (&stand_in, lacking));
            let message = format!("a `{ty}` can be {how} another thread though `{param}` is not `{lacking}`");
            out.emit(Op::Assert { condition: Operand::Const(0), code: Code::DataRace, message: message.into() });
            writer.consume(out, scene)
        });
    }
}
