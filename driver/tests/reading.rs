//! Reads small crates through the real rustc, and looks at the items and bodies that come out.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use shapecheck_driver::Invocation;
use shapecheck_driver::model::{
    ConstValue, DefId, ItemKind, Operand, Rvalue, StatementKind, TerminatorKind, Ty, TyKind,
    ValuePath, Visibility,
};
use shapecheck_driver::store::{ModelSource, Store};
use shapecheck_ir::Target;
use tempfile::TempDir;

const MODELS: &str = "
    pub mod ptr { pub struct NonNull<T>(*const T); }
    pub mod option { pub enum Option<T> { None, Some(T) } }
    pub mod boxed { pub struct Box<T, A = crate::alloc::Global>(*const T, A); }
    pub mod alloc { pub struct Global; }
    pub mod iter { pub trait Iterator { type Item; } }
";

struct Build {
    folder: TempDir,
    invocations: Vec<Invocation>,
}

impl Build {
    fn new() -> Build {
        Build { folder: TempDir::new().unwrap(), invocations: Vec::new() }
    }

    /// Compiles a library to `lib{name}-{version}.rmeta`. Only the last one is selected.
    fn library(mut self, name: &str, version: u32, externs: &[&str], source: &str) -> Build {
        let file = format!("{name} {version}.rs");
        std::fs::write(self.folder.path().join(&file), source).unwrap();
        let flags = format!(
            "--crate-name {name} --crate-type lib --edition 2021 --emit=metadata --out-dir . -L . \
             -Cmetadata={version} -Cextra-filename=-{version} --cap-lints allow"
        );
        let mut args: Vec<String> = flags.split(' ').map(str::to_owned).chain([file]).collect();
        args.extend(externs.iter().map(|library| format!("--extern={library}.rmeta")));
        assert!(
            Command::new("rustc").args(&args).current_dir(&self.folder).status().unwrap().success()
        );
        self.invocations.iter_mut().for_each(|earlier| earlier.selected = false);
        let cwd = self.folder.path().to_owned();
        self.invocations.push(Invocation {
            rustc: "rustc".into(),
            args,
            cwd,
            selected: true,
            ..Invocation::default()
        });
        self
    }

    fn try_store(&self) -> Result<Store, shapecheck_driver::Error> {
        let scratch = self.folder.path().join("scratch");
        let models = ModelSource { files: &[("lib.rs", MODELS)], prepared: None };
        Store::new(&self.invocations, models, &scratch, Target { pointer_size: 8 })
            .map(Option::unwrap)
    }

    fn store(&self) -> Store {
        self.try_store().unwrap()
    }

    fn dumps(&self) -> Vec<String> {
        let entries = self.folder.path().join("scratch").read_dir().unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name.ends_with(".dump")).collect()
    }
}

fn read(source: &str) -> (Store, Build) {
    let build = Build::new().library("input", 1, &[], source);
    (build.store(), build)
}

#[track_caller]
fn find(store: &Store, name: &str) -> DefId {
    let items = store.items(store.selected()[0]);
    items.into_iter().find(|&def| store.function_name(def) == name).expect(name)
}

fn signature(store: &Store, name: &str) -> Vec<Ty> {
    let item = store.item(find(store, name));
    let signature = &item.as_function().unwrap().signature;
    signature.inputs.iter().chain([&signature.output]).cloned().collect()
}

/// The types of the arguments and of the result, as the body has them.
fn body_signature(store: &Store, name: &str) -> Vec<Ty> {
    let body = store.body(find(store, name)).unwrap();
    (1..=body.arg_count).chain([0]).map(|local| body.locals[local].ty.clone()).collect()
}

fn callees(store: &Store, name: &str) -> Vec<Ty> {
    let body = store.body(find(store, name)).unwrap();
    let callee = |block: &shapecheck_driver::model::BasicBlock| match &block.terminator.kind {
        TerminatorKind::Call { callee, .. } => Some(body.operand_ty(callee)),
        _ => None,
    };
    body.blocks.iter().filter_map(callee).collect()
}

fn callee_paths(store: &Store, name: &str) -> Vec<String> {
    let path = |ty: Ty| match ty.kind() {
        TyKind::FnItem(ValuePath::Item { def, .. }) => store.path(*def).to_string(),
        TyKind::Unknown(reason) => reason.to_string(),
        _ => store.display(&ty),
    };
    callees(store, name).into_iter().map(path).collect()
}

