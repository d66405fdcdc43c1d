//! Finds the item that a path means.
//!
//! The HIR has the paths at which items are defined. MIR has those only for its own crate, and for
//! any other item a path by which the user could name it, which may go through re-exports.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hir::{DefPath, Node, Owner, Scope};
use super::index::{Index, Namespace, join_path, split_path};
use super::{MODELS, Store};
use crate::model::{CrateId, DefId, Regions, Ty, TyKind};

/// The libraries that the model of hashbrown stands for. `equivalent` holds one of its traits.
const HASHBROWN_CRATES: &[&str] = &["hashbrown", "equivalent"];

pub fn is_std(krate: &str) -> bool {
    matches!(krate, "std" | "core" | "alloc")
}

/// Whether rustc made the item up, as it does to run tests. It may have the name of one of the user's.
pub fn is_harness<'a>(index: &Index<'a>, owner: &Owner<'a>) -> bool {
    let attributes = index.attributes(owner);
    attributes.describes_test || attributes.is_generated
}

impl Store {
    /// The item that the HIR of `from` refers to. This reads no other crate, unless two share a name.
    pub(super) fn resolve_def(&self, from: CrateId, def: DefPath, namespace: Namespace) -> DefId {
        if def.is_local {
            return self.intern(from, def.path, namespace);
        }
        if is_std(def.krate) {
            return self.std_def(def.path, namespace);
        }
        let mut crates = self.crates_named(from, def.krate);
        if crates.len() > 1 {
            crates.retain(|&krate| {
                self.index(krate).is_ok_and(|index| index.owners[0].def.hash == def.hash)
            });
        }
        if let [krate] = crates[..]
            && let Some(module) = self.replacement(krate)
        {
            return self.std_def(&join_path(module, def.path), namespace);
        }
        match crates[..] {
            [krate] => self.intern(krate, def.path, namespace),
            _ => self.intern(MODELS, &format!("{{{}}}::{}", def.krate, def.path), namespace),
        }
    }

