//! Lines of a story that are exact enough to compile.
//!
//! A front end puts them in `Narrate` instructions beside those for people. They name the addresses
//! of variables, which would keep those in memory, so [`strip`] removes them before a program is
//! checked. They are only read when a run is made again, on the program as it was.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shapecheck_ir::arithmetic::to_signed;
use shapecheck_ir::{Op, Operand, Program};

use super::Machine;

const MARK: &str = "script:";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Line {
    /// Takes the place of the line before it.
    Instead(Form),
    /// A line that people are spared.
    Also(Form),
    /// From here on, the first text in a line stands for the second.
    Alias(String, String),
}

/// Source text, parts of which are read from memory at a cursor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Form {
    Text(String),
    Sequence(Vec<Form>),
    /// Starts at the address that the instruction's next operand holds.
    At(Box<Form>),
    Offset(u64, Box<Form>),
    /// Follows the pointer at the cursor.
    Deref(Box<Form>),
    /// Takes the length of the `Items` or `Bytes` inside from this offset. Without one, those go on
    /// to the end of their block.
    Counted(u64, Box<Form>),
    /// Elements this far apart, with commas between them.
    Items(u64, Box<Form>),
    /// The inside of a string literal: of text if this is true, and else of bytes.
    Bytes(bool),
    Integer {
        size: u8,
        signed: bool,
    },
    Cases {
        offset: u64,
        size: u8,
        cases: Vec<(u128, Form)>,
        otherwise: Box<Form>,
    },
    /// No text, but the line needs this.
    Needs(Need),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Need {
    Crate(String),
    /// The names in a module.
    Module(String),
    /// To be inside this crate, in this file.
    Privacy(String, String),
    /// Something that cannot be written.
    Impossible(String),
}

impl From<&str> for Form {
    fn from(text: &str) -> Form {
        Form::Text(text.into())
    }
}

impl Line {
    pub fn into_op(self, addresses: Vec<Operand>) -> Op {
        let text = serde_json::to_string(&self).expect("a line has no map");
        Op::Narrate { text: format!("{MARK}{text}").into(), values: addresses }
    }

    pub fn of(text: &str) -> Option<Line> {
        serde_json::from_str(text.strip_prefix(MARK)?).ok()
    }
}

pub fn strip(program: &mut Program) {
    let bodies = program.functions.values_mut().filter_map(|function| function.body.as_mut());
    for block in bodies.flat_map(|body| body.blocks.values_mut()) {
        block
            .insts
            .retain(|it| !matches!(&it.op, Op::Narrate { text, .. } if text.starts_with(MARK)));
    }
}

/// Turns forms into text.
pub struct Speller<'a> {
    pub machine: &'a Machine<'a>,
    pub addresses: std::slice::Iter<'a, Operand>,
    pub needs: &'a mut BTreeSet<Need>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    address: u64,
    length: Option<u64>,
}

impl Speller<'_> {
    /// `None` if the memory is not as the form expects.
    pub fn spell(&mut self, form: &Form) -> Option<String> {
        self.spell_at(form, Cursor::default())
    }

    fn spell_at(&mut self, form: &Form, cursor: Cursor) -> Option<String> {
        let machine = self.machine;
        let word = machine.program.target.pointer_size;
        let read = |offset: u64, size| Some(machine.peek_at(cursor.address + offset, size)?.bits);
        let count = |stride: u64| {
            let block = machine.memory.nearest(cursor.address).map(|it| &machine.memory.blocks[it]);
            cursor.length.or_else(|| block?.size.checked_div(stride)).unwrap_or(0)
        };
        match form {
            Form::Text(text) => Some(text.clone()),
            Form::Sequence(parts) => parts.iter().map(|part| self.spell_at(part, cursor)).collect(),
            Form::At(inner) => {
                let address = machine.peek(*self.addresses.next()?)?.bits as u64;
                self.spell_at(inner, Cursor { address, length: None })
            }
            Form::Offset(offset, inner) => {
                self.spell_at(inner, Cursor { address: cursor.address + offset, ..cursor })
            }
            Form::Deref(inner) => {
                self.spell_at(inner, Cursor { address: read(0, word)? as u64, ..cursor })
            }
            Form::Counted(offset, inner) => {
                self.spell_at(inner, Cursor { length: Some(read(*offset, word)? as u64), ..cursor })
            }
            Form::Items(stride, item) => {
                let at = |index| Cursor { address: cursor.address + index * stride, length: None };
                let items = (0..count(*stride)).map(|index| self.spell_at(item, at(index)));
                Some(items.collect::<Option<Vec<_>>>()?.join(", "))
            }
            Form::Bytes(is_text) => {
                let bytes = (0..count(1)).map(|offset| Some(read(offset, 1)? as u8));
                let bytes = bytes.collect::<Option<Vec<_>>>()?;
                Some(match is_text {
                    true => String::from_utf8(bytes).ok()?.escape_default().to_string(),
                    false => bytes.escape_ascii().to_string(),
                })
            }
            Form::Integer { size, signed: true } => {
                Some(to_signed(read(0, *size)?, *size).to_string())
            }
            Form::Integer { size, signed: false } => Some(read(0, *size)?.to_string()),
            Form::Cases { offset, size, cases, otherwise } => {
                let tag = read(*offset, *size)?;
                let case = cases.iter().find(|case| case.0 == tag);
                self.spell_at(case.map_or(otherwise, |case| &case.1), cursor)
            }
            Form::Needs(need) => {
                self.needs.insert(need.clone());
                Some(String::new())
            }
        }
    }
}
