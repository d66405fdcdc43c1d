//! The variables that a caller holds between two steps, and what each borrows.
//!
//! After `let mut iter = list.iter_mut()` the context is the list, and the iterator with a mutable loan
//! from it. Variables that no loan connects are in contexts of their own.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shapecheck_ir::{FunctionBuilder, FunctionId, Operand, Role, Terminator, Text};

use super::runs::Boundary;
use super::{EntryId, Writer};
use crate::lowering::Lowered;
use crate::model::Ty;

pub const MOST_VARIABLES: usize = 6;
/// Types that make each other, or ever larger types of themselves, can branch without end.
const MOST_CONTEXTS_OF_A_TYPE: usize = 300;
/// Each of those with a loan repeats the steps of its lenders, so they cost the most. The smallest
/// are found first.
const MOST_CONTEXTS_WITH_LOANS: usize = 48;

/// An index into [`Contexts::all`].
pub type ContextId = usize;

/// Lenders come before their borrowers.
pub type Context = Vec<Variable>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variable {
    pub ty: Ty,
    pub kind: Kind,
    pub loans: BTreeSet<Loan>,
    /// Whether a call that has it by shared reference is running, and has called the caller back.
    pub is_busy: bool,
}

impl Variable {
    /// One that borrows nothing.
    pub fn new(ty: Ty, kind: Kind) -> Variable {
        Variable { ty, kind, loans: BTreeSet::new(), is_busy: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// The address of something that was stored in a borrower, and that ends when the borrower has.
    /// One address stands for all such things, since any of them may be the one.
    Stored,
    /// Data that an argument refers to.
    Lender { is_mutable: bool },
    /// Any number of handles or guards.
    Pool,
    /// A value of an abstract type, or a reference to one.
    Abstract,
    /// Any other part of a result. If it is `watched`, a copy of what it refers to lies beside it.
    Item { origin: Option<EntryId>, is_watched: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loan {
    pub lender: usize,
    /// Which of the borrower's [slots](crate::api::slots) carries it, if it has an abstract type.
    pub slot: Option<usize>,
    pub hold: Hold,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hold {
    /// A handle was taken out of this pool. That forbids nothing, but they share memory.
    Member,
    Shared,
    Mutable,
}

#[derive(Default)]
pub struct Contexts {
    pub all: Vec<Rc<Context>>,
    pub ids: FxHashMap<Context, ContextId>,
    /// How many have their steps, and how many there were when the latest type was started on.
    pub explored: usize,
    pub earlier: usize,
    /// How many steps there were then.
    pub first_step: usize,
    namesakes: FxHashMap<String, usize>,
}

/// Whether it is that of a callback.
pub fn is_busy(context: &Context) -> bool {
    context.iter().any(|it| it.is_busy)
}

impl Writer<'_, '_> {
    pub(super) fn context_id(&mut self, context: Context) -> Lowered<ContextId> {
        if let Some(&id) = self.contexts.ids.get(&context) {
            return Ok(id);
        }
        if context.len() > MOST_VARIABLES {
            return Err("it leaves more values that borrow from each other than are tracked".into());
        }
        if self.contexts.all.len() - self.contexts.earlier >= MOST_CONTEXTS_OF_A_TYPE {
            return Err("its types have no end".into());
        }
        let has_loan = |context: &Context| context.iter().any(|it| !it.loans.is_empty());
        let is_alike = |other: &Context| has_loan(other) && is_busy(other) == is_busy(&context);
        let others = self.contexts.all[self.contexts.earlier..].iter().filter(|it| is_alike(it));
        if has_loan(&context) && others.count() >= MOST_CONTEXTS_WITH_LOANS {
            return Err("its type can be borrowed in more ways than are tracked".into());
        }
        let (id, name) = (self.contexts.all.len(), self.context_name(&context));
        let maker = self.draft.heading.as_ref().map_or("", |it| &it.name);
        log::debug!("after {} steps, `{maker}` leaves context {id}: {name}", self.steps.all.len());
        let boundary = self.boundary(id, name, &context);
        self.steps.boundaries.push(boundary);
        self.contexts.all.push(Rc::new(context.clone()));
        self.contexts.ids.insert(context, id);
        Ok(id)
    }

    /// An edit of a body does not change it, so the cache can go by it.
    fn context_name(&mut self, context: &Context) -> Text {
        let names: Vec<String> = context.iter().map(|it| self.variable_title(it)).collect();
        let name = names.join(" with ") + if is_busy(context) { " in a callback" } else { "" };
        let count = self.contexts.namesakes.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name.into() } else { format!("{name} ({count})").into() }
    }

    fn variable_title(&self, variable: &Variable) -> String {
        match (variable.kind, self.family_with_pool(&variable.ty)) {
            (Kind::Pool, Some(family)) => family.name.clone(),
            (Kind::Stored, _) => "what is stored".into(),
            _ => self.store.display(&variable.ty),
        }
    }

    fn boundary(&mut self, id: ContextId, name: Text, context: &Context) -> Boundary {
        let owner = context.iter().find(|it| matches!(it.kind, Kind::Abstract | Kind::Pool));
        let owner = self.variable_title(owner.unwrap_or(&context[0])).into();
        let (word, span, push) = (self.pointer_size(), self.nowhere(), self.steps.stack().push);
        let program = &mut *self.lowerer.program;
        let mut define = |verb: &str, role: Role, callee: Option<FunctionId>| {
            let mut out = FunctionBuilder::new(None, span);
            let mut args: Vec<Operand> = context.iter().map(|_| out.param(word).into()).collect();
            if callee == Some(push) {
                args.resize(MOST_VARIABLES, Operand::Const(0));
                args.push(Operand::Const(id as u128));
            }
            if let Some(callee) = callee {
                out.call(None, Operand::Function(callee), args, None);
            }
            out.terminate(Terminator::Return(None));
            let function = program.declare_function(format!("{verb} {name}"));
            (program.functions[function].role, program.functions[function].body) =
                (role, Some(out.finish()));
            function
        };
        let consume = define("consume", Role::Consume(name.clone()), Some(push));
        let keep = define("keep", Role::Sequence, Some(consume));
        let produce = [false, true].map(|frozen| {
            define("produce", Role::Produce { invariant: name.clone(), frozen }, None)
        });
        let fetch = define("fetch", Role::Sequence, None);
        Boundary { name, owner, variables: context.len(), consume, keep, produce, fetch }
    }

    pub(super) fn nowhere(&mut self) -> shapecheck_ir::SpanId {
        self.lowerer.sources.span(self.lowerer.program, &crate::model::Span::nowhere(), None)
    }
}
