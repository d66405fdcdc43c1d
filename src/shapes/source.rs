//! Writes checkers as source, each after those that it calls.

use std::collections::BTreeMap;

use shapecheck_ir::Language;
use shapecheck_ir::spelling::{MemberKind, OBJECT, bare};

use super::cases::{Call, Case, MemberId, Term, Test, full_range};
use super::checker::Checker;
use super::syntax::{Pointer, Syntax, angled};

/// Stands for a function's own name until it is known to differ from all before it.
const OWN_NAME: &str = "@";
/// The variables for the block, for a pointer into it, and for the end of a segment.
const NODE: &str = "node";
const LINK: &str = "link";
const END: &str = "end";

/// A shape, and whether the function stops at a given end.
type Key = (usize, bool);

struct Output<'a> {
    checkers: &'a [Option<Checker<'a>>],
    names: BTreeMap<Key, String>,
    /// The language, name and text of each function.
    functions: Vec<(Language, String, String)>,
}

pub fn write(checkers: &[Option<Checker>]) -> String {
    let mut output = Output { checkers, names: BTreeMap::new(), functions: Vec::new() };
    for (shape, checker) in checkers.iter().enumerate() {
        output.define((shape, false), shape + 1);
        if checker.as_ref().is_some_and(|it| it.is_endless && it.is_linear(shape)) {
            output.define((shape, true), shape + 1);
        }
    }
    let mut parts = Vec::new();
    for (language, preamble) in
        [(Language::Rust, None), (Language::C, Some("#include <stddef.h>\n"))]
    {
        let mut functions = output.functions.iter().filter(|it| it.0 == language).peekable();
        parts.extend(functions.peek().and(preamble).map(str::to_owned));
        parts.extend(functions.map(|(_, name, text)| text.replace(OWN_NAME, name)));
    }
    parts.join("\n")
}

impl Output<'_> {
    /// Writes the function, unless there is one like it. It may only call shapes before `limit`,
    /// which rules out cycles.
    fn define(&mut self, key @ (shape, is_segment): Key, limit: usize) -> Option<String> {
        let checker = self.checkers.get(shape).filter(|_| shape < limit)?.as_ref()?;
        if let Some(name) = self.names.get(&key) {
            return Some(name.clone());
        }
        let language = checker.spelling.language;
        let syntax = Syntax(language);
        let text = Writer { output: self, key, checker, syntax, bindings: Vec::new() }.function();
        let name = match self.functions.iter().find(|function| function.2 == text) {
            Some((_, name, _)) => name.clone(),
            None => {
                let suffix = if is_segment { "_up_to" } else { "" };
                let base = format!("is_{}{suffix}", snake_case(checker.type_name));
                let name = unused(&base, |name| self.functions.iter().any(|it| it.1 == name));
                self.functions.push((language, name.clone(), text));
                name
            }
        };
        self.names.insert(key, name.clone());
        Some(name)
    }
}

struct Writer<'w, 'a> {
    output: &'w mut Output<'a>,
    key: Key,
    checker: &'a Checker<'a>,
    syntax: Syntax,
    /// The variables of the current case that hold members which are long to read.
    bindings: Vec<(MemberId, String)>,
}

impl Writer<'_, '_> {
    fn function(&mut self) -> String {
        let (checker, syntax, is_segment) = (self.checker, self.syntax, self.key.1);
        let (start, mut body) = (start(checker), Vec::new());
        let mut params = vec![start.clone()];
        params.extend(params_of(checker));
        if is_segment {
            let end = Pointer { text: END.into(), ..start.clone() };
            body.extend(
                syntax.conditional(&syntax.are_equal(&start, &end), syntax.result(&[], false)),
            );
            params.push(end);
        }
        let at_null = syntax.result(&[syntax.truth(!is_segment)], false);
        body.extend(syntax.conditional(&syntax.is_null(&start.text, true), at_null));
        if checker.entry != 0 {
            let node = self.moved(&start, checker.entry, false);
            body.push(syntax.binding(NODE, &node, checker.type_name));
        }
        for case in &checker.cases {
            let guard: Vec<_> = case.guard.iter().map(|&(id, test)| self.test(id, test)).collect();
            let result = self.case(case);
            body.extend(if guard.is_empty() {
                result
            } else {
                syntax.conditional(&guard.join(" && "), result)
            });
        }
        if checker.cases.iter().all(|case| !case.guard.is_empty()) {
            body.extend(syntax.result(&[syntax.truth(false)], true));
        }
        let params: Vec<_> =
            params.iter().map(|it| syntax.parameter(&it.text, &it.pointee)).collect();
        let comment = format!("Inferred for `{}`.", checker.type_name);
        syntax.pick(format!("/// {comment}\n"), format!("/* {comment} */\n"))
            + &syntax.function(OWN_NAME, checker.spelling, &params, body)
    }

