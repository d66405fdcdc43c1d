//! The borrows that code which is not read returns.
//!
//! Such a borrow is of a value that is never freed, or of a part of an argument. A *route* is one
//! way to get from the argument to such a part: `&Vec<(u8, String)>` has one to `str`, through the
//! items, an element, its second field and that field's text.

use shapecheck_ir::{ChoiceKind, Op, Terminator, Text};

use super::opaque::{Opaque, bytes, parts};
use super::place::constant;
use super::signature::Unread;
use super::types::{array_length, is_reference};
use super::{Emitter, Lowered, Lowerer, Place, reason};
use crate::model::{Ty, TyKind};

/// A type with more routes than this, or a longer one, is not followed. It may contain itself.
const MOST_ROUTES: usize = 16;
const LONGEST_ROUTE: usize = 24;

/// An argument that the result may borrow from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source {
    pub input: usize,
    /// One argument of a closure, which takes them all as a tuple.
    pub field: Option<usize>,
    /// Whether the lifetimes say so. If not, a run that borrows from it confirms nothing.
    pub is_certain: bool,
}

impl Source {
    pub fn possible(input: usize) -> Source {
        Source { input, field: None, is_certain: false }
    }

    fn ty<'t>(&self, inputs: &'t [Ty]) -> &'t Ty {
        match (self.field, inputs[self.input].kind()) {
            (Some(field), TyKind::Tuple(fields)) => &fields[field],
            _ => &inputs[self.input],
        }
    }
}

#[derive(Clone)]
enum Step {
    Field {
        variant: usize,
        index: usize,
    },
    Deref,
    /// A function of the models from one reference to another, with its type arguments.
    Call(&'static str, Vec<Ty>),
    /// The same bytes as another type, with its length if it gains one.
    Retype(Ty, Option<u64>),
    /// Safe code can take the next step for only some values.
    Doubt,
}

type Route = Vec<Step>;

/// How a place is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// It is part of the argument itself, which does not outlive the call.
    Owned,
    Mutable,
    Shared,
}

struct Search<'c, 'a> {
    cx: &'c mut Lowerer<'a>,
    target: Ty,
    is_mutable: bool,
    route: Route,
    found: Vec<Route>,
}

impl Lowerer<'_> {
    /// Leaves out the arguments that hold no borrow.
    pub(super) fn keep_real_sources(&mut self, code: &mut Unread) {
        code.sources.retain(|source| self.has_borrow(source.ty(&code.inputs)));
    }

    /// Whether [`Emitter::produce`] covers every result.
    pub(super) fn can_produce(&mut self, code: &Unread) -> bool {
        let can_make = match code.library {
            Some(_) => self.can_invent(&code.output),
            None => self.can_make(&code.output),
        };
        can_make && (code.sources.is_empty() || self.can_borrow(&code.output, code, 0))
    }

    fn can_borrow(&mut self, ty: &Ty, code: &Unread, depth: usize) -> bool {
        if !self.has_borrow(ty) {
            return true;
        }
        if is_reference(ty) || self.opaque(ty) == Some(Opaque::View) {
            return self.routes(ty, code).is_ok();
        }
        let fields = self.open_fields(ty).filter(|_| depth < LONGEST_ROUTE);
        fields.is_some_and(|all| all.concat().iter().all(|it| self.can_borrow(it, code, depth + 1)))
    }

    /// All the ways in which a reference or a view can come from the arguments.
    fn routes(&mut self, ty: &Ty, code: &Unread) -> Lowered<Vec<(Source, Route)>> {
        let unsupported = reason!("a borrowed `{}`", self.store.display(ty));
        let (target, is_mutable) = match ty.kind() {
            // What the borrows inside it borrow would be lost.
            TyKind::Ref { pointee, .. } if self.has_borrow(pointee) => return Err(unsupported),
            TyKind::Ref { pointee, mutable, .. } => (pointee.clone(), *mutable),
            _ => (bytes(), false),
        };
        let mut routes = Vec::new();
        for &source in &code.sources {
            let start = source.ty(&code.inputs);
            // A view that is made from a `&mut`, such as a `Drain`, may write as it is dropped.
            if let TyKind::Ref { mutable: true, pointee, .. } = start.kind()
                && !is_reference(ty)
                && self.opaque(pointee) != Some(Opaque::View)
            {
                return Err(unsupported);
            }
            let (target, route, found) = (target.clone(), Vec::new(), Vec::new());
            let mut search = Search { cx: self, target, is_mutable, route, found };
            search.visit(start, Access::Owned).ok_or_else(|| unsupported.clone())?;
            // A library's unsafe code has ways that safe code lacks.
            if search.found.is_empty() && code.library.is_some() {
                return Err(unsupported);
            }
            // What comes out of a view is any part of it, so it may as well cover all the bytes.
            for route in search.found.iter_mut().filter(|_| !is_reference(ty)) {
                route.pop_if(|step| matches!(step, Step::Call("borrows::subslice", _)));
            }
            routes.extend(search.found.into_iter().map(|route| (source, route)));
        }
        Ok(routes)
    }
}

