//! Turns forms into text, from the memory of a running machine.

use std::collections::{BTreeMap, BTreeSet};

use shapecheck_ir::arithmetic::{to_signed, truncate};
use shapecheck_ir::{Code, Operand};

use super::{Form, Need, replies_marker};
use crate::Machine;

/// People are shown this much of a list, and of a text.
const MOST_ITEMS_TOLD: usize = 12;
const MOST_CHARACTERS_TOLD: usize = 40;

/// What a line must know of the rest of its run.
#[derive(Clone, Default)]
pub struct Hindsight {
    pub code: Option<Code>,
    /// The addresses of the blocks that stand for borrows which end.
    pub expired: Vec<u64>,
    /// How many values of each closure are made.
    pub closures: BTreeMap<String, usize>,
    /// The keys of the callbacks that are called.
    pub called: BTreeSet<usize>,
}

impl Hindsight {
    /// The variable that owns the block, if its borrow ends.
    pub fn owner(&self, address: u64) -> Option<String> {
        Some(format!("lent{}", self.expired.iter().position(|&it| it == address)?))
    }
}

pub struct Speller<'a> {
    /// None for an item, which reads no memory.
    machine: Option<&'a Machine<'a>>,
    operands: std::slice::Iter<'a, Operand>,
    hindsight: &'a Hindsight,
    is_brief: bool,
    pub needs: BTreeSet<Need>,
    /// Each [`Form::Told`] so far, for people.
    pub told: Vec<String>,
    pub closures: Vec<String>,
}

#[derive(Clone, Copy, Default)]
struct Cursor {
    address: u64,
    /// The value itself, if it is in no memory.
    bits: Option<u128>,
    length: Option<u64>,
}

impl Cursor {
    fn at(address: u64) -> Cursor {
        Cursor { address, ..Cursor::default() }
    }
}

