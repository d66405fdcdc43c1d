//! Ties items and spans to the program's tables of source functions and files.

use rustc_hash::FxHashMap;
use shapecheck_ir::{Origin, Program, SourceFunctionId, SpanId};

use crate::model::{DefId, Span};
use crate::store::Store;

#[derive(Default)]
pub struct Sources {
    functions: FxHashMap<DefId, SourceFunctionId>,
}

impl Sources {
    /// The user's function that answers for the code of `def`: itself, or a closure's parent.
    pub fn function(&self, _store: &Store, def: DefId) -> Option<SourceFunctionId> {
        self.functions.get(&def).copied()
    }

    pub fn span(
        &self,
        program: &mut Program,
        span: &Span,
        function: Option<SourceFunctionId>,
    ) -> SpanId {
        let file = program.add_file(&*span.file, Origin::Library);
        let (start, end) = (span.start, span.end);
        program.add_span(shapecheck_ir::Span { file, start, end, function, inlined_at: None })
    }
}
