//! The differences between Rust and C that a printed checker meets.

use shapecheck_ir::spelling::{Spelling, bare};
use shapecheck_ir::{Language, Text};

/// An expression whose value is a raw pointer.
#[derive(Clone)]
pub struct Pointer {
    pub text: String,
    pub pointee: String,
}

#[derive(Clone, Copy)]
pub struct Syntax(pub Language);

impl Syntax {
    pub fn pick<T>(self, rust: T, c: T) -> T {
        if self.0 == Language::Rust { rust } else { c }
    }

    /// The pointee of a pointer to no type in particular.
    pub fn untyped(self) -> String {
        self.pick("u8", "void").into()
    }

    pub fn truth(self, value: bool) -> String {
        self.pick(value.to_string(), u8::from(value).to_string())
    }

    pub fn null(self) -> &'static str {
        self.pick("core::ptr::null()", "NULL")
    }

    pub fn is_null(self, pointer: &str, is_null: bool) -> String {
        match is_null {
            true => self.pick(format!("{pointer}.is_null()"), format!("{pointer} == NULL")),
            false => self.pick(format!("!{pointer}.is_null()"), format!("{pointer} != NULL")),
        }
    }

    pub fn are_equal(self, left: &Pointer, right: &Pointer) -> String {
        let (left, right) = (&left.text, self.cast(right, &left.pointee));
        self.pick(
            format!("core::ptr::eq({}, {})", bare(left), bare(&right)),
            format!("{left} == {right}"),
        )
    }

    pub fn cast(self, pointer: &Pointer, to: &str) -> String {
        let Pointer { text, pointee } = pointer;
        match self.0 {
            _ if pointee == to => text.clone(),
            Language::Rust => format!("{text}.cast::<{to}>()"),
            Language::C if pointee == "void" || to == "void" => text.clone(),
            Language::C => format!("(const {to} *){text}"),
        }
    }

    pub fn of_integer(self, integer: &str) -> Pointer {
        let text = self
            .pick(format!("({integer} as *const u8)"), format!("(const void *)(size_t){integer}"));
        Pointer { text, pointee: self.untyped() }
    }

    /// The pointer moved forwards or backwards by `bytes`, which is an expression.
    pub fn moved(self, pointer: &Pointer, is_forwards: bool, bytes: &str) -> Pointer {
        let (method, sign) = if is_forwards { ("add", '+') } else { ("sub", '-') };
        let text = self.pick(
            format!("{}.wrapping_{method}({bytes})", self.cast(pointer, "u8")),
            format!("(const void *)((const char *){} {sign} {bytes})", pointer.text),
        );
        Pointer { text, pointee: self.untyped() }
    }

    pub fn offset_of(self, ty: &str, path: &str) -> String {
        format!("{}({ty}, {path})", self.pick("core::mem::offset_of!", "offsetof"))
    }

    pub fn integer(self, value: i128) -> String {
        match self.0 {
            Language::C if value > i64::MAX.into() => format!("{value}u"),
            Language::C if value == i64::MIN.into() => format!("({} - 1)", value + 1),
            _ => value.to_string(),
        }
    }

    pub fn parameter(self, name: &str, pointee: &str) -> String {
        self.pick(format!("{name}: *const {pointee}"), format!("const {pointee} *{name}"))
    }

    pub fn binding(self, name: &str, value: &Pointer, pointee: &str) -> String {
        let value = self.cast(value, pointee);
        self.pick(
            format!("let {name} = {};", bare(&value)),
            format!("{} = {value};", self.parameter(name, pointee)),
        )
    }

    /// `if`, around statements.
    pub fn conditional(self, condition: &str, body: Vec<String>) -> Vec<String> {
        let head = self.pick(format!("if {condition} {{"), format!("if ({condition})"));
        let tail = self.pick(Some("}".to_owned()), None);
        [head].into_iter().chain(indented(body)).chain(tail).collect()
    }

    /// A statement that returns whether all the conditions hold.
    pub fn result(self, conditions: &[String], is_last: bool) -> Vec<String> {
        const LONGEST_LINE: usize = 80;
        let (start, end) =
            if is_last && self.0 == Language::Rust { ("", "") } else { ("return ", ";") };
        let line = if conditions.is_empty() { self.truth(true) } else { conditions.join(" && ") };
        let line = if line.len() > LONGEST_LINE { conditions.join("\n    && ") } else { line };
        format!("{start}{line}{end}").lines().map(str::to_owned).collect()
    }

    pub fn function(
        self,
        name: &str,
        ty: &Spelling,
        params: &[String],
        body: Vec<String>,
    ) -> String {
        let (params, generics) = (params.join(", "), angled(&ty.parameters));
        let bounds = if ty.bounds.is_empty() {
            String::new()
        } else {
            format!(" where {}", ty.bounds.join(", "))
        };
        let lines = match self.0 {
            Language::Rust => {
                let body =
                    ["unsafe {".to_owned()].into_iter().chain(indented(body)).chain(["}".into()]);
                let head = format!("unsafe fn {name}{generics}({params}) -> bool{bounds} {{");
                [vec![head], indented(body.collect()).collect()]
            }
            Language::C => {
                [vec![format!("static int {name}({params})"), "{".into()], indented(body).collect()]
            }
        };
        lines.concat().join("\n") + "\n}\n"
    }
}

pub fn angled(parameters: &[Text]) -> String {
    if parameters.is_empty() { String::new() } else { format!("<{}>", parameters.join(", ")) }
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("    {line}"))
}
