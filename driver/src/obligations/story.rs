//! The lines of safe Rust that a step stands for.
//!
//! Each is told briefly, for people, and again exactly, for the tests that are written from runs.

mod names;
mod script;
mod values;

use shapecheck_interp::script::{Form, Line, Need};
use shapecheck_ir::{FunctionBuilder, Op, Operand};

use super::Writer;
use super::instances::Call;
use super::produce::Argument;
use crate::api::{adt_of, leaves, peel};
use crate::lowering::Place;
use crate::model::{ItemKind, Ty, TyKind};

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate",
    "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl",
    "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref",
    "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// A sequence of forms and texts.
macro_rules! form {
    ($($part:expr),* $(,)?) => { Form::Sequence(vec![$(Form::from($part)),*]) };
}
use form;

fn commas(parts: Vec<Form>) -> Form {
    Form::Sequence(parts.into_iter().flat_map(|part| [", ".into(), part]).skip(1).collect())
}

fn tuple(parts: Vec<Form>) -> Form {
    let end = if parts.len() == 1 { ",)" } else { ")" };
    form!["(", commas(parts), end]
}

fn impossible(what: &str) -> Form {
    Form::Needs(Need::Impossible(what.into()))
}

/// Part of a line, with a value for each `{}` in it.
#[derive(Clone, Default)]
pub struct Phrase {
    pub text: String,
    values: Vec<Operand>,
    /// The same part, exactly. The forms read the values at the addresses.
    forms: Vec<Form>,
    addresses: Vec<Operand>,
}

impl Phrase {
    pub fn new(text: impl Into<String>) -> Phrase {
        let text = text.into();
        Phrase { forms: vec![text.as_str().into()], text, ..Phrase::default() }
    }

    pub fn within(self, before: &str, after: &str) -> Phrase {
        let forms = [vec![before.into()], self.forms, vec![after.into()]].concat();
        Phrase { text: format!("{before}{}{after}", self.text), forms, ..self }
    }

    /// The same for people alone.
    pub fn told_within(self, before: &str, after: &str) -> Phrase {
        Phrase { text: format!("{before}{}{after}", self.text), ..self }
    }

    pub fn list<'a>(phrases: impl Iterator<Item = &'a Phrase>) -> Phrase {
        let phrases: Vec<_> = phrases.collect();
        Phrase {
            text: phrases.iter().map(|it| &*it.text).collect::<Vec<_>>().join(", "),
            values: phrases.iter().flat_map(|it| it.values.clone()).collect(),
            forms: vec![commas(
                phrases.iter().map(|it| Form::Sequence(it.forms.clone())).collect(),
            )],
            addresses: phrases.iter().flat_map(|it| it.addresses.clone()).collect(),
        }
    }
}

impl Writer<'_, '_> {
    pub(super) fn narrate(&mut self, out: &mut FunctionBuilder, line: impl Into<String>) {
        self.say(out, Phrase::new(line));
    }

    pub(super) fn say(&mut self, out: &mut FunctionBuilder, line: Phrase) {
        out.emit(Op::Narrate { text: line.text.into(), values: line.values });
        if line.forms.len() > 1 {
            out.emit(Line::Instead(Form::Sequence(line.forms)).into_op(line.addresses));
        }
    }

