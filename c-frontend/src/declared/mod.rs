//! What users declare about functions that have no source, and about hooks behind function pointers.
//!
//! Each call of one becomes a call of a body that is written from its declaration, and that starts by
//! listing the declaration as an assumption. This works on the IR, so it serves callers in Rust too.

mod behaviour;
mod body;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shapecheck_ir::{
    Address, Allocator, Body, FunctionId, Op, Operand, Program, Reg, Terminator, Type, TypeKind,
};

use self::behaviour::Behaviour;
use self::body::Signature;

/// The numbers of `Allocator::Custom` that neither the driver nor the models use.
const ALLOCATORS: std::ops::Range<u8> = 1..200;

#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// By symbol, by the name of a global function pointer, or by `STRUCT.FIELD`.
    behaviours: BTreeMap<String, Behaviour>,
    allocators: Vec<String>,
}

impl Declarations {
    /// Adds a table of declarations, each of which replaces an earlier one of its name.
    pub fn add(&mut self, table: &serde_json::Value) -> Result<(), String> {
        let table = table.as_object().ok_or("`functions` must be a table")?;
        for (name, value) in table {
            let behaviour = Behaviour::read(name, value)
                .map_err(|cause| format!("the declaration of `{name}` is wrong: {cause}"))?;
            if let Some(allocator) = &behaviour.allocator
                && !self.allocators.contains(allocator)
            {
                self.allocators.push(allocator.clone());
            }
            self.behaviours.insert(name.clone(), behaviour);
        }
        match self.allocators.len() <= ALLOCATORS.len() {
            true => Ok(()),
            false => Err(format!("`functions` names more than {} allocators", ALLOCATORS.len())),
        }
    }

    /// Call this once all code is in `program`, and before the clean-up passes.
    pub fn apply(&self, program: &mut Program, assume_malloc_succeeds: bool) {
        if self.behaviours.is_empty() {
            return;
        }
        let write = |program: &mut Program, name: &str, signature: &Signature| {
            let behaviour = &self.behaviours[name];
            let allocator = self.allocator(behaviour);
            body::write(program, name, behaviour, allocator, signature, assume_malloc_succeeds)
        };
        let mut written: BTreeMap<(&str, Signature), FunctionId> = BTreeMap::new();
        for caller in program.functions.keys().collect::<Vec<_>>() {
            let Some(mut body) = program.functions[caller].body.take() else { continue };
            let sources = sources_of_registers(&body);
            for block in body.blocks.values_mut() {
                let Terminator::Call { dest, callee, args, .. } = &mut block.terminator else {
                    continue;
                };
                let Some(name) = self.name_of(program, &sources, *callee) else { continue };
                let size = |arg: &Operand| match *arg {
                    Operand::Reg(reg) => body.registers[reg].size,
                    _ => program.target.pointer_size,
                };
                let result = dest.map(|dest| body.registers[dest].size);
                let signature = Signature { params: args.iter().map(size).collect(), result };
                let function = written.entry((name, signature)).or_insert_with_key(|key| {
                    let function = program.declare_function(name);
                    program.functions[function].body = Some(write(program, name, &key.1));
                    function
                });
                *callee = Operand::Function(*function);
            }
            program.functions[caller].body = Some(body);
        }

        // A function may also be called through its address, as a destructor is.
        for function in program.functions.keys().collect::<Vec<_>>() {
            let symbol = program.functions[function].symbol.clone().unwrap_or_default();
            let declared = self.behaviours.get(&*symbol);
            if let (Some(behaviour), None) = (declared, &program.functions[function].body) {
                let called = written.keys().find(|(name, _)| **name == *symbol);
                let guessed = || Signature::least(behaviour, program.target.pointer_size);
                let signature = called.map_or_else(guessed, |(_, signature)| signature.clone());
                program.functions[function].body = Some(write(program, &symbol, &signature));
            }
        }
    }

    fn allocator(&self, behaviour: &Behaviour) -> Allocator {
        let name = behaviour.allocator.as_ref().filter(|name| *name != "malloc");
        let found = ALLOCATORS.zip(&self.allocators).find(|(_, each)| Some(*each) == name);
        found.map_or(Allocator::Malloc, |(number, _)| Allocator::Custom(number))
    }

    /// The declaration that a call of `callee` falls under.
    fn name_of(&self, program: &Program, sources: &Sources, callee: Operand) -> Option<&str> {
        let declared = |name: &str| self.behaviours.get_key_value(name).map(|(name, _)| &**name);
        let copies = std::iter::successors(Some(callee), |operand| match operand {
            Operand::Reg(reg) => match sources.get(reg)? {
                Source::Copy(original) => Some(*original),
                Source::Load(_) | Source::Other => None,
            },
            _ => None,
        });
        let from = match copies.take(sources.len() + 1).last()? {
            Operand::Function(id) => return declared(program.functions[id].symbol.as_ref()?),
            Operand::Reg(reg) => match sources.get(&reg)? {
                Source::Load(from) => from,
                Source::Copy(_) | Source::Other => return None,
            },
            _ => return None,
        };
        let pointee = from.access.pointee.map(|ty| &program.types[ty]);
        match (pointee.and_then(|ty| field_at(program, ty, from.access.offset)), from.base) {
            (Some((record, field)), _) => {
                declared(&format!("{record}.{field}")).or_else(|| declared(&format!("*.{field}")))
            }
            (None, Operand::Global(id)) if from.offset == 0 => declared(&program.globals[id].name),
            (None, _) => None,
        }
    }
}

enum Source {
    Load(Address),
    Copy(Operand),
    /// Anything else, or more than one thing.
    Other,
}

type Sources = FxHashMap<Reg, Source>;

fn sources_of_registers(body: &Body) -> Sources {
    let mut sources: Sources = body.params.iter().map(|&param| (param, Source::Other)).collect();
    for block in body.blocks.values() {
        let assigned = block.insts.iter().filter_map(|inst| match &inst.op {
            Op::Load { dest, from } => Some((*dest, Source::Load(from.clone()))),
            Op::Assign { dest, value } => Some((*dest, Source::Copy(*value))),
            op => Some((op.dest()?, Source::Other)),
        });
        let returned = match block.terminator {
            Terminator::Call { dest: Some(dest), .. } => Some((dest, Source::Other)),
            _ => None,
        };
        for (dest, source) in assigned.chain(returned) {
            sources.entry(dest).and_modify(|known| *known = Source::Other).or_insert(source);
        }
    }
    sources
}

/// The innermost struct that has a pointer at `offset` of `ty`, and the name of that field.
fn field_at<'p>(program: &'p Program, ty: &'p Type, offset: u64) -> Option<(&'p str, &'p str)> {
    match &ty.kind {
        TypeKind::Record(fields) => {
            let mut holders = fields.iter().filter(|field| {
                (field.offset..field.offset + program.types[field.ty].size).contains(&offset)
            });
            // Which member of a union is meant is not known.
            let field = holders.next().filter(|_| holders.next().is_none())?;
            match &program.types[field.ty] {
                Type { kind: TypeKind::Pointer, .. } => {
                    Some((ty.name.strip_prefix("struct ").unwrap_or(&ty.name), &field.name))
                }
                inner => field_at(program, inner, offset - field.offset),
            }
        }
        TypeKind::Array { element, .. } => {
            let element = &program.types[*element];
            field_at(program, element, offset.checked_rem(element.size)?)
        }
        TypeKind::Scalar | TypeKind::Pointer | TypeKind::Opaque => None,
    }
}