    /// The module of the models that is read in place of a dependency.
    pub(super) fn replacement(&self, krate: CrateId) -> Option<&'static str> {
        let has_model = |krate: &super::Crate| HASHBROWN_CRATES.contains(&&*krate.name);
        let is_checked = self.crates.iter().any(|krate| krate.selected && has_model(krate));
        (has_model(self.krate(krate)) && !is_checked).then_some("hashbrown")
    }

    /// What a crate's name means as the start of a path.
    fn named_root(&self, krate: CrateId) -> DefId {
        self.replacement(krate).map_or_else(|| self.root(krate), |module| self.std_type(module))
    }

    /// What a `res` field that is `Def(kind, id)` refers to.
    pub(super) fn resolve_res(&self, from: CrateId, res: &Node) -> Option<DefId> {
        let mut def = res.at(1).def_path().filter(|_| res.head == "Def")?;
        let mut namespace = Namespace::of(res.at(0).head);
        if res.at(0).head == "Ctor" {
            (def.path, namespace) = (split_path(def.path)?.0, Namespace::Type);
        }
        Some(self.resolve_def(from, def, namespace))
    }

    /// The crates called `name` that `from` depends on, directly or not.
    pub(super) fn crates_named(&self, from: CrateId, name: &str) -> Vec<CrateId> {
        let mut seen = vec![false; self.crates.len()];
        let (mut pending, mut found) = (self.krate(from).dependencies.clone(), Vec::new());
        while let Some(krate) = pending.pop() {
            if !std::mem::replace(&mut seen[krate.0 as usize], true) {
                pending.extend(&self.krate(krate).dependencies);
                found.extend((*self.krate(krate).name == *name).then_some(krate));
            }
        }
        found
    }

    /// The models write impls for any type `T` as impls for a wrapper `Of<T>`, which is read as `T`.
    pub(super) fn adt(&self, def: DefId, mut args: Vec<Ty>, regions: Regions) -> Ty {
        if self.is_wrapper(def) && args.len() == 1 {
            return args.remove(0);
        }
        if !regions.0.is_empty() {
            self.seen_with_lifetimes.borrow_mut().insert(def);
        }
        let (def, args) = self.named_atomic(def, &args).unwrap_or((def, args));
        Ty::new(TyKind::Adt { def, args: Scope::complete_args(self, def, args), regions })
    }

    /// From 1.96, `AtomicU8` and its kin are aliases of `Atomic<T>`. The models have the names.
    fn named_atomic(&self, def: DefId, args: &[Ty]) -> Option<(DefId, Vec<Ty>)> {
        let [value] = args else { return None };
        (self.crate_of(def) == MODELS && &*self.key(def).path == "sync::atomic::Atomic")
            .then_some(())?;
        let (suffix, args) = match value.kind() {
            TyKind::Ptr { pointee, .. } => ("ptr".into(), vec![pointee.clone()]),
            TyKind::Bool | TyKind::Int(_) => (self.display(value), Vec::new()),
            _ => return None,
        };
        let (initial, rest) = suffix.split_at(1);
        Some((
            self.std_type(&format!("sync::atomic::Atomic{}{rest}", initial.to_uppercase())),
            args,
        ))
    }

    pub(super) fn is_wrapper(&self, def: DefId) -> bool {
        self.crate_of(def) == MODELS && self.key(def).path.ends_with("::Of")
    }

    pub(super) fn root(&self, krate: CrateId) -> DefId {
        self.intern(krate, "", Namespace::Type)
    }

    /// The model of the item of std at `path`, which may be its visible or its defining path.
    pub(super) fn std_def(&self, path: &str, namespace: Namespace) -> DefId {
        let path = path.trim_end_matches("::");
        if path.is_empty() {
            return self.root(MODELS);
        }
        let key = (path.to_owned(), namespace);
        if let Some(&def) = self.std_defs.borrow().get(&key) {
            return def;
        }
        let path = path.replace("collections::hash::", "collections::hash_");
        let path = path.replace("collections::btree::", "collections::btree_");
        let segments: Vec<&str> = path.split("::").collect();
        // The models may re-export the real item, which leads back here.
        let missing = self.intern(MODELS, &unmodelled_path(&segments, namespace), namespace);
        self.std_defs.borrow_mut().insert(key.clone(), missing);
        let def =
            self.find_model(self.root(MODELS), &segments, namespace, false).unwrap_or(missing);
        self.std_defs.borrow_mut().insert(key, def);
        def
    }

    fn find_model(
        &self,
        scope: DefId,
        path: &[&str],
        namespace: Namespace,
        may_skip: bool,
    ) -> Option<DefId> {
        let (name, rest) = path.split_first()?;
        if rest.is_empty() {
            return self.visible(scope, name, namespace).first().copied();
        }
        let inner = self.visible(scope, name, Namespace::Type).first().copied();
        inner.and_then(|inner| self.find_model(inner, rest, namespace, true)).or_else(|| {
            let is_module = name.starts_with(char::is_lowercase);
            (may_skip && is_module).then(|| self.find_model(scope, rest, namespace, true))?
        })
    }

    /// The items called `name` that are written directly in `scope`.
    pub(super) fn declared(&self, scope: DefId, name: &str, namespace: Namespace) -> Vec<DefId> {
        let key = self.key(scope);
        let Ok(index) = self.index(key.krate) else { return Vec::new() };
        if name.starts_with(['{']) || name.starts_with("promoted[") {
            let path = join_path(&key.path, name);
            let exists = index.body(&path).is_some() || index.simple_constant(&path).is_some();
            return exists
                .then(|| self.intern(key.krate, &path, Namespace::Value))
                .into_iter()
                .collect();
        }
        let named = index
            .children_named(&key.path, name)
            .into_iter()
            .filter(|owner| Namespace::of(owner.class) == namespace && !is_harness(index, owner));
        named
            .flat_map(|owner| match owner.class {
                "ExternCrate" => self.extern_crate(key.krate, owner),
                _ => vec![self.def_of(key.krate, owner)],
            })
            .collect()
    }

    fn extern_crate(&self, from: CrateId, owner: &Owner) -> Vec<DefId> {
        let node = owner.node();
        let original = node.field("kind").at(0).option().map(|name| name.head.trim_matches('"'));
        match original.unwrap_or(owner.name()) {
            "self" => vec![self.root(from)],
            name if is_std(name) => vec![self.root(MODELS)],
            name => {
                let direct = self.krate(from).dependencies.iter();
                let named = direct.filter(|&&krate| {
                    *self.krate(krate).name == *name
                        || self.krate(from).command.renames(name, &self.krate(krate).command)
                });
                named.map(|&krate| self.named_root(krate)).collect()
            }
        }
    }

    /// The items that `name` means in `scope` to another crate.
    pub(super) fn visible(&self, scope: DefId, name: &str, namespace: Namespace) -> Vec<DefId> {
        self.visible_avoiding(scope, name, namespace, &mut Vec::new())
    }

    fn visible_avoiding(
        &self,
        scope: DefId,
        name: &str,
        namespace: Namespace,
        seen: &mut Vec<DefId>,
    ) -> Vec<DefId> {
        let declared = self.declared(scope, name, namespace);
        let key = self.key(scope);
        let Ok(index) = self.index(key.krate) else { return declared };
        // rustc prints a value by its own name, even in a module that exports it by another.
        let by_own_name = namespace == Namespace::Value && key.krate != MODELS;
        if !declared.is_empty() && !by_own_name || seen.contains(&scope) {
            return declared;
        }
        let mut found = declared;

        seen.push(scope);
        let mut globs = Vec::new();
        for import in index.children(&key.path).filter(|owner| owner.class == "Use") {
            let is_glob = import.declaration.contains("\nGlob,\n");
            if !is_glob && !import.declaration.contains(name) {
                continue;
            }
            let node = import.node();
            let kind = node.field("kind");
            if !is_public(index, &node) {
                continue;
            }
            let targets = |namespace| self.import_targets(key.krate, kind.at(0), namespace);
            if is_glob {
                globs.extend(targets(Namespace::Type));
            } else if by_own_name {
                found.extend(
                    targets(namespace).into_iter().filter(|&def| self.short_name(def) == name),
                );
            } else if kind.at(1).at(0).ident() == name && !targets(namespace).is_empty() {
                return targets(namespace);
            }
        }
        if !found.is_empty() {
            globs.clear();
        }
        for module in globs {
            if self.crate_of(module) == MODELS && key.krate != MODELS {
                let def = self.std_def(&join_path(&self.key(module).path, name), namespace);
                // Whether std has an item that has no model is not known.
                found.extend(self.owner(def).map(|_| def));
            } else {
                let candidates = self.visible_avoiding(module, name, namespace, seen);
                found.extend(candidates.into_iter().filter(|&def| !self.is_private(def)));
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// The items that another crate can name through this one, each with its shortest path.
    pub fn exports(&self, krate: CrateId) -> Rc<FxHashMap<DefId, String>> {
        if let Some(known) = self.exports.borrow().get(&krate) {
            return known.clone();
        }
        let exports = Rc::new(self.find_exports(krate));
        self.exports.borrow_mut().insert(krate, exports.clone());
        exports
    }

    fn find_exports(&self, krate: CrateId) -> FxHashMap<DefId, String> {
        let (mut paths, mut opened) = (FxHashMap::default(), FxHashSet::default());
        let Ok(index) = self.index(krate) else { return paths };
        let mut pending = VecDeque::from([(self.root(krate), self.krate(krate).name.to_string())]);
        while let Some((def, path)) = pending.pop_front() {
            paths.entry(def).or_insert_with(|| path.clone());
            let module =
                self.owner_in(krate, def).filter(|owner| matches!(owner.class, "Mod" | "Crate"));
            let Some(module) = module.filter(|_| opened.insert(def)) else { continue };
            for child in index.children(module.def.path).filter(|child| child.class != "Impl") {
                let node = child.node();
                if !is_public(index, &node) {
                    continue;
                }
                if child.class != "Use" {
                    pending.push_back((
                        self.def_of(krate, child),
                        format!("{path}::{}", child.name()),
                    ));
                    continue;
                }
                let kind = node.field("kind");
                // What a glob imports is named as if its module were this one.
                let path = match child.declaration.contains("\nGlob,\n") {
                    true => path.clone(),
                    false => format!("{path}::{}", kind.at(1).at(0).ident()),
                };
                for namespace in [Namespace::Type, Namespace::Value] {
                    let targets = self.import_targets(krate, kind.at(0), namespace);
                    pending.extend(targets.into_iter().map(|def| (def, path.clone())));
                }
            }
        }
        paths
    }

    fn owner_in(&self, krate: CrateId, def: DefId) -> Option<&Owner<'_>> {
        (self.crate_of(def) == krate).then(|| self.owner(def))?
    }

    fn is_private(&self, def: DefId) -> bool {
        let (Ok(index), Some(owner)) = (self.index(self.crate_of(def)), self.owner(def)) else {
            return false;
        };
        owner.class != "Crate" && !is_public(index, &owner.node())
    }

    fn import_targets(&self, from: CrateId, path: &Node, namespace: Namespace) -> Vec<DefId> {
        let resolutions = path.field("res").children.iter().map(|res| res.option().unwrap_or(res));
        resolutions
            .filter(|res| res.at(0).head != "Macro" && Namespace::of(res.at(0).head) == namespace)
            .filter_map(|res| self.resolve_res(from, res))
            .collect()
    }
}

fn is_public(index: &Index, item: &Node) -> bool {
    index.visibility(item.field("vis_span")) == crate::model::Visibility::Public
}

/// One name for the visible and the defining path of an item of std that has no model.
fn unmodelled_path(segments: &[&str], namespace: Namespace) -> String {
    match segments {
        // These have several types of one name.
        ["collections" | "hashbrown" | "sync" | "os", ..] => segments.join("::"),
        [first, .., last]
            if namespace == Namespace::Type && last.starts_with(char::is_uppercase) =>
        {
            format!("{first}::{last}")
        }
        _ => segments.join("::"),
    }
}