    /// `queue` for a `Queue`, `list` for a `LinkedList`, `iter` for an `IterMut`.
    pub(super) fn variable_name(&self, ty: &Ty) -> String {
        let name = adt_of(ty).map(|def| self.store.short_name(def)).unwrap_or_default();
        let stem =
            ["Mut", "Ref"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
        let is_word_start = |&(at, letter): &(usize, char)| {
            letter.is_uppercase() && stem[at..].chars().any(char::is_lowercase)
        };
        let word =
            stem[stem.char_indices().rfind(is_word_start).map_or(0, |(at, _)| at)..].to_lowercase();
        if word.is_empty() || KEYWORDS.contains(&&*word) { "value".into() } else { word }
    }

    /// `name` is what the story calls the result.
    pub(super) fn narrate_call(
        &mut self,
        out: &mut FunctionBuilder,
        call: &Call,
        arguments: &[Argument],
        name: &str,
    ) {
        let item = self.store.item(self.api.entries[call.entry].def);
        let phrases = || arguments.iter().map(|argument| &argument.phrase);
        let expression = match phrases()
            .next()
            .filter(|_| item.as_function().is_some_and(|function| function.has_self))
        {
            Some(receiver) => {
                // `(&list).into_iter()` is another method than `list.into_iter()`.
                let is_implicit = item.parent.is_none_or(|parent| {
                    self.store
                        .item(parent)
                        .as_impl()
                        .is_none_or(|definition| peel(&definition.self_ty) == &definition.self_ty)
                });
                let text = match receiver.text.trim_start_matches("&mut ").trim_start_matches('&') {
                    text if is_implicit || text == receiver.text => {
                        text.trim_start_matches('*').to_owned()
                    }
                    _ => format!("({})", receiver.text),
                };
                let rest =
                    Phrase::list(phrases().skip(1)).within(&format!("{text}.{}(", item.name), ")");
                Phrase { values: [&receiver.values[..], &rest.values].concat(), ..rest }
            }
            None => Phrase::list(phrases()).within(&format!("{}(", self.spell_path(call)), ")"),
        };
        let output = &call.callee.output;
        let is_used = leaves(self.store, output).iter().any(|leaf| !self.is_plain(leaf));
        let binding = if self.is_abstract(output) {
            format!("let mut {name} = ")
        } else {
            format!("let {name} = ")
        };
        let Phrase { text, values, .. } =
            expression.within(if is_used { &binding } else { "" }, ";");
        out.emit(Op::Narrate { text: text.into(), values });
        let is_bound = is_used || self.lowerer.needs_drop(output);
        let exact = self.call_form(call, arguments, is_bound.then_some(name));
        out.emit(Line::Instead(exact).into_op(Phrase::list(phrases()).addresses));
        self.script_impls(out, call);
    }

    /// `Queue::new`, or the path of a free function.
    fn spell_path(&self, call: &Call) -> String {
        let item = self.store.item(self.api.entries[call.entry].def);
        let container = item.parent.map(|parent| self.store.item(parent));
        match container.as_ref().map(|container| &container.kind) {
            Some(ItemKind::Impl(definition)) if let Some(adt) = adt_of(&definition.self_ty) => {
                format!("{}::{}", self.store.short_name(adt), item.name)
            }
            _ => call.name.to_string(),
        }
    }

    pub(super) fn spell_field(&self, ty: &Ty, whole: &str, variant: usize, index: usize) -> String {
        let whole = whole.trim_start_matches('*');
        let Some(def) = adt_of(ty) else { return format!("{whole}.{index}") };
        let item = self.store.item(def);
        let Some(variant) = item.as_adt().and_then(|adt| adt.variants.get(variant)) else {
            return whole.into();
        };
        match &*variant.name {
            "Some" | "Ok" => format!("{whole}.unwrap()"),
            "Err" => format!("{whole}.unwrap_err()"),
            name if *name == *item.name => format!("{whole}.{}", variant.fields[index].name),
            name => format!(
                "match {whole} {{ {}::{name} {{ {}: it, .. }} => it, _ => return }}",
                item.name, variant.fields[index].name
            ),
        }
    }

    /// Spells an arbitrary value. `parameter` is the one that it was made for.
    pub(super) fn describe(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        parameter: Option<(&Call, usize)>,
    ) -> Phrase {
        let brief = self.describe_briefly(out, place, parameter);
        match self.lowerer.emitter(out).address(place) {
            Ok(address) => {
                let forms = vec![Form::At(self.value_form(&place.ty, 0).into())];
                Phrase { forms, addresses: vec![address], ..brief }
            }
            Err(reason) => Phrase { forms: vec![impossible(&reason)], ..brief },
        }
    }

    fn describe_briefly(
        &mut self,
        out: &mut FunctionBuilder,
        place: &Place,
        parameter: Option<(&Call, usize)>,
    ) -> Phrase {
        let ty = &place.ty;
        let number = |writer: &mut Self, out: &mut FunctionBuilder, text: &str| match writer
            .lowerer
            .emitter(out)
            .scalar(place)
        {
            Ok(value) => Phrase { values: vec![value], ..Phrase::new(text) },
            Err(_) => Phrase::new(".."),
        };
        match ty.kind() {
            TyKind::Int(_) => number(self, out, "{}"),
            TyKind::Bool => number(self, out, "{} != 0"),
            TyKind::Str => Phrase::new("\"..\""),
            TyKind::Slice(_) | TyKind::Array(..) => Phrase::new("[..]"),
            // Whether two keys are equal is part of the story.
            TyKind::StandIn { .. }
                if let Some(key) = self.lowerer.emitter(out).boxed_key(place) =>
            {
                Phrase { values: vec![key], ..Phrase::new("Box::new({})") }
            }
            TyKind::StandIn { .. } => Phrase::new(
                match parameter.and_then(|(call, position)| self.role_of(call, position)) {
                    Some(role) => role,
                    None if self.lowerer.needs_drop(ty) => "Box::new({#})",
                    None if self.lowerer.layout(ty).is_ok_and(|layout| layout.size == 0) => "()",
                    None => "{#}",
                },
            ),
            TyKind::Adt { def, .. } if *def == self.store.std_type("hash::RandomState") => {
                Phrase::new("Default::default()")
            }
            TyKind::Adt { def, .. } if *def == self.store.std_type("num::NonZero") => {
                number(self, out, "NonZero::new({}).unwrap()")
            }
            TyKind::Adt { def, .. } => {
                Phrase::new(format!("{}::from(..)", self.store.short_name(*def)))
            }
            _ => Phrase::new(".."),
        }
    }

    /// Spells a value of a type parameter that is more than a payload.
    fn role_of(&self, call: &Call, position: usize) -> Option<&'static str> {
        let entry = &self.api.entries[call.entry];
        let item = self.store.item(entry.def);
        let declared = peel(&entry.signature.inputs[position]);
        let mut bounds =
            item.generics.bounds.iter().filter(|bound| bound.trait_ref.self_ty() == declared);
        bounds.find_map(|bound| match &*self.store.short_name(bound.trait_ref.def) {
            "Fn" | "FnMut" | "FnOnce" => Some("callback"),
            "Iterator" | "IntoIterator" => Some("items"),
            "Hasher" | "BuildHasher" => Some("hasher"),
            "Allocator" => Some("allocator"),
            _ => None,
        })
    }
}
