//! Converts the types and bounds that are written in one item.

use shapecheck_ir::Text;

use super::{Node, Owner};
use crate::model::{
    Bound, CrateId, DefId, GenericParam, Region, Regions, Signature, TraitRef, Ty, TyKind,
    ValuePath,
};
use crate::store::Store;
use crate::store::index::Namespace;

/// The generic parameters of an item. Reading these needs no bounds, so it cannot go in circles.
#[derive(Debug, Default)]
pub struct Params {
    /// Without their defaults.
    pub params: Vec<GenericParam>,
    pub parent_count: usize,
    pub lifetimes: Vec<Text>,
}

/// An item's declaration, with that of the impl or trait whose parameters it shares.
pub struct Scope<'s> {
    pub(super) store: &'s Store,
    pub(super) krate: CrateId,
    pub(super) def: DefId,
    pub(super) owner: Option<&'s Owner<'s>>,
    pub(super) node: Node<'s>,
    pub(super) parent: Option<Box<Scope<'s>>>,
}

impl<'s> Scope<'s> {
    pub fn new(store: &'s Store, def: DefId) -> Scope<'s> {
        let owner = store.owner(def);
        let is_container = |parent| {
            store.owner(parent).is_some_and(|owner| matches!(owner.class, "Impl" | "Trait"))
        };
        // What is not an item of its own, such as a closure, has all that its parent has.
        let parent = store.parent(def).filter(|&parent| owner.is_none() || is_container(parent));
        Scope {
            store,
            krate: store.crate_of(def),
            def,
            owner,
            node: owner.map(Owner::node).unwrap_or_default(),
            parent: parent.map(|parent| Box::new(Scope::new(store, parent))),
        }
    }

    pub(super) fn class(&self) -> &'s str {
        self.owner.map_or("", |owner| owner.class)
    }

