//! Notes what the C library did in a run, so that a Rust test can do the same in its place.
//!
//! A function that had a choice gets a wrapper, which answers its calls in their order: it writes what
//! the model wrote, and returns what the model returned. Later calls go to the real function.

use std::collections::BTreeMap;
use std::fmt::Write;

use shapecheck_interp::{Allocation, Event, Machine};
use shapecheck_ir::{ChoiceKind, Program, Terminator};

use super::c::is_allocator;

/// A wrapper passes on this many arguments.
const MOST_ARGUMENTS: usize = 6;

/// A call that is running.
struct Call<'p> {
    symbol: &'p str,
    depth: usize,
    /// For each argument that points into a live block: its index, its value, and that block as it was.
    lent: Vec<(usize, u64, usize, Allocation)>,
    has_chosen: bool,
    has_failed: bool,
}

#[derive(Default)]
pub struct Library<'p> {
    depth: usize,
    call: Option<Call<'p>>,
    /// By symbol: whether it needs a wrapper, and the code of each answer.
    answers: BTreeMap<&'p str, (bool, Vec<String>)>,
    /// The blocks that answers have made, by their indices in the run's memory.
    made: Vec<usize>,
    /// Whether the run needs more of the library than that it does not fail.
    is_needed: bool,
}

impl<'p> Library<'p> {
    pub fn follow(&mut self, program: &'p Program, machine: &Machine<'_>, event: Event<'_>) {
        let before = std::mem::replace(&mut self.depth, machine.depth());
        if before < self.depth && self.call.is_none() {
            self.call = Call::starting(program, machine);
        }
        if let Event::Leave(Terminator::Return(result)) = event
            && let Some(call) = self.call.take_if(|call| call.depth == self.depth)
        {
            let result = result.and_then(|it| machine.peek(it)).map_or(0, |it| it.bits as u64);
            self.answer(machine, call, result);
        }
    }

    /// Says whether a wrapper can answer for the decision.
    pub fn decided(&mut self, kind: Option<ChoiceKind>, value: u128) -> bool {
        let Some(call) = self.call.as_mut().filter(|it| !is_allocator(it.symbol)) else {
            return false;
        };
        call.has_chosen = true;
        call.has_failed |= kind == Some(ChoiceKind::Failure) && value != 0;
        self.is_needed |= value != 0 || kind != Some(ChoiceKind::Failure);
        true
    }

    pub fn wrapped(&self) -> impl Iterator<Item = &str> {
        self.answers.iter().filter(|it| self.is_needed && it.1.0).map(|it| *it.0)
    }

    /// Their definitions, in terms of `support/libc.rs`.
    pub fn wrappers(&self) -> String {
        let mut text = String::new();
        for symbol in self.wrapped() {
            _ = writeln!(text, "answers!(__wrap_{symbol}, __real_{symbol}, args:");
            self.answers[symbol].1.iter().for_each(|it| _ = writeln!(text, "    {{ {it} }}"));
            text += ");\n";
        }
        text
    }

    fn answer(&mut self, machine: &Machine<'_>, call: Call<'p>, result: u64) {
        let blocks = machine.memory().blocks();
        // What the real function did not make, it cannot be given.
        let is_ours = |index: &usize| self.made.contains(index) && !blocks[*index].live;
        let ends_ours = call.lent.iter().any(|it| is_ours(&it.2)) && call.symbol != "free";
        let mut answer = Answer { machine, call: &call, made: &mut self.made, steps: Vec::new() };
        let code = if call.has_chosen || ends_ours { answer.code(result) } else { "None".into() };
        let (is_wrapped, answers) = self.answers.entry(call.symbol).or_default();
        *is_wrapped |= call.has_chosen || ends_ours;
        answers.push(code);
    }
}

impl<'p> Call<'p> {
    /// `None` unless the function that has just been entered is one of the library's.
    fn starting(program: &'p Program, machine: &Machine<'_>) -> Option<Call<'p>> {
        let file = &program.files[program.spans[machine.span()?].file];
        let function = &program.functions[machine.position().0];
        let symbol = function.symbol.as_deref().filter(|it| !it.starts_with("__shapecheck"))?;
        let params = &function.body.as_ref().filter(|_| file.path.starts_with("<libc>"))?.params;
        let lend = |(position, &param): (usize, &shapecheck_ir::Reg)| {
            let address = machine.peek(param.into())?.bits as u64;
            let index = machine.memory().nearest(address)?;
            let block = &machine.memory().blocks()[index];
            block.live.then(|| (position, address, index, block.clone()))
        };
        let lent = params.iter().take(MOST_ARGUMENTS).enumerate().filter_map(lend).collect();
        Some(Call { symbol, depth: machine.depth(), lent, has_chosen: false, has_failed: false })
    }
}

/// Writes the code for one call, as it returns.
struct Answer<'a> {
    machine: &'a Machine<'a>,
    call: &'a Call<'a>,
    made: &'a mut Vec<usize>,
    steps: Vec<String>,
}

impl Answer<'_> {
    fn code(&mut self, result: u64) -> String {
        for (_, _, index, before) in &self.call.lent {
            self.copy_changes(*index, Some(before));
        }
        let result = self.pointer(result).unwrap_or_else(|| result.to_string());
        self.steps.extend(self.call.has_failed.then(|| "set_errno();".into()));
        self.steps.push(format!("Some({result})"));
        self.steps.join(" ")
    }

    /// Spells an address. A block that the test does not have yet is made.
    fn pointer(&mut self, address: u64) -> Option<String> {
        let index = self.machine.memory().nearest(address)?;
        if let Some((position, given, ..)) = self.call.lent.iter().find(|it| it.2 == index) {
            let distance = address.wrapping_sub(*given) as i64;
            return Some(format!("args[{position}].wrapping_add({distance}_isize as usize)"));
        }
        let block = Some(&self.machine.memory().blocks()[index]).filter(|it| it.live)?;
        let number = self.made.iter().position(|&it| it == index).unwrap_or_else(|| {
            let number = self.made.len();
            self.made.push(index);
            self.steps.push(format!("make_block({number}, {});", block.size));
            self.copy_changes(index, None);
            number
        });
        Some(format!("block({number}) + {}", address.saturating_sub(block.start)))
    }

    fn copy_changes(&mut self, index: usize, before: Option<&Allocation>) {
        let (block, word) = (&self.machine.memory().blocks()[index], self.machine.pointer_size());
        let is_new = |offset: u64, size: u8| {
            let value = block.read(offset, size);
            value.uninit == 0 && before.is_none_or(|it| it.read(offset, size) != value)
        };
        let mut offset = 0;
        while block.live && offset < block.size {
            let holds_word =
                offset % u64::from(word) == 0 && offset + u64::from(word) <= block.size;
            let target = (holds_word && is_new(offset, word))
                .then(|| self.pointer(block.read(offset, word).bits as u64));
            let (length, value) = match target.flatten() {
                Some(target) => (word.into(), target),
                None => {
                    let end = block.size.min((offset + 1).next_multiple_of(word.into()));
                    let bytes = (offset..end).take_while(|&at| is_new(at, 1));
                    let bytes = Vec::from_iter(bytes.map(|at| block.read(at, 1).bits));
                    (bytes.len() as u64, format!("{bytes:?} as [u8; {}]", bytes.len()))
                }
            };
            if length > 0 {
                let place = self.pointer(block.start + offset).unwrap_or_default();
                self.steps.push(format!("put({place}, {value});"));
            }
            offset += length.max(1);
        }
    }
}
