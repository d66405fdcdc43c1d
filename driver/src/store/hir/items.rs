//! Converts the declaration of one item.

use shapecheck_ir::Text;

use super::types::{abi, is_relaxed, poly_traits, region};
use super::{Attributes, Node, Scope};
use crate::model::{
    Adt, AdtKind, DefId, FieldDef, Function, Generics, Impl, Item, ItemKind, Span, Static, Trait,
    Ty, TyKind, Variant, Visibility,
};
use crate::store::MODELS;
use crate::store::index::{Index, Namespace, plain_name, split_path, split_span};

impl Index<'_> {
    /// rustc prints only where the visibility is written, which is enough to tell these apart.
    pub fn visibility(&self, span: &Node) -> Visibility {
        match split_span(span.head) {
            Some((_, start, end)) if start == end => Visibility::Private,
            Some((_, start, end)) if start.line != end.line || end.column != start.column + 3 => {
                // A macro's `$vis` and a procedural macro's call have spans of any length.
                if span.head.ends_with("(#0)") {
                    Visibility::Restricted
                } else {
                    Visibility::Public
                }
            }
            Some(_) => Visibility::Public,
            None => Visibility::Private,
        }
    }
}

impl<'s> Scope<'s> {
    pub fn item(&self) -> Item {
        let key = self.store.key(self.def);
        let name = split_path(&key.path).map_or("", |(_, last)| plain_name(last));
        let kind =
            self.store.index(self.krate).and_then(|index| self.item_kind(index, &key.path, name));
        let signature = self.kind().child("FnSig").field("span");
        let span =
            [signature, self.node.field("span")].into_iter().find_map(|span| self.span(span));
        let outer_span = || self.chain().find_map(|scope| scope.span(scope.node.field("span")));
        let inherent = self.node.field("impl_kind");
        let written = [self.node.field("vis_span"), inherent.field("vis_span")]
            .into_iter()
            .find(|span| span.exists());
        Item {
            def: self.def,
            name: name.into(),
            parent: self.store.parent(self.def),
            span: span.or_else(outer_span).unwrap_or_else(Span::nowhere),
            visibility: match written {
                Some(span)
                    if self.parent.as_ref().is_none_or(|parent| parent.implements_nothing()) =>
                {
                    self.visibility(span)
                }
                _ => Visibility::Public,
            },
            generics: self.generics(),
            kind: kind.unwrap_or_else(ItemKind::Unknown),
        }
    }

    fn implements_nothing(&self) -> bool {
        self.owner.is_some_and(|owner| owner.implemented_trait.is_none())
    }

    fn span(&self, node: &Node) -> Option<Span> {
        self.store.index(self.krate).ok()?.span(node.head)
    }

    fn visibility(&self, span: &Node) -> Visibility {
        self.store.index(self.krate).map_or(Visibility::Public, |index| index.visibility(span))
    }

    fn item_kind(&self, index: &'s Index<'s>, path: &str, name: &str) -> Result<ItemKind, Text> {
        let full_path = self.store.path(self.def);
        let Some(owner) = self.owner else {
            return match name {
                _ if index.is_ambiguous(path, self.store.key(self.def).namespace) => {
                    Err(format!("two items are called `{full_path}`").into())
                }
                _ if name.starts_with("{closure#") => Ok(ItemKind::Closure),
                _ if name.starts_with("{constant#") || name.starts_with("promoted[") => {
                    Ok(ItemKind::Const { has_body: true })
                }
                _ if self.krate == MODELS => Err(format!("`{full_path}` has no model").into()),
                _ => Err(format!("`{full_path}` could not be read").into()),
            };
        };
        let (kind, attributes) = (self.kind(), index.attributes(owner));
        let is_foreign = self.node.head == "ForeignItem";
        let symbol =
            attributes.symbol.as_deref().or((is_foreign || attributes.no_mangle).then_some(name));
        let symbol = symbol.map(Text::from);
        Ok(match owner.class {
            "Crate" | "Mod" | "ForeignMod" => ItemKind::Module,
            "Struct" | "Union" | "Enum" => ItemKind::Adt(self.adt(name, &attributes)),
            "Trait" => ItemKind::Trait(Trait {
                is_unsafe: !kind.child("Safe").exists(),
                is_auto: kind.child("Yes").exists(),
                items: self.members(index, path),
            }),
            "Impl" => ItemKind::Impl(self.impl_header(self.members(index, path))?),
            "Fn" => ItemKind::Function(self.function(is_foreign, symbol)),
            "Const" => ItemKind::Const {
                has_body: kind.search("BodyId").is_some() && !kind.child("None").exists(),
            },
            "Static" => {
                let (ty, mutable) = (self.ty(kind.child("Ty")), kind.child("Mut").exists());
                ItemKind::Static(Static { ty, mutable, is_foreign, symbol })
            }
            "Type" if is_foreign => ItemKind::ForeignType,
            "Type" | "TyAlias" => self.alias(name),
            class => {
                return Err(format!(
                    "`{full_path}` is a kind of item ({class}) that is not modelled"
                )
                .into());
            }
        })
    }