    pub(super) fn kind(&self) -> &Node<'s> {
        self.node.field("kind")
    }

    /// This scope and those that it shares parameters with, innermost first.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Scope<'s>> {
        std::iter::successors(Some(self), |scope| scope.parent.as_deref())
    }

    pub(super) fn generics_node(&self) -> &Node<'s> {
        let places = [&self.node, self.kind(), self.kind().child("Impl")];
        places
            .map(|node| node.child("Generics"))
            .into_iter()
            .find(|node| node.exists())
            .unwrap_or(self.kind().child("Generics"))
    }

    /// The item's own type and const parameters.
    pub(super) fn param_nodes(&self) -> impl Iterator<Item = &Node<'s>> {
        let params = self.generics_node().field("params").children.iter();
        params.filter(|param| param.field("kind").head != "Lifetime")
    }

    fn first_own_index(&self) -> usize {
        let inherited = self
            .parent
            .as_ref()
            .map_or(0, |parent| parent.first_own_index() + parent.param_nodes().count());
        inherited + usize::from(self.class() == "Trait")
    }

    pub fn params(&self) -> Params {
        let mut params = self
            .parent
            .as_ref()
            .map_or(Vec::new(), |parent| self.store.params(parent.def).params.clone());
        let parent_count = params.len();
        let param = |name: &str, const_ty| GenericParam {
            name: name.into(),
            const_ty,
            default: None,
            maybe_unsized: false,
        };
        if self.class() == "Trait" {
            params.push(GenericParam { maybe_unsized: true, ..param("Self", None) });
        }
        for node in self.param_nodes() {
            let kind = node.field("kind");
            let const_ty = (kind.head == "Const").then(|| self.ty(kind.field("ty")));
            params.push(param(node.field("name").at(0).ident(), const_ty));
        }
        let all = self.generics_node().field("params").children.iter();
        let lifetimes = all.filter(|param| param.field("kind").head == "Lifetime");
        let lifetimes =
            lifetimes.filter_map(|param| lifetime_name(param.field("def_id"))).collect();
        Params { params, parent_count, lifetimes }
    }

    /// Adds the defaults of the parameters that `args` leaves out.
    pub fn complete_args(store: &Store, def: DefId, mut args: Vec<Ty>) -> Vec<Ty> {
        let params = store.params(def);
        if args.len() < params.params.len() {
            let scope = Scope::new(store, def);
            let given = args.len().saturating_sub(scope.first_own_index());
            for node in scope.param_nodes().skip(given) {
                let default = store.nested(|| scope.default_of(node)).map(|ty| ty.subst(&args));
                args.push(
                    default.unwrap_or_else(|| Ty::unknown("a generic argument that was left out")),
                );
            }
        }
        args
    }

    pub(super) fn default_of(&self, param: &Node<'s>) -> Option<Ty> {
        let default = param.field("kind").field("default").option()?;
        Some(if default.head == "ConstArg" { self.constant(default) } else { self.ty(default) })
    }

    fn param(&self, def: &Node) -> Option<Ty> {
        self.chain().find_map(|scope| {
            let (position, node) = scope
                .param_nodes()
                .enumerate()
                .find(|(_, node)| node.field("def_id").head == def.head)?;
            let index = (scope.first_own_index() + position) as u32;
            Some(Ty::new(TyKind::Param { index, name: node.field("name").at(0).ident().into() }))
        })
    }

    pub(super) fn self_param() -> Ty {
        Ty::new(TyKind::Param { index: 0, name: "Self".into() })
    }

    pub(super) fn ty(&self, node: &Node<'s>) -> Ty {
        let kind = node.field("kind");
        self.known_ty(kind).unwrap_or_else(|| Ty::unknown("a type that could not be read"))
    }

    fn known_ty(&self, kind: &Node<'s>) -> Option<Ty> {
        let pointee =
            |node: &Node<'s>| (node.field("mutbl").head == "Mut", self.ty(node.field("ty")));
        Some(Ty::new(match kind.head {
            "Never" => TyKind::Never,
            "Slice" => TyKind::Slice(self.ty(kind.at(0))),
            "Array" => TyKind::Array(self.ty(kind.at(0)), self.constant(kind.at(1))),
            "Tup" => {
                TyKind::Tuple(kind.at(0).children.iter().map(|field| self.ty(field)).collect())
            }
            "Ptr" => {
                let (mutable, pointee) = pointee(kind.at(0));
                TyKind::Ptr { mutable, pointee }
            }
            "Ref" => {
                let (mutable, pointee) = pointee(kind.at(1));
                TyKind::Ref { region: region(kind.at(0)), mutable, pointee }
            }
            "FnPtr" | "BareFn" => {
                TyKind::FnPtr(self.signature(kind.at(0), kind.at(0).field("decl")))
            }
            "TraitObject" => {
                let erased = Ty::new(TyKind::Erased);
                let bounds = kind
                    .at(0)
                    .children
                    .iter()
                    .map(|poly| self.bound(poly, &erased, &mut Vec::new()));
                let bounds = self.store.principal_bounds(bounds.collect::<Option<_>>()?);
                TyKind::Dyn {
                    bounds,
                    region: kind.at(1).search("Lifetime").map(region).unwrap_or_default(),
                }
            }
            "OpaqueDef" => self.opaque(kind.at(0).field("bounds")),
            "Path" => return self.path_ty(kind.at(0)),
            _ => return None,
        }))
    }

    fn opaque(&self, written: &Node<'s>) -> TyKind {
        let mut bounds = Vec::new();
        self.bounds(written, &Ty::new(TyKind::Erased), &mut bounds);
        let mut regions = Vec::new();
        collect_regions(written, &mut regions);
        let edition = self.store.krate(self.krate).command.value("--edition").unwrap_or("2015");
        let in_trait = self.parent.as_ref().is_some_and(|parent| {
            parent.class() == "Trait"
                || parent.owner.is_some_and(|owner| owner.implemented_trait.is_some())
        });
        if (edition >= "2024" || in_trait) && !written.child("Use").exists() {
            for scope in self.chain() {
                let lifetimes = &self.store.params(scope.def).lifetimes;
                regions.extend(lifetimes.iter().map(|name| Region { name: Some(name.clone()) }));
            }
        }
        TyKind::Opaque { bounds, regions: Regions(regions) }
    }

    /// `header` has the safety and the ABI.
    pub(super) fn signature(&self, header: &Node<'s>, decl: &Node<'s>) -> Signature {
        let output = decl.field("output");
        let safety = header.field("safety");
        Signature {
            inputs: decl.field("inputs").children.iter().map(|input| self.ty(input)).collect(),
            output: if output.head == "DefaultReturn" { Ty::unit() } else { self.ty(output.at(0)) },
            is_unsafe: safety.search("Safe").is_none() && safety.head != "SafeTargetFeatures",
            abi: abi(header.field("abi")),
            variadic: decl.field("c_variadic").head == "true" || decl.has_flag("CVariadic"),
        }
    }

    fn path_ty(&self, qpath: &Node<'s>) -> Option<Ty> {
        if qpath.head == "TypeRelative" {
            return self.associated_ty(qpath.at(0), qpath.at(1));
        }
        let path = qpath.at(1);
        let (res, segments) = (path.field("res"), &path.field("segments").children);
        match (res.head, res.at(0).head) {
            ("PrimTy", name @ ("Bool" | "Char" | "Str")) => Ty::primitive(&name.to_lowercase()),
            ("PrimTy", _) => Ty::primitive(&res.at(0).at(0).head.to_lowercase()),
            ("SelfTyParam", _) => Some(Scope::self_param()),
            ("SelfTyAlias", _) => self.self_ty(),
            ("Def", "TyParam" | "ConstParam") => self.param(res.at(1)),
            ("Def", "Struct" | "Enum" | "Union" | "ForeignTy") => {
                let def = self.store.resolve_res(self.krate, res)?;
                let (args, regions) = self.args(segments.last()?);
                Some(self.store.adt(def, args, Regions(regions)))
            }
            ("Def", "TyAlias") => {
                let def = self.store.resolve_res(self.krate, res)?;
                let (args, regions) = self.args(segments.last()?);
                // What is an alias in one release of a library may be a struct in its model.
                if self.store.owner(def).is_some_and(|owner| owner.class == "Struct") {
                    return Some(self.store.adt(def, args, Regions(regions)));
                }
                let args = Scope::complete_args(self.store, def, args);
                let alias = Scope::new(self.store, def);
                let expansion = self.store.nested(|| alias.expand(&args, &regions));
                let expansion = expansion.or_else(|| self.target_alias(res));
                Some(
                    expansion.unwrap_or_else(|| {
                        Ty::unknown(format!("the type `{}`", self.store.path(def)))
                    }),
                )
            }
            ("Def", "AssocTy") => {
                let [.., trait_segment, name] = &segments[..] else { return None };
                let def = self.store.resolve_res(self.krate, trait_segment.field("res"))?;
                let trait_ref = self.trait_ref(def, trait_segment, &self.ty(qpath.at(0).option()?));
                Some(self.projection(trait_ref, name))
            }
            _ => None,
        }
    }

    /// For an alias of std that depends on the target, the models have a function of the same name
    /// that takes it, and whose MIR has the compiler's answer.
    fn target_alias(&self, res: &Node) -> Option<Ty> {
        let function = self.store.resolve_def(self.krate, res.at(1).def_path()?, Namespace::Value);
        (self.store.crate_of(function) == self.store.models()).then_some(())?;
        Some(self.store.body(function).ok()?.locals.get(1)?.ty.clone())
    }

    /// The type that this alias, or associated type of an impl, stands for.
    fn expand(&self, args: &[Ty], regions: &[Region]) -> Option<Ty> {
        let written = Some(self.kind().child("Ty")).filter(|ty| ty.exists())?;
        let names = &self.store.params(self.def).lifetimes;
        let renamed = self.ty(written).map_regions(&mut |region| {
            let position = names.iter().position(|name| Some(name) == region.name.as_ref());
            position.and_then(|position| regions.get(position)).unwrap_or(region).clone()
        });
        Some(renamed.subst(args))
    }

    /// The impl that this is, or is in.
    pub(super) fn impl_node(&self) -> Option<(&Scope<'s>, &Node<'s>)> {
        self.chain().find(|scope| scope.class() == "Impl").map(|scope| (scope, scope.kind().at(0)))
    }

    pub(super) fn self_ty(&self) -> Option<Ty> {
        if let Some((scope, node)) = self.impl_node() {
            return self.store.nested(|| Some(scope.ty(node.field("self_ty"))));
        }
        let adt = self.chain().last()?;
        let params = self.store.params(adt.def);
        let regions = params.lifetimes.iter().map(|name| Region { name: Some(name.clone()) });
        Some(Ty::new(TyKind::Adt {
            def: adt.def,
            args: identity(&params),
            regions: Regions(regions.collect()),
        }))
    }

    pub(super) fn implemented_trait(&self) -> Option<TraitRef> {
        let (scope, node) = self.impl_node()?;
        let path = node.field("of_trait").search("TraitRef")?.field("path");
        let def = self.store.resolve_res(self.krate, path.field("res"))?;
        Some(scope.trait_ref(def, path.field("segments").children.last()?, &scope.self_ty()?))
    }

    /// `T::Name`, where the bounds in scope say which trait is meant.
    fn associated_ty(&self, base: &Node<'s>, segment: &Node<'s>) -> Option<Ty> {
        let name = segment.field("ident").ident();
        let res = base.field("kind").at(0).at(1).field("res");
        if res.head == "SelfTyAlias" {
            let (scope, _) = self.impl_node()?;
            if let Some(&member) = self.store.declared(scope.def, name, Namespace::Type).first() {
                let (own, regions) = self.args(segment);
                let args = [identity(&self.store.params(scope.def)), own].concat();
                return self
                    .store
                    .nested(|| Scope::new(self.store, member).expand(&args, &regions));
            }
            let trait_ref = self.store.nested(|| self.implemented_trait())?;
            return Some(self.projection(self.trait_declaring(trait_ref, name)?, segment));
        }
        let self_ty = self.ty(base);
        let enclosing =
            self.chain().find(|scope| scope.class() == "Trait" && res.head == "SelfTyParam");
        let own_trait = enclosing.map(|scope| TraitRef {
            def: scope.def,
            args: identity(&self.store.params(scope.def)),
        });
        let trait_ref = own_trait
            .and_then(|trait_ref| self.trait_declaring(trait_ref, name))
            .or_else(|| {
                self.chain()
                    .find_map(|scope| scope.bound_declaring(scope.bounds_on(res), &self_ty, name))
            })?;
        Some(self.projection(trait_ref, segment))
    }

    /// The `PolyTraitRef`s that this item's own predicates put on a parameter.
    fn bounds_on<'n>(&'n self, param: &'n Node) -> impl Iterator<Item = &'n Node<'s>> {
        let predicates = self.generics_node().field("predicates").children.iter();
        predicates
            .map(|predicate| predicate.field("kind").at(0))
            .filter(|predicate| {
                let res = predicate.field("bounded_ty").field("kind").at(0).at(1).field("res");
                res.head == param.head && res.at(1).head == param.at(1).head
            })
            .flat_map(|predicate| poly_traits(predicate.field("bounds")))
    }

    /// The `PolyTraitRef`s after a trait's name.
    pub(super) fn supertrait_list(&self) -> &Node<'s> {
        let position = self.kind().children.iter().position(|child| child.head == "Generics");
        self.kind().at(position.map_or(usize::MAX, |position| position + 1))
    }

    /// The bounds that this trait puts on `Self`.
    fn supertrait_nodes(&self) -> Vec<&Node<'s>> {
        let predicates = self.generics_node().field("predicates").children.iter();
        let on_self =
            predicates.map(|predicate| predicate.field("kind").at(0)).filter(|predicate| {
                predicate.field("bounded_ty").field("kind").at(0).at(1).field("res").head
                    == "SelfTyParam"
            });
        let written = on_self.flat_map(|predicate| poly_traits(predicate.field("bounds")));
        poly_traits(self.supertrait_list()).chain(written).collect()
    }

    /// Only the bound that leads to `name` is converted, since the others may mention it.
    fn bound_declaring<'n>(
        &self,
        mut bounds: impl Iterator<Item = &'n Node<'s>>,
        self_ty: &Ty,
        name: &str,
    ) -> Option<TraitRef>
    where
        's: 'n,
    {
        bounds.find_map(|poly| {
            let path = poly.field("trait_ref").field("path");
            let def = self.store.resolve_res(self.krate, path.field("res"))?;
            let generic = TraitRef { def, args: identity(&self.store.params(def)) };
            let found = self.trait_declaring(generic, name)?;
            let segment = path.field("segments").children.last()?;
            let args = self.store.nested(|| Some(self.trait_ref(def, segment, self_ty)))?.args;
            Some(found.map(&mut |arg| arg.subst(&args)))
        })
    }

    /// The trait, or the supertrait of it, that has the associated type `name`.
    fn trait_declaring(&self, trait_ref: TraitRef, name: &str) -> Option<TraitRef> {
        if !self.store.declared(trait_ref.def, name, Namespace::Type).is_empty() {
            return Some(trait_ref);
        }
        let scope = Scope::new(self.store, trait_ref.def);
        let supertraits = scope.supertrait_nodes().into_iter();
        let found =
            self.store.nested(|| scope.bound_declaring(supertraits, &Scope::self_param(), name))?;
        Some(found.map(&mut |arg| arg.subst(&trait_ref.args)))
    }

    fn projection(&self, trait_ref: TraitRef, segment: &Node<'s>) -> Ty {
        let name = segment.field("ident").ident().into();
        Ty::new(TyKind::Projection { trait_ref, name, args: self.args(segment).0 })
    }

    fn args(&self, segment: &Node<'s>) -> (Vec<Ty>, Vec<Region>) {
        let (mut args, mut regions) = (Vec::new(), Vec::new());
        for arg in &segment.field("args").at(0).field("args").children {
            match arg.head {
                "Lifetime" => regions.push(region(arg.at(0))),
                "Const" => args.push(self.constant(arg.at(0))),
                _ => args.push(self.ty(arg.at(0))),
            }
        }
        (args, regions)
    }

    fn trait_ref(&self, def: DefId, segment: &Node<'s>, self_ty: &Ty) -> TraitRef {
        let args = [vec![self_ty.clone()], self.args(segment).0].concat();
        TraitRef { def, args: Scope::complete_args(self.store, def, args) }
    }

    /// Adds each trait bound of a list. `?Sized` is none.
    pub(super) fn bounds(&self, list: &Node<'s>, self_ty: &Ty, bounds: &mut Vec<Bound>) {
        for poly in poly_traits(list).filter(|poly| !is_relaxed(poly)) {
            let mut implied = Vec::new();
            bounds.extend(self.bound(poly, self_ty, &mut implied));
            bounds.append(&mut implied);
        }
    }

    /// `Trait<Name: Other>` also implies a bound on the associated type.
    fn bound(&self, poly: &Node<'s>, self_ty: &Ty, implied: &mut Vec<Bound>) -> Option<Bound> {
        let path = poly.field("trait_ref").field("path");
        let segment = path.field("segments").children.last()?;
        let trait_ref = self.trait_ref(
            self.store.resolve_res(self.krate, path.field("res"))?,
            segment,
            self_ty,
        );
        let mut bindings = Vec::new();
        for constraint in &segment.field("args").at(0).field("constraints").children {
            let (name, kind) = (constraint.field("ident").ident(), constraint.field("kind"));
            if kind.head == "Equality" {
                bindings.push((Text::from(name), self.ty(kind.field("term").at(0))));
            } else {
                let declaring = self.trait_declaring(trait_ref.clone(), name);
                let projection =
                    self.projection(declaring.unwrap_or(trait_ref.clone()), constraint);
                self.bounds(kind.field("bounds"), &projection, implied);
            }
        }
        bindings.sort_by(|left, right| left.0.cmp(&right.0));
        Some(Bound { trait_ref, bindings })
    }

    /// A `ConstArg`.
    fn constant(&self, node: &Node<'s>) -> Ty {
        let kind = node.field("kind");
        let res = kind.at(0).at(1).field("res");
        let value = match kind.head {
            "Anon" => Some(self.anonymous_constant(kind.at(0))),
            "Path" if res.at(0).head == "ConstParam" => self.param(res.at(1)),
            "Path" => self
                .store
                .resolve_res(self.krate, res)
                .map(|def| self.store.constant_in_type(ValuePath::Item { def, args: Vec::new() })),
            _ => None,
        };
        value.unwrap_or_else(|| Ty::unknown("a constant that could not be read"))
    }

    pub(super) fn anonymous_constant(&self, node: &Node<'s>) -> Ty {
        if let Some(value) = self.literal(node.field("body")) {
            return Ty::new(TyKind::Const(value));
        }
        let Some(path) = node.field("def_id").def_path() else {
            return Ty::unknown("a constant that could not be read");
        };
        let def = self.store.resolve_def(self.krate, path, Namespace::Value);
        self.store.constant_in_type(ValuePath::Item { def, args: Vec::new() })
    }

    /// The value of the body with this `BodyId`, if it is an integer literal.
    pub(super) fn literal(&self, body: &Node) -> Option<u128> {
        let number = body.field("hir_id").head.strip_suffix(')')?.rsplit_once('.')?.1;
        self.owner?.literals.iter().find(|(body, _)| *body == number).map(|&(_, value)| value)
    }
}