/// The reasons of all that could not be read in the function's body.
fn unknowns(store: &Store, name: &str) -> BTreeSet<String> {
    let text = format!("{:?}", store.body(find(store, name)).unwrap());
    text.split("Unknown(\"")
        .skip(1)
        .map(|rest| rest.split("\")").next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_type_is_the_same_in_a_signature_and_in_a_body() {
    let (store, _build) = read(
        "use std::ptr::NonNull;
        type Link<T> = Option<NonNull<Node<T>>>;
        const WIDTH: usize = 1 << 2;
        pub struct Node<T, const N: usize = 3>([T; N]);
        pub trait Shape<A = u8> {}
        impl<T> Node<T> {
            pub fn f<I: Iterator>(
                self: Box<Self>, _: Link<T>, _: [u8; WIDTH + 1], _: I::Item, _: &(dyn Shape + Send),
                _: impl Into<u8>, _: unsafe extern \"C\" fn(u8, ...) -> (u8,), _: &dyn Fn(&T) -> bool,
            ) -> ! { loop {} }
        }",
    );
    let declared = signature(&store, "Node::<T>::f");
    assert_eq!(declared, body_signature(&store, "Node::<T>::f"));
    let spelled: Vec<String> = declared.iter().map(|ty| store.display(ty)).collect();
    assert_eq!(
        spelled[..4],
        ["Box<Node<T>>", "Option<NonNull<Node<T>>>", "[u8; 5]", "<I as Iterator>::Item"]
    );
    assert!(store.item(find(&store, "Node::<T>::f")).as_function().unwrap().has_self);
}

#[test]
fn an_elided_lifetime_has_the_name_of_the_one_that_it_stands_for() {
    let (store, _build) = read(
        "pub struct View<'a>(&'a u8);
        type Alias<'x> = View<'x>;
        impl View<'_> { pub fn f(&self, _: &u8) -> Alias { View(self.0) } }",
    );
    let names = |ty: &Ty| {
        let mut names = Vec::new();
        ty.map_regions(&mut |region| {
            names.push(region.name.clone().unwrap());
            region.clone()
        });
        names
    };
    let [receiver, other, result] =
        &signature(&store, "View::f").iter().map(names).collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    assert_eq!(result[..], receiver[..1]);
    assert_eq!(receiver.iter().chain(other).collect::<BTreeSet<_>>().len(), 3);
}

#[test]
fn items_have_their_attributes_visibility_and_unsafe_blocks() {
    let (store, _build) = read(
        "#[repr(C, align(16))] pub struct S { pub a: u8, pub(crate) b: u8, c: u8 }
        #[repr(i8)] pub enum E { A = -2, B, C = i8::MAX }
        extern \"C\" { #[link_name = \"real\"] fn renamed(); }
        #[no_mangle] pub extern \"C\" fn shared() { let _ = || unsafe { renamed() }; }",
    );
    let (record, choice) = (store.item(find(&store, "S")), store.item(find(&store, "E")));
    let record = record.as_adt().unwrap();
    assert!(record.repr.c && record.repr.align == Some(16));
    let visibilities: Vec<_> =
        record.variants[0].fields.iter().map(|field| field.visibility).collect();
    assert_eq!(visibilities, [Visibility::Public, Visibility::Restricted, Visibility::Private]);
    let values = choice
        .as_adt()
        .unwrap()
        .variants
        .iter()
        .map(|variant| variant.discriminant.unwrap() as i128);
    assert_eq!(values.collect::<Vec<_>>(), [-2, -1, 127]);

    let function = |name| store.item(find(&store, name)).as_function().unwrap().clone();
    let (renamed, shared) = (function("renamed"), function("shared"));
    assert_eq!(
        (renamed.symbol.as_deref(), renamed.signature.abi.as_deref()),
        (Some("real"), Some("C"))
    );
    assert_eq!(shared.symbol.as_deref(), Some("shared"));
    assert!(store.has_unsafe_block(find(&store, "shared")));
}

#[test]
fn every_kind_of_place_and_constant_is_read() {
    let (store, _build) = read(
        r#"static TABLE: [u8; 2] = [1, 2];
        union U { a: u8, b: f32 }
        struct Add(u8, u8);
        pub fn f<const N: usize>(bytes: &[u8], x: i8) -> &'static str {
            if let [first, middle @ .., last] = bytes { let _ = (first, middle, last); }
            let _ = (U { b: -0.5 }, Add(1, 2), [None::<u8>; N], '\'', b"\xff", c"c", i128::MIN);
            let _ = (&TABLE, x / -1, x << 1, Some::<u8> as fn(u8) -> _, &raw const x as usize);
            match x { -1 => "a // scope 1 at b", _ => "é\n" }
        }"#,
    );
    assert_eq!(unknowns(&store, "f"), BTreeSet::new());
    let body = store.body(find(&store, "f")).unwrap();
    let constants =
        body.blocks.iter().flat_map(|block| &block.statements).filter_map(|statement| {
            match &statement.kind {
                StatementKind::Assign(_, Rvalue::Use(Operand::Const(constant))) => {
                    Some(&constant.value)
                }
                _ => None,
            }
        });
    let strings: BTreeSet<&[u8]> = constants
        .filter_map(
            |value| if let ConstValue::Bytes(bytes) = value { Some(&bytes[..]) } else { None },
        )
        .collect();
    assert!(
        strings.contains(&b"a // scope 1 at b"[..]) && strings.contains("é\n".as_bytes()),
        "{strings:?}"
    );
}

#[test]
fn methods_closures_and_nested_items_are_found_in_the_right_impl() {
    let (store, _build) = read(
        "pub struct P<T>(T);
        mod elsewhere { impl super::P<u8> { pub fn get() { fn inner() {} inner() } } }
        impl P<u16> { pub fn get(x: u32) { (|| drop(x))() } }
        pub fn f() { P::<u16>::get(0); P::<u8>::get() }",
    );
    assert_eq!(
        callee_paths(&store, "f"),
        ["input::{impl#0}::get", "input::elsewhere::{impl#0}::get"]
    );
    assert_eq!(callee_paths(&store, "P::<u8>::get"), ["input::elsewhere::{impl#0}::get::inner"]);
    let TyKind::FnItem(ValuePath::Trait { trait_ref, .. }) =
        callees(&store, "P::<u16>::get")[0].kind().clone()
    else {
        panic!()
    };
    let TyKind::Closure { def, .. } = trait_ref.self_ty().kind() else { panic!() };
    assert!(matches!(store.item(*def).kind, ItemKind::Closure));
    assert_eq!(store.display(&store.captures(*def).unwrap()[0]), "&u32");
}

#[test]
fn what_cannot_be_read_or_told_apart_is_unknown() {
    let (store, _build) = read(
        "pub fn twins() { { fn g() {} g() } { fn g() {} g() } }
        pub fn assembly() { unsafe { std::arch::asm!(\"\") } }",
    );
    assert!(callee_paths(&store, "twins").iter().all(|reason| reason.contains("prints alike")));
    assert_eq!(unknowns(&store, "assembly"), BTreeSet::from(["inline assembly".to_owned()]));
}

#[test]
fn a_dependency_is_read_through_its_re_exports_and_only_when_needed() {
    let build = Build::new()
        .library(
            "inner",
            1,
            &[],
            "mod hidden { pub fn f() {} } pub mod open { pub use crate::hidden::*; }",
        )
        .library("outer", 1, &["inner=libinner-1"], "pub use inner::open::f as g;")
        .library("input", 1, &["renamed=libouter-1"], "pub fn f() { renamed::g() }");
    let store = build.store();
    assert!(build.dumps().iter().all(|name| name.starts_with("input-")));
    assert_eq!(callee_paths(&store, "f"), ["inner::hidden::f"]);
}

#[test]
fn two_versions_of_a_crate_are_kept_apart() {
    let build = Build::new()
        .library("twice", 1, &[], "pub struct S(pub u8); pub fn both() {}")
        .library("twice", 2, &[], "pub struct S(pub u16); pub fn both() {} pub fn later() {}")
        .library(
            "input",
            1,
            &["old=libtwice-1", "new=libtwice-2"],
            "pub fn types(_: old::S, _: new::S) {} pub fn calls() { new::later(); old::both() }",
        );
    let store = build.store();
    let field = |ty: &Ty| match ty.kind() {
        TyKind::Adt { def, .. } => {
            store.display(&store.item(*def).as_adt().unwrap().variants[0].fields[0].ty)
        }
        _ => String::new(),
    };
    assert_eq!(signature(&store, "types").iter().map(field).collect::<Vec<_>>(), ["u8", "u16", ""]);
    let paths = callee_paths(&store, "calls");
    assert!(paths[0] == "twice::later" && paths[1].contains("prints alike"), "{paths:?}");
}

#[test]
fn a_dump_is_made_again_when_it_is_stale_or_damaged() {
    let (store, build) = read("pub fn before() {}");
    find(&store, "before");
    let write = |path: &Path, text| std::fs::write(build.folder.path().join(path), text).unwrap();
    write(Path::new("input 1.rs"), "pub fn after() {}");
    find(&build.store(), "after");
    build
        .dumps()
        .iter()
        .for_each(|name| write(&Path::new("scratch").join(name), "\u{1e}items\n@own"));
    find(&build.store(), "after");

    write(Path::new("input 1.rs"), "#[cfg(not(debug_assertions))] compile_error!(\"only debug\");");
    let error = build.try_store().err().unwrap().to_string();
    assert!(error.contains("cannot read `input`") && error.contains("only debug"), "{error}");
}
