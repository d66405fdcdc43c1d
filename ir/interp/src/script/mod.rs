//! What turns a run of a generated caller into a program.
//!
//! A front end marks the lines with `Narrate` instructions. Those name the addresses of variables, which
//! would keep them in memory, so [`strip`] removes them before a program is checked. They are only
//! read when a run is made again, on the program as it was.

mod speller;

use std::collections::BTreeMap;

use shapecheck_ir::{Code, FunctionId, Op, Operand, Program};

pub use self::speller::{Hindsight, Speller};

const MARK: &str = "line ";

/// The comments that say how a program must be built.
pub const WRAPS: &str = "// There arithmetic overflows, and wraps as it does in a release build.";
pub const OVERFLOWS: &str = "// There arithmetic overflows, which a debug build checks.";
/// Its values are two keys of [`Script::stand_ins`].
pub const ONE_TYPE: &str = "// There two type parameters are given the same type.";

#[derive(Clone, Debug, Default)]
pub struct Script {
    lines: Vec<Line>,
    /// What [`Need::Item`] refers to.
    pub items: Vec<Form>,
    pub callbacks: BTreeMap<FunctionId, Callback>,
    /// The names of the stand-ins in a type, by the number that its `TypeId` has.
    pub stand_ins: BTreeMap<u64, Vec<String>>,
}

/// A `Narrate` that is none of these holds a statement or a comment, for people and programs alike.
#[derive(Clone, Debug)]
pub enum Line {
    /// The exact form of the line before it. Each [`Form::Told`] fills in a `{}` of that one.
    Instead(Form),
    /// The same, for a line that names a value: a program has the value itself in place of the name.
    /// Its temporaries then last for as long as the statement that uses it.
    Inline(String, Form),
    /// A statement that people are spared.
    Also(Form),
    /// A statement that follows the one before it, if the run ends there.
    Sequel(Form),
    /// From here on, the first text in a line stands for the second.
    Alias(String, String),
    /// A statement of the callback that is running.
    Action(Form),
    /// The statements between these two are made by the caller's code, during the one before them.
    Enter,
    Leave,
}

/// A closure, a function or a method of the caller's, which does in a program what it did in a run.
#[derive(Clone, Debug)]
pub struct Callback {
    /// As people know it.
    pub name: String,
    /// Where its [`Form::Replies`] are.
    pub key: usize,
    /// Whether it cannot change itself, and so would give its last reply again.
    pub is_steady: bool,
    /// Reads the value that it returns, or else its first parameter.
    pub result: Form,
    pub writes: Vec<Write>,
    /// The arguments that it may return as they are.
    pub echoes: Vec<Echo>,
    /// The closures that it may call, by their functions.
    pub calls: BTreeMap<FunctionId, ClosureCall>,
}

/// A statement that stores what a callback left behind a `&mut`.
#[derive(Clone, Debug)]
pub struct Write {
    pub param: usize,
    pub form: Form,
    /// Whether it matters though the value reads as before, since the old one is dropped.
    pub is_needed: bool,
}

#[derive(Clone, Debug)]
pub struct Echo {
    pub name: String,
    pub param: usize,
    /// These spell the address in the argument, and that in the result.
    pub addresses: [Form; 2],
}

/// The forms read the last argument of the call.
#[derive(Clone, Debug)]
pub struct ClosureCall {
    pub statement: Form,
    /// For the call whose result the callback returns.
    pub last: Form,
}

/// Source text, parts of which are read from memory at a cursor.
#[derive(Clone, Debug)]
pub enum Form {
    Text(String),
    Sequence(Vec<Form>),
    /// For a program, and for people.
    Either(Box<[Form; 2]>),
    /// A value that people are told.
    Told(Box<Form>),
    /// Starts at the address that the next operand holds.
    At(Box<Form>),
    /// Starts at the bytes of the next operand itself.
    In(Box<Form>),
    Offset(u64, Box<Form>),
    /// Follows the pointer at the cursor.
    Deref(Box<Form>),
    /// Takes the length of the `Items` or `Bytes` inside from this offset. Without one, those go on
    /// to the end of their block.
    Counted(u64, Box<Form>),
    /// Gives them this length.
    Length(u64, Box<Form>),
    /// Elements this far apart, with commas between them.
    Items(u64, Box<Form>),
    /// The inside of a string literal: of text if this is true, and else of bytes.
    Bytes(bool),
    Integer {
        size: u8,
        signed: bool,
    },
    Char,
    Float(u8),
    Cases {
        offset: u64,
        size: u8,
        cases: Vec<(u128, Form)>,
        otherwise: Box<Form>,
    },
    /// The first if the run has a fault of this kind, and else the second.
    IfFault(Code, Box<[Form; 2]>),
    /// The first if the block at the cursor stands for a borrow that ends, and else the second.
    IfExpires(Box<[Form; 2]>),
    /// The variable that owns such a block.
    Owner,
    /// A closure's name, its key, and an expression that makes it from a `key`.
    Closure(String, Box<[Form; 2]>),
    /// The arms of a `match` on the number of a call, for the callbacks with this key.
    Replies(usize),
    /// Nothing, unless such a callback was called.
    IfCalled(usize, Box<Form>),
    /// What a stand-in is made of: the second text, unless a [`Need::Base`] names the first.
    Base(String, String),
    /// No text, but the line needs this.
    Needs(Need),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Crate(String),
    /// A type, an impl or a function, by its index.
    Item(usize),
    /// A statement that comes before all others.
    Local(String),
    /// That a stand-in is made of something other than usual.
    Base(String, String),
    /// To be inside this crate, in this file.
    Privacy(String, String),
    /// The code that only a build with debug assertions has.
    DebugBuild,
    /// Something that cannot be written.
    Impossible(String),
}

impl From<&str> for Form {
    fn from(text: &str) -> Form {
        Form::Text(text.into())
    }
}

impl From<String> for Form {
    fn from(text: String) -> Form {
        Form::Text(text)
    }
}

impl From<Need> for Form {
    fn from(need: Need) -> Form {
        Form::Needs(need)
    }
}

impl Script {
    /// The instruction that stands for the line. Its forms take the operands in order.
    pub fn add(&mut self, line: Line, operands: Vec<Operand>) -> Op {
        self.lines.push(line);
        Op::Narrate { text: format!("{MARK}{}", self.lines.len() - 1).into(), values: operands }
    }

    pub fn line(&self, text: &str) -> Option<&Line> {
        self.lines.get(text.strip_prefix(MARK)?.parse::<usize>().ok()?)
    }
}

/// Stands for [`Form::Replies`] in a text that is spelt before its callback has run.
pub fn replies_marker(key: usize) -> String {
    format!("⟦{key}⟧")
}

pub fn strip(program: &mut Program) {
    let bodies = program.functions.values_mut().filter_map(|function| function.body.as_mut());
    for block in bodies.flat_map(|body| body.blocks.values_mut()) {
        block.insts.retain(|it| !matches!(it.op, Op::Narrate { .. }));
    }
}
