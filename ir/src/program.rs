//! A whole program: its tables, its symbols and its roots.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::spelling::Spelling;
use crate::{
    Body, FileId, Function, FunctionId, GlobalId, Library, Operand, Origin, Reg, Role, Root,
    SourceFile, SourceFunction, SourceFunctionId, Span, SpanId, Text, Type, TypeId, TypeKind,
};

/// Memory is little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub pointer_size: u8,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub target: Target,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub source_functions: PrimaryMap<SourceFunctionId, SourceFunction>,
    pub roots: Vec<Root>,
    pub library: Library,
    /// For a function, those that its source may lead to and that no root checks for every caller.
    /// They lose their proofs if it cannot be analysed, even where the calls were never lowered.
    pub dependants: BTreeMap<SourceFunctionId, BTreeSet<SourceFunctionId>>,
    /// The functions that do only what any safe caller could, each with those that it calls. The
    /// compiler has checked them, so they have no obligation.
    pub safe_callers: BTreeMap<SourceFunctionId, BTreeSet<SourceFunctionId>>,
    /// Add to this through [`Program::add_file`].
    pub files: PrimaryMap<FileId, SourceFile>,
    /// Add to this through [`Program::add_span`].
    pub spans: PrimaryMap<SpanId, Span>,
    /// Add to this through [`Program::add_type`].
    pub types: PrimaryMap<TypeId, Type>,
    /// For the types that users can write checkers for. The text form leaves these out.
    pub spellings: FxHashMap<TypeId, Spelling>,
    file_ids: FxHashMap<SourceFile, FileId>,
    span_ids: FxHashMap<Span, SpanId>,
    type_ids: FxHashMap<Type, TypeId>,
    function_symbols: FxHashMap<Text, FunctionId>,
    global_symbols: FxHashMap<Text, GlobalId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Global {
    pub name: Text,
    pub symbol: Option<Text>,
    pub size: u64,
    pub align: u64,
    pub read_only: bool,
    pub contents: Contents,
}

/// What a global holds when a run starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Contents {
    /// `bytes`, then zeros up to the size. Each pointer, given as its offset, a `Global` or
    /// `Function` operand and an addend, and each uninitialised range, is written over them.
    Data { bytes: Vec<u8>, pointers: Vec<(u64, Operand, i64)>, uninit: Vec<std::ops::Range<u64>> },
    /// Whatever this function, given the global's address, writes there. It must make no choice and
    /// leave pointers only to globals and functions. The clean-up passes run it.
    Computed(FunctionId),
    /// Not known, for this reason. An access is unsupported.
    Unknown(Text),
}

impl Global {
    /// Why a global that holds no plain data cannot be accessed.
    pub fn why_unknown(&self) -> Text {
        match &self.contents {
            Contents::Unknown(reason) => reason.clone(),
            _ => format!("the initial value of `{}` could not be computed", self.name).into(),
        }
    }
}

impl Program {
    pub fn new(target: Target) -> Program {
        Program {
            target,
            functions: PrimaryMap::new(),
            globals: PrimaryMap::new(),
            source_functions: PrimaryMap::new(),
            roots: Vec::new(),
            library: Library::default(),
            dependants: BTreeMap::new(),
            safe_callers: BTreeMap::new(),
            files: PrimaryMap::new(),
            spans: PrimaryMap::new(),
            types: PrimaryMap::new(),
            spellings: FxHashMap::default(),
            file_ids: FxHashMap::default(),
            span_ids: FxHashMap::default(),
            type_ids: FxHashMap::default(),
            function_symbols: FxHashMap::default(),
            global_symbols: FxHashMap::default(),
        }
    }

    pub fn add_file(&mut self, path: impl Into<PathBuf>, origin: Origin) -> FileId {
        let file = SourceFile { path: path.into(), origin };
        *self.file_ids.entry(file).or_insert_with_key(|file| self.files.push(file.clone()))
    }

    pub fn add_span(&mut self, span: Span) -> SpanId {
        *self.span_ids.entry(span).or_insert_with(|| self.spans.push(span))
    }

    pub fn add_type(&mut self, ty: Type) -> TypeId {
        *self.type_ids.entry(ty).or_insert_with_key(|ty| self.types.push(ty.clone()))
    }

    /// Adds a function with no symbol and, as yet, no body.
    pub fn declare_function(&mut self, name: impl Into<Text>) -> FunctionId {
        let name = name.into();
        self.functions.push(Function {
            name,
            symbol: None,
            signature: None,
            source: None,
            role: Role::Ordinary,
            body: None,
        })
    }

