//! Contracts in concrete runs: which cells a checker has claimed, and why it failed.

use rustc_hash::FxHashSet;
use shapecheck_ir::{Fault, Role, SpanId, Text, TypeId, TypeKind, Violation};

use super::{End, Failure, Machine};

/// A block and an offset in it.
type Cell = (usize, u64);

/// The contract that is being computed.
#[derive(Default)]
pub(super) struct Contract {
    /// The calls that lead to it, and then the contract itself.
    stack: Vec<SpanId>,
    pub claimed: FxHashSet<Cell>,
    latest: Option<Cell>,
    /// What the first checker to fail objected to.
    objection: Option<(Text, Option<usize>)>,
}

impl Contract {
    pub fn at(stack: Vec<SpanId>) -> Contract {
        Contract { stack, ..Contract::default() }
    }
}

impl Machine<'_> {
    pub(super) fn claim(&mut self, cell: Cell) -> Result<(), End> {
        let Some(contract) = &mut self.contract else { return Ok(()) };
        let reached_by = contract.latest.replace(cell);
        if contract.claimed.insert(cell) {
            return Ok(());
        }
        let why =
            format!("`{}` comes to {} a second time", self.function_name(), self.describe(cell));
        Err(self.broken("a contract".into(), Some((why.into(), reached_by.map(|cell| cell.0)))))
    }

    /// Without a cell of its own to blame, a rule blames the link that led to it.
    pub(super) fn refute(&mut self, cell: Option<Cell>) {
        let cell = cell.or(self.contract.as_ref().and_then(|contract| contract.latest));
        let what = cell.map_or("its arguments".to_owned(), |cell| self.describe(cell));
        let why = format!("`{}` rejects {what}", self.function_name());
        let is_sweep = self.program.functions[self.position().0].role != Role::Definition;
        if let Some(contract) = &mut self.contract {
            // The pointer that a search did not find is at fault, not the place where it gave up.
            contract.objection.take_if(|_| is_sweep);
            contract.objection.get_or_insert((why.into(), cell.map(|cell| cell.0)));
        }
    }

    pub(super) fn end_contract(&mut self, holds: bool, subject: &Text) -> Result<(), End> {
        let objection = self.contract.as_mut().and_then(|contract| contract.objection.take());
        let result = if holds { Ok(()) } else { Err(self.broken(subject.clone(), objection)) };
        self.contract = None;
        result
    }

    /// A fault inside a checker is a fault of the structure, not of the checker.
    pub(super) fn fault_in_contract(&self, fault: &Fault, block: Option<usize>) -> Option<End> {
        let link = self.contract.as_ref()?.latest;
        let link = link.map_or(String::new(), |cell| format!(" after {}", self.describe(cell)));
        let why =
            format!("`{}` meets a {}{link}", self.function_name(), fault.headline(self.program));
        Some(self.broken("a contract".into(), Some((why.into(), block))))
    }

    fn broken(&self, subject: Text, objection: Option<(Text, Option<usize>)>) -> End {
        let (why, block) = objection.unzip();
        let block = block.flatten().map(|index| &self.memory.blocks[index]);
        End::Faulted(Box::new(Failure {
            block: None,
            beyond: Vec::new(),
            fault: Violation::Contract { subject, why }.into(),
            stack: self
                .contract
                .as_ref()
                .map_or_else(|| self.stack(), |contract| contract.stack.clone()),
            created: block.and_then(|block| block.created),
            ended: block.and_then(|block| block.ended),
            culprit: None,
        }))
    }

    fn function_name(&self) -> &str {
        let place = self.place().and_then(|span| self.program.spans[span].function);
        let function = &self.program.functions[self.position().0];
        place
            .or(function.source)
            .map_or(&function.name, |source| &self.program.source_functions[source].name)
    }

    /// "the `prev` of a `struct node`".
    fn describe(&self, (block, offset): Cell) -> String {
        let Some(ty) = self.memory.blocks[block].ty else {
            return format!("the cell at offset {offset}");
        };
        let name = &self.program.types[ty].name;
        match self.field_path(ty, offset) {
            path if path.is_empty() => format!("a `{name}`"),
            path => format!("the `{}` of a `{name}`", path.join(".")),
        }
    }

    fn field_path(&self, ty: TypeId, offset: u64) -> Vec<&str> {
        let types = &self.program.types;
        let TypeKind::Record(fields) = &types[ty].kind else { return Vec::new() };
        // An enum with no fields is its tag.
        if matches!(&fields[..], [only] if &*only.name == shapecheck_ir::DISCRIMINANT) {
            return Vec::new();
        }
        let field = fields
            .iter()
            .find(|field| (field.offset..field.offset + types[field.ty].size).contains(&offset));
        field.map_or(Vec::new(), |field| {
            [vec![&*field.name], self.field_path(field.ty, offset - field.offset)].concat()
        })
    }
}