    fn members(&self, index: &Index, path: &str) -> Vec<(Text, DefId)> {
        let members = index
            .children(path)
            .filter(|member| !member.declaration.starts_with("parent: 4294967040,\nnode: Item("));
        members
            .map(|member| (member.name().into(), self.store.def_of(self.krate, member)))
            .collect()
    }

    fn impl_header(&self, items: Vec<(Text, DefId)>) -> Result<Impl, Text> {
        let unreadable = || Text::from("an impl could not be read");
        let (_, node) = self.impl_node().ok_or_else(unreadable)?;
        let header = node.field("of_trait").option();
        let either = |key| {
            if node.field(key).exists() {
                node.field(key)
            } else {
                header.unwrap_or(node).field(key)
            }
        };
        Ok(Impl {
            self_ty: self.self_ty().ok_or_else(unreadable)?,
            trait_ref: header
                .map(|_| self.implemented_trait().ok_or_else(unreadable))
                .transpose()?,
            is_unsafe: either("safety").head == "Unsafe",
            is_negative: either("polarity").head.contains("negative"),
            items,
        })
    }

    fn alias(&self, name: &str) -> ItemKind {
        let written = [self.kind().child("Ty"), self.kind().child("Some").at(0)];
        let ty = written.into_iter().find(|ty| ty.exists()).map(|ty| self.ty(ty));
        let mut bounds = Vec::new();
        if let Some(parent) = self.parent.as_ref().filter(|parent| parent.class() == "Trait") {
            let generics = Generics {
                params: self.store.params(self.def).params.clone(),
                ..Generics::default()
            };
            let mut args = generics.identity();
            let own = args.split_off(self.store.params(self.def).parent_count);
            let trait_ref = crate::model::TraitRef { def: parent.def, args };
            let projection =
                Ty::new(TyKind::Projection { trait_ref, name: name.into(), args: own });
            self.bounds(self.kind().at(0), &projection, &mut bounds);
        }
        ItemKind::Alias { ty, bounds }
    }

