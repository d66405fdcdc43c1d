//! Parses types.

use shapecheck_ir::Text;

use super::paths::{Path, Segment};
use super::{Parser, is_word_letter, unreadable_ty};
use crate::model::{Bound, ConstValue, Region, Signature, Ty, TyKind};
use crate::store::Store;

impl Store {
    /// Leaves out auto traits, which add nothing to a `dyn` value.
    pub(in crate::store) fn principal_bounds(&self, mut bounds: Vec<Bound>) -> Vec<Bound> {
        let auto = [
            "marker::Send",
            "marker::Sync",
            "marker::Unpin",
            "panic::UnwindSafe",
            "panic::RefUnwindSafe",
        ];
        bounds.retain(|bound| auto.iter().all(|path| self.std_type(path) != bound.trait_ref.def));
        bounds
    }
}

impl<'s> Parser<'s> {
    pub(super) fn whole_ty(&mut self, printed: &'s str) -> Ty {
        if let Some(ty) = self.types.get(printed) {
            return ty.clone();
        }
        self.rest = printed;
        let ty =
            self.ty().filter(|_| self.rest.is_empty()).unwrap_or_else(|| unreadable_ty(printed));
        self.types.insert(printed, ty.clone());
        ty
    }

    pub(super) fn ty(&mut self) -> Option<Ty> {
        self.descend(|parser| parser.ty_in(false))
    }

    /// `is_result` says that the type ends a function's, which may be followed by that one's path.
    fn ty_in(&mut self, is_result: bool) -> Option<Ty> {
        let inner = |parser: &mut Self| parser.descend(|parser| parser.ty_in(is_result));
        if let Some(param) = self.synthetic_param() {
            return Some(param);
        }
        let kind = if self.eat("!") {
            TyKind::Never
        } else if self.eat("&") {
            if self.lifetime() {
                self.expect(" ")?;
            }
            TyKind::Ref {
                region: Region::default(),
                mutable: self.eat("mut "),
                pointee: inner(self)?,
            }
        } else if self.eat("*const ") {
            TyKind::Ptr { mutable: false, pointee: inner(self)? }
        } else if self.eat("*mut ") {
            TyKind::Ptr { mutable: true, pointee: inner(self)? }
        } else if self.eat("[") {
            let element = self.ty()?;
            let kind = if self.eat("; ") {
                TyKind::Array(element, self.const_arg()?)
            } else {
                TyKind::Slice(element)
            };
            self.expect("]")?;
            kind
        } else if self.eat("(") {
            if let Some(inside) = self.attempt(|parser| {
                parser.rest.starts_with("dyn ").then(|| parser.ty().filter(|_| parser.eat(")")))?
            }) {
                return Some(inside);
            }
            TyKind::Tuple(self.list(")", Parser::ty)?)
        } else if self.eat("dyn ") {
            self.trait_object()?
        } else if self.eat("{closure@") {
            let path = self.path()?;
            self.expect("}")?;
            return Some(self.resolve_closure(&path));
        } else if ["fn(", "for<", "unsafe ", "extern \"", "#["]
            .iter()
            .any(|start| self.rest.starts_with(start))
        {
            return self.function_ty(is_result);
        } else if let Some(future) = self.attempt(Parser::coroutine) {
            return Some(future);
        } else {
            let path = self.path()?;
            return Some(self.resolve_ty(&path));
        };
        Some(Ty::new(kind))
    }

    fn coroutine(&mut self) -> Option<Ty> {
        self.expect("{async ").or_else(|| self.expect("{coroutine"))?;
        let mut open = 1;
        let end = self.rest.find(|letter| {
            open += i32::from(letter == '{') - i32::from(letter == '}');
            open == 0
        })?;
        self.rest = &self.rest[end + 1..];
        Some(Ty::unknown("`async` code"))
    }

    /// An `impl Trait` parameter, whose name is its bounds as the user spelled them.
    pub(super) fn synthetic_param(&mut self) -> Option<Ty> {
        if !self.rest.starts_with("impl ") {
            return None;
        }
        let params = self.params.clone();
        let fits = |name: &str| {
            self.rest.strip_prefix(name).is_some_and(|rest| !rest.starts_with(is_word_letter))
        };
        let name = params
            .params
            .iter()
            .map(|param| &param.name)
            .filter(|name| name.starts_with("impl ") && fits(name))
            .max_by_key(|name| name.len())?;
        self.eat(name);
        self.param(name)
    }

    pub(super) fn param(&self, name: &str) -> Option<Ty> {
        let mut named = (0..).zip(&self.params.params).filter(|(_, param)| &*param.name == name);
        let (index, param) = named.next()?;
        Some(match named.next() {
            None => Ty::new(TyKind::Param { index, name: param.name.clone() }),
            Some(_) => Ty::unknown(format!("one of two parameters that are both `{name}`")),
        })
    }

    fn lifetime(&mut self) -> bool {
        let lifetime = |parser: &mut Self| {
            parser.expect("'")?;
            parser.word().filter(|_| !parser.rest.starts_with('\''))
        };
        self.attempt(lifetime).is_some()
    }

    fn binder(&mut self) -> Option<()> {
        if self.eat("for<") {
            self.rest = self.rest.split_once("> ")?.1;
        }
        Some(())
    }

