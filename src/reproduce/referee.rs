//! Has the user's rustc say whether safe code can make a run.

use std::sync::OnceLock;

use shapecheck_analysis::{Referee, Replay, Review, Reviewer};
use shapecheck_driver::{Answer, Compiler, Source};
use shapecheck_interp::script::Script;
use shapecheck_ir::{Code, Program, Role};

use super::program::Reproducer;
use super::transcript::Transcript;
use crate::rerun::Programs;

/// A static that is `used` is compiled in any kind of crate, with all that it leads to.
const ENTRY: &str = "#[used]\nstatic REPRODUCER: fn() = reproducer;\n\nfn reproducer()";

pub struct Rustc<'a> {
    raw: &'a Program,
    script: &'a Script,
    compiler: &'a Compiler,
    /// The first reason why rustc could not be asked.
    pub failure: OnceLock<String>,
}

impl<'a> Rustc<'a> {
    pub fn new(raw: &'a Program, script: &'a Script, compiler: &'a Compiler) -> Rustc<'a> {
        Rustc { raw, script, compiler, failure: OnceLock::new() }
    }

    fn objection(&self, reproducer: &Reproducer) -> Option<String> {
        let text = &reproducer.text(ENTRY);
        let (crates, host, is_debug) =
            (reproducer.crates(), reproducer.host(), reproducer.is_debug());
        match self.compiler.compile(&Source { text, crates, host, is_debug }) {
            Ok(Answer::Accepted) => None,
            Ok(Answer::Rejected(error)) => {
                log::debug!("{text}");
                Some(format!("rustc rejects it: {error}"))
            }
            Err(failure) => Some(self.failure.get_or_init(|| failure).clone()),
        }
    }

    fn review(&self, programs: &Programs, replay: &Replay, code: Code) -> Review {
        // Any other root is the user's own program, or a caller that a contract describes.
        let is_made_up = programs.raw.functions[replay.root].role == Role::Sequence;
        if programs.raw.functions[replay.root].role.is_caller() {
            return Review::default();
        }
        let mut transcript = match Transcript::of(programs, replay, code) {
            Ok(transcript) => transcript,
            Err(reason) => {
                return Review { story: Vec::new(), objection: is_made_up.then_some(reason) };
            }
        };
        let story = std::mem::take(&mut transcript.story);
        let reproducer = is_made_up.then(|| Reproducer::new(transcript, code));
        Review {
            story,
            objection: reproducer.and_then(|it| it.obstacle().or_else(|| self.objection(&it))),
        }
    }
}

impl Referee for Rustc<'_> {
    fn reviewer<'r>(&'r self, program: &'r Program) -> Reviewer<'r> {
        let programs = Programs::new(self.raw.clone(), program, self.script);
        Box::new(move |replay, code| self.review(&programs, replay, code))
    }
}