    /// The function that links as `symbol`, declared on first use. Whoever defines it sets its body.
    pub fn function_for_symbol(&mut self, symbol: &str) -> FunctionId {
        if let Some(&function) = self.function_symbols.get(symbol) {
            return function;
        }
        let function = self.declare_function(symbol);
        self.functions[function].symbol = Some(symbol.into());
        self.function_symbols.insert(symbol.into(), function);
        function
    }

    /// The global that links as `symbol`, declared on first use. Whoever defines it fills it in.
    pub fn global_for_symbol(&mut self, symbol: &str) -> GlobalId {
        *self.global_symbols.entry(symbol.into()).or_insert_with(|| {
            self.globals.push(Global {
                name: symbol.into(),
                symbol: Some(symbol.into()),
                size: 0,
                align: 1,
                read_only: false,
                contents: Contents::Unknown(
                    format!("`{symbol}` has no definition in sight").into(),
                ),
            })
        })
    }

    /// The span, then each call that it was inlined into, innermost first.
    pub fn inline_chain(&self, span: SpanId) -> impl Iterator<Item = SpanId> + '_ {
        std::iter::successors(Some(span), |&span| self.spans[span].inlined_at)
    }

    /// The innermost span of the chain that lies in the user's own source.
    #[inline]
    pub fn user_span(&self, span: SpanId) -> Option<SpanId> {
        self.inline_chain(span).find(|&span| self.is_user_span(span))
    }

    /// The places in the user's source of nested calls at `spans`, outermost first.
    pub fn user_stack(&self, spans: impl Iterator<Item = SpanId>) -> Vec<SpanId> {
        let mut stack = Vec::new();
        for span in spans {
            let outer = stack.len();
            stack.extend(self.inline_chain(span).filter(|&span| self.is_user_span(span)));
            stack[outer..].reverse();
        }
        stack
    }

    /// The type that names a block of `size` bytes, once `seen` is accessed at its start.
    pub fn larger_view(
        &self,
        known: Option<TypeId>,
        seen: Option<TypeId>,
        size: u64,
    ) -> Option<TypeId> {
        let rank =
            |ty: TypeId| (self.types[ty].size, matches!(self.types[ty].kind, TypeKind::Record(_)));
        match seen {
            Some(seen) if self.types[seen].size <= size && known.map(rank) < Some(rank(seen)) => {
                Some(seen)
            }
            _ => known,
        }
    }

    /// The body of `callee`, or why a call from `caller` with these arguments is unsupported.
    pub fn callable_body(
        &self,
        callee: FunctionId,
        caller: Option<&Body>,
        args: &[Operand],
        dest: Option<Reg>,
    ) -> Result<&Body, Text> {
        let Function { name, body, .. } = &self.functions[callee];
        let Some(body) = body else {
            return Err(format!("`{name}` has no body in sight, and no model").into());
        };
        let size = |reg: Reg| caller.map(|caller| caller.registers[reg].size);
        let fits = |(&arg, &param): (&Operand, &Reg)| match arg {
            Operand::Reg(reg) => size(reg) == Some(body.registers[param].size),
            Operand::Const(_) | Operand::Uninit => true,
            Operand::Slot(_) | Operand::Global(_) | Operand::Function(_) => {
                body.registers[param].size == self.target.pointer_size
            }
        };
        let matches = args.len() == body.params.len()
            && args.iter().zip(&body.params).all(fits)
            && dest.is_none_or(|dest| size(dest) == body.result);
        if !matches {
            return Err(format!("`{name}` is called with a signature other than its own").into());
        }
        Ok(body)
    }

    /// The fault of calling `callee` as if it had this signature, if it has another.
    pub fn wrong_signature(&self, callee: FunctionId, signature: &str) -> Option<crate::Violation> {
        let Function { name, signature: own, .. } = &self.functions[callee];
        let own = own.as_deref().filter(|&own| own != signature)?;
        let message = format!("`{name}`, which is a `{own}`, is called as a `{signature}`").into();
        Some(crate::Violation::Asserted { code: crate::Code::InvalidValue, message })
    }

    /// The span that all inlined copies of `span` were made from.
    pub fn as_written(&self, span: SpanId) -> SpanId {
        let written = Span { inlined_at: None, ..self.spans[span] };
        self.span_ids.get(&written).copied().unwrap_or(span)
    }

    #[inline]
    pub fn is_user_span(&self, span: SpanId) -> bool {
        self.files[self.spans[span].file].origin == Origin::User
    }
}
