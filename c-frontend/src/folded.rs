//! What the typed tree drops from calls of built-in functions, recovered from the tokens.

use rucc_base::Interner;
use rucc_lex::{Options, PpToken, Punct};
use rustc_hash::FxHashMap;

/// The name under which `__builtin_assume_aligned` stays a call.
pub const ASSUME_ALIGNED: &str = "__shapecheck_assume_aligned";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folded {
    /// A compare-and-exchange that is plainly not a weak one.
    StrongExchange,
    /// The tree may have a constant for these two, where an optimiser would give another answer.
    ConstantP,
    ObjectSize,
}

/// Those calls, by the offset at which each starts.
pub fn calls(tokens: &[PpToken], names: &Interner) -> FxHashMap<u32, Folded> {
    let callees = [
        ("__atomic_compare_exchange", Folded::StrongExchange),
        ("__atomic_compare_exchange_n", Folded::StrongExchange),
        ("__builtin_constant_p", Folded::ConstantP),
        ("__builtin_object_size", Folded::ObjectSize),
        ("__builtin_dynamic_object_size", Folded::ObjectSize),
    ];
    let callees: FxHashMap<_, _> =
        callees.into_iter().filter_map(|(name, call)| Some((names.find(name)?, call))).collect();
    let call_at = |(at, token): (usize, &PpToken)| {
        let call = *callees.get(&token.value?)?;
        (call != Folded::StrongExchange || is_strong(&tokens[at + 1..], names))
            .then_some((token.span.lo, call))
    };
    tokens.iter().enumerate().filter_map(call_at).collect()
}

/// Whether the fourth argument of the list that starts here is a literal false.
fn is_strong(arguments: &[PpToken], names: &Interner) -> bool {
    let (mut depth, mut commas, mut weak) = (0, 0, Vec::new());
    for token in arguments {
        match token.punct() {
            Some(Punct::LParen | Punct::LBracket | Punct::LBrace) => depth += 1,
            Some(Punct::RParen | Punct::RBracket | Punct::RBrace) => depth -= 1,
            Some(Punct::Comma) if depth == 1 => commas += 1,
            _ if commas == 3 => weak.push(token.value.map(|name| names.resolve(name))),
            _ => {}
        }
        if depth <= 0 {
            break;
        }
    }
    matches!(weak[..], [Some("0" | "false")])
}

/// The tree would keep only the pointer of `__builtin_assume_aligned`, so it becomes a declared function.
pub fn keep_alignments(tokens: &mut Vec<PpToken>, options: Options, names: &mut Interner) {
    let Some(builtin) = names.find("__builtin_assume_aligned") else { return };
    let renamed = Some(names.intern(ASSUME_ALIGNED));
    tokens.iter_mut().filter(|it| it.value == Some(builtin)).for_each(|it| it.value = renamed);
    let declaration = format!("void *{ASSUME_ALIGNED}(const void *, unsigned long, ...);");
    let (declaration, _) = rucc_lex::tokenize(declaration.as_bytes(), 0, options, names);
    tokens.splice(..0, declaration.into_iter().filter(|token| !token.is_eof()));
}