impl Search<'_, '_> {
    /// Finds the routes that go on from a place. Gives `None` if there may be others.
    fn visit(&mut self, ty: &Ty, access: Access) -> Option<()> {
        (self.route.len() < LONGEST_ROUTE && self.found.len() < MOST_ROUTES).then_some(())?;
        if let TyKind::Ref { pointee, mutable, .. } = ty.kind() {
            let is_mutable = *mutable && access != Access::Shared;
            let access = if is_mutable { Access::Mutable } else { Access::Shared };
            return self.go(&[Step::Deref], pointee, access);
        }
        if self.cx.opaque(ty) == Some(Opaque::View) {
            let (view, known) = (Ty::reference(false, bytes()), self.found.len());
            self.go(&[Step::Retype(view.clone(), None)], &view, access)?;
            return (self.found.len() > known).then_some(());
        }
        match access {
            Access::Owned if !self.cx.has_borrow(ty) => Some(()),
            Access::Owned => self.visit_fields(ty, access),
            Access::Shared if self.is_mutable => Some(()),
            Access::Shared | Access::Mutable => self.visit_borrowed(ty, access),
        }
    }

    fn visit_borrowed(&mut self, ty: &Ty, access: Access) -> Option<()> {
        let target = self.target.clone();
        let as_bytes = Step::Retype(bytes(), None);
        let as_text =
            [Step::Call("borrows::substring", Vec::new()), Step::Retype(target.clone(), None)];
        match (ty.kind(), target.kind()) {
            (TyKind::StandIn { .. }, _) => return self.visit_stand_in(ty),
            // Any part may have the trait.
            (_, TyKind::Dyn { .. }) => return None,
            _ if self.cx.is_text(ty) && self.cx.is_text(&target) => {
                return self.arrive(&[&[as_bytes], &as_text[..]].concat());
            }
            _ if *ty == bytes() && self.cx.is_text(&target) => {
                return self.arrive(&[&[Step::Doubt], &as_text[..]].concat());
            }
            (TyKind::Slice(element), _) if *ty == target => {
                return self.arrive(&[Step::Call("borrows::subslice", vec![element.clone()])]);
            }
            _ if *ty == target => return self.arrive(&[]),
            (_, TyKind::Slice(element)) if element == ty => {
                return self.arrive(&[Step::Retype(target.clone(), Some(1))]);
            }
            // Safe code can convert these, with a check.
            (TyKind::Slice(element), TyKind::Array(wanted, _)) if element == wanted => return None,
            _ if *ty == bytes() && &*self.cx.std_name(&target) == "ffi::CStr" => return None,
            _ => {}
        }
        let name = self.cx.std_name(ty);
        match ty.kind() {
            TyKind::Bool
            | TyKind::Char
            | TyKind::Int(_)
            | TyKind::Float(_)
            | TyKind::Never
            | TyKind::Ptr { .. } => Some(()),
            _ if self.cx.is_text(ty) || &*name == "ffi::CStr" => {
                self.go(&[as_bytes], &bytes(), Access::Shared)
            }
            TyKind::Slice(element) => {
                self.go(&[Step::Call("borrows::element", vec![element.clone()])], element, access)
            }
            TyKind::Array(element, length) => {
                let slice = Ty::new(TyKind::Slice(element.clone()));
                self.go(
                    &[Step::Retype(slice.clone(), Some(array_length(length).ok()?))],
                    &slice,
                    access,
                )
            }
            TyKind::Adt { args, .. } => match (&*name, self.cx.opaque(ty)) {
                (_, Some(Opaque::Inert)) | ("marker::PhantomData", _) => Some(()),
                (_, Some(Opaque::Token)) => self.visit_token(ty, access),
                ("boxed::Box", _) => self.go(&[Step::Deref], &args[0], access),
                ("vec::Vec", _) => {
                    let items = Ty::new(TyKind::Slice(args[0].clone()));
                    self.go(
                        &[Step::Call("borrows::vector_items", args[..1].to_vec())],
                        &items,
                        access,
                    )
                }
                ("string::String", _) => {
                    let step = Step::Call("borrows::string_text", Vec::new());
                    self.go(&[step], &Ty::new(TyKind::Str), access)
                }
                _ => self.visit_fields(ty, access),
            },
            _ => self.visit_fields(ty, access),
        }
    }

