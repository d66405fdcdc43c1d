//! Parses constants.

use super::{Parser, shorten};
use crate::model::{ConstValue, Constant, DefId, ItemKind, Ty, TyKind, ValuePath};
use crate::store::hir::{DefPath, Scope};
use crate::store::index::Namespace;

impl<'s> Parser<'s> {
    /// What follows `const`. `expected` is its type, where the context says.
    pub(super) fn constant(&mut self, expected: Option<&Ty>) -> Option<Constant> {
        if let Some(scalar) = self.attempt(Parser::scalar) {
            return Some(scalar);
        }
        let (ty, value) = if self.eat("()") {
            (Ty::unit(), ConstValue::ZeroSized)
        } else if self.eat("ZeroSized: ") {
            (self.ty()?, ConstValue::ZeroSized)
        } else if self.eat("\"") {
            (Ty::reference(false, Ty::new(TyKind::Str)), ConstValue::Bytes(self.string('"')?))
        } else if self.eat("b\"") {
            let bytes = self.string('"')?;
            let array =
                TyKind::Array(Ty::primitive("u8")?, Ty::new(TyKind::Const(bytes.len() as u128)));
            (
                expected.cloned().unwrap_or(Ty::reference(false, Ty::new(array))),
                ConstValue::Bytes(bytes),
            )
        } else if self.eat("Slice { alloc_id: alloc") {
            let (_, bytes) = self.number().and_then(|number| self.allocation(number))?;
            self.expect(", meta: ")?;
            let length: usize = self.number()?;
            self.expect(" }: ")?;
            (self.ty()?, ConstValue::Bytes(bytes.filter(|bytes| bytes.len() == length)?))
        } else if self.eat("{alloc") {
            let (header, _) = self.number().and_then(|number| self.allocation(number))?;
            self.expect(": ")?;
            let ty = self.ty()?;
            self.expect("}")?;
            let rest = std::mem::replace(&mut self.rest, header);
            let def = self
                .expect("static: ")
                .or_else(|| self.expect("extern static: "))
                .and_then(|()| self.static_path());
            self.rest = rest;
            (ty, ConstValue::Static(def?))
        } else if self.eat("<static(") {
            // A reference to a static array of bytes.
            let (printed, rest) = self.rest.split_once(")>")?;
            self.rest = rest;
            let def = self.store.resolve_def(
                self.store.crate_of(self.def),
                DefPath::parse(printed)?,
                Namespace::Value,
            );
            let ItemKind::Static(definition) = &self.store.item(def).kind else { return None };
            (Ty::reference(false, definition.ty.clone()), ConstValue::Static(def))
        } else if self.eat("{0x") {
            let address =
                u128::from_str_radix(self.take_while(|letter| letter.is_ascii_hexdigit()), 16)
                    .ok()?;
            self.expect(" as ")?;
            (self.ty().filter(|_| self.eat("}"))?, ConstValue::Scalar(address))
        } else {
            return self.named_constant(expected);
        };
        Some(Constant { ty, value })
    }

    pub(super) fn static_path(&mut self) -> Option<DefId> {
        let path = self.path()?;
        if let Ok(ValuePath::Item { def, .. }) = self.resolve_value(&path) {
            Some(def)
        } else {
            None
        }
    }

    /// `Enum::Variant::{constant#0}`, which a cast of a variant starts from.
    fn discriminant(&mut self) -> Option<Constant> {
        let mut path = self.path().filter(|path| path.last_name() == Some("{constant#0}"))?;
        path.segments.pop();
        let Ok(ValuePath::Constructor { ty, variant }) = self.resolve_value(&path) else {
            return None;
        };
        let TyKind::Adt { def, .. } = ty.kind() else { return None };
        let item = self.store.item(*def);
        let adt = item.as_adt().filter(|adt| adt.kind == crate::model::AdtKind::Enum)?;
        let ty =
            adt.repr.int.map_or(Ty::primitive("isize"), |int| Some(Ty::new(TyKind::Int(int))))?;
        Some(Constant { ty, value: ConstValue::Scalar(adt.variants[variant].discriminant?) })
    }

    fn named_constant(&mut self, expected: Option<&Ty>) -> Option<Constant> {
        if let Some(discriminant) = self.attempt(Parser::discriminant) {
            return Some(discriminant);
        }
        let path = self.path()?;
        if let Some(param) = path.single_name().and_then(|name| self.param(name))
            && let TyKind::Param { index, .. } = param.kind()
            && let Some(ty) = self.params.params[*index as usize].const_ty.clone()
        {
            return Some(Constant { ty, value: ConstValue::Param(param) });
        }
        let (ty, value) = match self.resolve_value(&path) {
            Ok(ValuePath::Constructor { ty, .. }) if self.is_unit_struct(&ty) => {
                (Some(ty), ConstValue::ZeroSized)
            }
            Ok(ValuePath::Constructor { .. }) => return None,
            Ok(path) => (self.constant_ty(&path), ConstValue::Path(path)),
            Err(reason) => (None, ConstValue::Unknown(reason)),
        };
        let unknown = || Ty::unknown(format!("the type of `{}`", shorten(path.printed)));
        Some(Constant { ty: expected.cloned().or(ty).unwrap_or_else(unknown), value })
    }

