//! Ties items and spans to the program's tables of source functions and files.

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{Language, Origin, Program, SourceFunction, SourceFunctionId, SpanId, Text};

use crate::contracts;
use crate::model::{DefId, Span};
use crate::store::Store;
use crate::survey::Survey;

#[derive(Default)]
pub struct Sources {
    functions: FxHashMap<DefId, SourceFunctionId>,
    user_files: FxHashSet<Text>,
}

impl Sources {
    /// Adds every function of the selected crates to the program's list.
    pub(crate) fn new(survey: &Survey, program: &mut Program) -> Sources {
        let store = survey.store;
        let user_files =
            store.selected().into_iter().flat_map(|krate| store.files(krate)).collect();
        let mut sources = Sources { functions: FxHashMap::default(), user_files };
        // A library and its tests are two crates that are made of the same functions.
        let mut known = FxHashMap::default();
        let checkers = survey.checkers();
        for &def in &survey.functions {
            let (name, span) =
                (Text::from(contracts::shown_name(store, def)), sources.own_span(store, def));
            let id = *known.entry((name.clone(), span.clone())).or_insert_with(|| {
                let span = sources.span(program, &span, Some(program.source_functions.next_key()));
                let language = Language::Rust;
                program.source_functions.push(SourceFunction {
                    name,
                    language,
                    span,
                    checked: false,
                    exported: false,
                    gap: None,
                })
            });
            let function = &mut program.source_functions[id];
            function.checked |= survey.is_checked(def) && !checkers.contains(&def);
            function.exported |= survey.is_exported(def) && !checkers.contains(&def);
            if function.checked {
                function.gap = store.body(def).err();
            }
            sources.functions.insert(def, id);
        }
        sources
    }

    /// The item's span or, if another crate's macro wrote it, the nearest that is the user's.
    pub(crate) fn own_span(&self, store: &Store, def: DefId) -> Span {
        let ancestors = std::iter::successors(Some(def), |&def| store.parent(def));
        let mut spans = ancestors.map(|def| store.item(def).span.clone());
        spans
            .find(|span| self.user_files.contains(&span.file))
            .unwrap_or_else(|| store.item(def).span.clone())
    }

    /// The user's function that answers for the code of `def`: itself, or a closure's parent.
    pub fn function(&self, store: &Store, mut def: DefId) -> Option<SourceFunctionId> {
        while store.is_anonymous(def) {
            def = store.parent(def)?;
        }
        self.functions.get(&def).copied()
    }

    pub fn span(
        &self,
        program: &mut Program,
        span: &Span,
        function: Option<SourceFunctionId>,
    ) -> SpanId {
        let origin =
            if self.user_files.contains(&span.file) { Origin::User } else { Origin::Library };
        let file = program.add_file(&*span.file, origin);
        let (start, end) = (span.start, span.end);
        program.add_span(shapecheck_ir::Span { file, start, end, function, inlined_at: None })
    }
}
