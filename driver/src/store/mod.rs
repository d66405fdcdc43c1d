//! Every crate of a build, read when first needed.
//!
//! This is the only module that knows what rustc prints. The rest of the driver sees the
//! [model](crate::model), so a linked compiler could take this module's place.

mod constants;
mod display;
mod hir;
mod index;
mod mir;
mod names;
mod sites;

use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_dump::{CrateCommand, Dump, Dumper, Inputs};
use shapecheck_ir::{Target, Text};

use self::hir::{Owner, Params, Scope};
use self::index::{Index, Namespace, split_path};
pub use self::sites::SiteKind;
use crate::model::{
    AggregateKind, Body, CrateId, DefId, Item, ItemKind, Rvalue, StatementKind, TraitRef, Ty,
    TyKind,
};
use crate::{Error, Invocation};

/// The source of a crate that stands in for `std`, `core` and `alloc`. `lib.rs` is its root.
///
/// It is compiled as edition 2024, with unstable features allowed, against the real std. Every path
/// into std, in any crate and in this one too, is looked up in this crate's modules and re-exports:
/// `core::ptr::NonNull` is its `ptr::NonNull`. Private modules of std need no counterpart. An item
/// that it lacks still has an id, whose kind is `ItemKind::Unknown`.
#[derive(Clone, Copy)]
pub struct ModelSource<'a> {
    pub files: &'a [(&'a str, &'a str)],
    /// A target's triple, and the dump for it. Since std is only known by name, it does not matter
    /// which release of rustc printed that.
    pub prepared: Option<(&'a str, &'static str)>,
}

const MODELS: CrateId = CrateId(0);

pub struct Store {
    target: Target,
    dumper: Dumper,
    crates: Vec<Crate>,
    defs: RefCell<Vec<DefKey>>,
    def_ids: RefCell<FxHashMap<DefKey, DefId>>,
    std_defs: RefCell<FxHashMap<(String, Namespace), DefId>>,
    params: RefCell<FxHashMap<DefId, Rc<Params>>>,
    items: RefCell<FxHashMap<DefId, Rc<Item>>>,
    bodies: RefCell<FxHashMap<DefId, Result<Rc<Body>, Text>>>,
    /// For each crate, its impls by their trait.
    impls: RefCell<FxHashMap<CrateId, Rc<ImplsByTrait>>>,
    exports: RefCell<FxHashMap<CrateId, Rc<FxHashMap<DefId, String>>>>,
    /// The items that have been named with lifetime arguments.
    seen_with_lifetimes: RefCell<FxHashSet<DefId>>,
    /// How many items are being converted, each for the sake of the one before.
    depth: std::cell::Cell<u32>,
}

type ImplsByTrait = FxHashMap<Option<DefId>, Vec<DefId>>;

struct Crate {
    name: Text,
    command: CrateCommand,
    selected: bool,
    dependencies: Vec<CrateId>,
    /// Its dump, if the binary carries that.
    prepared: Option<&'static str>,
    contents: OnceCell<Result<Contents, Text>>,
}

