//! Finds the unsafe code that is not the body of a function that the store can give.
//!
//! Guarantees, together with [`Store::holds_unsafe_code`], that nothing unsafe in a crate's HIR is
//! passed over, but for what the macros of std write.

use super::hir::Owner;
use super::index::{Index, Namespace};
use super::names::is_harness;
use super::{CrateKind, Store};
use crate::model::{CrateId, DefId, Span, Visibility};

pub struct UnsafeSite {
    /// As the report prints it.
    pub name: String,
    pub span: Span,
    pub def: DefId,
    /// The item that it is written in.
    pub parent: Option<DefId>,
    pub kind: SiteKind,
}

#[derive(Clone, Copy)]
pub enum SiteKind {
    Impl,
    /// An exported macro that may expand to `unsafe`.
    Macro,
    Assembly,
    /// An item whose path another has too, like `a::f` in both `mod a` and `fn a`.
    Namesake,
}

impl Store {
    /// Whether a selected crate has anything unsafe, or shares a function with C.
    pub fn has_unsafe_code(&self) -> bool {
        self.selected().into_iter().any(|krate| {
            let Ok(index) = self.index(krate) else { return true };
            index
                .owners
                .iter()
                .any(|owner| holds_unsafe_code(index, owner) || is_linked(index, owner))
                || !self.unsafe_sites(krate).is_empty()
        })
    }

    /// Whether a selected crate has a `#[global_allocator]`, which expands to this function.
    pub fn has_global_allocator(&self) -> bool {
        let mut indices = self.selected().into_iter().filter_map(|krate| self.index(krate).ok());
        indices.any(|index| index.owners.iter().any(|it| it.def.path.ends_with("::__rust_alloc")))
    }

    /// Whether the item, or a closure in it, has an `unsafe` block that is not from a macro of std.
    pub fn has_unsafe_block(&self, def: DefId) -> bool {
        self.test_owner(def, has_unsafe_block)
    }

    /// The same, or it is an `unsafe fn` with a body.
    pub fn holds_unsafe_code(&self, def: DefId) -> bool {
        self.test_owner(def, holds_unsafe_code)
    }

    fn test_owner(&self, def: DefId, test: for<'a> fn(&Index<'a>, &Owner<'a>) -> bool) -> bool {
        let index = self.index(self.crate_of(def)).ok();
        index.zip(self.owner(def)).is_some_and(|(index, owner)| test(index, owner))
    }

    pub fn unsafe_sites(&self, krate: CrateId) -> Vec<UnsafeSite> {
        let Ok(index) = self.index(krate) else { return Vec::new() };
        let site = |owner: &Owner, name: String, kind| {
            let span = index.span(owner.node().field("span").head).unwrap_or_else(Span::nowhere);
            let def = self.def_of(krate, owner);
            UnsafeSite { name, span, def, parent: self.parent(def), kind }
        };
        let mut sites = Vec::new();
        for owner in &index.owners {
            let def = self.def_of(krate, owner);
            if index.is_ambiguous(owner.def.path, Namespace::of(owner.class)) {
                if holds_unsafe_code(index, owner) || is_unsafe_impl(owner) {
                    sites.push(site(owner, self.function_name(def), SiteKind::Namesake));
                }
            } else if is_unsafe_impl(owner) {
                let name = format!("unsafe impl {}", self.impl_header(def));
                sites.push(site(owner, name, SiteKind::Impl));
            }
        }
        let assembly = index.unnamed.iter().filter(|owner| owner.class == "GlobalAsm");
        sites.extend(assembly.map(|owner| site(owner, "global_asm!".into(), SiteKind::Assembly)));
        if self.crate_kind(krate) == CrateKind::Library {
            let is_procedural = self.krate(krate).command.has_crate_type("proc-macro");
            let macros =
                if is_procedural { procedural_macros(index) } else { unsafe_macros(index) };
            sites.extend(
                macros.iter().map(|it| site(it, format!("{}!", it.name()), SiteKind::Macro)),
            );
        }
        sites
    }
}

fn has_unsafe_block<'a>(index: &Index<'a>, owner: &Owner<'a>) -> bool {
    owner.unsafe_blocks.iter().any(|span| !index.is_in_std(span))
}

fn holds_unsafe_code<'a>(index: &Index<'a>, owner: &Owner<'a>) -> bool {
    let is_unsafe_function = || {
        let node = owner.node();
        let safety = node.field("kind").child("FnSig").field("header").field("safety");
        safety.search("Safe").is_none()
            && node.head != "ForeignItem"
            && !node.field("kind").child("Required").exists()
            && !index.is_in_std(node.field("span").head)
    };
    (has_unsafe_block(index, owner) || owner.class == "Fn" && is_unsafe_function())
        && !is_harness(index, owner)
}

fn is_linked<'a>(index: &Index<'a>, owner: &Owner<'a>) -> bool {
    let attributes = index.attributes(owner);
    attributes.no_mangle
        || attributes.symbol.is_some()
        || owner.class == "Fn" && owner.declaration.contains("\nnode: ForeignItem(")
}

fn is_unsafe_impl(owner: &Owner) -> bool {
    // `#[derive(Clone, Copy)]` implements this trait, which stable code cannot name.
    let is_derived = owner
        .implemented_trait
        .is_some_and(|it| (it.krate, it.path) == ("core", "clone::TrivialClone"));
    owner.class == "Impl" && !is_derived && {
        let node = owner.node();
        let definition = node.field("kind").at(0);
        let header = definition.field("of_trait").option();
        header.into_iter().chain([definition]).any(|it| it.field("safety").head == "Unsafe")
    }
}

/// The exported macros that say `unsafe`, or name a macro of the crate that does.
fn unsafe_macros<'i, 'a>(index: &'i Index<'a>) -> Vec<&'i Owner<'a>> {
    let mut others: Vec<_> = index.unnamed.iter().filter(|owner| owner.class == "Macro").collect();
    let (mut words, mut found) = (vec!["unsafe", "global_asm"], Vec::new());
    while let Some(word) = words.pop() {
        let token = format!("Ident(\n\"{word}\",\n");
        for owner in others.extract_if(.., |owner| owner.declaration.contains(&token)) {
            words.push(owner.name());
            found.push(owner);
        }
    }
    found.retain(|owner| {
        index.attributes(owner).exports_macro
            || index.visibility(owner.node().field("vis_span")) == Visibility::Public
    });
    found
}

/// Those of a crate that has the word `unsafe` to write. Such a crate can export nothing else.
fn procedural_macros<'i, 'a>(index: &'i Index<'a>) -> Vec<&'i Owner<'a>> {
    let is_public =
        |it: &&Owner| index.visibility(it.node().field("vis_span")) == Visibility::Public;
    let functions = index.children("").filter(|owner| owner.class == "Fn").filter(is_public);
    if index.code().any(writes_unsafe) { functions.collect() } else { Vec::new() }
}

/// Whether a line of MIR has the word in a string, as `quote!` does, or in a name, as a parser's
/// token `Unsafe` does. The inside of a cell has nothing to do with it.
fn writes_unsafe(code: &str) -> bool {
    code.replace("UnsafeCell", "").to_lowercase().contains("unsafe")
}
