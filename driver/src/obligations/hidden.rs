//! Keeps apart the values that hide tokens, such as a list of boxed closures that have no size.
//!
//! An invariant can say that such a list owns a token for each node, but not for just some of its nodes. So the
//! type has its steps twice, with invariants of their own. Guarantees that each call is in one of the rounds.

use std::rc::Rc;

use super::Writer;
use super::instances::Call;
use crate::api::adt_of;
use crate::model::Ty;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Round {
    /// No other round follows, so it has all calls.
    Only,
    WithoutTokens {
        has_left_out: bool,
    },
    WithTokens,
}

impl Writer<'_, '_> {
    pub(super) fn in_rounds(&mut self, write: impl Fn(&mut Self)) {
        self.round = Round::WithoutTokens { has_left_out: false };
        write(self);
        if self.round == (Round::WithoutTokens { has_left_out: true }) {
            self.round = Round::WithTokens;
            let ids = std::mem::take(&mut self.contexts.ids);
            let started = std::mem::take(&mut self.started);
            write(self);
            (self.contexts.ids, self.started) = (ids, started);
        }
        self.round = Round::Only;
    }

    /// Of the calls of one entry, those that belong in this round.
    pub(super) fn calls_of_round(
        &mut self,
        calls: Vec<Rc<Call>>,
        given: Option<(&Ty, &Ty)>,
    ) -> Vec<Rc<Call>> {
        let may_hide = |ty: &&Ty| adt_of(ty).is_some_and(|adt| self.api.may_hide_parameter(adt));
        let Some(owner) =
            given.map(|it| it.1).filter(may_hide).filter(|_| self.round != Round::Only)
        else {
            return calls;
        };
        let is_hidden = |ty: &&Ty| !owner.any(&mut |part| part == *ty);
        let (hiding, others): (Vec<_>, Vec<_>) = calls.iter().cloned().partition(|call| {
            call.arguments.iter().filter(is_hidden).any(|ty| self.lowerer.has_tokens(ty))
        });
        match self.round {
            _ if hiding.is_empty() || others.is_empty() => calls,
            Round::WithTokens => hiding,
            Round::Only | Round::WithoutTokens { .. } => {
                self.round = Round::WithoutTokens { has_left_out: true };
                others
            }
        }
    }
}
