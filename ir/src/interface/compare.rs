//! Compares the two sides of each shared symbol.
//!
//! Bindings are free to say less than C does: a pointer to bytes or to an opaque type, a prefix of a
//! struct, filler in place of private fields. So only what both sides spell out is compared.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Form, FormId, Interface, Kind, Member, Mismatch, Severity, Symbol};
use crate::{Language, SpanId};

/// At most one for each pair of declarations: the gravest.
pub fn compare(rust: &Interface, c: &Interface) -> Vec<Mismatch> {
    let mut in_c: FxHashMap<&str, Vec<&Symbol>> = FxHashMap::default();
    for symbol in &c.symbols {
        in_c.entry(&symbol.name).or_default().push(symbol);
    }
    let sides = Sides { rust, c };
    let (mut mismatches, mut also_right) = (Vec::new(), FxHashSet::default());
    for ours in &rust.symbols {
        for theirs in in_c.get(&*ours.name).into_iter().flatten() {
            if ours.is_definition && theirs.is_definition {
                continue;
            }
            let user = if ours.is_definition { Language::C } else { Language::Rust };
            match sides.symbol(ours.form, theirs.form, user) {
                Some(difference) => mismatches.push(difference.between(ours, theirs, user)),
                None => _ = also_right.insert((ours.name.clone(), user)),
            }
        }
    }
    for mismatch in &mut mismatches {
        mismatch.user.take_if(|user| also_right.contains(&(mismatch.symbol.clone(), *user)));
    }
    mismatches
}

struct Difference {
    severity: Severity,
    /// "parameter 2", "the field `sum` of `Stats`".
    subject: String,
    /// Each completes a sentence about the subject: "is `i32` (4 bytes)".
    rust: String,
    c: String,
    /// The field in Rust, if it is one that differs.
    field: Option<SpanId>,
}

impl Difference {
    fn new(subject: impl Into<String>, rust: String, c: String) -> Difference {
        Difference { severity: Severity::Fault, subject: subject.into(), rust, c, field: None }
    }

    fn at_most(self, severity: Severity) -> Difference {
        Difference { severity: self.severity.min(severity), ..self }
    }

    fn between(self, ours: &Symbol, theirs: &Symbol, user: Language) -> Mismatch {
        let Difference { severity, subject, rust, c, field } = self;
        let detail = format!("{subject} {rust} in Rust, but {c} in C");
        let message = format!("Rust and C disagree about `{}`: {detail}", ours.name);
        let mut labels = vec![
            (field.unwrap_or(ours.span), format!("in Rust, {subject} {rust}")),
            (theirs.span, format!("in C, {subject} {c}")),
        ];
        if user == Language::C {
            labels.reverse();
        }
        let cause = if field.is_some() { detail.into() } else { message.as_str().into() };
        let (symbol, message) = (ours.name.clone(), message.into());
        Mismatch { symbol, severity, user: Some(user), message, cause, labels }
    }
}

/// Two forms that stand for one thing: Rust's, then C's.
type Pair = (FormId, FormId);

/// Pointers that are yet to be followed, each with what it is.
type Further = Vec<(Pair, String)>;

/// A form at an offset in the outermost one, and the innermost field that holds it.
#[derive(Clone, Copy)]
struct Part<'a> {
    form: FormId,
    offset: u64,
    field: Option<(&'a Form, &'a Member)>,
}

struct Sides<'a> {
    rust: &'a Interface,
    c: &'a Interface,
}

impl<'a> Sides<'a> {
    fn forms(&self, (rust, c): Pair) -> (&'a Form, &'a Form) {
        (&self.rust.forms[rust], &self.c.forms[c])
    }

    fn symbol(&self, rust: FormId, c: FormId, user: Language) -> Option<Difference> {
        let (mut direct, mut further) = (Further::new(), Further::new());
        let mut found = match self.forms((rust, c)) {
            (
                Form { kind: Kind::Function { .. }, .. },
                Form { kind: Kind::Function { .. }, .. },
            ) => self.signature((rust, c), Some(user), "", &mut direct),
            _ => self.pointee((rust, c), "it", &mut further).into_iter().collect(),
        };
        for (pair, subject) in direct {
            found.extend(self.pointee(pair, &subject, &mut further));
        }
        let mut seen = FxHashSet::default();
        while let Some((pair, subject)) = further.pop().filter(|_| found.is_empty()) {
            let difference = seen.insert(pair).then(|| self.pointee(pair, &subject, &mut further));
            found.extend(difference.flatten().map(|it| it.at_most(Severity::Suspect)));
        }
        found.into_iter().min_by_key(|difference| std::cmp::Reverse(difference.severity))
    }