    fn adt(&self, name: &str, attributes: &Attributes) -> Adt {
        let repr = attributes.repr.clone();
        if self.class() != "Enum" {
            let data = ["Struct", "Tuple"].map(|head| self.kind().child(head));
            let fields = data.into_iter().flat_map(|data| self.fields(data, false)).collect();
            let kind = if self.class() == "Union" { AdtKind::Union } else { AdtKind::Struct };
            let variants = vec![Variant { name: name.into(), discriminant: Some(0), fields }];
            return Adt { kind, repr, variants, is_non_exhaustive: attributes.is_non_exhaustive };
        }
        let mut next = Some(0);
        let variant = |node: &Node<'s>| {
            let discriminant = match node.field("disr_expr").option() {
                Some(written) => match self.anonymous_constant(written).kind() {
                    TyKind::Const(value) => Some(*value),
                    _ => None,
                },
                None => next,
            };
            next = discriminant.map(|value| value.wrapping_add(1));
            let fields = self.fields(node.field("data"), true);
            Variant { name: node.field("ident").ident().into(), discriminant, fields }
        };
        let variants = self.kind().child("EnumDef").field("variants").children.iter().map(variant);
        Adt { kind: AdtKind::Enum, repr, variants: variants.collect(), is_non_exhaustive: false }
    }

    fn fields(&self, data: &Node<'s>, in_enum: bool) -> Vec<FieldDef> {
        let field = |node: &Node<'s>| FieldDef {
            name: node.field("ident").ident().into(),
            ty: self.ty(node.field("ty")),
            visibility: if in_enum {
                Visibility::Public
            } else {
                self.visibility(node.field("vis_span"))
            },
            span: self.span(node.field("span")).unwrap_or_else(Span::nowhere),
        };
        data.at(0).children.iter().map(field).collect()
    }

    fn function(&self, is_foreign: bool, symbol: Option<Text>) -> Function {
        let node = self.kind().child("FnSig");
        let mut signature = self.signature(node.field("header"), node.field("decl"));
        if is_foreign {
            let block = self.store.parent(self.def).and_then(|block| self.store.owner(block));
            signature.abi = block.and_then(|block| abi(block.node().field("kind").field("abi")));
        }
        Function {
            has_self: self.has_self(node.field("decl"), &signature.inputs),
            signature,
            has_body: !is_foreign && !self.kind().child("Required").exists(),
            is_async: node.field("header").field("asyncness").head != "NotAsync",
            is_foreign,
            symbol,
        }
    }

    /// `self: Box<Self>` is not implicit, and only the body has the parameter's name.
    fn has_self(&self, decl: &Node, inputs: &[Ty]) -> bool {
        let named_self = self.kind().child("Required").at(0).at(0).at(0).ident() == "self";
        let body = self
            .store
            .index(self.krate)
            .ok()
            .zip(self.owner)
            .and_then(|(index, owner)| index.body(owner.def.path));
        let explicit = named_self || body.is_some_and(|body| body.contains("debug self => _1;"));
        let implicit =
            decl.field("implicit_self").head != "None" && !decl.has_flag("ImplicitSelfKind(None)");
        !inputs.is_empty() && (implicit || explicit)
    }

    fn generics(&self) -> Generics {
        let params = self.store.params(self.def);
        let mut generics = match &self.parent {
            Some(parent) => self.store.item(parent.def).generics.clone(),
            None => Generics::default(),
        };
        if self.owner.is_none() {
            return generics;
        }
        generics.parent_count = params.parent_count;
        generics.lifetimes = params.lifetimes.clone();
        generics.params.extend_from_slice(&params.params[params.parent_count..]);
        let own: Vec<&Node> = self.param_nodes().collect();
        for (param, node) in generics.params.iter_mut().rev().zip(own.into_iter().rev()) {
            param.default = self.default_of(node);
        }
        if self.class() == "Trait" {
            self.bounds(self.supertrait_list(), &Scope::self_param(), &mut generics.bounds);
            let shorter = self.supertrait_list().children.iter().filter(|it| it.head == "Outlives");
            let shorter = shorter.filter_map(|bound| region(bound.at(0)).name);
            generics.outlives.extend(shorter.map(|shorter| ("Self".into(), shorter)));
        }
        for predicate in &self.generics_node().field("predicates").children {
            self.predicate(predicate.field("kind").at(0), &mut generics);
        }
        generics
    }

    fn predicate(&self, predicate: &Node<'s>, generics: &mut Generics) {
        let bounds = predicate.field("bounds");
        if let Some(longer) = region(predicate.field("lifetime")).name {
            let shorter = bounds.children.iter().filter_map(|bound| region(bound.at(0)).name);
            generics.outlives.extend(shorter.map(|shorter| (longer.clone(), shorter)));
        } else if predicate.field("bounded_ty").exists() {
            let ty = self.ty(predicate.field("bounded_ty"));
            self.bounds(bounds, &ty, &mut generics.bounds);
            if let TyKind::Param { index, .. } = ty.kind()
                && let Some(param) = generics.params.get_mut(*index as usize)
            {
                param.maybe_unsized |= poly_traits(bounds).any(is_relaxed);
                let shorter = bounds.children.iter().filter(|bound| bound.head == "Outlives");
                let shorter = shorter.filter_map(|bound| region(bound.at(0)).name);
                generics.outlives.extend(shorter.map(|shorter| (param.name.clone(), shorter)));
            }
        }
    }

    /// The declared type of a named or associated constant, and its value if that is a literal.
    pub fn constant_declaration(&self) -> Option<(Ty, Option<u128>)> {
        let is_constant =
            self.class() == "Const" && self.store.key(self.def).namespace == Namespace::Value;
        let body = self
            .kind()
            .children
            .iter()
            .filter(|child| child.head != "Ty")
            .find_map(|child| child.search("BodyId"));
        is_constant
            .then(|| (self.ty(self.kind().child("Ty")), body.and_then(|body| self.literal(body))))
    }
}
