//! Writes down what each callback does in a run, call by call.

use std::collections::BTreeMap;

use shapecheck_interp::script::{Callback, Echo, Write, replies_marker};
use shapecheck_interp::{Event, Machine};
use shapecheck_ir::{ChoiceKind, FunctionId, Operand, Terminator};

use super::transcript::Scribe;

/// People are told this many replies of a callback in one operation.
const MOST_TOLD: usize = 3;

#[derive(Default)]
pub struct Replies {
    /// By the key of their callback.
    all: BTreeMap<usize, Vec<Reply>>,
    /// The calls that have not ended, innermost last.
    open: Vec<Call>,
    depth: usize,
    told: BTreeMap<(u32, usize), usize>,
}

#[derive(Default)]
struct Reply {
    /// Until it comes to its result, these store equal values. The run may end as an old one is dropped.
    stores: Vec<String>,
    statements: Vec<String>,
    /// These may give an argument away, and so come after the others.
    actions: Vec<String>,
    /// None if it panics, or the run ends in it.
    result: Option<String>,
    is_steady: bool,
}

struct Call {
    function: FunctionId,
    key: usize,
    index: usize,
    depth: usize,
    operation: u32,
    /// What each of its writes read as when it began.
    before: Vec<Option<String>>,
    /// Whether it has come to its result.
    is_ending: bool,
    /// Whether code that it has called is running, and is not its own.
    is_waiting: bool,
}

impl Replies {
    /// Whether a panic that begins here is a callback's reply.
    pub fn is_replying(&self) -> bool {
        self.open.last().is_some_and(|call| !call.is_waiting)
    }

    pub fn act(&mut self, code: String) {
        self.reply().into_iter().for_each(|reply| reply.actions.push(code.clone()));
    }

    fn reply(&mut self) -> Option<&mut Reply> {
        let call = self.open.last()?;
        self.all.get_mut(&call.key)?.get_mut(call.index)
    }

    /// Gives a remark for people.
    pub fn follow(
        &mut self,
        machine: &Machine<'_>,
        event: Event<'_>,
        scribe: &mut Scribe,
    ) -> Option<String> {
        let (depth, function, callbacks) =
            (machine.depth(), machine.position().0, &scribe.script.callbacks);
        self.open.retain(|call| call.depth <= depth);
        if std::mem::replace(&mut self.depth, depth) < depth
            && let Some(callback) = callbacks.get(&function)
        {
            self.begin(machine, callback, scribe);
        }
        let call = self.open.last_mut()?;
        call.is_waiting =
            call.depth < depth && (call.is_waiting || call.operation != machine.operation());
        let (callback, Event::Leave(terminator)) = (&callbacks[&call.function], event) else {
            return None;
        };
        match terminator {
            _ if call.depth < depth => {}
            Terminator::Call { callee: Operand::Function(callee), args, .. }
                if let Some(closure) = callback.calls.get(callee) =>
            {
                call.is_waiting = true;
                let form = if call.is_ending { &closure.last } else { &closure.statement };
                let (code, _) =
                    scribe.spell(Some(machine), form, &args[args.len().saturating_sub(1)..]);
                self.reply()?.statements.push(code);
            }
            Terminator::Choice { kind: ChoiceKind::Failure, .. } if !call.is_ending => {
                call.is_ending = true;
                let mut stores = Vec::new();
                for (write, before) in callback.writes.iter().zip(&call.before) {
                    let operand = [param(machine, write.param)?];
                    let after = scribe.try_out(machine, &write.form, &operand);
                    if after.is_some() && (write.is_needed || after != *before) {
                        stores.push(scribe.spell(Some(machine), &write.form, &operand).0);
                    }
                }
                self.reply()?.stores = stores;
            }
            Terminator::Return(value) => {
                let operands = Vec::from_iter(value.or_else(|| param(machine, 0)));
                let (result, told) = scribe.spell(Some(machine), &callback.result, &operands);
                let echo = callback.echoes.iter().find(
                    |Echo { param: index, addresses: [given, returned], .. }| {
                        let given = param(machine, *index)
                            .and_then(|it| scribe.try_out(machine, given, &[it]));
                        given.is_some() && given == scribe.try_out(machine, returned, &operands)
                    },
                );
                self.reply()?.result = Some(echo.map_or(result, |it| it.name.clone()));
                let told = told.into_iter().next().filter(|it| it != "()")?;
                let count = self.told.entry((machine.operation(), callback.key)).or_default();
                *count += 1;
                return match *count {
                    ..=MOST_TOLD => Some(format!("// Then {} returns {told}.", callback.name)),
                    count if count == MOST_TOLD + 1 => {
                        Some(format!("// And so on for {}.", callback.name))
                    }
                    _ => None,
                };
            }
            _ => {}
        }
        None
    }