    /// A caller may ignore a result. Either side may be the one that calls a callback.
    fn signature(
        &self,
        pair: Pair,
        caller: Option<Language>,
        of: &str,
        further: &mut Further,
    ) -> Vec<Difference> {
        let (
            Kind::Function { params: ours, result: our_result, is_variadic: we_vary },
            Kind::Function { params: theirs, result: their_result, is_variadic: they_vary },
        ) = (&self.forms(pair).0.kind, &self.forms(pair).1.kind)
        else {
            return Vec::new();
        };
        // A callback with no parameters stands for any function.
        if caller.is_none() && (ours.is_empty() || theirs.is_empty()) {
            return Vec::new();
        }
        if (ours.len(), we_vary) != (theirs.len(), they_vary) {
            let count = |params: &[FormId], varies: bool| {
                format!("is {}{}", params.len(), if varies { " or more" } else { "" })
            };
            let subject = format!("the number of parameters{of}");
            let difference =
                Difference::new(subject, count(ours, *we_vary), count(theirs, *they_vary));
            // Most machines pass fixed and variadic arguments alike.
            let is_fixed_form = !we_vary && *they_vary && ours.len() >= theirs.len();
            let severity = if is_fixed_form { Severity::Unmodelled } else { Severity::Fault };
            return vec![difference.at_most(severity)];
        }
        let mut found = Vec::new();
        for (number, (&ours, &theirs)) in (1..).zip(ours.iter().zip(theirs)) {
            found.extend(self.value((ours, theirs), &format!("parameter {number}{of}"), further));
        }
        let results = (*our_result, *their_result);
        let (ours, theirs) = self.forms(results);
        let ignores = |side: Language, result: &Form| {
            matches!(result.kind, Kind::Void) && caller.is_none_or(|caller| caller == side)
        };
        if !ignores(Language::Rust, ours) && !ignores(Language::C, theirs) {
            found.extend(self.value(results, &format!("the result{of}"), further));
        }
        found
    }

    /// Something that is passed or returned by value.
    fn value(&self, pair: Pair, subject: &str, further: &mut Further) -> Option<Difference> {
        let (ours, theirs) = self.forms(pair);
        if matches!(ours.kind, Kind::Unknown) || matches!(theirs.kind, Kind::Unknown) {
            return None;
        }
        let whole = Difference::new(subject, is(ours), is(theirs));
        let inside = self.pointee_of_any_size(pair, subject, further);
        match () {
            () if inside.as_ref().is_some_and(|it| it.severity == Severity::Fault) => inside,
            () if ours.size != theirs.size && !matches!(ours.kind, Kind::Unordered(_)) => {
                Some(whole)
            }
            () if is_scalar(ours) != is_scalar(theirs) => Some(whole.at_most(Severity::Unmodelled)),
            () => inside,
        }
    }

    /// Something in memory, of which either side may know only the start.
    fn pointee(&self, pair: Pair, subject: &str, further: &mut Further) -> Option<Difference> {
        match self.forms(pair) {
            (
                Form { kind: Kind::Function { .. }, .. },
                Form { kind: Kind::Function { .. }, .. },
            ) => {
                let of = format!(" of {subject}");
                let found = self.signature(pair, None, &of, further).into_iter();
                found.map(|it| it.at_most(Severity::Suspect)).next()
            }
            (ours, theirs) if ours.size <= 1 || theirs.size <= 1 => None,
            _ => self.pointee_of_any_size(pair, subject, further),
        }
    }

    fn pointee_of_any_size(
        &self,
        (rust, c): Pair,
        subject: &str,
        further: &mut Further,
    ) -> Option<Difference> {
        let whole = |form| Part { form, offset: 0, field: None };
        self.overlay(whole(rust), whole(c), subject, further)
    }