fn identity(params: &Params) -> Vec<Ty> {
    let param = |(index, param): (u32, &GenericParam)| {
        Ty::new(TyKind::Param { index, name: param.name.clone() })
    };
    (0..).zip(&params.params).map(param).collect()
}

pub(super) fn poly_traits<'n, 's>(bounds: &'n Node<'s>) -> impl Iterator<Item = &'n Node<'s>> {
    bounds.children.iter().filter(|bound| bound.head == "Trait").map(|bound| bound.at(0))
}

pub(super) fn is_relaxed(poly: &Node) -> bool {
    poly.field("modifiers").field("polarity").head == "Maybe"
}

pub(super) fn abi(node: &Node) -> Option<Text> {
    let name = match node.head {
        "Rust" => return None,
        "C" => "C".to_owned(),
        other => other.to_lowercase(),
    };
    Some(if node.field("unwind").head == "true" { format!("{name}-unwind") } else { name }.into())
}

pub(super) fn region(lifetime: &Node) -> Region {
    let kind = lifetime.field("kind");
    Region {
        name: if kind.head == "Static" {
            Some("'static".into())
        } else {
            lifetime_name(kind.at(0))
        },
    }
}

/// An elided lifetime is named by its whole path, as an impl and its method may each have one.
fn lifetime_name(def: &Node) -> Option<Text> {
    let path = def.def_path()?.path;
    let last = path.rsplit("::").next()?;
    Some(if last == "'_" || last.starts_with("'_#") { path } else { last }.into())
}

fn collect_regions(node: &Node, regions: &mut Vec<Region>) {
    if node.head == "Lifetime" && node.field("ident").exists() {
        regions.push(region(node));
    }
    node.children.iter().for_each(|child| collect_regions(child, regions));
}
