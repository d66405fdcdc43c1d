//! The lines of safe Rust that a step stands for.
//!
//! Each is told briefly, for people, and again exactly, for the program that is written from a run.

mod callbacks;
mod impls;
mod names;
mod readers;
mod script;
mod signatures;
mod values;

use rustc_hash::FxHashMap;
use shapecheck_interp::script::{Form, Line, Need, Script};
use shapecheck_ir::{Code, FunctionBuilder, Op, Operand};

use self::impls::Part;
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

fn either(exact: impl Into<Form>, brief: impl Into<Form>) -> Form {
    Form::Either([exact.into(), brief.into()].into())
}

/// What only a program has.
fn exact(form: impl Into<Form>) -> Form {
    either(form, "")
}

/// What only the program of an `aliasing` fault has, since no sanitizer sees one.
fn for_aliasing(form: impl Into<Form>) -> Form {
    Form::IfFault(Code::Aliasing, [form.into(), form![]].into())
}

fn impossible(what: &str) -> Form {
    either(Need::Impossible(what.into()), "..")
}

fn identifier(name: &str) -> String {
    if KEYWORDS.contains(&name) { format!("r#{name}") } else { name.into() }
}

#[derive(Default)]
pub struct Story {
    pub script: Script,
    /// What lines have asked for, in the order of [`Need::Item`].
    parts: Vec<Part>,
    keys: FxHashMap<Part, usize>,
    /// Whether the references in a value are lent by the stand-in `self`.
    is_lent: bool,
}

/// Part of a line, with a `{}` for each value in it.
#[derive(Clone, Default)]
pub struct Phrase {
    pub text: String,
    /// The same part, exactly. The forms read the values at the addresses.
    forms: Vec<Form>,
    addresses: Vec<Operand>,
}

impl Phrase {
    pub fn new(text: impl Into<String>) -> Phrase {
        let text = text.into();
        Phrase { forms: vec![text.as_str().into()], text, addresses: Vec::new() }
    }

    pub fn within(self, before: &str, after: &str) -> Phrase {
        let forms = [vec![before.into()], self.forms, vec![after.into()]].concat();
        Phrase { text: format!("{before}{}{after}", self.text), forms, ..self }
    }

    /// The same for people alone.
    pub fn told_within(self, before: &str, after: &str) -> Phrase {
        Phrase { text: format!("{before}{}{after}", self.text), ..self }
    }

    /// The same value in a box, which is where a sanitizer sees that a temporary ends.
    pub fn boxed(self) -> Phrase {
        Phrase { forms: [vec!["Box::new(".into()], self.forms, vec![")".into()]].concat(), ..self }
    }

    /// What a box holds, which is how people read it anyway.
    pub fn contents(self) -> Phrase {
        Phrase { forms: [vec!["*".into()], self.forms].concat(), ..self }
    }

    /// For a box whose contents nothing may change.
    pub fn watched(self) -> Phrase {
        let forms = [vec![for_aliasing("watched(")], self.forms, vec![for_aliasing(")")]].concat();
        Phrase { forms, ..self }
    }

    /// The contents of a box, which lie at `address`. They live for ever, unless they expire.
    pub fn leaked(self, address: Operand) -> Phrase {
        let leak = Form::IfFault(
            Code::InvalidFree,
            ["*like_a_static(".into(), "*Box::leak(".into()].into(),
        );
        let starts = [form!["*lend(&mut ", Form::Owner, ", "], leak];
        let start = Form::At(Form::IfExpires(starts.into()).into());
        Phrase {
            text: format!("*Box::leak({})", self.text),
            forms: [vec![start], self.forms, vec![")".into()]].concat(),
            addresses: [vec![address], self.addresses].concat(),
        }
    }

    pub fn list<'a>(phrases: impl Iterator<Item = &'a Phrase>) -> Phrase {
        let phrases: Vec<_> = phrases.collect();
        Phrase {
            text: phrases.iter().map(|it| &*it.text).collect::<Vec<_>>().join(", "),
            forms: vec![commas(
                phrases.iter().map(|it| Form::Sequence(it.forms.clone())).collect(),
            )],
            addresses: phrases.iter().flat_map(|it| it.addresses.clone()).collect(),
        }
    }
}

impl Writer<'_, '_> {
    pub(super) fn narrate(&mut self, out: &mut FunctionBuilder, line: impl Into<String>) {
        out.emit(Op::Narrate { text: line.into().into(), values: Vec::new() });
    }

    pub(super) fn say(&mut self, out: &mut FunctionBuilder, line: Phrase) {
        self.narrate(out, line.text);
        out.emit(self.story.script.add(Line::Instead(Form::Sequence(line.forms)), line.addresses));
    }

    /// Gives a name to an argument.
    pub(super) fn say_argument(&mut self, out: &mut FunctionBuilder, name: &str, value: Phrase) {
        self.narrate(out, format!("let {name} = {};", value.text));
        let line = Line::Inline(name.into(), Form::Sequence(value.forms));
        out.emit(self.story.script.add(line, value.addresses));
    }

    pub(super) fn script(&mut self, out: &mut FunctionBuilder, line: Line) {
        out.emit(self.story.script.add(line, Vec::new()));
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
                Phrase::list(phrases().skip(1)).within(&format!("{text}.{}(", item.name), ")")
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
        self.narrate(out, expression.within(if is_used { &binding } else { "" }, ";").text);
        let exact = self.call_form(call, arguments, (*output != Ty::unit()).then_some(name));
        out.emit(self.story.script.add(Line::Instead(exact), Phrase::list(phrases()).addresses));
        self.script_sequel(out, output, name);
    }

    /// If a run ends at the latest statement, its test reads the variable that this binds. A sanitizer does
    /// not see a bad value being made, such as a reference that dangles.
    pub(super) fn script_sequel(&mut self, out: &mut FunctionBuilder, ty: &Ty, name: &str) {
        if *ty != Ty::unit() {
            let reader = self.reader_form(ty, name);
            self.script(out, Line::Sequel(reader));
        }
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

    /// Spells an arbitrary value.
    pub(super) fn describe(&mut self, out: &mut FunctionBuilder, place: &Place) -> Phrase {
        // The size of its block does not say how many zero-sized items a slice has.
        let is_uncounted = matches!(place.ty.kind(), TyKind::Slice(item) if self.lowerer.layout(item).is_ok_and(|it| it.size == 0));
        let mut emitter = self.lowerer.emitter(out);
        let address = match is_uncounted {
            true => emitter.borrow(place, false).and_then(|it| emitter.address(&it)),
            false => emitter.address(place),
        };
        let (form, address) = match address {
            Ok(address) if is_uncounted => (self.pointee_form(&place.ty, 0), address),
            Ok(address) => (self.value_form(&place.ty, 0), address),
            Err(reason) => (impossible(&reason), Operand::Const(0)),
        };
        let forms = vec![Form::At(Form::Told(form.into()).into())];
        Phrase { text: "{}".into(), forms, addresses: vec![address] }
    }
}