    fn overlay(
        &self,
        ours: Part<'a>,
        theirs: Part<'a>,
        subject: &str,
        further: &mut Further,
    ) -> Option<Difference> {
        let (our_form, their_form) = self.forms((ours.form, theirs.form));
        if ours.offset >= theirs.offset + their_form.size
            || theirs.offset >= ours.offset + our_form.size
        {
            return None;
        }
        let is_aligned = ours.offset == theirs.offset;
        let inside = |part: Part<'a>, record: &'a Form, member: &'a Member| Part {
            form: member.form,
            offset: part.offset + member.offset,
            field: Some((record, member)),
        };
        let named = || match ours.field {
            Some((record, member)) => format!("the field `{}` of `{}`", member.name, record.name),
            None => subject.to_owned(),
        };
        if let (Kind::Struct(members), Kind::Struct(others), true) =
            (&our_form.kind, &their_form.kind, is_aligned)
            && let Some(difference) = self.namesakes(our_form, members, others)
        {
            return Some(difference);
        }
        match (&our_form.kind, &their_form.kind) {
            (Kind::Struct(members), Kind::Struct(others)) if is_aligned => {
                let pairs = spelled(members).flat_map(|a| spelled(others).map(move |b| (a, b)));
                pairs.into_iter().find_map(|(a, b)| {
                    let (a, b) = (inside(ours, our_form, a), inside(theirs, their_form, b));
                    self.overlay(a, b, subject, further)
                })
            }
            (Kind::Unordered(names), Kind::Struct(others)) => {
                let is_shared = |other: &&Member| names.contains(&other.name);
                (others.iter().filter(is_shared).count() > 1).then(|| {
                    let (rust, c) = ("has no fixed layout, for want of `repr(C)`,", "has one");
                    Difference::new(format!("`{}`", our_form.name), rust.into(), c.into())
                        .at_most(Severity::Suspect)
                })
            }
            (Kind::Struct(members), _) => spelled(members).find_map(|member| {
                self.overlay(inside(ours, our_form, member), theirs, subject, further)
            }),
            (_, Kind::Struct(members)) => spelled(members).find_map(|member| {
                self.overlay(ours, inside(theirs, their_form, member), subject, further)
            }),
            (&Kind::Array(a), &Kind::Array(b)) if is_aligned => {
                let (ours, theirs) = (Part { form: a, ..ours }, Part { form: b, ..theirs });
                let (a, b) = self.forms((a, b));
                // An array of integers is also how a binding says "so many bytes".
                let is_storage = matches!(a.kind, Kind::Integer) || b.size <= 1;
                if is_storage { None } else { self.overlay(ours, theirs, subject, further) }
            }
            (&Kind::Pointer(a), &Kind::Pointer(b)) if is_aligned => {
                further.push(((a, b), format!("what {} points to", named())));
                None
            }
            _ if is_scalar(our_form) && is_scalar(their_form) => {
                let is_float = |form: &Form| matches!(form.kind, Kind::Float);
                let agrees = is_aligned
                    && our_form.size == their_form.size
                    && is_float(our_form) == is_float(their_form);
                let place = |part: Part, form: &Form| match is_aligned {
                    true => is(form),
                    false => format!("{} at offset {}", is(form), part.offset),
                };
                (!agrees).then(|| Difference {
                    field: ours.field.and_then(|(_, member)| member.span),
                    ..Difference::new(named(), place(ours, our_form), place(theirs, their_form))
                })
            }
            _ => None,
        }
    }

    /// Fields of one name must lie alike, which also shows two that are swapped.
    fn namesakes(&self, record: &Form, ours: &[Member], theirs: &[Member]) -> Option<Difference> {
        // A binding puts an underscore after a name that is a keyword.
        let is_namesake = |a: &Member, b: &Member| {
            a.name == b.name
                || a.name.strip_suffix('_') == Some(&b.name)
                    && ours.iter().all(|other| other.name != b.name)
        };
        spelled(ours).find_map(|member| {
            let other = theirs.iter().find(|other| is_namesake(member, other))?;
            let (a, b) = self.forms((member.form, other.form));
            let is_last = std::ptr::eq(member, ours.last()?) || std::ptr::eq(other, theirs.last()?);
            // A last array may be flexible, and a last struct may be a prefix.
            let has_size = |form: &Form| {
                is_scalar(form) || !is_last && matches!(form.kind, Kind::Array(_)) && form.size > 0
            };
            let (rust, c) = match () {
                () if member.offset != other.offset => {
                    let at = |member: &Member| format!("is at offset {}", member.offset);
                    (at(member), at(other))
                }
                () if has_size(a) && has_size(b) && a.size != b.size => (is(a), is(b)),
                () => return None,
            };
            let subject = format!("the field `{}` of `{}`", member.name, record.name);
            Some(Difference { field: member.span, ..Difference::new(subject, rust, c) })
        })
    }
}

/// The members, less those whose names say that they only take up room.
fn spelled(members: &[Member]) -> impl Iterator<Item = &Member> {
    members.iter().filter(|member| {
        let name = member.name.to_lowercase();
        let fillers = ["_", "pad", "reserved", "unused", "private", "opaque_"];
        !fillers.iter().any(|filler| name.starts_with(filler))
    })
}

fn is_scalar(form: &Form) -> bool {
    matches!(form.kind, Kind::Integer | Kind::Float | Kind::Pointer(_))
}

fn is(form: &Form) -> String {
    match form.size {
        0 => format!("is `{}`", form.name),
        1 => format!("is `{}` (1 byte)", form.name),
        size => format!("is `{}` ({size} bytes)", form.name),
    }
}