    fn visit_fields(&mut self, ty: &Ty, access: Access) -> Option<()> {
        for (variant, fields) in self.cx.open_fields(ty)?.iter().enumerate() {
            for (index, field) in fields.iter().enumerate() {
                self.go(&[Step::Field { variant, index }], field, access)?;
            }
        }
        Some(())
    }

    fn visit_token(&mut self, ty: &Ty, access: Access) -> Option<()> {
        let (parts, known) = (parts(ty), self.found.len());
        let part = |name| [Step::Doubt, Step::Call(name, vec![ty.clone(), parts.clone()])];
        self.go(&part("opaque::bytes"), &bytes(), access)?;
        self.go(&part("opaque::parts"), &parts, access)?;
        (self.found.len() > known).then_some(())
    }

    fn visit_stand_in(&mut self, ty: &Ty) -> Option<()> {
        if *ty == self.target {
            return self.arrive(&[]);
        }
        let field = |index| Step::Field { variant: 0, index };
        let index = self.cx.lent_types(ty).iter().position(|lent| *lent == self.target)?;
        // A `Value` holds a `Lending`, whose first field has the loans.
        let loan = [Step::Retype(self.cx.behind(ty), None), field(0), field(0), field(index)];
        self.arrive(&[&loan[..], &[field(0), Step::Deref]].concat())?;
        if self.cx.in_place(&self.target).is_some() {
            let length = self.cx.is_unsized(&self.target).then_some(1);
            self.arrive(
                &[&loan[..], &[field(1), Step::Retype(self.target.clone(), length)]].concat(),
            )?;
        }
        Some(())
    }

    fn go(&mut self, steps: &[Step], to: &Ty, access: Access) -> Option<()> {
        let length = self.route.len();
        self.route.extend_from_slice(steps);
        let result = self.visit(to, access);
        self.route.truncate(length);
        result
    }

    fn arrive(&mut self, steps: &[Step]) -> Option<()> {
        self.found.push([&self.route[..], steps].concat());
        Some(())
    }
}

