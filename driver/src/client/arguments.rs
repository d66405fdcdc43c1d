//! Makes any value that a safe caller could pass.

use shapecheck_ir::{ChoiceKind, FunctionBuilder};

use super::Client;
use super::calls::Call;
use super::roots::choose;
use super::story::Phrase;
use crate::lowering::{Lowered, Place};
use crate::model::{Ty, TyKind, ValuePath};
use crate::survey::{Need, adt_of, peel};

pub struct Argument {
    pub place: Place,
    pub phrase: Phrase,
}

/// A variable of the client's that an argument refers to.
pub struct Borrowed {
    pub place: Place,
    pub name: String,
    pub is_mutable: bool,
    pub need: Need,
}

/// The parameter that a value is made for.
struct Parameter<'a> {
    call: &'a Call,
    position: usize,
    need: Need,
}

impl Client<'_, '_> {
    pub(super) fn argument(
        &mut self,
        out: &mut FunctionBuilder,
        call: &Call,
        position: usize,
        ty: &Ty,
        need: Need,
        borrowed: &mut Vec<Borrowed>,
    ) -> Lowered<Argument> {
        self.make(out, ty, &Parameter { call, position, need }, borrowed)
    }

    fn make(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        parameter: &Parameter,
        borrowed: &mut Vec<Borrowed>,
    ) -> Lowered<Argument> {
        let store = self.store;
        // The client keeps hold of what it lends, so that it can take that away again.
        let takes_care = ty.any(&mut |part| {
            self.survey.is_abstract(part)
                || matches!(part.kind(), TyKind::Ref { .. }) && parameter.need != Need::Ever
        });
        match ty.kind() {
            _ if self.survey.is_abstract(ty) => self.make_abstract(out, ty, parameter),
            TyKind::Ref { mutable, pointee, .. } if takes_care && parameter.need != Need::Ever => {
                self.make_reference(out, *mutable, pointee, parameter, borrowed)
            }
            TyKind::Tuple(fields) if takes_care => {
                let parts = fields
                    .iter()
                    .map(|field| self.make(out, field, parameter, borrowed))
                    .collect::<Lowered<Vec<_>>>()?;
                let mut emitter = self.lowerer.emitter(out);
                let place = emitter.variable(ty, None)?;
                emitter.build(
                    &place,
                    0,
                    &parts.iter().map(|part| part.place.clone()).collect::<Vec<_>>(),
                )?;
                Ok(Argument {
                    place,
                    phrase: Phrase::list(parts.iter().map(|part| &part.phrase)).within("(", ")"),
                })
            }
            TyKind::Adt { def, args, .. }
                if takes_care && *def == store.std_type("option::Option") =>
            {
                let some = self.make(out, &args[0], parameter, borrowed)?;
                self.make_option(out, ty, some, parameter)
            }
            TyKind::Adt { def, args, .. }
                if takes_care
                    && *def == store.std_type("boxed::Box")
                    && self.survey.is_abstract(&args[0]) =>
            {
                let contents = self.make(out, &args[0], parameter, borrowed)?;
                let new = self.lowerer.function(&ValuePath::Inherent {
                    self_ty: ty.clone(),
                    name: "new".into(),
                    args: Vec::new(),
                })?;
                let mut emitter = self.lowerer.emitter(out);
                let place = emitter.variable(ty, None)?;
                emitter.call(&new, &[contents.place], &place, None)?;
                Ok(Argument { place, phrase: contents.phrase.within("Box::new(", ")") })
            }
            _ => {
                let place = self.make_any(out, ty)?;
                if takes_care {
                    self.leave_out(
                        out,
                        parameter.call.entry,
                        "what the references inside an argument refer to is never freed",
                    );
                }
                let phrase = self.describe(out, &place, Some((parameter.call, parameter.position)));
                Ok(Argument { place, phrase })
            }
        }
    }

    pub(super) fn can_make(&mut self, ty: &Ty) -> bool {
        !ty.any(&mut |part| self.survey.is_abstract(part)) && self.lowerer.can_make(ty)
    }

