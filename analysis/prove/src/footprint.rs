//! Shows a callee only those fields of a record of buffers that it has been seen to use.
//!
//! A method of one `Vec` in a struct would otherwise carry all the others through its loops. Guarantees that a call
//! which touches a hidden field, or asks what a block reaches, is analysed again with that field in sight.

use rustc_hash::FxHashSet;
use shapecheck_ir::FunctionId;
use shapecheck_logic::{Block, Cell, Reachability, State, Var};

use super::access::Place;
use super::calls::{Call, CallSite, Ends};
use super::product::Beside;
use super::{Prover, Stop};

/// The offsets of the fields that each callee has needed.
pub(super) type Footprints = FxHashSet<(FunctionId, u64)>;

impl Prover<'_> {
    pub(super) fn call_on_footprint(
        &mut self,
        state: State,
        call: &Call,
        site: &CallSite<'_>,
    ) -> Result<Ends, Stop> {
        loop {
            let cells = self.cells_to_hide(call, &state);
            if cells.is_empty() {
                return self.call_by_summary(state, call, &Beside::default(), site);
            }
            let (mut shown, hidden) = (state.clone(), Vec::from_iter(cells.iter().map(|it| it.1)));
            shown.hide(&cells);
            let ends = self.call_by_summary(shown, call, &Beside::default(), site);
            let ends = ends.and_then(|mut ends| {
                let lost = ends.iter_mut().filter_map(|end| end.2.unhide(&hidden).err());
                self.ask_for(lost.collect()).map(|()| ends)
            });
            let needs = ends.as_ref().err().into_iter().flat_map(|stop| &stop.needs);
            let known = self.footprints.len();
            self.footprints
                .extend(needs.filter(|it| hidden.contains(it)).map(|&it| (call.callee, it)));
            if self.footprints.len() == known {
                return ends;
            }
        }
    }

    /// Each as its block and its offset.
    fn cells_to_hide(&self, call: &Call, state: &State) -> Vec<(Var, u64)> {
        let Call { callee, ref args, names_globals } = *call;
        // What a caller's code does meanwhile is mostly to find the value locked.
        let least = if self.program.functions[callee].role.is_operation() { 1 } else { 2 };
        let holds_buffer = |cell: &&Cell| {
            let target = state.address_in(&cell.value).and_then(|var| state.block(var));
            cell.value.is_hidden()
                || cell.value.terms().len() == 1
                    && target.is_some_and(|it| it.is_live() && it.is_buffer())
        };
        let is_record = |block: &Block| {
            block.is_live()
                && !block.is_array()
                && block.cells.iter().filter(holds_buffer).count() >= least
                && self.guide.links(block.ty).is_empty()
        };
        let is_plain = self.expects_arrays && !self.is_checking && !self.is_running(callee);
        if !is_plain || !state.blocks.iter().any(|entry| is_record(&entry.1)) {
            return Vec::new();
        }
        let passed = args.iter().filter_map(|arg| state.address_in(arg.2.as_ref()?));
        let globals = state.blocks.iter().map(|entry| entry.0);
        let globals = globals.filter(|var| names_globals && var.index().is_none());
        let reach = state.reach(passed.chain(globals), Reachability::Maybe, &self.grammar);
        let reached = state.blocks.iter().zip(reach.blocks).filter(|it| it.1).map(|it| it.0);
        let mut cells = Vec::new();
        for (var, block) in reached.filter(|entry| is_record(&entry.1)) {
            let is_spare = |cell: &&Cell| {
                cell.size == state.pointer_size
                    && !cell.value.is_hidden()
                    && !self.footprints.contains(&(callee, cell.offset))
            };
            cells.extend(block.cells.iter().filter(is_spare).map(|cell| (*var, cell.offset)));
        }
        cells
    }

    pub(super) fn require_in_sight(&self, state: &State, place: &Place) -> Result<(), Stop> {
        let block = place.block(state);
        let is_touched = |cell: &&Cell| {
            block.is_array() || place.start < cell.end() && cell.offset < place.start + place.length
        };
        self.ask_for(block.hidden_cells().filter(is_touched).map(offset_in_mark).collect())
    }

    /// For what follows the pointers of a block without loading them.
    pub(super) fn require_all_in_sight(&self, state: &State) -> Result<(), Stop> {
        let cells = state.blocks.iter().flat_map(|entry| entry.1.hidden_cells());
        self.ask_for(cells.map(offset_in_mark).collect())
    }

    fn ask_for(&self, needs: Vec<u64>) -> Result<(), Stop> {
        match needs.is_empty() {
            true => Ok(()),
            false => Err(Stop { needs, ..self.stop("it uses a field that it was not shown") }),
        }
    }
}

fn offset_in_mark(cell: &Cell) -> u64 {
    cell.value.constant as u64
}