impl Emitter<'_, '_> {
    /// Writes any result that the code could return, given these arguments.
    pub(super) fn produce(&mut self, dest: &Place, code: &Unread, args: &[Place]) -> Lowered<()> {
        if code.sources.is_empty() || !self.cx.has_borrow(&dest.ty) {
            return self.make_any(dest);
        }
        if !is_reference(&dest.ty) && self.cx.opaque(&dest.ty) != Some(Opaque::View) {
            return self.make_parts(dest, &mut |this, field| this.produce(field, code, args));
        }
        let routes = self.cx.routes(&dest.ty, code)?;
        let mut targets: Vec<_> = routes.iter().map(|_| self.out.block()).collect();
        let (fresh, done) = (self.out.block(), self.out.block());
        targets.push(fresh);
        self.out.terminate(match targets[..] {
            [only] => Terminator::Jump(only),
            _ => Terminator::Choice { kind: ChoiceKind::Even, targets: targets.clone() },
        });
        for ((source, route), block) in routes.iter().zip(targets) {
            self.out.switch_to(block);
            if !source.is_certain || may_overlap(&code.output) {
                self.out.emit(Op::Approximate);
            }
            let mut place = args[source.input].clone();
            if let Some(field) = source.field {
                place = self.field(&place, 0, field)?;
            }
            for step in route {
                place = self.take_step(&place, step)?;
            }
            let reference = self.borrow(&place, false)?;
            self.assign(dest, &reference)?;
            self.out.jump(done);
        }
        self.out.switch_to(fresh);
        self.make_any(dest)?;
        self.out.jump(done);
        self.out.switch_to(done);
        Ok(())
    }

    fn take_step(&mut self, place: &Place, step: &Step) -> Lowered<Place> {
        match step {
            &Step::Field { variant, index } => {
                if self.cx.layout(&place.ty)?.fields.len() > 1 {
                    let arms = self.match_variant(place)?;
                    let next = self.out.block();
                    for (arm, block) in arms {
                        self.out.switch_to(block);
                        self.out.emit(Op::Assume(constant((arm == variant).into())));
                        self.out.jump(next);
                    }
                    self.out.switch_to(next);
                }
                self.field(place, variant, index)
            }
            Step::Deref => self.deref(place),
            Step::Call(name, types) => {
                let callee = self.cx.model_function(name, types.clone())?;
                let (from, to) = (self.borrow(place, false)?, self.temporary(&callee.output)?);
                let abort = self.abort_block();
                self.call(&callee, &[from], &to, Some(abort))?;
                self.deref(&to)
            }
            Step::Retype(ty, length) => {
                let metadata = length.map(constant).or(place.metadata);
                Ok(Place { metadata, ..place.as_type(ty.clone()) })
            }
            Step::Doubt => {
                self.out.emit(Op::Approximate);
                Ok(place.clone())
            }
        }
    }
}

/// Whether two references in a result, each of which is chosen alone, must not overlap.
fn may_overlap(output: &Ty) -> bool {
    let (mut count, mut is_mutable) = (0, false);
    output.walk(&mut |part| {
        if let TyKind::Ref { mutable, .. } = part.kind() {
            (count, is_mutable) = (count + 1, is_mutable || *mutable);
        }
    });
    count > 1 && is_mutable
}

/// The inputs that share a lifetime with the output, in a signature as it is written.
pub(super) fn tied_inputs(inputs: &[Ty], output: &Ty, outlives: &[(Text, Text)]) -> Vec<usize> {
    let mut tied = lifetimes(output);
    tied.retain(|name| &**name != "'static");
    while let Some((longer, _)) =
        outlives.iter().find(|(longer, shorter)| tied.contains(shorter) && !tied.contains(longer))
    {
        tied.push(longer.clone());
    }
    let is_tied = |input: &usize| lifetimes(&inputs[*input]).iter().any(|it| tied.contains(it));
    (0..inputs.len()).filter(is_tied).collect()
}

pub(super) fn lifetimes(ty: &Ty) -> Vec<Text> {
    let mut names = Vec::new();
    ty.map_regions(&mut |region| {
        names.extend(region.name.clone());
        region.clone()
    });
    names
}