    pub(super) fn make_any(&mut self, out: &mut FunctionBuilder, ty: &Ty) -> Lowered<Place> {
        if !self.can_make(ty) {
            return Err(format!(
                "the type `{}`, of which no arbitrary value can be made",
                self.store.display(ty)
            )
            .into());
        }
        let mut emitter = self.lowerer.emitter(out);
        let place = emitter.variable(ty, None)?;
        emitter.make_any(&place)?;
        Ok(place)
    }

    /// A whole client runs to make it, in a block of its own in the story.
    pub(super) fn make_named(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        name: &str,
    ) -> Lowered<Place> {
        let build = self.build(ty)?;
        let place = self.lowerer.emitter(out).variable(ty, None)?;
        self.narrate(out, format!("let mut {name} = {{"));
        self.construct_into(out, build, &place)?;
        let inner = self.variable_name(ty);
        self.narrate(out, format!("{inner} }};"));
        Ok(place)
    }

    fn make_abstract(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        parameter: &Parameter,
    ) -> Lowered<Argument> {
        let earlier = parameter.call.callee.inputs[..parameter.position].iter();
        let name = match earlier.filter(|input| self.survey.is_abstract(peel(input))).count() {
            0 | 1 if parameter.position == 0 => "source".to_owned(),
            0 | 1 => "other".to_owned(),
            count => format!("other{count}"),
        };
        Ok(Argument { place: self.make_named(out, ty, &name)?, phrase: Phrase::new(name) })
    }

    fn make_reference(
        &mut self,
        out: &mut FunctionBuilder,
        is_mutable: bool,
        pointee: &Ty,
        parameter: &Parameter,
        borrowed: &mut Vec<Borrowed>,
    ) -> Lowered<Argument> {
        let is_unsized =
            matches!(pointee.kind(), TyKind::Str | TyKind::Slice(_) | TyKind::Dyn { .. })
                || adt_of(pointee) == Some(self.store.std_type("ffi::CStr"));
        let (owner, referent, phrase) = if is_unsized {
            let global = Ty::adt(self.store.std_type("alloc::Global"), Vec::new());
            let owner = self.make_any(
                out,
                &Ty::adt(self.store.std_type("boxed::Box"), vec![pointee.clone(), global]),
            )?;
            let referent = self.lowerer.emitter(out).deref(&owner)?;
            let phrase = self.describe(out, &referent, None);
            (owner, referent, phrase)
        } else {
            let Argument { place, phrase } = self.make(out, pointee, parameter, borrowed)?;
            // It needs an address, and a life that can be ended.
            (place.clone(), place, phrase)
        };
        // A `dyn` referent cannot be replaced, so it is still the stand-in afterwards.
        let may_change = is_mutable && !matches!(pointee.kind(), TyKind::Dyn { .. });
        // What refers to something else is released before that is.
        borrowed.insert(
            0,
            Borrowed {
                place: owner,
                name: phrase.text.clone(),
                is_mutable: may_change,
                need: parameter.need,
            },
        );
        self.lend(out, &referent, is_mutable, phrase)
    }

    pub(super) fn lend(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        mutable: bool,
        phrase: Phrase,
    ) -> Lowered<Argument> {
        let place = self.lowerer.emitter(out).borrow(place, mutable)?;
        Ok(Argument { place, phrase: phrase.within(if mutable { "&mut " } else { "&" }, "") })
    }

    fn make_option(
        &mut self,
        out: &mut FunctionBuilder,
        ty: &Ty,
        some: Argument,
        parameter: &Parameter,
    ) -> Lowered<Argument> {
        let place = self.lowerer.emitter(out).variable(ty, None)?;
        let name = format!("option{}", parameter.position);
        let (blocks, end) = (choose(out, ChoiceKind::Even, 2), out.block());
        out.switch_to(blocks[0]);
        self.drop_value(out, &some.place)?;
        self.narrate(out, format!("let {name} = None;"));
        self.lowerer.emitter(out).build(&place, 0, &[])?;
        out.jump(end);
        out.switch_to(blocks[1]);
        self.say(out, some.phrase.within(&format!("let {name} = Some("), ");"));
        self.lowerer.emitter(out).build(&place, 1, &[some.place])?;
        out.jump(end);
        out.switch_to(end);
        Ok(Argument { place, phrase: Phrase::new(name) })
    }
}
