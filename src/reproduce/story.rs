//! Writes the statements of a run as the body of a function.

use shapecheck_interp::script::Need;

use super::transcript::{Statement, Transcript};

pub fn body(transcript: &Transcript) -> String {
    let mut story = Story::default();
    if transcript.library.wrapped().next().is_some() {
        story.declarations.push("let _answers = answer_for_libc();".into());
    }
    for need in &transcript.scribe.needs {
        if let Need::Local(statement) = need {
            story.declarations.push(statement.clone());
        }
    }
    story.add_all(&transcript.statements, transcript, true);
    let last = transcript.statements.last().filter(|it| !it.panics && !it.sequel.is_empty());
    last.into_iter().for_each(|statement| story.line(&statement.sequel));
    let declarations = std::mem::take(&mut story.declarations);
    declarations.into_iter().chain(story.finish()).map(|line| format!("        {line}\n")).collect()
}

#[derive(Default)]
struct Story {
    /// A variable that is declared first is dropped last, as what others borrow must be.
    declarations: Vec<String>,
    lines: Vec<String>,
    is_in_loop: bool,
    is_armed: bool,
}

impl Story {
    fn line(&mut self, text: &str) {
        self.lines.push("    ".repeat(self.is_in_loop.into()) + text);
    }

    fn finish(mut self) -> Vec<String> {
        if std::mem::take(&mut self.is_in_loop) {
            self.line("}");
        }
        self.lines
    }

    fn add_all(&mut self, statements: &[Statement], transcript: &Transcript, is_outermost: bool) {
        for (index, statement) in statements.iter().enumerate() {
            let made = statement.meanwhile.iter().flatten().filter_map(|it| binding(&it.code));
            let kept: Vec<&str> = made
                .map(|it| it.0)
                // Each statement has a `result` of its own.
                .filter(|name| *name != "result" && is_used(name, &statements[index + 1..]))
                .collect();
            kept.iter().for_each(|name| self.line(&format!("let mut kept_{name} = None;")));
            let code =
                with_hook(typed_pools(&statement.code, transcript), statement, &kept, transcript);
            self.add(statement, &code, is_outermost);
            kept.iter().for_each(|name| {
                self.line(&format!("let Some(mut {name}) = kept_{name} else {{ return }};"))
            });
        }
    }

    fn add(&mut self, statement: &Statement, code: &str, is_outermost: bool) {
        // A fault stays armed while the values of its statement are dropped.
        if std::mem::replace(&mut self.is_armed, !statement.faults.is_empty()) {
            self.line("disarm();");
        }
        if self.is_armed {
            let faults: Vec<_> =
                statement.faults.iter().map(|it| format!("Fault::{it:?}")).collect();
            self.line(&format!("arm(&[{}]);", faults.join(", ")));
        }
        let binding = binding(code);
        // A block would end the other variables too.
        let declared = || {
            self.lines.iter().filter_map(|line| line.strip_prefix("let mut ")?.split(' ').next())
        };
        let is_alone = |name: &str| {
            declared().all(|it| it == name || it == "result" || it.starts_with("part"))
        };
        if statement.panics {
            self.line(&format!("caught(|| {{ {code} }});"));
        } else if let Some((name, value)) = binding
            && value == format!("*Box::new({name});")
            && is_alone(name)
        {
            // The place that it is moved from must end, as it does in the run.
            let earlier = self.lines.drain(..).map(|line| format!("    {line}"));
            let ends = [format!("    {name}"), "};".into()];
            self.lines =
                [format!("let mut {name} = {{")].into_iter().chain(earlier).chain(ends).collect();
        } else if let Some((name, value)) = binding.filter(|it| is_outermost && is_lender(it.0)) {
            let declaration = format!("let mut {name};");
            self.declarations.retain(|it| *it != declaration);
            self.declarations.push(declaration);
            self.line(&format!("{name} = {value}"));
        } else if code.starts_with("for ") && code.ends_with('{') {
            self.line(code);
            self.is_in_loop = true;
        } else if let Some(last) = code.strip_suffix("; }").filter(|_| self.is_in_loop) {
            self.line(&format!("{last};"));
            self.is_in_loop = false;
            self.line("}");
        } else {
            self.line(code);
        }
    }
}

/// The name and the value, if the statement declares a variable.
fn binding(code: &str) -> Option<(&str, &str)> {
    code.strip_prefix("let mut ")?.split_once(" = ")
}

/// Whether the statements use the variable before they declare another of its name.
fn is_used(name: &str, statements: &[Statement]) -> bool {
    let mentions = |code: &str| {
        code.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name)
    };
    let mut all =
        statements.iter().flat_map(|it| [it].into_iter().chain(it.meanwhile.iter().flatten()));
    let first = all.find(|it| mentions(&it.code));
    first.is_some_and(|it| {
        binding(&it.code).is_none_or(|(declared, value)| declared != name || mentions(value))
    })
}

fn is_lender(name: &str) -> bool {
    name.trim_end_matches(|it: char| it.is_ascii_digit()) == "data"
}

/// The compiler checks that the code which is called back may borrow what it does during the call.
/// It hands out the variables that are `kept`.
fn with_hook(
    code: String,
    statement: &Statement,
    kept: &[&str],
    transcript: &Transcript,
) -> String {
    if statement.meanwhile.is_empty() {
        return code;
    }
    let mut arms = String::new();
    for (turn, statements) in statement.meanwhile.iter().enumerate() {
        let mut story = Story::default();
        story.add_all(statements, transcript, false);
        for (name, _) in
            statements.iter().filter_map(|it| binding(&it.code)).filter(|it| kept.contains(&it.0))
        {
            story.line(&format!("kept_{name} = Some({name});"));
        }
        arms += &format!("{turn} => {{ {} }} ", story.finish().join(" "));
    }
    let start = code.find(" = ").filter(|_| code.starts_with("let ")).map_or(0, |at| at + 3);
    let (binding, call) = code.split_at(start);
    let call = call.trim_end_matches(';');
    format!("{binding}meanwhile(|nth_call| match nth_call {{ {arms}_ => {{}} }}, || {call});")
}

/// A list of handles that is never pushed to has no type that the compiler could infer.
fn typed_pools(code: &str, transcript: &Transcript) -> String {
    let declaration = code
        .split_once("let mut ")
        .and_then(|(start, rest)| Some((start, rest.split_once(" = ")?)));
    let Some((start, (name, lists))) = declaration.filter(|it| it.1.1.starts_with("(vec![], "))
    else {
        return code.to_owned();
    };
    let list = |index| match transcript
        .statements
        .iter()
        .any(|it| it.code.contains(&format!("{name}.{index}.push(")))
    {
        true => "vec![]",
        false => "Vec::<()>::new()",
    };
    let lists: Vec<_> = (0..lists.matches("vec![]").count()).map(list).collect();
    format!("{start}let mut {name} = ({});", lists.join(", "))
}
