//! Reads how a run calls an export: the arguments, and the blocks that they lead to.

use shapecheck_analysis::Replay;
use shapecheck_interp::{Event, Machine};
use shapecheck_ir::{Allocator, ChoiceKind, Code, Export, ParameterKind, Program};

use crate::rerun::{Programs, Watcher};

#[derive(Clone, Copy)]
pub enum Word {
    Number(u64),
    /// Of this many bytes. Nothing that is modelled depends on its value.
    Float(u8),
    /// An index into [`Call::blocks`], and an offset.
    Pointer(usize, u64),
}

#[derive(Default)]
pub struct Block {
    pub size: u64,
    /// The runs of initialised bytes, and the pointers, each with its offset.
    pub bytes: Vec<(u64, Vec<u8>)>,
    pub pointers: Vec<(u64, Word)>,
}

pub struct Call {
    pub symbol: String,
    pub arguments: Vec<Word>,
    /// Each can come from `malloc`.
    pub blocks: Vec<Block>,
}

impl Call {
    /// `None` if the run does not start at an export.
    pub fn of(programs: &Programs, replay: &Replay, code: Code) -> Result<Option<Call>, String> {
        let program = &programs.raw;
        let Some(export) = program.library.exports.iter().find(|it| it.caller == replay.root)
        else {
            return Ok(None);
        };
        let mut entry = Entry { program, export, call: None };
        programs.rerun(replay, code, &mut entry)?;
        let call = entry.call.unwrap_or(Err("does not call the function"));
        call.map(Some).map_err(|obstacle| format!("its run {obstacle}"))
    }
}

struct Entry<'p> {
    program: &'p Program,
    export: &'p Export,
    call: Option<Result<Call, &'static str>>,
}

impl Watcher for Entry<'_> {
    fn event(&mut self, machine: &Machine<'_>, _event: Event<'_>) {
        let source = |function| self.program.functions[function].source;
        if self.call.is_none() && source(machine.position().0) == source(self.export.function) {
            self.call =
                Some(Reader { machine, program: self.program, seen: Vec::new() }.call(self.export));
        }
    }

    fn decided(&mut self, _kind: Option<ChoiceKind>, _value: u128) {}
}

struct Reader<'a, 'm> {
    machine: &'a Machine<'m>,
    program: &'a Program,
    /// The machine's index of each block.
    seen: Vec<usize>,
}

impl Reader<'_, '_> {
    /// Statics keep their initial values. A fault that depends on a guess at them is not reported.
    fn call(mut self, export: &Export) -> Result<Call, &'static str> {
        let symbol = self.program.functions[export.function].symbol.as_ref();
        let symbol = symbol.ok_or("starts at an `unsafe fn`")?.to_string();
        let body = self.machine.activations().next_back().ok_or("has not begun")?.body;
        let mut arguments = Vec::new();
        for (param, &register) in export.params.iter().zip(&body.params) {
            let bits = self.machine.peek(register.into()).map_or(0, |it| it.bits as u64);
            arguments.push(match param.kind {
                ParameterKind::Number => Word::Number(bits),
                ParameterKind::Float => Word::Float(body.registers[register].size),
                ParameterKind::Pointer(_) => self.word(bits)?,
                ParameterKind::Aggregate(_) => return Err("passes a struct by value"),
            });
        }
        let mut blocks = Vec::new();
        while let Some(&index) = self.seen.get(blocks.len()) {
            blocks.push(self.block(index)?);
        }
        Ok(Call { symbol, arguments, blocks })
    }

    fn word(&mut self, bits: u64) -> Result<Word, &'static str> {
        if self.machine.function_at(bits).is_some() {
            return Err("passes a function");
        }
        let memory = self.machine.memory();
        let Some(index) = memory.nearest(bits) else { return Ok(Word::Number(bits)) };
        let block = &memory.blocks()[index];
        if !block.live || !matches!(block.allocator, Allocator::Malloc | Allocator::Stack) {
            return Err("passes a block that is not from `malloc`");
        }
        if !self.seen.contains(&index) {
            self.seen.push(index);
        }
        let place = self.seen.iter().position(|&it| it == index).unwrap_or_default();
        Ok(Word::Pointer(place, bits.wrapping_sub(block.start)))
    }

    fn block(&mut self, index: usize) -> Result<Block, &'static str> {
        let (source, word) =
            (&self.machine.memory().blocks()[index], self.program.target.pointer_size);
        let (mut block, mut at) = (Block { size: source.size, ..Block::default() }, 0);
        while at < source.size {
            let fits = at % u64::from(word) == 0 && at + u64::from(word) <= source.size;
            if let Some(value) = fits.then(|| source.read(at, word)).filter(|it| it.uninit == 0)
                && let pointer @ Word::Pointer(..) = self.word(value.bits as u64)?
            {
                block.pointers.push((at, pointer));
                at += u64::from(word);
                continue;
            }
            match (source.read(at, 1), block.bytes.last_mut()) {
                (byte, _) if byte.uninit == 0xff => {}
                (byte, Some((start, run))) if *start + run.len() as u64 == at => {
                    run.push(byte.bits as u8)
                }
                (byte, _) => block.bytes.push((at, vec![byte.bits as u8])),
            }
            at += 1;
        }
        Ok(block)
    }
}

