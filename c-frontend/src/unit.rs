//! Parses and types one translation unit.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rucc_base::Interner;
use rucc_diag::Diagnostic;
use rucc_lex::{Convert, Keywords};
use rucc_sema::{Checker, DeclId, DeclKind, Eval, ExprId, ExprKind, StrId, Tast};
use rucc_types::Types;
use rustc_hash::FxHashMap;
use shapecheck_ir::{Origin, Target};

use crate::contracts::Contracts;
use crate::dialect::Dialect;
use crate::folded::{self, Folded};
use crate::source_map::SourceMap;
use crate::{CompileCommand, Error};

/// A typed translation unit.
pub struct Unit {
    pub(crate) map: SourceMap,
    pub(crate) dialect: Dialect,
    /// The origin of its files, other than system headers.
    pub(crate) origin: Origin,
    pub(crate) names: Interner,
    pub(crate) tast: Tast,
    pub(crate) types: Types,
    /// The functions whose bodies could not be read, and why.
    pub(crate) unread: FxHashMap<DeclId, String>,
    pub(crate) contracts: Contracts,
    folded: FxHashMap<u32, Folded>,
}

impl Unit {
    /// Only functions of a [`Origin::User`] unit get verdicts.
    pub fn read(command: &CompileCommand, origin: Origin) -> Result<Unit, Error> {
        Unit::from_text(command, &command.preprocess()?, origin)
    }

    /// The same, from what [`CompileCommand::preprocess`] gave, perhaps at some earlier time.
    pub fn from_text(command: &CompileCommand, text: &[u8], origin: Origin) -> Result<Unit, Error> {
        let unreadable = |reason| Error::Unreadable { file: command.path(), reason };
        if u32::try_from(text.len()).is_err() {
            return Err(unreadable("it is over 4 GiB when preprocessed".into()));
        }
        let map = SourceMap::new(text, &command.directory, command.path());
        let unit = Dialect::detect(&map.macros, &command.flags).and_then(|dialect| {
            catch_unwind(AssertUnwindSafe(|| Unit::parse(map, dialect, origin)))
                .unwrap_or_else(|_| Err("the C parser failed on it".into()))
        });
        // The compiler decides whose fault an error is, if it can still be shown the same code.
        if !unit.as_ref().is_ok_and(|unit| unit.unread.is_empty())
            && command.preprocess().is_ok_and(|now| now == text)
        {
            command.check_syntax()?;
        }
        let mut unit = unit.map_err(unreadable)?;
        unit.contracts = Contracts::find(&unit).map_err(Error::Invalid)?;
        Ok(unit)
    }

    /// Every file that the preprocessor read, system headers too.
    pub fn files_read(&self) -> Vec<std::path::PathBuf> {
        self.map.files_read()
    }

    pub fn target(&self) -> Target {
        Target { pointer_size: (self.dialect.target.pointer_width / 8) as u8 }
    }

    /// The name of the target whose layouts it has.
    pub fn triple(&self) -> String {
        self.dialect.target.tuple.to_string()
    }

    pub(crate) fn parse(
        mut map: SourceMap,
        dialect: Dialect,
        origin: Origin,
    ) -> Result<Unit, String> {
        let Dialect { ref target, std, gnu, .. } = dialect;
        let mut names = Interner::new();
        let keywords = Keywords::new(&mut names, std, gnu);
        let options = rucc_lex::Options::for_dialect(std, true, false);
        let (mut raw, mut diagnostics) = rucc_lex::tokenize(&map.text, 0, options, &mut names);
        rename_declared_floats(&mut raw, &mut names);
        map.tokens = raw.iter().filter(|token| !token.is_eof()).map(|token| token.span).collect();
        let folded = folded::calls(&raw, &names);
        folded::keep_alignments(&mut raw, options, &mut names);

        let interner = &names;
        let convert = Convert { keywords: &keywords, interner, target, std, gnu, pedantic: false };
        let (tokens, more) = rucc_lex::convert(&raw, &convert);
        diagnostics.extend(more);

        let type_names: Vec<_> =
            target.type_names().iter().filter_map(|(name, _)| names.find(name)).collect();
        let mut context = rucc_parse::Context::new(&names, std);
        (context.gnu, context.error_limit, context.type_names) = (gnu, 0, &type_names);
        let parsed = rucc_parse::parse(&tokens, context);

        let mut context = rucc_sema::Context::new(&names, target, std);
        (context.gnu, context.error_limit, context.permissive) = (gnu, 0, true);
        // A call to `strlen` or `abs` stays a call, to the program's own or to the model.
        context.builtins = false;
        context.gnu89_inline = dialect.gnu_inline;
        context.short_enums = dialect.short_enums;
        context.ms_extensions = dialect.ms_extensions;
        let mut checker = Checker::new(&parsed.ast, context);
        checker.check_unit();
        let checked = checker.finish();
        diagnostics.extend(parsed.diagnostics);
        diagnostics.extend(checked.diagnostics);

        let (tast, types) = (checked.tast, checked.types);
        let (unread, contracts) = (FxHashMap::default(), Contracts::default());
        let mut unit = Unit { map, dialect, origin, names, tast, types, unread, contracts, folded };
        for error in diagnostics.iter().filter(|diagnostic| diagnostic.severity.is_fatal()) {
            unit.note_error(error)?;
        }
        Ok(unit)
    }

