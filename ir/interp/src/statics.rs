//! Globals in concrete runs: made on first use, and computed from their initialisers.

use cranelift_entity::EntityRef;
use shapecheck_ir::{
    Allocator, ChoiceKind, Contents, FunctionId, GlobalId, Operand, Program, Text,
};

use super::{End, Environment, Machine, Site, Value};

const INITIALISER_STEPS: u64 = 2_000_000;
/// What it costs to set up a global, which each run does anew.
const BYTES_PER_STEP: u64 = 256;
/// Globals whose contents are not known have no block, but addresses from here on, this far apart.
const FIRST_UNKNOWN: u64 = 0x1800_0000;
const UNKNOWN_STRIDE: u64 = 0x400;
const LAST_UNKNOWN: u64 = 0x1fff_0000;

impl Machine<'_> {
    pub(super) fn global_address(&mut self, id: GlobalId) -> Result<u64, End> {
        if let Some(&index) = self.globals.get(&id) {
            return Ok(self.memory.blocks[index].start);
        }
        let global = &self.program.globals[id];
        let Contents::Data { bytes, pointers, uninit } = &global.contents else {
            let address = FIRST_UNKNOWN + self.shift + id.index() as u64 * UNKNOWN_STRIDE;
            return if address < LAST_UNKNOWN { Ok(address) } else { Err(End::Exhausted) };
        };
        let index = self.allocate_global(id)?;
        self.steps += global.size / BYTES_PER_STEP + pointers.len() as u64;
        let block = &mut self.memory.blocks[index];
        block.fill(0..global.size, Value::of(0));
        for (offset, &byte) in (0..global.size).zip(bytes) {
            block.write(offset, 1, Value::of(byte.into()));
        }
        for range in uninit {
            block.fill(range.clone(), Value::UNINIT);
        }
        block.read_only = global.read_only;
        for &(offset, target, addend) in pointers {
            let address = self.value(target)?.bits.wrapping_add_signed(addend.into());
            let size = self.program.target.pointer_size;
            self.memory.blocks[index].write(offset, size, Value::of(address));
        }
        Ok(self.memory.blocks[index].start)
    }

    fn allocate_global(&mut self, id: GlobalId) -> Result<usize, End> {
        let global = &self.program.globals[id];
        let index = self.memory.allocate(Allocator::Static, global.size, global.align);
        self.globals.insert(id, index.ok_or(End::Exhausted)?);
        index.ok_or(End::Exhausted)
    }

    fn blockless_global_at(&self, address: u64) -> Option<(GlobalId, u64)> {
        let distance =
            address.checked_sub(FIRST_UNKNOWN + self.shift).filter(|_| address < LAST_UNKNOWN)?;
        let id = GlobalId::new((distance / UNKNOWN_STRIDE) as usize);
        self.program.globals.is_valid(id).then_some((id, distance % UNKNOWN_STRIDE))
    }

    /// Why the memory at `address` cannot be accessed, if it belongs to a global with no block.
    pub(super) fn unknown_global_at(&self, address: u64) -> Option<Text> {
        let (id, _) = self.blockless_global_at(address)?;
        Some(self.program.globals[id].why_unknown())
    }

    /// The global or function that `address` points into, and how far.
    fn static_target(&self, address: u64) -> Result<Option<(Operand, i64)>, ()> {
        if let Some(function) = self.function_at(address) {
            return Ok(Some((Operand::Function(function), 0)));
        }
        if let Some((id, offset)) = self.blockless_global_at(address) {
            let is_blockless = !matches!(self.program.globals[id].contents, Contents::Data { .. });
            return Ok(is_blockless.then_some((Operand::Global(id), offset as i64)));
        }
        let Some(index) = self.memory.nearest(address) else { return Ok(None) };
        let (&id, _) = self.globals.iter().find(|&(_, &block)| block == index).ok_or(())?;
        let offset = address.wrapping_sub(self.memory.blocks[index].start);
        Ok(Some((Operand::Global(id), offset as i64)))
    }
}

/// Runs the initialiser of a global, and gives the data that it wrote.
///
/// Pointers are told from integers by running twice, with the blocks at different addresses.
pub fn compute_contents(
    program: &Program,
    id: GlobalId,
    initialiser: FunctionId,
) -> Option<Contents> {
    let run = |shifted: bool| {
        let mut machine = Machine::new(program, INITIALISER_STEPS);
        if shifted {
            machine.shift_addresses();
        }
        let index = machine.allocate_global(id).ok()?;
        let mut environment = Decided(true);
        let run = machine.run(initialiser, &[Operand::Global(id)], &mut environment);
        let is_exact = matches!(run.end, End::Returned(_)) && !run.approximate && environment.0;
        is_exact.then_some((machine, index))
    };
    let (machine, index) = run(false)?;
    let (shifted, shifted_index) = run(true)?;
    let (block, twin) = (&machine.memory.blocks[index], &shifted.memory.blocks[shifted_index]);

    let pointer_size = program.target.pointer_size;
    let (mut bytes, mut pointers) = (Vec::new(), Vec::new());
    let mut uninit: Vec<std::ops::Range<u64>> = Vec::new();
    while (bytes.len() as u64) < block.size {
        let offset = bytes.len() as u64;
        let byte = block.read(offset, 1);
        if offset + u64::from(pointer_size) <= block.size {
            let (word, other) = (block.read(offset, pointer_size), twin.read(offset, pointer_size));
            let target = machine.static_target(word.bits as u64);
            if word.uninit == 0 && word != other && target != Ok(None) {
                let target = target.ok()??;
                (shifted.static_target(other.bits as u64) == Ok(Some(target))).then_some(())?;
                pointers.push((offset, target.0, target.1));
                bytes.resize(bytes.len() + usize::from(pointer_size), 0);
                continue;
            }
        }
        if byte.guessed || byte != twin.read(offset, 1) {
            return None;
        }
        match uninit.last_mut() {
            _ if byte.uninit == 0 => {}
            Some(range) if range.end == offset => range.end += 1,
            _ => uninit.push(offset..offset + 1),
        }
        bytes.push(byte.bits as u8);
    }
    Some(Contents::Data { bytes, pointers, uninit })
}

/// Notes whether a run left nothing open.
struct Decided(bool);

impl Environment for Decided {
    fn choose(&mut self, _site: Site, _kind: ChoiceKind, _count: usize) -> usize {
        self.0 = false;
        0
    }

    fn input(&mut self, _site: Site, _size: u8) -> u128 {
        self.0 = false;
        0
    }
}