    fn case(&mut self, case: &Case) -> Vec<String> {
        let (members, mut lines) = (&self.checker.spelling.members, Vec::new());
        let terms = case.calls.iter().flat_map(|call| call.args.first());
        let linked: Vec<_> = terms.collect();
        for (id, member) in members.iter().enumerate().filter(|it| it.1.read.contains("match ")) {
            let is_used = case.tests.contains_key(&id)
                || linked.iter().any(|term| matches!(term, Term::Member(other, _) if *other == id));
            if is_used && matches!(member.kind, MemberKind::Pointer { .. }) {
                let params = params_of(self.checker);
                let is_param = params.iter().any(|param| param.text == *member.name);
                let base =
                    if is_param { format!("own_{}", member.name) } else { member.name.to_string() };
                let name = unused(&base, |name| {
                    [NODE, LINK, END].contains(&name) || self.bindings.iter().any(|it| it.1 == name)
                });
                let value = self.member(id);
                lines.push(self.syntax.binding(&name, &value, &value.pointee));
                self.bindings.push((id, name));
            }
        }
        let mut conditions: Vec<_> =
            case.tests.iter().map(|(&id, &test)| self.test(id, test)).collect();
        conditions.extend(case.calls.iter().filter_map(|call| self.call(call)));
        self.bindings.clear();
        lines.extend(self.syntax.result(&conditions, case.guard.is_empty()));
        lines
    }

    fn call(&mut self, call: &Call) -> Option<String> {
        let ((shape, is_segment), syntax) = (self.key, self.syntax);
        let callee = self.output.checkers.get(call.shape)?.as_ref()?;
        let is_own = call.shape == shape && call.end.is_none();
        let mut name = match is_own {
            true => OWN_NAME.to_owned(),
            false => self.output.define((call.shape, call.end.is_some()), shape)?,
        };
        if callee.entry != 0 && !callee.spelling.parameters.is_empty() {
            name += &format!("::{}", angled(&callee.spelling.parameters));
        }
        let start = start(callee);
        let mut args = vec![self.argument(*call.args.first()?, &start)];
        for (&(position, _), param) in callee.params.iter().zip(params_of(callee)) {
            args.push(self.argument(*call.args.get(position)?, &param));
        }
        args.extend(call.end.map(|end| self.argument(end, &start)));
        args.extend((is_own && is_segment).then(|| END.to_owned()));
        let args: Vec<_> = args.iter().map(|arg| syntax.pick(bare(arg), arg)).collect();
        Some(format!("{name}({})", args.join(", ")))
    }

    fn argument(&self, term: Term, param: &Pointer) -> String {
        match self.pointer(term) {
            Some(pointer) => self.syntax.cast(&pointer, &param.pointee),
            None => self.syntax.null().into(),
        }
    }