    /// An error costs the function that it is in. Elsewhere it costs the unit, since a type may be
    /// wrong, unless it is in a system header, which declares much that nothing uses.
    fn note_error(&mut self, error: &Diagnostic) -> Result<(), String> {
        let (file, line) = self.map.line_of(error.span.lo);
        let file = &self.map.files[file];
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let reason = format!("the C at {name}:{line} could not be read: {}", error.message);
        let function = self.tast.top_level().iter().find(|&&decl| {
            self.tast[decl].body.is_some_and(|body| {
                let range = self.tast.definition_span(decl).lo..self.tast.stmt_span(body).hi;
                range.contains(&error.span.lo)
            })
        });
        match function {
            Some(&function) => _ = self.unread.entry(function).or_insert(reason),
            None if file.is_system => {}
            None => return Err(reason),
        }
        Ok(())
    }

    /// Empty for something with no name.
    pub(crate) fn name(&self, decl: DeclId) -> &str {
        self.tast[decl].name.map_or("", |name| self.names.resolve(name))
    }

    /// Whether an expression uses one of these names. A declaration alone does not count.
    pub(crate) fn mentions(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut kinds =
            (0..self.tast.counts().exprs).map(|it| self.tast[ExprId::from_usize(it)].kind);
        kinds.any(|kind| matches!(kind, ExprKind::Decl(decl) if is_wanted(self.name(decl))))
    }

    /// The function that a callee names, if it is not computed.
    pub(crate) fn named_function(&self, callee: ExprId) -> Option<DeclId> {
        match self.tast[callee].kind {
            ExprKind::Convert { operand, .. } => self.named_function(operand),
            ExprKind::Decl(decl) if self.tast[decl].kind == DeclKind::Function => Some(decl),
            _ => None,
        }
    }

    /// The call of a built-in function that an expression starts with, if the tree says too little of it.
    pub(crate) fn folded_call(&self, expr: ExprId) -> Option<Folded> {
        self.folded.get(&self.tast.expr_span(expr).lo).copied()
    }

    /// The name that the linker sees.
    pub(crate) fn symbol(&self, decl: DeclId) -> String {
        let name = self.name(decl);
        match self.tast[decl].asm_label {
            Some(label) => self.string(label),
            None => rucc_sema::library_name(name).unwrap_or(name).to_owned(),
        }
    }

    pub(crate) fn string(&self, string: StrId) -> String {
        let bytes: Vec<u8> = self.tast[string].elements.iter().map(|&unit| unit as u8).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(crate) fn evaluator(&self) -> Eval<'_> {
        Eval::new(&self.tast, &self.types, &self.dialect.target, &self.names).objects(true)
    }

    pub(crate) fn origin_of(&self, file: usize) -> Origin {
        if self.map.files[file].is_system { Origin::Library } else { self.origin }
    }
}

/// For a compiler that lacks `_Float32` and its kin, glibc declares them with `typedef`. They are
/// keywords to the parser, so such a unit gets other names for them.
fn rename_declared_floats(tokens: &mut [rucc_lex::PpToken], names: &mut Interner) {
    for name in ["_Float32", "_Float64", "_Float128", "_Float32x", "_Float64x"] {
        let keyword = names.find(name).filter(|&keyword| {
            tokens.windows(2).any(|pair| {
                pair[0].value == Some(keyword) && pair[1].punct() == Some(rucc_lex::Punct::Semi)
            })
        });
        if keyword.is_some() {
            let renamed = Some(names.intern(&format!("__declared{name}")));
            tokens
                .iter_mut()
                .filter(|token| token.value == keyword)
                .for_each(|token| token.value = renamed);
        }
    }
}
