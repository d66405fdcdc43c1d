//! Parses the body of a function.

use rustc_hash::FxHashMap;

use super::line::{Line, Result};
use super::parse::{Parser, span_id};
use super::words::{self, meaning};
use crate::{
    Access, Address, Allocator, Block, BlockId, Body, Code, Inst, ListQuery, Op, Operand, Reg,
    Register, Slot, SlotId, SourceFunctionId, Terminator,
};

/// `header` is at the list of parameters.
pub fn parse_body<'a>(
    parser: &mut Parser<'a>,
    source: Option<SourceFunctionId>,
    header: &mut Line<'a>,
    lines: &[Line<'a>],
) -> Result<Body> {
    let mut body = BodyParser {
        parser,
        body: Body::default(),
        registers: FxHashMap::default(),
        slots: FxHashMap::default(),
        blocks: FxHashMap::default(),
    };
    // Blocks are numbered in the order of the text. The first needs no label, and neither does
    // one that follows a call with no `then`.
    let mut code = Vec::new();
    for mut line in lines.iter().copied() {
        if !body.declaration(&mut line)? {
            code.push(line);
        }
    }
    header.expect("(")?;
    while !header.eat(")") {
        let param = body.definition(header)?;
        body.body.params.push(param);
    }
    body.body.result = header.after("->", Line::number)?;
    header.expect("{")?;
    body.number_blocks(&code)?;

    let mut insts = Vec::new();
    for mut line in code.into_iter().filter(|line| label(*line).is_none()) {
        let parsed = body.statement(&mut line)?;
        let span = match line.after("!", span_id)? {
            Some(span) => span,
            None => body.parser.span_of_line(&line, source),
        };
        line.end()?;
        match parsed {
            Statement::Op(op) => insts.push(Inst { op, span }),
            Statement::Terminator(terminator) => {
                let insts = std::mem::take(&mut insts);
                body.body.blocks.push(Block { insts, terminator, span });
            }
        }
    }
    Ok(body.body)
}

fn label<'a>(mut line: Line<'a>) -> Option<&'a str> {
    let name = line.word().ok()?;
    (line.eat(":") && line.is_empty()).then_some(name)
}

/// Whether the line starts with `NAME =` or `NAME:SIZE =`.
fn has_destination(mut line: Line) -> bool {
    line.word().is_ok() && (line.eat("=") || line.eat(":"))
}

fn ends_block(mut line: Line) -> bool {
    if has_destination(line) {
        let _ = (line.word(), line.after(":", Line::number::<u8>), line.eat("="));
        return line.eat("call");
    }
    ["jump", "if", "switch", "choice", "call", "return", "unwind", "halt", "unsupported"]
        .iter()
        .any(|word| line.eat(word))
}

enum Statement {
    Op(Op),
    Terminator(Terminator),
}

struct BodyParser<'p, 'a> {
    parser: &'p mut Parser<'a>,
    body: Body,
    registers: FxHashMap<&'a str, Reg>,
    slots: FxHashMap<&'a str, SlotId>,
    blocks: FxHashMap<&'a str, BlockId>,
}