impl Call {
    /// A function `call_export`. What it passes and gets back stays in reach, and so does not leak.
    pub fn in_c(&self) -> String {
        let word = |word: &Word| match *word {
            Word::Number(bits) => ("unsigned long", format!("{bits}u")),
            Word::Float(4) => ("float", "0".into()),
            Word::Float(_) => ("double", "0".into()),
            Word::Pointer(block, offset) => ("char *", format!("blocks[{block}] + {offset}")),
        };
        let mut lines = Vec::new();
        for (index, block) in self.blocks.iter().enumerate() {
            lines.push(format!("blocks[{index}] = __builtin_malloc({});", block.size));
        }
        for (index, block) in self.blocks.iter().enumerate() {
            lines.extend(block.bytes.iter().map(|(at, bytes)| {
                let (text, length) = (super::c::literal(bytes), bytes.len());
                format!("__builtin_memcpy(blocks[{index}] + {at}, \"{text}\", {length});")
            }));
            let store = |(at, it): &(u64, Word)| {
                format!("*(char **)(blocks[{index}] + {at}) = {};", word(it).1)
            };
            lines.extend(block.pointers.iter().map(store));
        }
        let (types, values): (Vec<_>, Vec<_>) = self.arguments.iter().map(word).unzip();
        let (count, types) =
            (self.blocks.len(), if types.is_empty() { "void".into() } else { types.join(", ") });
        lines.push(format!("blocks[{count}] = the_export({});", values.join(", ")));
        format!(
            "char *the_export({types}) __asm__({:?});\n\nstatic int call_export(int count, char **arguments, char **environment)\n{{\n    \
             static char *volatile blocks[{}];\n    {}\n    return 0;\n}}",
            self.symbol,
            count + 1,
            lines.join("\n    ")
        )
    }

    /// The same as statements of Rust. The last one is the call.
    pub fn in_rust(&self) -> Vec<String> {
        let word = |word: &Word| match *word {
            Word::Number(bits) => ("usize", format!("{bits}")),
            Word::Float(4) => ("f32", "0.0".into()),
            Word::Float(_) => ("f64", "0.0".into()),
            Word::Pointer(block, offset) => {
                ("*mut u8", format!("BLOCKS[{block}].wrapping_add({offset})"))
            }
        };
        let (types, values): (Vec<_>, Vec<_>) = self.arguments.iter().map(word).unzip();
        let params = Vec::from_iter(types.iter().map(|ty| format!("_: {ty}"))).join(", ");
        let (symbol, count) = (&self.symbol, self.blocks.len());
        let mut lines = vec![
            "unsafe extern \"C\" { fn malloc(size: usize) -> *mut u8; }".into(),
            format!(
                "unsafe extern \"C\" {{ #[link_name = {symbol:?}] fn export({params}) -> *mut u8; }}"
            ),
            format!("static mut BLOCKS: [*mut u8; {0}] = [std::ptr::null_mut(); {0}];", count + 1),
        ];
        for (index, block) in self.blocks.iter().enumerate() {
            lines.push(format!("unsafe {{ BLOCKS[{index}] = malloc({}) }};", block.size));
        }
        for (index, block) in self.blocks.iter().enumerate() {
            let bytes = block
                .bytes
                .iter()
                .map(|(at, it)| (at, format!("[u8; {}]", it.len()), format!("{it:?}")));
            let pointers = block.pointers.iter().map(|(at, it)| (at, "*mut u8".into(), word(it).1));
            lines.extend(bytes.chain(pointers).map(|(at, ty, value)| {
                format!("unsafe {{ BLOCKS[{index}].add({at}).cast::<{ty}>().write({value}) }};")
            }));
        }
        lines.push(format!("unsafe {{ BLOCKS[{count}] = export({}) }};", values.join(", ")));
        lines
    }
}