    fn begin(&mut self, machine: &Machine<'_>, callback: &Callback, scribe: &mut Scribe) {
        let replies = self.all.entry(callback.key).or_default();
        let read = |it: &Write| scribe.try_out(machine, &it.form, &[param(machine, it.param)?]);
        let before = Vec::from_iter(callback.writes.iter().map(read));
        let needed = callback.writes.iter().zip(&before).filter(|it| it.0.is_needed);
        let stores = needed.filter_map(|it| it.1.clone()).collect();
        replies.push(Reply { stores, is_steady: callback.is_steady, ..Reply::default() });
        scribe.seen.called.insert(callback.key);
        self.open.push(Call {
            function: machine.position().0,
            key: callback.key,
            index: replies.len() - 1,
            depth: machine.depth(),
            operation: machine.operation(),
            before,
            is_ending: false,
            is_waiting: false,
        });
    }

    /// Puts the arms of each `match` in the text. A reply may hold a closure, with arms of its own.
    pub fn fill_in(&self, text: &str) -> String {
        self.fill_in_except(text, &mut Vec::new())
    }

    /// Whether the run called one of the callbacks in the text.
    pub fn is_called(&self, text: &str) -> bool {
        keys(text).any(|key| self.all.contains_key(&key))
    }

    fn fill_in_except(&self, text: &str, open: &mut Vec<usize>) -> String {
        let mut filled = text.to_owned();
        for key in keys(text) {
            let replies = self.all.get(&key).filter(|_| !open.contains(&key));
            open.push(key);
            let arms = self.fill_in_except(&arms(replies.map_or(&[], Vec::as_slice)), open);
            open.pop();
            filled = filled.replace(&replies_marker(key), &arms);
        }
        filled
    }
}

fn keys(text: &str) -> impl Iterator<Item = usize> {
    text.split('⟦').filter_map(|rest| rest.split_once('⟧')?.0.parse().ok())
}

fn param(machine: &Machine<'_>, index: usize) -> Option<Operand> {
    Some(Operand::Reg(*machine.activations().next_back()?.body.params.get(index)?))
}

/// A real library may call more often than its model does. A panic is then always a safe reply.
fn arms(replies: &[Reply]) -> String {
    let body = |reply: &Reply| {
        let has_returned = reply.statements.last().is_some_and(|it| it.starts_with("return "));
        let result = if has_returned { "" } else { reply.result.as_deref().unwrap_or("panic()") };
        let statements = [&reply.stores[..], &reply.statements, &reply.actions].concat().join(" ");
        if statements.is_empty() {
            result.to_owned()
        } else {
            format!("{{ {statements} {result} }}")
        }
    };
    let steady = replies.iter().rfind(|it| it.is_steady && it.result.is_some());
    let arms = replies.iter().enumerate().map(|(turn, it)| (turn.to_string(), body(it)));
    let last = ("_".to_owned(), steady.map_or("panic()".into(), body));
    arms.chain([last]).map(|(turn, body)| format!("            {turn} => {body},\n")).collect()
}
