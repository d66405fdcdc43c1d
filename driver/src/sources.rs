//! Ties items and spans to the program's tables of source functions and files.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{Language, Origin, Program, SourceFunction, SourceFunctionId, SpanId, Text};

use crate::api::Api;
use crate::contracts;
use crate::model::{DefId, Span};
use crate::store::{SiteKind, Store};

#[derive(Default)]
pub struct Sources {
    functions: FxHashMap<DefId, SourceFunctionId>,
    user_files: FxHashSet<Text>,
    model_files: FxHashSet<Text>,
}

impl Sources {
    /// Adds every function of the selected crates to the program's list.
    pub(crate) fn new(api: &Api, program: &mut Program) -> Sources {
        let store = api.store;
        let user_files =
            store.selected().into_iter().flat_map(|krate| store.files(krate)).collect();
        let mut sources = Sources {
            functions: FxHashMap::default(),
            user_files,
            model_files: store.files(store.models()),
        };
        // A library and its tests are two crates that are made of the same functions. Within one
        // crate, a macro may write several that have one name and one place.
        let (mut known, mut counts) = (FxHashMap::default(), FxHashMap::<_, u32>::default());
        let mut add = |sources: &Sources, program: &mut Program, krate, name: Text, span: Span| {
            let count = counts.entry((krate, name.clone(), span.clone())).or_default();
            *count += 1;
            *known.entry((name.clone(), span.clone(), *count)).or_insert_with(|| {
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
            })
        };
        let checkers = api.checkers();
        for &def in &api.functions {
            let (name, span) = (contracts::shown_name(store, def), sources.own_span(store, def));
            let id = add(&sources, program, store.crate_of(def), name.into(), span);
            let function = &mut program.source_functions[id];
            function.checked |= api.is_checked(def) && !checkers.contains(&def);
            function.exported |= api.is_exported(def) && !checkers.contains(&def);
            if (function.checked || store.holds_unsafe_code(def)) && function.gap.is_none() {
                function.gap = store.body(def).err();
            }
            sources.functions.insert(def, id);
        }
        for krate in store.selected() {
            for site in store.unsafe_sites(krate) {
                let is_own = sources.user_files.contains(&site.span.file);
                let outer = site.parent.filter(|_| !is_own).map(|it| sources.own_span(store, it));
                let id =
                    add(&sources, program, krate, site.name.into(), outer.unwrap_or(site.span));
                let function = &mut program.source_functions[id];
                function.checked = true;
                let is_judged =
                    api.thread_safety(site.def).is_some() || api.relying_on(site.def).is_some();
                if matches!(site.kind, SiteKind::Impl) && is_judged {
                    sources.functions.insert(site.def, id);
                } else {
                    function.gap = Some(why_unchecked(site.kind).into());
                }
            }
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
        let path = Path::new(&*span.file);
        // A model is none of the user's files. Its name says what kind of choice it makes.
        let name = path.file_name().filter(|_| self.model_files.contains(&span.file));
        let file = program.add_file(name.map_or(path, Path::new), origin);
        let (start, end) = (span.start, span.end);
        program.add_span(shapecheck_ir::Span { file, start, end, function, inlined_at: None })
    }
}

fn why_unchecked(kind: SiteKind) -> &'static str {
    match kind {
        SiteKind::Impl => "that it keeps the promise of its trait is not checked",
        SiteKind::Macro => "what it expands to is checked only in the crates that use it",
        SiteKind::Assembly => "assembly is not read",
        SiteKind::Namesake => "another item has the same path, so its code could not be read",
    }
}