self_cell::self_cell! {
    struct Contents {
        owner: Dump,
        #[covariant]
        dependent: Index,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct DefKey {
    krate: CrateId,
    /// As rustc's `DefId`s have it, without the crate.
    path: Text,
    namespace: Namespace,
}

/// What a selected crate is compiled to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrateKind {
    Library,
    Binary,
    Tests,
}

impl Store {
    /// Dumps the selected crates. Gives none if no crate is selected.
    pub fn new(
        invocations: &[Invocation],
        models: ModelSource,
        scratch: &Path,
        target: Target,
    ) -> Result<Option<Store>, Error> {
        let mut crates = read_commands(invocations);
        let Some(first) = crates.iter().find(|krate| krate.selected) else { return Ok(None) };
        let dumper = Dumper::new(scratch, &first.command).map_err(Error::new)?;
        let command = first.command.for_models(&dumper.folder_for(models.files));
        let mut std = Crate::new("std", command, false);
        match models.prepared.filter(|it| Some(it.0) == dumper.target_of(&std.command)) {
            Some((_, text)) => std.prepared = Some(text),
            None => dumper.unpack(models.files).map_err(Error::new)?,
        }
        crates.insert(0, std);
        link_dependencies(&mut crates);
        let debug_variants: Vec<Crate> = crates.iter().filter_map(Crate::debug_variant).collect();
        crates.extend(debug_variants);

        let store = Store {
            target,
            dumper,
            crates,
            defs: RefCell::default(),
            def_ids: RefCell::default(),
            std_defs: RefCell::default(),
            params: RefCell::default(),
            items: RefCell::default(),
            bodies: RefCell::default(),
            impls: RefCell::default(),
            exports: RefCell::default(),
            seen_with_lifetimes: RefCell::default(),
            depth: 0.into(),
        };

        let threads = std::thread::available_parallelism().map_or(2, |count| count.get().max(2));
        store.selected().chunks(threads).try_for_each(|batch| store.dump_together(batch))?;
        Ok(Some(store))
    }

    /// What rustc read for the crates that have been looked at so far.
    pub fn inputs(&self) -> Inputs {
        self.dumper.inputs()
    }

    /// Dumps the models now, so that a failure is an error and not a gap in every proof.
    pub fn read_models(&self) -> Result<(), Error> {
        self.dump_together(&[MODELS])
    }

    fn dump_together(&self, batch: &[CrateId]) -> Result<(), Error> {
        let dumper = &self.dumper;
        std::thread::scope(|scope| {
            let start = |&krate: &CrateId| scope.spawn(self.krate(krate).dumping(dumper));
            let runs: Vec<_> = batch.iter().map(start).collect();
            batch.iter().zip(runs).try_for_each(|(&id, run)| {
                let krate = self.krate(id);
                let dump = run.join().unwrap_or_else(|_| Err("a thread stopped".into()));
                match krate.contents.get_or_init(|| krate.index(dump)) {
                    Ok(_) => Ok(()),
                    Err(cause) if id == MODELS => Err(Error::new(format!(
                        "the models of std do not compile with this toolchain: {cause}"
                    ))),
                    Err(cause) => Err(Error::new(format!("cannot read `{}`: {cause}", krate.name))),
                }
            })
        })
    }

    fn krate(&self, id: CrateId) -> &Crate {
        &self.crates[id.0 as usize]
    }

    fn index(&self, id: CrateId) -> Result<&Index<'_>, Text> {
        let krate = self.krate(id);
        match krate.contents.get_or_init(|| krate.index(krate.dumping(&self.dumper)())) {
            Ok(contents) => Ok(contents.borrow_dependent()),
            Err(cause) => {
                let cause = cause.lines().next().unwrap_or_default().trim_end_matches(':');
                Err(format!("the crate `{}` could not be read: {cause}", krate.name).into())
            }
        }
    }

    fn intern(&self, krate: CrateId, path: &str, namespace: Namespace) -> DefId {
        let key = DefKey { krate, path: path.into(), namespace };
        *self.def_ids.borrow_mut().entry(key).or_insert_with_key(|key| {
            let mut defs = self.defs.borrow_mut();
            defs.push(key.clone());
            DefId(defs.len() as u32 - 1)
        })
    }

    fn def_of(&self, krate: CrateId, owner: &Owner) -> DefId {
        self.intern(krate, owner.def.path, Namespace::of(owner.class))
    }

    fn key(&self, def: DefId) -> DefKey {
        self.defs.borrow()[def.0 as usize].clone()
    }

    /// None for a closure, an anonymous constant, or an item that is not there.
    fn owner(&self, def: DefId) -> Option<&Owner<'_>> {
        let key = self.key(def);
        self.index(key.krate).ok()?.owner(&key.path, key.namespace)
    }

    /// The module, impl, trait or function that `def` is written in.
    pub fn parent(&self, def: DefId) -> Option<DefId> {
        let key = self.key(def);
        let (path, name) = split_path(&key.path)?;
        let index = self.index(key.krate).ok()?;
        let namespace = match [Namespace::Type, Namespace::Value]
            .map(|each| index.owner(path, each))
        {
            [Some(_), None] => Namespace::Type,
            // A module names its items, and a function does not.
            [Some(module), Some(_)] if module.declaration.contains(&format!("::{name}),\n")) => {
                Namespace::Type
            }
            _ => Namespace::Value,
        };
        Some(self.intern(key.krate, path, namespace))
    }

    /// The crates to check.
    pub fn selected(&self) -> Vec<CrateId> {
        (0..)
            .map(CrateId)
            .zip(&self.crates)
            .filter(|(_, krate)| krate.selected)
            .map(|(id, _)| id)
            .collect()
    }

    /// The crate that stands in for std.
    pub fn models(&self) -> CrateId {
        MODELS
    }

    pub fn crate_of(&self, def: DefId) -> CrateId {
        self.defs.borrow()[def.0 as usize].krate
    }

    pub fn crate_kind(&self, krate: CrateId) -> CrateKind {
        match &self.krate(krate).command {
            command if command.is_test() => CrateKind::Tests,
            command if command.has_crate_type("bin") => CrateKind::Binary,
            _ => CrateKind::Library,
        }
    }

    /// Whether it is a selected crate once more, as a debug build has it.
    pub fn is_debug_variant(&self, krate: CrateId) -> bool {
        self.krate(krate).command.has_debug_assertions()
    }

    /// Whether a panic in this crate aborts.
    pub fn panic_aborts(&self, krate: CrateId) -> bool {
        self.krate(krate).command.codegen_option("panic").is_some_and(|panic| panic != "unwind")
    }

    /// The source files of a crate.
    pub fn files(&self, krate: CrateId) -> FxHashSet<Text> {
        self.index(krate).map(|index| index.files.clone()).unwrap_or_default()
    }

    /// What the crate declares, in the order of its source, without imports and the test harness.
    pub fn items(&self, krate: CrateId) -> Vec<DefId> {
        let Ok(index) = self.index(krate) else { return Vec::new() };
        let declared = index.owners.iter().filter(|owner| {
            !matches!(owner.class, "Use" | "ExternCrate") && !names::is_harness(index, owner)
        });
        declared.map(|owner| self.def_of(krate, owner)).collect()
    }

    /// The items that set their own symbol, in each crate that has been read so far.
    pub fn linked_by_name(&self) -> Vec<DefId> {
        let mut exports = Vec::new();
        for (id, krate) in (0..).map(CrateId).zip(&self.crates) {
            let Some(Ok(contents)) = krate.contents.get() else { continue };
            let index = contents.borrow_dependent();
            let is_named = |owner: &&Owner| {
                let attributes = index.attributes(owner);
                attributes.no_mangle || attributes.symbol.is_some()
            };
            exports.extend(index.owners.iter().filter(is_named).map(|it| self.def_of(id, it)));
        }
        exports
    }

    /// Whether the function has `#[test]`.
    pub fn is_test(&self, def: DefId) -> bool {
        let key = self.key(def);
        let (Ok(index), Some(function), Some((module, _))) =
            (self.index(key.krate), self.owner(def), split_path(&key.path))
        else {
            return false;
        };
        index.children(module).any(|sibling| {
            sibling.name() == function.name() && index.attributes(sibling).describes_test
        })
    }

    /// The words in the code of a body and of the closures in it, whether or not that can be read.
    pub fn words_in(&self, def: DefId) -> Option<FxHashSet<&str>> {
        let key = self.key(def);
        let index = self
            .index(key.krate)
            .ok()
            .filter(|it| !it.may_be_overwritten(&key.path, key.namespace))?;
        let words =
            index.code_of(&key.path).flat_map(|line| line.split(|it| !mir::is_word_letter(it)));
        // A function always has some code, and a type or a plain constant may have none.
        let may_lack_code = self.owner(def).is_some_and(|owner| owner.class != "Fn");
        Some(words.collect::<FxHashSet<_>>()).filter(|words| may_lack_code || !words.is_empty())
    }

    /// Whether `def` is part of another item: a closure, or an anonymous or promoted constant.
    pub fn is_anonymous(&self, def: DefId) -> bool {
        let name = self.short_name(def);
        ["{closure#", "{constant#", "promoted["].iter().any(|start| name.starts_with(start))
    }

    pub fn item(&self, def: DefId) -> Rc<Item> {
        if let Some(item) = self.items.borrow().get(&def) {
            return item.clone();
        }
        let item = Rc::new(Scope::new(self, def).item());
        self.items.borrow_mut().insert(def, item.clone());
        item
    }

    /// Whether a type has lifetime parameters. For one of std's that has no model, only its uses say.
    pub fn has_lifetimes(&self, def: DefId) -> bool {
        match self.owner(def) {
            Some(_) => !self.item(def).generics.lifetimes.is_empty(),
            None => self.seen_with_lifetimes.borrow().contains(&def),
        }
    }

    fn params(&self, def: DefId) -> Rc<Params> {
        if let Some(params) = self.params.borrow().get(&def) {
            return params.clone();
        }
        let params = Rc::new(Scope::new(self, def).params());
        self.params.borrow_mut().insert(def, params.clone());
        params
    }

    /// Runs `convert`, unless conversions that need each other are going round in a circle.
    fn nested<T>(&self, convert: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.get();
        self.depth.set(depth + 1);
        let result = if depth < 24 { convert() } else { None };
        self.depth.set(depth);
        result
    }

    /// The body of a function, closure, constant or static, or the reason why there is none.
    pub fn body(&self, def: DefId) -> Result<Rc<Body>, Text> {
        if let Some(body) = self.bodies.borrow().get(&def) {
            return body.clone();
        }
        let unreadable = || format!("the code of `{}` could not be read", self.path(def)).into();
        let body = match self.index(self.crate_of(def)) {
            Ok(index) => {
                self.nested(|| mir::read_body(self, index, def)).map(Rc::new).ok_or_else(unreadable)
            }
            Err(reason) => Err(reason),
        };
        self.bodies.borrow_mut().insert(def, body.clone());
        body
    }

    /// The defining path, with the crate: `std::ptr::NonNull` for the models' `ptr::NonNull`.
    pub fn path(&self, def: DefId) -> Text {
        let key = self.key(def);
        let name = &self.krate(key.krate).name;
        if key.path.is_empty() { name.clone() } else { format!("{name}::{}", key.path).into() }
    }

    /// The type or trait of the models at `path`, such as `option::Option`.
    pub fn std_type(&self, path: &str) -> DefId {
        self.std_def(path, Namespace::Type)
    }

    /// The function, constant or static of the models at `path`, such as `mem::swap`.
    pub fn std_value(&self, path: &str) -> DefId {
        self.std_def(path, Namespace::Value)
    }

    /// The impls of a trait in one crate, or its inherent impls.
    fn impls_in(&self, krate: CrateId, implemented: Option<DefId>) -> Vec<DefId> {
        let cached = self.impls.borrow().get(&krate).cloned();
        let table = cached.unwrap_or_else(|| {
            let mut table = ImplsByTrait::default();
            let owners = self.index(krate).map_or(&[][..], |index| &index.owners);
            for owner in owners.iter().filter(|owner| owner.class == "Impl") {
                let implemented = owner.implemented_trait;
                let implemented =
                    implemented.map(|def| self.resolve_def(krate, def, Namespace::Type));
                table.entry(implemented).or_default().push(self.def_of(krate, owner));
            }
            self.impls.borrow_mut().entry(krate).or_insert(Rc::new(table)).clone()
        });
        table.get(&implemented).cloned().unwrap_or_default()
    }

    /// The crates that define some part of these types.
    fn crates_in(&self, types: &[Ty], first: CrateId) -> Vec<CrateId> {
        let mut crates = vec![first];
        for ty in types {
            ty.walk(&mut |part| match part.kind() {
                TyKind::Adt { def, .. } => crates.push(self.crate_of(*def)),
                TyKind::Dyn { bounds, .. } => {
                    crates.extend(bounds.iter().map(|bound| self.crate_of(bound.trait_ref.def)));
                }
                _ => {}
            });
        }
        crates.sort();
        crates.dedup();
        crates
    }

    /// Every impl of the trait in a crate that could hold one for these arguments.
    pub fn trait_impls(&self, trait_ref: &TraitRef) -> Vec<DefId> {
        // The models implement std's traits for their own types as well as for std's.
        let crates = self.crates_in(&trait_ref.args, self.crate_of(trait_ref.def));
        crates.into_iter().flat_map(|krate| self.impls_in(krate, Some(trait_ref.def))).collect()
    }

    /// The item `name` of an inherent impl for `self_ty`, with the arguments of that impl.
    pub fn inherent_item(&self, self_ty: &Ty, name: &str) -> Option<(DefId, Vec<Ty>)> {
        let mut found = self.inherent_items(self_ty, name);
        found.pop().filter(|_| found.is_empty())
    }

    /// The same, where only their bounds tell several impls apart.
    pub fn inherent_items(&self, self_ty: &Ty, name: &str) -> Vec<(DefId, Vec<Ty>)> {
        let krate = match self_ty.kind() {
            TyKind::Adt { def, .. } => self.crate_of(*def),
            TyKind::Dyn { bounds, .. } => {
                bounds.first().map_or(MODELS, |bound| self.crate_of(bound.trait_ref.def))
            }
            _ => MODELS,
        };
        let impls = self.impls_in(krate, None);
        self.matching_members(&impls, std::slice::from_ref(self_ty), name)
    }

    /// The members called `name` of those impls whose headers match `header`.
    fn matching_members(
        &self,
        impls: &[DefId],
        header: &[Ty],
        name: &str,
    ) -> Vec<(DefId, Vec<Ty>)> {
        let member = |&impl_def: &DefId| {
            let member = *self.declared(impl_def, name, Namespace::Value).first()?;
            let item = self.item(impl_def);
            let ItemKind::Impl(definition) = &item.kind else { return None };
            let pattern = match &definition.trait_ref {
                Some(trait_ref) => &trait_ref.args,
                None => std::slice::from_ref(&definition.self_ty),
            };
            let mut bound = vec![None; item.generics.params.len()];
            pattern
                .iter()
                .zip(header)
                .all(|(part, ty)| part.matches(ty, &mut bound))
                .then_some(())?;
            // A parameter that the header lacks is fixed by a bound, as in `I: Iterator<Item = T>`.
            for each in &item.generics.bounds {
                for (name, ty) in &each.bindings {
                    let known = each.trait_ref.map(&mut |arg| arg.subst(&or_unknown(&bound)));
                    let projection = TyKind::Projection {
                        trait_ref: known,
                        name: name.clone(),
                        args: Vec::new(),
                    };
                    if let TyKind::Param { index, .. } = ty.kind() {
                        bound.get_mut(*index as usize)?.get_or_insert(Ty::new(projection));
                    }
                }
            }
            Some((member, or_unknown(&bound)))
        };
        impls.iter().filter_map(member).collect()
    }

    /// The types of what a closure captures, in terms of its function's parameters.
    pub fn captures(&self, closure: DefId) -> Result<Vec<Ty>, Text> {
        let unreadable = || Text::from("what a closure captures could not be read");
        let body = self.body(self.parent(closure).ok_or_else(unreadable)?)?;
        for statement in body.blocks.iter().flat_map(|block| &block.statements) {
            if let StatementKind::Assign(place, Rvalue::Aggregate(AggregateKind::Closure, operands)) =
                &statement.kind
                && matches!(body.place_ty(place).kind(), TyKind::Closure { def, .. } if *def == closure)
            {
                return Ok(operands.iter().map(|operand| body.operand_ty(operand)).collect());
            }
        }
        // A closure is promoted to a constant only if it captures nothing.
        let captures_nothing =
            self.body(closure)?.debug_places.iter().all(|(_, place)| place.local != 1);
        if captures_nothing { Ok(Vec::new()) } else { Err(unreadable()) }
    }
}

