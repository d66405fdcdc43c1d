//! Starts and ends the lives of variables, on every way into and out of their blocks.
//!
//! An object lives from the entry of its block, wherever it is declared. So the code for entering
//! a block, and for each jump, is left empty until all that the block declares is known.

use rucc_sema::DeclId;
use rustc_hash::FxHashSet;
use shapecheck_ir::{Allocator, BlockId, Op, Operand, SlotId, SpanId, Terminator};

use super::{Lowerer, label_address};

pub type AnchorId = usize;

#[derive(Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    current: Option<usize>,
    anchors: Vec<Anchor>,
    jumps: Vec<Jump>,
    /// The automatic objects that are mentioned, other than to discard them.
    pub used: FxHashSet<DeclId>,
}

struct Scope {
    parent: Option<Point>,
    slots: Vec<SlotId>,
    finalisers: Vec<Finaliser>,
}

/// What must be undone on leaving the part of a block that follows a declaration.
#[derive(Clone, Copy)]
pub enum Finaliser {
    /// The `cleanup` attribute: a function, and the address to give it.
    Call(DeclId, Operand),
    /// The block of a variable-length array.
    Release(Operand),
}

/// A place in a scope, after this many of its finalisers.
#[derive(Clone, Copy)]
struct Point {
    scope: usize,
    finalisers: usize,
}

/// A target of jumps.
struct Anchor {
    block: BlockId,
    point: Option<Point>,
}

struct Jump {
    block: BlockId,
    span: SpanId,
    from: Option<Point>,
    to: Destination,
}

enum Destination {
    Anchor(AnchorId),
    /// The label whose address this is.
    Computed(Operand),
}

impl Scopes {
    fn here(&self) -> Option<Point> {
        self.current.map(|scope| Point { scope, finalisers: self.scopes[scope].finalisers.len() })
    }

    /// The point and those that enclose it, innermost first.
    fn path(&self, point: Option<Point>) -> Vec<Point> {
        std::iter::successors(point, |point| self.scopes[point.scope].parent).collect()
    }

    pub fn add_slot(&mut self, slot: SlotId) {
        if let Some(scope) = self.current {
            self.scopes[scope].slots.push(slot);
        }
    }

    pub fn add_finaliser(&mut self, finaliser: Finaliser) {
        if let Some(scope) = self.current {
            self.scopes[scope].finalisers.push(finaliser);
        }
    }
}

impl Lowerer<'_, '_> {
    pub fn in_scope(&mut self, lower: impl FnOnce(&mut Self)) {
        let (entry, entry_span) = (self.builder.current(), self.builder.span);
        let inside = self.builder.block();
        let (outer, scope) = (self.scopes.current, self.scopes.scopes.len());
        let parent = self.scopes.here();
        self.scopes.scopes.push(Scope { parent, slots: Vec::new(), finalisers: Vec::new() });
        self.scopes.current = Some(scope);
        self.builder.switch_to(inside);
        lower(self);
        if let Some(end) = self.scopes.here() {
            self.leave(end);
        }
        self.scopes.current = outer;

        let (exit, exit_span) = (self.builder.current(), self.builder.span);
        self.builder.switch_to(entry);
        self.builder.span = entry_span;
        self.enter(scope);
        self.builder.jump(inside);
        self.builder.switch_to(exit);
        self.builder.span = exit_span;
    }

    fn enter(&mut self, scope: usize) {
        for &slot in &self.scopes.scopes[scope].slots {
            self.builder.emit(Op::Enter(slot));
        }
    }

    fn leave(&mut self, point: Point) {
        self.finalise(point, 0);
        for &slot in self.scopes.scopes[point.scope].slots.iter().rev() {
            self.builder.emit(Op::Leave(slot));
        }
    }

    /// Runs the finalisers before `point`, last first, until `keep` are left.
    fn finalise(&mut self, point: Point, keep: usize) {
        for index in (keep..point.finalisers).rev() {
            match self.scopes.scopes[point.scope].finalisers[index] {
                Finaliser::Release(pointer) => {
                    let allocator = Allocator::Stack;
                    self.builder.emit(Op::Free { pointer, allocator, layout: None });
                }
                Finaliser::Call(function, object) => {
                    let callee = self.linker.address_of(self.item(function));
                    let shape = super::CallShape::of(self.unit, self.tast[function].ty);
                    let dest = shape.result.map(|size| self.builder.register(size));
                    self.builder.call(dest, callee, vec![object], None);
                }
            }
        }
    }

    pub fn leave_all_scopes(&mut self) {
        for point in self.scopes.path(self.scopes.here()) {
            self.leave(point);
        }
    }

    pub fn anchor(&mut self) -> AnchorId {
        self.scopes.anchors.push(Anchor { block: self.builder.block(), point: None });
        self.scopes.anchors.len() - 1
    }

    /// The anchor's block, for a jump that stays in one scope.
    pub fn block_of(&self, anchor: AnchorId) -> BlockId {
        self.scopes.anchors[anchor].block
    }

    /// Puts the anchor here, and falls into it.
    pub fn arrive(&mut self, anchor: AnchorId) {
        self.scopes.anchors[anchor].point = self.scopes.here();
        let block = self.block_of(anchor);
        self.builder.jump(block);
        self.builder.switch_to(block);
    }

    /// A block that leads from here to the anchor.
    pub fn edge_to(&mut self, anchor: AnchorId) -> BlockId {
        self.edge(Destination::Anchor(anchor))
    }

    pub fn computed_edge(&mut self, address: Operand) -> BlockId {
        self.edge(Destination::Computed(address))
    }

    fn edge(&mut self, to: Destination) -> BlockId {
        let (block, span) = (self.builder.block(), self.builder.span);
        self.scopes.jumps.push(Jump { block, span, from: self.scopes.here(), to });
        block
    }

    pub fn finish_jumps(&mut self) {
        for jump in std::mem::take(&mut self.scopes.jumps) {
            self.builder.switch_to(jump.block);
            self.builder.span = jump.span;
            match jump.to {
                Destination::Anchor(anchor) => self.cross(jump.from, anchor),
                Destination::Computed(value) => self.dispatch(jump.from, value),
            }
        }
    }

    fn cross(&mut self, from: Option<Point>, anchor: AnchorId) {
        let Anchor { block, point } = self.scopes.anchors[anchor];
        let target = self.scopes.path(point);
        let mut entered = target.len();
        for point in self.scopes.path(from) {
            if let Some(common) = target.iter().position(|other| other.scope == point.scope) {
                self.finalise(point, target[common].finalisers);
                entered = common;
                break;
            }
            self.leave(point);
        }
        for point in target[..entered].iter().rev() {
            self.enter(point.scope);
        }
        self.builder.jump(block);
    }

    fn dispatch(&mut self, from: Option<Point>, value: Operand) {
        let mut labels: Vec<_> = self.labels.iter().map(|(&label, &to)| (label, to)).collect();
        labels.sort_unstable();
        let cases: Vec<_> =
            labels.iter().map(|&(label, _)| (label_address(label), self.builder.block())).collect();
        let default = self.builder.block();
        let size = self.word;
        self.builder.terminate(Terminator::Switch { value, size, cases: cases.clone(), default });
        for ((_, anchor), (_, block)) in labels.into_iter().zip(cases) {
            self.builder.switch_to(block);
            self.cross(from, anchor);
        }
        self.builder.switch_to(default);
        self.unsupported("a `goto` to an address that is no label of its function");
    }
}