    fn is_unit_struct(&self, ty: &Ty) -> bool {
        let TyKind::Adt { def, .. } = ty.kind() else { return false };
        let is_marker = *def == self.store.std_type("marker::PhantomData");
        is_marker
            || self
                .store
                .item(*def)
                .as_adt()
                .is_some_and(|adt| matches!(&adt.variants[..], [only] if only.fields.is_empty()))
    }

    fn constant_ty(&self, path: &ValuePath) -> Option<Ty> {
        let (def, args) = match path {
            ValuePath::Item { def, args } => (*def, args.clone()),
            ValuePath::Trait { trait_ref, name, .. } => (
                *self.store.declared(trait_ref.def, name, Namespace::Value).first()?,
                trait_ref.args.clone(),
            ),
            ValuePath::Inherent { self_ty, name, .. } => match (self_ty.kind(), &**name) {
                (TyKind::Int(_), "BITS") => return Ty::primitive("u32"),
                (TyKind::Int(_) | TyKind::Char, "MIN" | "MAX")
                | (
                    TyKind::Float(_),
                    "MIN" | "MAX" | "NAN" | "EPSILON" | "INFINITY" | "NEG_INFINITY",
                ) => {
                    return Some(self_ty.clone());
                }
                _ => self.store.inherent_item(self_ty, name)?,
            },
            ValuePath::Constructor { .. } => return None,
        };
        let declared = Scope::new(self.store, def).constant_declaration().map(|(ty, _)| ty);
        let ty =
            declared.or_else(|| Some(self.store.body(def).ok()?.locals.first()?.ty.clone()))?;
        Some(ty.subst(&args))
    }

    pub(super) fn scalar(&mut self) -> Option<Constant> {
        let scalar = |ty, value| Some(Constant { ty, value: ConstValue::Scalar(value) });
        if self.eat("'") {
            let text = String::from_utf8(self.string('\'')?).ok()?;
            return scalar(Ty::new(TyKind::Char), text.parse::<char>().ok()?.into());
        }
        let token =
            self.take_while(|letter| letter.is_ascii_alphanumeric() || "_-+.".contains(letter));
        if let Ok(value) = token.parse::<bool>() {
            return scalar(Ty::new(TyKind::Bool), value.into());
        }
        if let Some(ty) = Ty::primitive(token) {
            self.expect("::")?;
            let value = self.store.integer_limit(&ty, self.word()?)?;
            return scalar(ty, value);
        }
        let (digits, suffix) =
            token.split_at(token.rfind(['u', 'f']).or(token.rfind("_i").map(|at| at + 1))?);
        let (digits, ty) = (digits.trim_end_matches('_'), Ty::primitive(suffix)?);
        let value = match ty.kind() {
            TyKind::Float(4) => digits.parse::<f32>().ok()?.to_bits().into(),
            TyKind::Float(8) => digits.parse::<f64>().ok()?.to_bits().into(),
            TyKind::Int(int) if int.signed => digits.parse::<i128>().ok()? as u128,
            TyKind::Int(_) => digits.parse().ok()?,
            _ => return None,
        };
        scalar(ty, value)
    }

    /// The bytes of a literal, from after its opening quote.
    pub(super) fn string(&mut self, quote: char) -> Option<Vec<u8>> {
        let (bytes, rest) = unescape(self.rest, quote)?;
        self.rest = rest;
        Some(bytes)
    }

    /// What the dump says after `allocN (`, and the bytes if they are all plain data.
    fn allocation(&self, number: u64) -> Option<(&'s str, Option<Vec<u8>>)> {
        let (_, listing) = self.text.split_once(&format!("\nalloc{number} ("))?;
        let mut lines = listing.lines();
        let header = lines.next()?;
        let rows = lines.take_while(|_| header.ends_with('{')).take_while(|line| *line != "}");
        let cells = rows.flat_map(|row| {
            let row = row.trim_ascii_start();
            row.split('│').nth(usize::from(row.starts_with("0x"))).unwrap_or("?").split_whitespace()
        });
        Some((header, cells.map(|cell| u8::from_str_radix(cell, 16).ok()).collect()))
    }
}

fn unescape(text: &str, quote: char) -> Option<(Vec<u8>, &str)> {
    let mut bytes = Vec::new();
    let mut letters = text.chars();
    loop {
        let letter = match letters.next()? {
            letter if letter == quote => return Some((bytes, letters.as_str())),
            '\\' => match letters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'x' => {
                    let (digits, rest) = letters.as_str().split_at_checked(2)?;
                    bytes.push(u8::from_str_radix(digits, 16).ok()?);
                    letters = rest.chars();
                    continue;
                }
                'u' => {
                    let (digits, rest) = letters.as_str().strip_prefix('{')?.split_once('}')?;
                    letters = rest.chars();
                    char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
                }
                other => other,
            },
            letter => letter,
        };
        bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::unescape;

    #[test]
    fn escapes_give_their_bytes() {
        let (bytes, rest) = unescape(r#"a\"\xc0\u{e9}\n// x" tail"#, '"').unwrap();
        assert_eq!((&bytes[..], rest), (&b"a\"\xc0\xc3\xa9\n// x"[..], " tail"));
        assert_eq!(unescape(r"\u{d800}'", '\''), None);
        assert_eq!(unescape("never closed", '"'), None);
    }
}
