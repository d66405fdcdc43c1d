//! Resolves symbols among the units, the models and the rest of the program, and lowers what is
//! reached.

use std::collections::VecDeque;
use std::path::Path;

use rucc_sema::{DeclFlags, DeclId, DeclKind, Definition, Linkage, Visibility};
use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_ir::{
    Contents, FileId, FunctionBuilder, FunctionId, GlobalId, Language, Origin, Program,
    SourceFunction, SourceFunctionId, Span, SpanId, Terminator, TypeId,
};

use crate::effects::KnownEffects;
use crate::source_map::start_of_line;
use crate::{Models, Unit, lower, models};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The C is all there is: `main` is its root, and without one it is a library.
    pub standalone: bool,
    pub assume_malloc_succeeds: bool,
    /// The memory-safety rules of SV-COMP, which include the option above.
    pub sv_comp: bool,
    /// The target lacks the records of GNU/Linux. Where there is any C, its compiler says so.
    pub other_system: bool,
}

/// Gives a body to each function of `program` that a unit or a model defines, likewise for its
/// globals, and so on for all that those refer to. Lists the user's C functions.
pub fn link(program: &mut Program, units: &[Unit], models: Models, options: Options) {
    let functions = program.functions.values().map(|it| &it.symbol);
    let mut symbols = functions.chain(program.globals.values().map(|it| &it.symbol));
    if units.is_empty() && symbols.all(Option::is_none) {
        return;
    }
    let (units, foreign): (Vec<_>, Vec<_>) =
        units.iter().partition(|unit| unit.target() == program.target);
    for unit in foreign {
        let reason = "it is compiled for another size of pointer than the rest of the program";
        let path = &unit.map.files[0].path;
        list_unread(program, &path.file_name().unwrap_or_default().to_string_lossy(), path, reason);
    }
    let models = models.unit(units.first().copied(), program.target, options.other_system);
    let mut linker = Linker {
        observes_errno: false,
        program,
        options,
        first_model: units.len(),
        units: units.into_iter().chain(&models).collect(),
        symbols: FxHashMap::default(),
        conflicts: FxHashSet::default(),
        sources: FxHashMap::default(),
        functions: FxHashMap::default(),
        globals: FxHashMap::default(),
        strings: FxHashMap::default(),
        types: FxHashMap::default(),
        files: FxHashMap::default(),
        used_parameters: FxHashSet::default(),
        effects: KnownEffects::default(),
        in_contracts: FxHashSet::default(),
        pending: VecDeque::new(),
    };
    linker.observes_errno = linker.mentions_any(&models::ERRNO_FUNCTIONS);
    linker.collect_symbols();
    let exports = linker.list_functions();
    linker.request_undefined();
    linker.add_entry();
    linker.lower_pending();
    linker.add_exports(&exports);
    linker.add_spellings();
}

/// Lists code that could not be read as one unproved function, at the start of `path`.
pub fn list_unread(program: &mut Program, name: &str, path: &Path, reason: &str) {
    let file = program.add_file(path, Origin::User);
    let (place, function) = (start_of_line(1), Some(program.source_functions.next_key()));
    let (start, end) = (place.start, place.end);
    let span = program.add_span(Span { file, start, end, function, inlined_at: None });
    program.source_functions.push(SourceFunction {
        name: name.into(),
        language: Language::C,
        span,
        checked: true,
        exported: true,
        gap: Some(reason.into()),
    });
}

pub type UnitId = usize;

/// A declaration in one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub unit: UnitId,
    pub decl: DeclId,
}

/// Of two definitions of a symbol, the stronger is linked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// An `inline` definition in a system header, of a function that the library also holds.
    LibraryInline,
    Model,
    Inline,
    Weak,
    Tentative,
    Strong,
}

pub enum Pending {
    Function(FunctionId, Item),
    Global(GlobalId, Item),
}

pub struct Linker<'a> {
    pub program: &'a mut Program,
    pub options: Options,
    pub units: Vec<&'a Unit>,
    first_model: UnitId,
    /// Whether anything outside the models could read `errno`.
    pub observes_errno: bool,
    symbols: FxHashMap<String, (Strength, Item)>,
    /// Definitions whose symbol has another that is as strong.
    pub conflicts: FxHashSet<Item>,
    pub sources: FxHashMap<Item, SourceFunctionId>,
    pub functions: FxHashMap<Item, FunctionId>,
    pub globals: FxHashMap<Item, GlobalId>,
    pub strings: FxHashMap<Vec<u8>, GlobalId>,
    pub types: FxHashMap<(UnitId, rucc_types::TypeId), TypeId>,
    files: FxHashMap<(UnitId, usize), FileId>,
    /// The parameters that a lowered body does more than discard.
    pub used_parameters: FxHashSet<Item>,
    pub effects: KnownEffects,
    /// The functions that the conditions of contracts lead to.
    pub in_contracts: FxHashSet<Item>,
    pub pending: VecDeque<Pending>,
}

