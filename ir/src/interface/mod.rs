//! What each language says about the symbols that they share, and where they disagree.
//!
//! A front end describes its side as an [`Interface`]. [`compare`] finds the disagreements, and
//! [`Mismatch::enforce`] turns each use of such a symbol into a fault, which runs then confirm.

mod compare;

use std::collections::BTreeSet;

pub use compare::compare;

use crate::{Code, FunctionId, Inst, Language, Op, Operand, Program, SpanId, Terminator, Text};

#[derive(Clone, Debug, Default)]
pub struct Interface {
    pub forms: Vec<Form>,
    pub symbols: Vec<Symbol>,
}

/// An index into [`Interface::forms`].
pub type FormId = usize;

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Text,
    /// A function's signature, or the type of a static.
    pub form: FormId,
    pub is_definition: bool,
    pub span: SpanId,
}

/// A type, as far as it matters to the other language.
#[derive(Clone, Debug)]
pub struct Form {
    /// As the user would write it.
    pub name: Text,
    pub size: u64,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Void,
    /// Of either sign. Also a truth value, a character or a plain enum.
    Integer,
    Float,
    Pointer(FormId),
    Function {
        params: Vec<FormId>,
        result: FormId,
        is_variadic: bool,
    },
    /// Bit-fields are left out.
    Struct(Vec<Member>),
    /// A struct whose fields the compiler may put in any order.
    Unordered(Vec<Text>),
    Array(FormId),
    /// Only its size is compared, as for a union.
    Bytes,
    /// Nothing is compared, as for a type that is only declared.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Text,
    pub offset: u64,
    pub form: FormId,
    pub span: Option<SpanId>,
}

impl Interface {
    /// Adds a form whose parts may refer to it, and whose kind is to be set afterwards.
    pub fn reserve(&mut self, name: impl Into<Text>, size: u64) -> FormId {
        self.forms.push(Form { name: name.into(), size, kind: Kind::Unknown });
        self.forms.len() - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// It lies behind further pointers, or the layouts may agree by luck.
    Suspect,
    /// The machine may pass both alike, but the IR does not: a scalar and a struct of its size.
    Unmodelled,
    /// Using the symbol is a fault.
    Fault,
}

#[derive(Clone, Debug)]
pub struct Mismatch {
    pub symbol: Text,
    pub severity: Severity,
    /// The side that only declares the symbol, unless it declares it rightly elsewhere.
    pub user: Option<Language>,
    /// The headline.
    pub message: Text,
    /// Mismatches that one wrong field causes have the same.
    pub cause: Text,
    /// What to say at each side's declaration, the user's first.
    pub labels: Vec<(SpanId, String)>,
}

impl Mismatch {
    /// `rust` has the functions that were lowered from Rust; the others are C.
    pub fn enforce(&self, program: &mut Program, rust: &BTreeSet<FunctionId>) {
        let Some(user) = self.user.filter(|_| self.severity != Severity::Suspect) else { return };
        let symbol = Some(&self.symbol);
        let function = program.functions.iter().find(|(_, it)| it.symbol.as_ref() == symbol);
        let global = program.globals.iter().find(|(_, it)| it.symbol.as_ref() == symbol);
        let function = function.map(|(id, _)| Operand::Function(id));
        let global = global.map(|(id, _)| Operand::Global(id));
        let (condition, message) = (Operand::Const(0), self.message.clone());
        let fault = Op::Assert { condition, code: Code::FfiMismatch, message };

        let users = program.functions.iter_mut();
        let users = users.filter(|(id, _)| rust.contains(id) == (user == Language::Rust));
        let bodies = users.filter_map(|(_, function)| function.body.as_mut());
        for block in bodies.flat_map(|body| body.blocks.values_mut()) {
            let mut first_use = None;
            for (index, inst) in block.insts.iter().enumerate().rev() {
                inst.op.for_each_operand(|&operand| {
                    if Some(operand) == global {
                        first_use = Some((index, inst.span));
                    }
                });
            }
            if let Terminator::Call { callee, .. } = block.terminator
                && Some(callee) == function
            {
                first_use = Some((block.insts.len(), block.span));
            }
            match first_use {
                Some(_) if self.severity == Severity::Unmodelled => {
                    block.terminator = Terminator::Unsupported(self.message.clone());
                }
                Some((index, span)) => block.insts.insert(index, Inst { op: fault.clone(), span }),
                None => {}
            }
        }
    }
}