    fn test(&self, id: MemberId, test: Test) -> String {
        let (member, syntax) = (&self.checker.spelling.members[id], self.syntax);
        let (low, high) = match test {
            Test::Within(low, high) => (low, high),
            Test::Equals(term) => match self.pointer(term) {
                Some(other) => return syntax.are_equal(&self.member(id), &other),
                None => (0, 0),
            },
        };
        let (read, (least, most)) = (member.read.replace(OBJECT, NODE), full_range(member));
        let compare = |operator, bound| format!("{read} {operator} {}", syntax.integer(bound));
        match &member.kind {
            MemberKind::Pointer { .. } => syntax.is_null(&self.member(id).text, high == 0),
            MemberKind::Integer { .. } if low == high => compare("==", low),
            MemberKind::Integer { .. } if low == least => compare("<=", high),
            MemberKind::Integer { .. } if high == most => compare(">=", low),
            MemberKind::Integer { .. } => {
                format!("{} && {}", compare(">=", low), compare("<=", high))
            }
            MemberKind::Cases(cases) => {
                let tests = cases.iter().filter(|case| (low..=high).contains(&case.0));
                match &tests.map(|case| case.1.replace(OBJECT, NODE)).collect::<Vec<_>>()[..] {
                    [] => syntax.truth(false),
                    [only] => only.clone(),
                    several => format!("({})", several.join(" || ")),
                }
            }
        }
    }

    /// `None` for null, which has every type.
    fn pointer(&self, term: Term) -> Option<Pointer> {
        let checker = self.checker;
        let node = Pointer { text: NODE.into(), pointee: checker.type_name.into() };
        Some(match term {
            Term::Null | Term::Unknown => return None,
            Term::This(0) => node,
            Term::This(offset) if offset == checker.entry => start(checker),
            Term::This(offset) => self.moved(&node, offset, true),
            Term::Param(name) => {
                params_of(checker).swap_remove(checker.params.iter().position(|it| it.1 == name)?)
            }
            Term::Member(id, 0) => self.member(id),
            Term::Member(id, bytes) => {
                self.syntax.moved(&self.member(id), bytes > 0, &bytes.unsigned_abs().to_string())
            }
        })
    }

    /// The pointer, moved by the offset of a member.
    fn moved(&self, pointer: &Pointer, offset: i64, is_forwards: bool) -> Pointer {
        let path = self.checker.member_at(offset).and_then(|member| member.path.as_deref());
        let bytes = path.map(|path| self.syntax.offset_of(self.checker.type_name, path));
        self.syntax.moved(pointer, is_forwards, &bytes.unwrap_or(offset.to_string()))
    }

    fn member(&self, id: MemberId) -> Pointer {
        let member = &self.checker.spelling.members[id];
        let binding = self.bindings.iter().find(|it| it.0 == id).map(|it| it.1.clone());
        let text = binding.unwrap_or_else(|| member.read.replace(OBJECT, NODE));
        match &member.kind {
            MemberKind::Pointer { pointee } => Pointer { text, pointee: pointee.to_string() },
            MemberKind::Integer { .. } | MemberKind::Cases(_) => self.syntax.of_integer(&text),
        }
    }
}

/// The first parameter.
fn start(checker: &Checker) -> Pointer {
    match checker.entry {
        0 => Pointer { text: NODE.into(), pointee: checker.type_name.into() },
        _ => Pointer { text: LINK.into(), pointee: Syntax(checker.spelling.language).untyped() },
    }
}

/// The other parameters, each with the name and type of the member that holds it.
fn params_of(checker: &Checker) -> Vec<Pointer> {
    let mut params: Vec<Pointer> = Vec::new();
    for &(_, offset) in &checker.params {
        let holder = checker.spelling.members.iter().find_map(|member| match &member.kind {
            MemberKind::Pointer { pointee } if member.offset == offset => {
                Some((&*member.name, pointee))
            }
            _ => None,
        });
        let text = unused(holder.map_or("other", |it| it.0), |name| {
            [NODE, LINK, END].contains(&name) || params.iter().any(|it| it.text == name)
        });
        let untyped = Syntax(checker.spelling.language).untyped();
        params.push(Pointer { text, pointee: holder.map_or(untyped, |it| it.1.to_string()) });
    }
    params
}

fn unused(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base}_{number}"));
    [base.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// `tree_node` for `TreeNode<T>` and for `struct tree_node`.
fn snake_case(type_name: &str) -> String {
    let name = type_name.split('<').next().and_then(|name| name.rsplit(' ').next()).unwrap_or("");
    let (mut result, mut follows_lower) = (String::new(), false);
    for character in name.chars() {
        result.extend((character.is_uppercase() && follows_lower).then_some('_'));
        result.extend(character.to_lowercase());
        follows_lower = character.is_lowercase();
    }
    result
}