impl<'a> Linker<'a> {
    pub fn items(&self) -> impl Iterator<Item = Item> + use<'a> {
        self.units.clone().into_iter().enumerate().flat_map(|(id, unit)| {
            unit.tast.top_level().iter().map(move |&decl| Item { unit: id, decl })
        })
    }

    pub fn decl(&self, item: Item) -> &'a rucc_sema::Decl {
        &self.units[item.unit].tast[item.decl]
    }

    pub fn is_model(&self, unit: UnitId) -> bool {
        unit >= self.first_model
    }

    /// Whether anything outside the models refers to one of these functions.
    pub fn mentions_any(&self, symbols: &[&str]) -> bool {
        let is_wanted = |symbol: &str| symbols.contains(&symbol);
        self.units[..self.first_model].iter().any(|unit| unit.mentions(is_wanted))
            || self.program.functions.values().any(|it| it.symbol.as_deref().is_some_and(is_wanted))
    }

    /// Whether other programs can name this definition, which is in the user's source.
    pub fn is_visible(&self, item: Item) -> bool {
        self.strength(item) > Some(Strength::Inline)
            && self.decl(item).visibility != Some(Visibility::Hidden)
            && self.place(item).2 == Origin::User
    }

    /// The file and line of a definition.
    fn place(&self, item: Item) -> (&'a Path, u32, Origin) {
        let unit = self.units[item.unit];
        let (file, line) = unit.map.line_of(unit.tast.definition_span(item.decl).lo);
        (&unit.map.files[file].path, line, unit.origin_of(file))
    }

    fn strength(&self, item: Item) -> Option<Strength> {
        let decl = self.decl(item);
        let is_defined = match decl.kind {
            DeclKind::Function => decl.body.is_some() || decl.alias.is_some(),
            DeclKind::Object => decl.state != Definition::Declared,
            DeclKind::Type => false,
        };
        (is_defined && decl.linkage == Linkage::External).then(|| match () {
            () if self.is_model(item.unit) => Strength::Model,
            () if !decl.inline.emits() && self.place(item).2 == Origin::User => Strength::Inline,
            () if !decl.inline.emits() => Strength::LibraryInline,
            () if decl.flags.contains(DeclFlags::WEAK) => Strength::Weak,
            () if decl.state == Definition::Tentative => Strength::Tentative,
            () => Strength::Strong,
        })
    }

    fn collect_symbols(&mut self) {
        for item in self.items() {
            let Some(strength) = self.strength(item) else { continue };
            let symbol = self.units[item.unit].symbol(item.decl);
            match self.symbols.get(&symbol) {
                // A file that is compiled twice, as for a static and a shared library, is no clash.
                Some(&(Strength::Strong, other)) if strength == Strength::Strong => {
                    if self.place(other) != self.place(item) {
                        self.conflicts.extend([other, item]);
                    }
                }
                Some(&(other, _)) if other >= strength => {}
                _ => _ = self.symbols.insert(symbol, (strength, item)),
            }
        }
    }

    /// Why the body of a function that is defined cannot be lowered.
    fn gap(&self, item: Item) -> Option<String> {
        let unit = self.units[item.unit];
        match self.conflicts.contains(&item) {
            true => Some(format!("`{}` is defined in more than one file", unit.name(item.decl))),
            false => unit.unread.get(&item.decl).cloned(),
        }
    }

    /// Gives those that are exported.
    fn list_functions(&mut self) -> Vec<Item> {
        let mut exports = Vec::new();
        let (is_library, checkers) = (self.main().is_none(), self.checkers());
        // A function in a header is one function, however many units include it.
        let mut by_place = FxHashMap::default();
        for item in self.items() {
            let (unit, decl) = (self.units[item.unit], self.decl(item));
            let is_function = decl.body.is_some() && !unit.contracts.is_block(item.decl);
            if !is_function || self.place(item).2 != Origin::User {
                continue;
            }
            let name = unit.name(item.decl);
            let id = *by_place.entry((self.place(item), name)).or_insert_with(|| {
                let id = self.program.source_functions.next_key();
                let span = self.span(item.unit, unit.tast.definition_span(item.decl), Some(id));
                self.program.source_functions.push(SourceFunction {
                    name: name.into(),
                    language: Language::C,
                    span,
                    checked: false,
                    exported: false,
                    gap: None,
                })
            });
            self.sources.insert(item, id);
            let gap = self.gap(item).or_else(|| {
                decl.startup.after.map(|_| "it runs at exit, which is not modelled".to_owned())
            });
            let is_exported = is_library && !checkers.contains(&item) && self.is_visible(item);
            let source = &mut self.program.source_functions[id];
            source.checked |= !checkers.contains(&item);
            source.exported |= is_exported;
            source.gap = source.gap.take().or(gap.map(Into::into));
            exports.extend(is_exported.then_some(item));
        }
        exports
    }

    /// Asks for whatever the program already refers to and does not define.
    fn request_undefined(&mut self) {
        let functions = self.program.functions.values().filter(|function| function.body.is_none());
        let functions = functions.map(|function| (&function.symbol, DeclKind::Function));
        let globals = self.program.globals.values();
        let globals = globals.filter(|global| matches!(global.contents, Contents::Unknown(_)));
        let wanted: Vec<Item> = functions
            .chain(globals.map(|global| (&global.symbol, DeclKind::Object)))
            .filter_map(|(symbol, kind)| self.symbol(symbol.as_deref()?, kind))
            .collect();
        for item in wanted {
            self.address_of(item);
        }
    }

    pub fn lower_pending(&mut self) {
        while let Some(pending) = self.pending.pop_front() {
            match pending {
                Pending::Global(id, item) => self.define_global(id, item),
                Pending::Function(id, item) => {
                    let body = match self.gap(item) {
                        Some(reason) => self.unsupported_body(item, reason),
                        None => lower::function(self, item),
                    };
                    let function = &mut self.program.functions[id];
                    function.source = self.sources.get(&item).copied();
                    function.body = Some(body);
                }
            }
        }
    }

    fn unsupported_body(&mut self, item: Item, reason: String) -> shapecheck_ir::Body {
        let span = self.definition_span(item);
        let shape = lower::CallShape::of(self.units[item.unit], self.decl(item).ty);
        let mut builder = FunctionBuilder::new(shape.result, span);
        for size in shape.params {
            builder.param(size);
        }
        builder.terminate(Terminator::Unsupported(reason.into()));
        builder.finish()
    }

    pub fn symbol(&self, symbol: &str, kind: DeclKind) -> Option<Item> {
        let item = self.symbols.get(symbol).map(|&(_, item)| item);
        item.filter(|&item| self.decl(item).kind == kind)
    }

    pub fn main(&self) -> Option<Item> {
        self.symbol("main", DeclKind::Function).filter(|_| self.options.standalone)
    }

    /// The declaration that defines what `item` declares, if that is in C.
    pub fn definition(&self, item: Item) -> Option<Item> {
        let (unit, decl) = (self.units[item.unit], self.decl(item));
        let found = match decl.linkage {
            Linkage::External => self.symbol(&unit.symbol(item.decl), decl.kind)?,
            Linkage::Internal | Linkage::None => item,
        };
        let (unit, decl) = (self.units[found.unit], self.decl(found));
        match (decl.kind, decl.alias) {
            (DeclKind::Function, Some(alias)) => {
                let name = unit.string(alias);
                let mut decls = unit.tast.top_level().iter().copied();
                let decl =
                    decls.find(|&d| unit.tast[d].body.is_some() && unit.symbol(d) == name)?;
                Some(Item { decl, ..found })
            }
            (DeclKind::Function, None) => decl.body.map(|_| found),
            (_, alias) => alias.is_none().then_some(found),
        }
    }

    /// The address of a weak symbol that nothing in sight defines may be null.
    pub fn may_be_absent(&self, item: Item) -> bool {
        let flags = self.decl(item).flags;
        (flags.contains(DeclFlags::WEAK) || flags.contains(DeclFlags::WEAKREF))
            && self.definition(item).is_none()
    }

    pub fn address_of(&mut self, item: Item) -> shapecheck_ir::Operand {
        match self.decl(item).kind {
            DeclKind::Function => shapecheck_ir::Operand::Function(self.function(item)),
            DeclKind::Object | DeclKind::Type => shapecheck_ir::Operand::Global(self.global(item)),
        }
    }

    /// The function that `item` declares, which will get a body if C defines it.
    pub fn function(&mut self, item: Item) -> FunctionId {
        if let Some(&known) = self.functions.get(&item) {
            return known;
        }
        let unit = self.units[item.unit];
        let id = match self.decl(item).linkage {
            Linkage::External => self.program.function_for_symbol(&unit.symbol(item.decl)),
            _ => self.program.declare_function(unit.name(item.decl)),
        };
        self.functions.insert(item, id);
        if self.program.functions[id].body.is_none()
            && let Some(definition) = self.definition(item)
        {
            // The empty body marks it as asked for.
            self.program.functions[id].body = Some(shapecheck_ir::Body::default());
            self.pending.push_back(Pending::Function(id, definition));
        }
        id
    }

    pub fn definition_span(&mut self, item: Item) -> SpanId {
        let span = self.units[item.unit].tast.definition_span(item.decl);
        self.span(item.unit, span, self.sources.get(&item).copied())
    }

    pub fn span(
        &mut self,
        unit_id: UnitId,
        span: rucc_diag::Span,
        function: Option<SourceFunctionId>,
    ) -> SpanId {
        let unit = self.units[unit_id];
        let (index, line) = unit.map.line_of(span.lo);
        let origin = unit.origin_of(index);
        let add_file = || self.program.add_file(&unit.map.files[index].path, origin);
        let file = *self.files.entry((unit_id, index)).or_insert_with(add_file);
        let place = match origin {
            Origin::User => unit.map.locate(span),
            Origin::Library => start_of_line(line),
        };
        let (start, end) = (place.start, place.end);
        self.program.add_span(Span { file, start, end, function, inlined_at: None })
    }
}