    fn function_ty(&mut self, is_result: bool) -> Option<Ty> {
        self.eat("#[target_features] ");
        self.binder()?;
        let is_unsafe = self.eat("unsafe ");
        let mut abi = None;
        if self.eat("extern \"") {
            abi = Some(Text::from(self.take_while(|letter| letter != '"')));
            self.expect("\" ")?;
        }
        self.expect("fn(")?;
        let inputs =
            self.list(
                ")",
                |parser| if parser.eat("...") { Some(None) } else { parser.ty().map(Some) },
            )?;
        let variadic = inputs.last().is_some_and(Option::is_none);
        let output = self.result_ty()?;
        let item = self.attempt(|parser| {
            parser.expect(" {")?;
            let path = parser.path()?;
            parser.expect("}")?;
            (!is_result || parser.rest.starts_with(" {")).then_some(path)
        });
        Some(match item {
            Some(path) => self
                .resolve_value(&path)
                .map_or_else(Ty::unknown, |path| Ty::new(TyKind::FnItem(path))),
            None => {
                let inputs = inputs.into_iter().flatten().collect();
                Ty::new(TyKind::FnPtr(Signature { inputs, output, is_unsafe, abi, variadic }))
            }
        })
    }

    fn result_ty(&mut self) -> Option<Ty> {
        if self.eat(" -> ") { self.descend(|parser| parser.ty_in(true)) } else { Some(Ty::unit()) }
    }

    fn trait_object(&mut self) -> Option<TyKind> {
        let mut bounds = Vec::new();
        loop {
            if !self.lifetime() {
                self.binder()?;
                let mut path = self.path()?;
                let Some(Segment::Name { args, bindings, .. }) = path.segments.last_mut() else {
                    return None;
                };
                if self.eat("(") {
                    args.push(Ty::new(TyKind::Tuple(self.list(")", Parser::ty)?)));
                    bindings.push(("Output".into(), self.result_ty()?));
                }
                let mut bindings = std::mem::take(bindings);
                bindings.sort_by(|left, right| left.0.cmp(&right.0));
                bounds.push(Bound {
                    trait_ref: self.resolve_trait(&path, Ty::new(TyKind::Erased))?,
                    bindings,
                });
            }
            if !self.eat(" + ") {
                return Some(TyKind::Dyn {
                    bounds: self.store.principal_bounds(bounds),
                    region: Region::default(),
                });
            }
        }
    }

    /// An array's length, or the count of a repeated element.
    pub(super) fn const_arg(&mut self) -> Option<Ty> {
        self.const_literal().or_else(|| {
            let path = self.path()?;
            Some(match path.single_name().and_then(|name| self.param(name)) {
                Some(param) => param,
                None => self
                    .resolve_value(&path)
                    .map_or_else(Ty::unknown, |path| self.store.constant_in_type(path)),
            })
        })
    }

    fn const_literal(&mut self) -> Option<Ty> {
        let bare = |parser: &mut Self| {
            let negative = parser.eat("-");
            let value: u128 = parser.number().filter(|_| !parser.rest.starts_with('_'))?;
            Some(if negative { value.wrapping_neg() } else { value })
        };
        let value = self.attempt(bare).or_else(|| match self.attempt(Parser::scalar)?.value {
            ConstValue::Scalar(value) => Some(value),
            _ => None,
        })?;
        Some(Ty::new(TyKind::Const(value)))
    }

    /// `<T as Trait>::name`, `a::B<T>`, `a::<impl B<T>>::f::<U>::{closure#0}` and the like.
    pub(super) fn path(&mut self) -> Option<Path<'s>> {
        self.descend(|parser| {
            let start = parser.rest;
            let mut segments = vec![parser.segment()?];
            while parser.eat("::") {
                segments.push(parser.segment()?);
            }
            Some(Path { printed: &start[..start.len() - parser.rest.len()], segments })
        })
    }

    fn segment(&mut self) -> Option<Segment<'s>> {
        if self.starts_impl() {
            return self.impl_segment();
        }
        if self.eat("<") {
            let self_ty = self.ty()?;
            let trait_path = if self.eat(" as ") { Some(self.path()?) } else { None };
            self.expect(">")?;
            return self.header(self_ty, trait_path);
        }
        let start = self.rest;
        let name = if self.eat("{") || self.eat("promoted[") {
            self.take_while(|letter| is_word_letter(letter) || letter == '#');
            self.expect("}").or_else(|| self.expect("]"))?;
            &start[..start.len() - self.rest.len()]
        } else {
            self.word()?
        };
        let (mut args, mut bindings, mut has_lifetimes) = (Vec::new(), Vec::new(), false);
        let turbofish = |parser: &mut Self| {
            (parser.eat("::") && !parser.starts_impl() && parser.eat("<")).then_some(())
        };
        if self.eat("<") || self.attempt(turbofish).is_some() {
            self.list(">", |parser| {
                if let Some(name) =
                    parser.attempt(|parser| parser.word().filter(|_| parser.eat(" = ")))
                {
                    bindings.push((Text::from(name), parser.ty()?));
                } else if parser.lifetime() {
                    has_lifetimes = true;
                } else {
                    args.push(parser.const_literal().or_else(|| parser.ty())?);
                }
                Some(())
            })?;
        }
        Some(Segment::Name { name, args, bindings, has_lifetimes })
    }

    fn starts_impl(&mut self) -> bool {
        let start = self.rest;
        let is_impl =
            self.rest.starts_with("<impl ") && self.eat("<") && self.synthetic_param().is_none();
        self.rest = start;
        is_impl
    }

    fn impl_segment(&mut self) -> Option<Segment<'s>> {
        self.expect("<impl ")?;
        let trait_path = self.attempt(|parser| parser.path().filter(|_| parser.eat(" for ")));
        let self_ty = self.ty()?;
        self.expect(">")?;
        self.header(self_ty, trait_path)
    }

    fn header(&mut self, self_ty: Ty, trait_path: Option<Path>) -> Option<Segment<'s>> {
        Some(match trait_path {
            Some(path) => Segment::TraitImpl(self.resolve_trait(&path, self_ty)?),
            None => Segment::Impl(self_ty),
        })
    }
}
