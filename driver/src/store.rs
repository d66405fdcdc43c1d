//! Every crate of a build, read when first needed.

use std::path::Path;
use std::rc::Rc;

use shapecheck_ir::Text;

use crate::model::{Body, CrateId, DefId, Item, TraitRef, Ty};
use crate::{Error, Invocation};

/// The source of a crate that stands in for `std`, `core` and `alloc`. `lib.rs` is its root.
///
/// It is compiled as edition 2024, with unstable features allowed, against the real std. Every path
/// into std, in any crate and in this one too, is looked up in this crate's modules and re-exports:
/// `core::ptr::NonNull` is its `ptr::NonNull`. Private modules of std need no counterpart. An item
/// that it lacks still has an id, whose kind is `ItemKind::Unknown`.
pub type ModelSource<'a> = &'a [(&'a str, &'a str)];

pub struct Store {
    invocations: Vec<Invocation>,
}

#[allow(unused_variables)]
impl Store {
    pub fn new(
        invocations: &[Invocation],
        models: ModelSource,
        scratch: &Path,
    ) -> Result<Store, Error> {
        Err(Error::new("reading Rust is not implemented"))
    }

    /// The crates to check.
    pub fn selected(&self) -> Vec<CrateId> {
        (0..self.invocations.len() as u32).map(CrateId).collect()
    }

    /// The crate that stands in for std.
    pub fn models(&self) -> CrateId {
        CrateId(0)
    }

    pub fn crate_of(&self, def: DefId) -> CrateId {
        CrateId(0)
    }

    /// Whether a panic in this crate aborts.
    pub fn panic_aborts(&self, krate: CrateId) -> bool {
        false
    }

    pub fn item(&self, def: DefId) -> Rc<Item> {
        unimplemented!()
    }

    /// The body of a function, closure, constant or static, or the reason why there is none.
    pub fn body(&self, def: DefId) -> Result<Rc<Body>, Text> {
        Err("no body".into())
    }

    /// The defining path, with the crate: `std::ptr::NonNull` for the models' `ptr::NonNull`.
    pub fn path(&self, def: DefId) -> Text {
        "".into()
    }

    /// The type or trait of the models at `path`, such as `option::Option`.
    pub fn std_type(&self, path: &str) -> DefId {
        DefId(0)
    }

    /// The function, constant or static of the models at `path`, such as `mem::swap`.
    pub fn std_value(&self, path: &str) -> DefId {
        DefId(0)
    }

    /// Every impl of the trait in a crate that could hold one for these arguments.
    pub fn trait_impls(&self, trait_ref: &TraitRef) -> Vec<DefId> {
        Vec::new()
    }

    /// The item `name` of an inherent impl for `self_ty`, with the arguments of that impl.
    pub fn inherent_item(&self, self_ty: &Ty, name: &str) -> Option<(DefId, Vec<Ty>)> {
        None
    }

    /// The types of what a closure captures, in terms of its function's parameters.
    pub fn captures(&self, closure: DefId) -> Result<Vec<Ty>, Text> {
        Ok(Vec::new())
    }

    /// The type as the user would write it: `Node<T>`.
    pub fn display(&self, ty: &Ty) -> String {
        String::new()
    }

    /// The function as the report names it: `Queue::<T>::pop`.
    pub fn function_name(&self, def: DefId) -> String {
        String::new()
    }
}