impl<'a> Speller<'a> {
    pub fn new(
        machine: Option<&'a Machine<'a>>,
        operands: &'a [Operand],
        hindsight: &'a Hindsight,
        needs: BTreeSet<Need>,
    ) -> Speller<'a> {
        let (operands, told, closures) = (operands.iter(), Vec::new(), Vec::new());
        Speller { machine, operands, hindsight, is_brief: false, needs, told, closures }
    }

    /// `None` if the memory is not as the form expects.
    pub fn spell(&mut self, form: &Form) -> Option<String> {
        self.spell_at(form, Cursor::default())
    }

    fn read(&self, cursor: Cursor, offset: u64, size: u8) -> Option<u128> {
        let at = cursor.address + offset;
        match cursor.bits {
            Some(bits) => Some(truncate(bits.checked_shr(8 * u32::try_from(at).ok()?)?, size)),
            None => Some(self.machine?.peek_at(at, size)?.bits),
        }
    }

    fn word(&self, cursor: Cursor, offset: u64) -> Option<u64> {
        Some(self.read(cursor, offset, self.machine?.program.target.pointer_size)? as u64)
    }

    fn count(&self, cursor: Cursor, stride: u64) -> u64 {
        let whole = || {
            let memory = &self.machine?.memory;
            memory.blocks[memory.nearest(cursor.address)?].size.checked_div(stride)
        };
        cursor.length.or_else(whole).unwrap_or(0)
    }

    fn operand(&mut self) -> Option<u128> {
        Some(self.machine?.peek(*self.operands.next()?)?.bits)
    }

    fn spell_at(&mut self, form: &Form, cursor: Cursor) -> Option<String> {
        let (form, cursor) = match form {
            Form::Text(text) => return Some(text.clone()),
            Form::Sequence(parts) => {
                return parts.iter().map(|part| self.spell_at(part, cursor)).collect();
            }
            Form::Either(forms) => (&forms[usize::from(self.is_brief)], cursor),
            Form::Told(inner) => {
                let was_brief = std::mem::replace(&mut self.is_brief, true);
                let brief = self.spell_at(inner, cursor).unwrap_or_default();
                self.is_brief = was_brief;
                self.told.push(brief);
                (&**inner, cursor)
            }
            Form::At(inner) => (&**inner, Cursor::at(self.operand()? as u64)),
            Form::In(inner) => (&**inner, Cursor { bits: self.operand(), ..Cursor::default() }),
            Form::Offset(offset, inner) => {
                (&**inner, Cursor { address: cursor.address + offset, ..cursor })
            }
            Form::Deref(inner) => {
                (&**inner, Cursor { address: self.word(cursor, 0)?, bits: None, ..cursor })
            }
            Form::Counted(offset, inner) => {
                (&**inner, Cursor { length: Some(self.word(cursor, *offset)?), ..cursor })
            }
            Form::Length(length, inner) => (&**inner, Cursor { length: Some(*length), ..cursor }),
            Form::Items(stride, item) => return self.items(*stride, item, cursor),
            Form::Bytes(is_text) => return self.bytes(*is_text, cursor),
            Form::Integer { size, signed } => {
                let bits = self.read(cursor, 0, *size)?;
                return Some(if *signed {
                    to_signed(bits, *size).to_string()
                } else {
                    bits.to_string()
                });
            }
            Form::Char => {
                let character = char::from_u32(self.read(cursor, 0, 4)? as u32)?;
                return Some(format!("'{}'", character.escape_default()));
            }
            Form::Float(size) => {
                let bits = self.read(cursor, 0, *size)?;
                return Some(match size {
                    4 => format!("{:?}", f32::from_bits(bits as u32)),
                    _ => format!("{:?}", f64::from_bits(bits as u64)),
                });
            }
            Form::Cases { offset, size, cases, otherwise } => {
                let tag = self.read(cursor, *offset, *size)?;
                (cases.iter().find(|case| case.0 == tag).map_or(&**otherwise, |it| &it.1), cursor)
            }
            Form::IfFault(code, forms) => {
                (&forms[usize::from(self.hindsight.code != Some(*code))], cursor)
            }
            Form::IfExpires(forms) => {
                (&forms[usize::from(self.hindsight.owner(cursor.address).is_none())], cursor)
            }
            Form::Owner => {
                let name = self.hindsight.owner(cursor.address)?;
                self.need(Need::Local(format!("let mut {name} = None;")));
                return Some(name);
            }
            Form::Closure(name, forms) => return self.closure(name, forms, cursor),
            Form::Replies(key) => return Some(replies_marker(*key)),
            Form::IfCalled(key, inner) if self.hindsight.called.contains(key) => (&**inner, cursor),
            Form::IfCalled(..) => return Some(String::new()),
            Form::Base(name, usual) => {
                let other = self.needs.iter().find_map(|need| match need {
                    Need::Base(of, base) if of == name => Some(base),
                    _ => None,
                });
                return Some(other.unwrap_or(usual).clone());
            }
            Form::Needs(need) => {
                self.need(need.clone());
                return Some(String::new());
            }
        };
        self.spell_at(form, cursor)
    }

    fn need(&mut self, need: Need) {
        if !self.is_brief {
            self.needs.insert(need);
        }
    }

    fn items(&mut self, stride: u64, item: &Form, cursor: Cursor) -> Option<String> {
        let at =
            |index| Cursor { address: cursor.address + index * stride, length: None, ..cursor };
        let items = (0..self.count(cursor, stride)).map(|index| self.spell_at(item, at(index)));
        let items: Vec<String> = items.collect::<Option<_>>()?;
        Some(match items.len() {
            count if !self.is_brief || count < 4 => items.join(", "),
            count if items.iter().all(|it| *it == items[0]) => format!("{}; {count}", items[0]),
            count if count <= MOST_ITEMS_TOLD => items.join(", "),
            count => format!("{}, /* {count} in all */", items[..MOST_ITEMS_TOLD].join(", ")),
        })
    }

    fn bytes(&self, is_text: bool, cursor: Cursor) -> Option<String> {
        let bytes = (0..self.count(cursor, 1)).map(|at| Some(self.read(cursor, at, 1)? as u8));
        let bytes: Vec<u8> = bytes.collect::<Option<_>>()?;
        let mut parts: Vec<String> = match is_text {
            true => str::from_utf8(&bytes)
                .ok()?
                .chars()
                .map(|it| it.escape_default().to_string())
                .collect(),
            false => bytes.iter().map(|it| it.escape_ascii().to_string()).collect(),
        };
        if self.is_brief && parts.len() > MOST_CHARACTERS_TOLD {
            parts.truncate(MOST_CHARACTERS_TOLD);
            parts.push(format!("… ({} bytes in all)", bytes.len()));
        }
        Some(parts.concat())
    }

    /// Each closure expression has a type of its own, so two values must come from one expression.
    fn closure(&mut self, name: &str, [key, body]: &[Form; 2], cursor: Cursor) -> Option<String> {
        let (key, body) = (self.spell_at(key, cursor)?, self.spell_at(body, cursor)?);
        self.closures.push(name.into());
        if self.hindsight.closures.get(name).is_none_or(|&count| count < 2) {
            return Some(format!("{{ let own = {key}; {body} }}"));
        }
        let (kind, _) = key.split_once([':', '('])?;
        self.need(Need::Local(format!("let make_{name} = |own: {kind}| {body};")));
        Some(format!("make_{name}({key})"))
    }
}