impl<'a> BodyParser<'_, 'a> {
    fn declaration(&mut self, line: &mut Line<'a>) -> Result<bool> {
        if has_destination(*line) {
            return Ok(false);
        }
        if line.eat("regs") {
            while !line.is_empty() {
                let reg = self.definition(line)?;
                self.body.registers[reg].variable = line.optional_string()?;
            }
        } else if line.eat("slot") {
            let name = line.word()?;
            line.expect(":")?;
            let ty = self.parser.ty(line)?;
            let align = line.after("align", Line::number)?.unwrap_or(8);
            let slot = Slot { ty, align, variable: line.optional_string()? };
            self.slots.insert(name, self.body.slots.push(slot));
        } else {
            return Ok(false);
        }
        line.end().map(|()| true)
    }

    fn number_blocks(&mut self, code: &[Line<'a>]) -> Result<()> {
        let (mut count, mut open) = (0, None);
        for &line in code {
            match (label(line), open) {
                (Some(_), Some(_)) => return line.error("the block before has no terminator"),
                (Some(name), None) => {
                    if self.blocks.insert(name, BlockId::from_u32(count)).is_some() {
                        return line.error(format!("block `{name}` is defined twice"));
                    }
                }
                (None, _) if ends_block(line) => (count, open) = (count + 1, None),
                (None, _) => open = Some(line),
            }
        }
        open.map_or(Ok(()), |line| line.error("the last block has no terminator"))
    }

    /// `NAME` or `NAME:SIZE`. A new register with no size has the size of a pointer.
    fn definition(&mut self, line: &mut Line<'a>) -> Result<Reg> {
        let name = line.word()?;
        let written = line.after(":", Line::number)?;
        let size = written.unwrap_or(self.parser.program.target.pointer_size);
        let declare = || self.body.registers.push(Register { size, variable: None });
        let reg = *self.registers.entry(name).or_insert_with(declare);
        if written.is_some_and(|size| size != self.body.registers[reg].size) {
            return line.error(format!("`{name}` has another size elsewhere"));
        }
        Ok(reg)
    }

    fn statement(&mut self, line: &mut Line<'a>) -> Result<Statement> {
        let ends_block = ends_block(*line);
        let dest = has_destination(*line).then(|| self.definition(line)).transpose()?;
        if dest.is_some() {
            line.expect("=")?;
        }
        match dest {
            _ if ends_block => self.terminator(dest, line).map(Statement::Terminator),
            Some(dest) => self.value(dest, line).map(Statement::Op),
            None => self.effect(line).map(Statement::Op),
        }
    }

    fn value(&mut self, dest: Reg, line: &mut Line<'a>) -> Result<Op> {
        let start = *line;
        let word = line.word().unwrap_or_default();
        if let Some(op) = meaning(words::BINARY, word) {
            let (left, right) = (self.operand(line)?, self.operand(line)?);
            return Ok(Op::Binary { dest, op, left, right });
        }
        if let Some(op) = meaning(words::UNARY, word) {
            let (size, value) = self.sized_operand(line)?;
            return Ok(Op::Unary { dest, op, size, value });
        }
        if let Some(op) = meaning(words::COMPARISONS, word) {
            let (size, left) = self.sized_operand(line)?;
            return Ok(Op::Compare { dest, op, size, left, right: self.operand(line)? });
        }
        Ok(match word {
            "input" => Op::Input { dest },
            "unknown" => Op::Unknown { dest },
            "load" => Op::Load { dest, from: self.address(line)? },
            "alloc" => Op::Alloc {
                dest,
                allocator: allocator(line)?,
                size: self.operand(line)?,
                align: line.after("align", |line| self.operand(line))?.unwrap_or(Operand::Const(8)),
                zeroed: line.eat("zeroed"),
            },
            "list_length" => {
                Op::List { dest, query: ListQuery::Length, first: self.operand(line)? }
            }
            "list_pick" => Op::List { dest, query: ListQuery::Pick, first: self.operand(line)? },
            "list_holds" => {
                let first = self.operand(line)?;
                Op::List { dest, query: ListQuery::Holds(self.operand(line)?), first }
            }
            "is_text" => Op::IsText { dest, at: self.address(line)?, length: self.operand(line)? },
            "block_size" => {
                Op::BlockSize { dest, allocator: allocator(line)?, pointer: self.operand(line)? }
            }
            _ => {
                *line = start;
                Op::Assign { dest, value: self.operand(line)? }
            }
        })
    }

    fn effect(&mut self, line: &mut Line<'a>) -> Result<Op> {
        Ok(match line.word()? {
            "store" => {
                let size = line.after(".", Line::number)?;
                let (to, value) = (self.address(line)?, self.operand(line)?);
                Op::Store { to, size: size.unwrap_or(self.size_of(value)), value }
            }
            "copy" => Op::Copy {
                to: self.address(line)?,
                from: self.address(line)?,
                length: self.operand(line)?,
            },
            "fill" => Op::Fill {
                to: self.address(line)?,
                byte: self.operand(line)?,
                length: self.operand(line)?,
            },
            "touch" => Op::Touch { at: self.address(line)?, length: self.operand(line)? },
            "assert_aligned" => {
                Op::AssertAligned { at: self.address(line)?, align: line.number()? }
            }
            "assert_signature" => {
                Op::AssertSignature { callee: self.operand(line)?, signature: line.string()? }
            }
            "assert_within" => Op::AssertWithin {
                from: self.address(line)?,
                count: self.operand(line)?,
                signed: line.eat("signed"),
                stride: line.expect("by").and_then(|()| line.offset())?,
            },
            "claim" => Op::Claim { at: self.address(line)?, length: self.operand(line)? },
            "assume_text" => {
                Op::AssumeText { at: self.address(line)?, length: self.operand(line)? }
            }
            "withhold" => Op::Withhold { at: self.address(line)?, length: self.operand(line)? },
            "refute" => Op::Refute { at: self.address(line)? },
            "enter" => Op::Enter(named(&self.slots, "slot", line)?),
            "leave" => Op::Leave(named(&self.slots, "slot", line)?),
            "free" => Op::Free {
                allocator: allocator(line)?,
                pointer: self.operand(line)?,
                layout: line.after("size", |line| {
                    let size = self.operand(line)?;
                    line.expect("align")?;
                    Ok((size, self.operand(line)?))
                })?,
            },
            "assume" => Op::Assume(self.operand(line)?),
            "assert" => {
                let (condition, name) = (self.operand(line)?, line.string()?);
                let Some(code) = Code::from_name(&name) else {
                    return line.error(format!("unknown code `{name}`"));
                };
                Op::Assert { condition, code, message: line.optional_string()?.unwrap_or(name) }
            }
            "assert_init" => {
                let (size, value) = self.sized_operand(line)?;
                Op::AssertInit { value, size }
            }
            "excuse_leaks" => Op::ExcuseLeaks,
            "out_of_memory" => Op::OutOfMemory,
            "disown" => Op::Disown(self.operand(line)?),
            "require_separate" => Op::RequireSeparate {
                left: self.operand(line)?,
                right: self.operand(line)?,
                reason: line.string()?,
            },
            "assert_apart" => Op::AssertApart {
                left: self.operand(line)?,
                right: self.operand(line)?,
                length: self.operand(line)?,
            },
            "assert_unaliased" => Op::AssertUnaliased([
                (self.operand(line)?, self.operand(line)?),
                (self.operand(line)?, self.operand(line)?),
            ]),
            "share" => Op::Share { pointer: self.operand(line)?, is_lent: true },
            "unshare" => Op::Share { pointer: self.operand(line)?, is_lent: false },
            "expire" => Op::Expire(self.operand(line)?),
            "prolong" => Op::Prolong,
            "returned" => Op::Returned,
            "approximate" => Op::Approximate,
            "begin_contract" => Op::BeginContract,
            "end_contract" => {
                Op::EndContract { subject: line.string()?, condition: self.sized_operand(line)?.1 }
            }
            "assumption" => Op::Assumption(line.string()?),
            "narrate" => Op::Narrate { text: line.string()?, values: self.operands(line)? },
            other => return line.error(format!("unknown instruction `{other}`")),
        })
    }

    fn terminator(&mut self, dest: Option<Reg>, line: &mut Line<'a>) -> Result<Terminator> {
        let block = |line: &mut Line<'a>| named(&self.blocks, "block", line);
        Ok(match line.word()? {
            "jump" => Terminator::Jump(block(line)?),
            "if" => {
                let (size, value) = self.sized_operand(line)?;
                line.expect("then")?;
                let default = block(line)?;
                line.expect("else")?;
                Terminator::Switch { value, size, cases: vec![(0, block(line)?)], default }
            }
            "switch" => {
                let (size, value) = self.sized_operand(line)?;
                line.expect("(")?;
                let mut cases = Vec::new();
                while !line.eat(")") {
                    let case = line.number()?;
                    line.expect(":")?;
                    cases.push((case, block(line)?));
                }
                line.expect("else")?;
                Terminator::Switch { value, size, cases, default: block(line)? }
            }
            "choice" => {
                let Some(kind) = meaning(words::CHOICES, line.word()?) else {
                    return line.error("expected `even`, `repeat` or `failure`");
                };
                let mut targets = Vec::new();
                while !line.is_done() {
                    targets.push(block(line)?);
                }
                Terminator::Choice { kind, targets }
            }
            "call" => {
                let following = BlockId::from_u32(self.body.blocks.len() as u32 + 1);
                Terminator::Call {
                    dest,
                    callee: self.operand(line)?,
                    args: self.operands(line)?,
                    next: line.after("then", block)?.unwrap_or(following),
                    unwind: line.after("unwind", block)?,
                }
            }
            "return" if line.is_done() => Terminator::Return(None),
            "return" => Terminator::Return(Some(self.operand(line)?)),
            "unwind" => Terminator::Unwind,
            "halt" => Terminator::Halt,
            "unsupported" => Terminator::Unsupported(line.string()?),
            other => return line.error(format!("unknown terminator `{other}`")),
        })
    }

    fn address(&mut self, line: &mut Line<'a>) -> Result<Address> {
        line.expect("[")?;
        let (base, offset) = (self.operand(line)?, line.offset()?);
        let access = Access {
            pointer: line.after("via", Line::string)?,
            pointee: line.after("as", |line| self.parser.ty(line))?,
            offset: line.after("at", Line::number)?.unwrap_or(0),
            is_moved: line.eat("moved"),
            is_pinned: line.eat("pinned"),
        };
        line.expect("]")?;
        Ok(Address { base, offset, access })
    }

    fn operands(&self, line: &mut Line<'a>) -> Result<Vec<Operand>> {
        line.expect("(")?;
        let mut operands = Vec::new();
        while !line.eat(")") {
            operands.push(self.operand(line)?);
        }
        Ok(operands)
    }

    /// An optional `.SIZE`, then an operand whose size is the default.
    fn sized_operand(&self, line: &mut Line<'a>) -> Result<(u8, Operand)> {
        let size = line.after(".", Line::number)?;
        let operand = self.operand(line)?;
        Ok((size.unwrap_or(self.size_of(operand)), operand))
    }

    fn size_of(&self, operand: Operand) -> u8 {
        match operand {
            Operand::Reg(reg) => self.body.registers[reg].size,
            _ => self.parser.program.target.pointer_size,
        }
    }

    fn operand(&self, line: &mut Line<'a>) -> Result<Operand> {
        if line.eat("@") {
            self.parser.item(line)
        } else if line.eat("&") {
            named(&self.slots, "slot", line).map(Operand::Slot)
        } else if line.eat("uninit") {
            Ok(Operand::Uninit)
        } else if line.eat("-") {
            Ok(Operand::Const(line.number::<u128>()?.wrapping_neg()))
        } else if line.at_number() {
            line.number().map(Operand::Const)
        } else {
            named(&self.registers, "register", line).map(Operand::Reg)
        }
    }
}

fn named<T: Copy>(names: &FxHashMap<&str, T>, kind: &str, line: &mut Line) -> Result<T> {
    let name = line.word()?;
    names.get(name).map_or_else(|| line.error(format!("unknown {kind} `{name}`")), |&id| Ok(id))
}

fn allocator(line: &mut Line) -> Result<Allocator> {
    if let Some(number) = line.after("custom", Line::number)? {
        return Ok(Allocator::Custom(number));
    }
    let word = line.word()?;
    meaning(words::ALLOCATORS, word)
        .map_or_else(|| line.error(format!("unknown allocator `{word}`")), Ok)
}