fn or_unknown(bound: &[Option<Ty>]) -> Vec<Ty> {
    let unknown = || Ty::unknown("a type that only trait bounds determine");
    bound.iter().map(|ty| ty.clone().unwrap_or_else(unknown)).collect()
}

impl Crate {
    fn new(name: &str, command: CrateCommand, selected: bool) -> Crate {
        Crate {
            name: name.into(),
            command,
            selected,
            dependencies: Vec::new(),
            prepared: None,
            contents: OnceCell::new(),
        }
    }

    /// A proof covers debug and release builds, so a crate that tells them apart is checked as both.
    fn debug_variant(&self) -> Option<Crate> {
        let command = self.selected.then(|| self.command.debug_variant())??;
        Some(Crate {
            dependencies: self.dependencies.clone(),
            ..Crate::new(&self.name, command, true)
        })
    }

    /// The work of getting its dump, which another thread may do.
    fn dumping(&self, dumper: &Dumper) -> impl FnOnce() -> Result<Dump, String> + Send {
        let (prepared, command) = (self.prepared, &self.command);
        move || prepared.map_or_else(|| dumper.dump(command), |text| Ok(Dump::from_text(text)))
    }

    fn index(&self, dump: Result<Dump, String>) -> Result<Contents, Text> {
        let contents = Contents::new(dump?, |dump| Index::new(dump, &self.command));
        if contents.borrow_dependent().owners.is_empty() {
            return Err("this release of rustc prints items in a form that is not known".into());
        }
        Ok(contents)
    }
}

/// The crates that can be part of a program, in an order that does not depend on cargo's schedule.
fn read_commands(invocations: &[Invocation]) -> Vec<Crate> {
    let read = |invocation: &Invocation| {
        let command = CrateCommand::new(invocation);
        let name = command.crate_name()?.to_owned();
        Some(Crate::new(&name, command, invocation.selected))
    };
    let mut crates: Vec<Crate> = invocations.iter().filter_map(read).collect();
    crates.sort_by_cached_key(|Crate { name, command, .. }| {
        (
            command.is_test(),
            command.has_crate_type("bin"),
            name.clone(),
            command.kept_args().join(" "),
        )
    });
    crates
}

fn link_dependencies(crates: &mut [Crate]) {
    let libraries: FxHashMap<_, _> = (0..)
        .zip(&*crates)
        .filter_map(|(id, krate)| Some((krate.command.library()?, CrateId(id))))
        .collect();
    for krate in crates {
        let externs = krate.command.externs();
        krate.dependencies =
            externs.filter_map(|path| libraries.get(&path.with_extension("")).copied()).collect();
    }
}
