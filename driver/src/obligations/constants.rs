//! The steps in which a caller names a constant. It is one more way to come by a value.

use std::collections::BTreeSet;

use shapecheck_interp::script::Line;

use super::Writer;
use super::steps::Heading;
use crate::api::adt_of;
use crate::model::{DefId, ItemKind, Ty, ValuePath};

impl Writer<'_, '_> {
    /// The type of a constant that other crates can name with no arguments, if that is an abstract type.
    pub(super) fn constant_type(&mut self, def: DefId) -> Option<Ty> {
        let item = self.store.item(def);
        let is_plain =
            matches!(item.kind, ItemKind::Const { .. }) && item.generics.params.is_empty();
        let ty = self.lowerer.normalise(&self.store.body(def).ok()?.locals[0].ty);
        let is_whole = self.api.is_abstract(&ty)
            && adt_of(&ty).is_some_and(|adt| !self.api.has_lifetimes(adt));
        (is_plain && is_whole && self.api.is_exported(def) && self.constant_form(def).is_some())
            .then_some(ty)
    }

    pub(super) fn name_constants(&mut self) {
        for def in BTreeSet::from_iter(self.api.literal_values().into_iter().map(|it| it.0)) {
            let Some(ty) = self.constant_type(def) else { continue };
            let name = self.store.function_name(def);
            let heading = Heading { name: name.clone().into(), ..self.type_heading("name", &ty) };
            self.step(None, heading, |writer, out, mut scene, _| {
                writer.require(&ty)?;
                let variable = writer.placeholder(&writer.variable_name(&ty));
                writer.narrate(out, format!("let mut {variable} = {name};"));
                let exact = writer.binding_of_constant(&variable, def);
                writer.script(out, Line::Instead(exact));
                let value = writer
                    .lowerer
                    .emitter(out)
                    .named_constant(ValuePath::Item { def, args: Vec::new() })?;
                writer.add_part(out, &mut scene, &value, &variable, None, BTreeSet::new())?;
                writer.lowerer.emitter(out).leave(&value);
                writer.consume(out, scene)
            });
        }
    }
}
