//! Sizes, offsets and tags.
//!
//! Guarantees rustc's own layout for each type whose [`Fidelity`] is `Exact`.

use std::rc::Rc;

use rustc_abi::{TagEncoding, VariantIdx, Variants};
use shapecheck_ir::{Field, Text, Type, TypeId, TypeKind};

use super::abi::{Abi, Calculator, Composite, ValidRange};
use super::types::Metadata;
use super::{Lowered, Lowerer, reason};
use crate::model::{AdtKind, IntTy, Item, ItemKind, Repr, Ty, TyKind, Visibility};
use crate::store::Store;

#[derive(Clone, Debug)]
pub struct Layout {
    /// Of an unsized type, the size of what comes before its tail.
    pub size: u64,
    /// Of a type that ends in a `dyn`, the least that it can be.
    pub align: u64,
    pub id: TypeId,
    /// The offset and type of each field, by variant.
    pub fields: Vec<Vec<(u64, Ty)>>,
    /// Whether a value is one number or address, which a register can hold.
    pub is_scalar: bool,
    pub(super) is_union: bool,
    pub(super) is_inhabited: bool,
    /// Whether every compiler must lay it out like this.
    pub(super) is_guaranteed: bool,
    pub(super) fidelity: Fidelity,
    /// For a model with hidden fields, the fidelity of the type arguments that it holds.
    of_arguments: Option<Fidelity>,
    /// Whether some value holds one of a type parameter, outside any union.
    pub(super) has_parameter: bool,
    pub tag: Tag,
    /// What the tag holds for each variant that sets it.
    pub tags: Vec<Option<u128>>,
    /// The discriminant of each variant, sign-extended.
    pub discriminants: Vec<u128>,
    /// What the type itself asks of the number at its start, as a `bool` or a `NonNull` does.
    pub(super) valid: Option<(u8, ValidRange)>,
    /// How many bytes of its largest niche tell its values apart.
    niche_size: u8,
    abi: Abi,
}

/// How much of a layout is the real type's, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fidelity {
    Exact,
    /// The size, the alignment and the niche. The bytes are a model's, or their order depends on a parameter.
    Size,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct TagField {
    pub offset: u64,
    pub size: u8,
    /// rustc widens a tag to fill the gap before the fields. The bytes past `size` are then zero.
    pub full_size: u8,
}

#[derive(Clone, Copy, Debug)]
pub enum Tag {
    /// Only this variant exists.
    Single(usize),
    /// The tag is the discriminant.
    Direct { field: TagField, signed: bool },
    /// The tag lies in a field of the `untagged` variant, which cannot have the values that it takes.
    Niche { field: TagField, untagged: usize },
}

impl TagField {
    /// The offsets and sizes of aligned numbers that cover the bytes past `size`.
    pub(super) fn rest(self) -> impl Iterator<Item = (u64, u8)> {
        let sizes = std::iter::successors(Some(self.size), |size| Some(2 * size));
        sizes
            .take_while(move |&size| size < self.full_size)
            .map(move |size| (self.offset + u64::from(size), size))
    }
}

impl Tag {
    pub fn field(self) -> Option<TagField> {
        match self {
            Tag::Single(_) => None,
            Tag::Direct { field, .. } | Tag::Niche { field, .. } => Some(field),
        }
    }
}

/// The models are compiled for the target, so they know how it aligns eight bytes.
pub(super) fn calculator(store: &Store, word: u8) -> Calculator {
    match &store.item(store.std_type("marker::WideAlignment")).kind {
        ItemKind::Alias { ty: Some(ty), .. } if Ty::primitive("u32").as_ref() == Some(ty) => {
            Calculator::new(word, 4)
        }
        _ => Calculator::new(word, 8),
    }
}

impl Lowerer<'_> {
    pub fn layout(&mut self, ty: &Ty) -> Lowered<Rc<Layout>> {
        if let Some(layout) = self.layouts.get(ty) {
            return layout.clone();
        }
        let too_deep = || Err("a type that nests too deeply".into());
        let layout = self.nested(|cx| cx.lay_out(ty)).unwrap_or_else(too_deep).map(Rc::new);
        self.layouts.insert(ty.clone(), layout.clone());
        layout
    }

    fn lay_out(&mut self, ty: &Ty) -> Lowered<Layout> {
        let nothing = TypeKind::Record(Vec::new());
        Ok(match ty.kind() {
            TyKind::Bool => self.restricted(ty, 1, 1),
            TyKind::Char => self.restricted(ty, 4, char::MAX.into()),
            TyKind::Int(int) => self.plain(ty, self.abi.integer(*int, None), TypeKind::Scalar),
            TyKind::Float(size) => self.plain(ty, self.abi.float(*size), TypeKind::Scalar),
            TyKind::FnPtr(_) => self.pointer(ty, false, Metadata::None)?,
            TyKind::Ref { pointee, .. } | TyKind::Ptr { pointee, .. } => {
                let metadata = self.metadata(pointee)?;
                self.pointer(ty, matches!(ty.kind(), TyKind::Ptr { .. }), metadata)?
            }
            TyKind::Never => self.plain(ty, self.abi.never(), nothing),
            TyKind::FnItem(_) => self.plain(ty, self.abi.empty(true), nothing),
            TyKind::Str | TyKind::Dyn { .. } => {
                self.plain(ty, self.abi.empty(false), TypeKind::Opaque)
            }
            TyKind::Slice(element) => self.array(ty, element, None)?,
            TyKind::Array(element, length) => {
                let stride = self.layout(element)?.size;
                self.array(ty, element, Some(self.room_for(length, stride)?))?
            }
            TyKind::Tuple(_) | TyKind::Closure { .. } => self.composite(ty, None)?,
            TyKind::StandIn { .. } | TyKind::Adt { .. }
                if self.metadata(ty)? == Metadata::None
                    && let Some(model) = self.representation(ty) =>
            {
                let (model, is_opaque) = (self.layout(&model)?, self.is_opaque(ty));
                let kind = self.program.types[model.id].kind.clone();
                Layout {
                    id: self.ir_type(ty, model.size, kind),
                    fields: vec![Vec::new()],
                    is_guaranteed: model.is_guaranteed && !is_opaque,
                    fidelity: if is_opaque { Fidelity::Unknown } else { Fidelity::Exact },
                    of_arguments: None,
                    has_parameter: !is_opaque,
                    ..(*model).clone()
                }
            }
            TyKind::Adt { def, .. } => {
                let item = self.store.item(*def);
                match &item.kind {
                    ItemKind::Adt(adt) if !adt.repr.simd => self.composite(ty, Some(&item))?,
                    ItemKind::ForeignType => self.plain(ty, self.abi.empty(true), nothing),
                    ItemKind::Unknown(_)
                        if self.is_model(*def) && self.metadata(ty)? == Metadata::None =>
                    {
                        let word = self.abi.integer(IntTy { signed: false, size: None }, None);
                        let word = self.plain(ty, word, TypeKind::Scalar);
                        Layout { is_guaranteed: false, fidelity: Fidelity::Unknown, ..word }
                    }
                    _ => return Err(self.no_model(ty)),
                }
            }
            _ => return Err(self.no_model(ty)),
        })
    }

    fn ir_type(&mut self, ty: &Ty, size: u64, kind: TypeKind) -> TypeId {
        let named = match ty.kind() {
            TyKind::Adt { def, args, .. }
                if matches!(&*self.std_path(*def), "stand_in::Payload" | "opaque::Contents") =>
            {
                &args[0]
            }
            _ => ty,
        };
        self.program.add_type(Type { name: self.store.display(named).into(), size, kind })
    }

    fn plain(&mut self, ty: &Ty, abi: Abi, kind: TypeKind) -> Layout {
        Layout {
            size: abi.size.bytes(),
            align: abi.align.bytes(),
            is_scalar: matches!(kind, TypeKind::Scalar | TypeKind::Pointer),
            id: self.ir_type(ty, abi.size.bytes(), kind),
            fields: vec![Vec::new()],
            is_union: false,
            is_inhabited: !abi.uninhabited,
            is_guaranteed: true,
            fidelity: Fidelity::Exact,
            of_arguments: None,
            has_parameter: false,
            tag: Tag::Single(0),
            tags: vec![None],
            discriminants: vec![0],
            valid: None,
            niche_size: abi.largest_niche.map_or(0, |niche| self.abi.size_of(niche.value)),
            abi,
        }
    }

    fn restricted(&mut self, ty: &Ty, size: u8, most: u128) -> Layout {
        let abi = self.abi.integer(IntTy { signed: false, size: Some(size) }, Some((0, most)));
        Layout { valid: Some((size, (0, most))), ..self.plain(ty, abi, TypeKind::Scalar) }
    }

    fn pointer(&mut self, ty: &Ty, is_nullable: bool, metadata: Metadata) -> Lowered<Layout> {
        let thin = Ty::pointer(false, Ty::unit());
        let second = match metadata {
            Metadata::None => None,
            Metadata::Length => Some(("length", Ty::usize())),
            Metadata::Vtable => Some(("vtable", thin.clone())),
        };
        let abi = self.abi.pointer(is_nullable, second.as_ref().map(|it| it.1 == thin));
        let kind = match second {
            None => TypeKind::Pointer,
            Some((name, second)) => TypeKind::Record(vec![
                Field { name: "data".into(), offset: 0, ty: self.layout(&thin)?.id },
                Field { name: name.into(), offset: self.word.into(), ty: self.layout(&second)?.id },
            ]),
        };
        let valid = (!is_nullable).then_some((self.word, (1, largest(self.word))));
        Ok(Layout { valid, ..self.plain(ty, abi, kind) })
    }

    fn array(&mut self, ty: &Ty, element: &Ty, count: Option<u64>) -> Lowered<Layout> {
        if self.has_room(element) {
            return Err(reason!(
                "many values of `{}`, for every length",
                self.store.display(element)
            ));
        }
        let element = self.layout(element)?;
        let mut abi = self.abi.array(&element.abi, count)?;
        // An array whose length is a symbol may have no element to lend a niche.
        abi.largest_niche.take_if(|_| abi.size.bytes() >= shapecheck_ir::ROOM);
        let kind =
            count.map_or(TypeKind::Opaque, |count| TypeKind::Array { element: element.id, count });
        Ok(Layout {
            is_guaranteed: element.is_guaranteed,
            fidelity: element.fidelity,
            has_parameter: element.has_parameter && count != Some(0),
            niche_size: element.niche_size,
            ..self.plain(ty, abi, kind)
        })
    }

    /// A struct, an enum, a union, a tuple or a closure.
    fn composite(&mut self, ty: &Ty, item: Option<&Item>) -> Lowered<Layout> {
        let adt = item.and_then(Item::as_adt);
        let repr = adt.map(|adt| adt.repr.clone()).unwrap_or_default();
        let kind = adt.map_or(AdtKind::Struct, |adt| adt.kind);
        let discriminants = match adt.filter(|_| kind == AdtKind::Enum) {
            Some(adt) => adt.variants.iter().map(|variant| variant.discriminant).collect(),
            None => Some(vec![0]),
        };
        let discriminants: Vec<u128> = discriminants.ok_or_else(|| {
            reason!("the discriminants of `{}`, which are too complex", self.store.display(ty))
        })?;
        let types = self.variants(ty)?;
        let mut parts = Vec::new();
        for fields in &types {
            parts.push(fields.iter().map(|ty| self.layout(ty)).collect::<Lowered<Vec<_>>>()?);
        }
        let (name, is_sized) = (self.std_name(ty), self.metadata(ty)? == Metadata::None);
        // The room of an array must not limit how many there can be, nor be reached through another field.
        let is_shared = kind == AdtKind::Union && name.is_empty();
        let parts_with_room = match ty.kind() {
            TyKind::Adt { args, .. }
                if name.starts_with("vec::") || name.starts_with("collections::") =>
            {
                args.clone()
            }
            _ if is_shared => types.concat(),
            _ => Vec::new(),
        };
        if parts_with_room.iter().any(|part| self.has_room(part)) {
            return Err(reason!("a `{}` for every length", self.store.display(ty)));
        }
        let valid = self.valid_range(&name, &parts);
        let abi = self.abi.composite(&Composite {
            kind,
            repr: &repr,
            variants: parts.iter().map(|it| it.iter().map(|part| &part.abi).collect()).collect(),
            discriminants: &discriminants,
            may_unsize: !is_sized
                || matches!(ty.kind(), TyKind::Tuple(_))
                || item.is_some_and(|item| self.may_unsize(item, 0)),
            hides_niche: &*name == "cell::UnsafeCell",
            valid: valid.map(|it| it.1),
        })?;

        let place = |(variant, types): (usize, &Vec<Ty>)| {
            let placed = types.iter().enumerate();
            placed.map(|(index, ty)| (field_offset(&abi, variant, index), ty.clone())).collect()
        };
        let fields: Vec<Vec<(u64, Ty)>> = types.iter().enumerate().map(place).collect();
        let offsets = fields.iter().flatten().map(|field| field.0);
        let placed: Vec<(u64, &Layout)> =
            offsets.zip(parts.iter().flatten().map(|part| &**part)).collect();
        let occupied: Vec<&Layout> =
            placed.iter().map(|it| it.1).filter(|it| it.size > 0).collect();
        let (tag, tags) = self.tag(&abi, &repr, &discriminants, &placed)?;
        let size = if is_sized { abi.size.bytes() } else { placed.last().map_or(0, |it| it.0) };

        let is_wrapper = repr.transparent || !name.is_empty() || adt.is_none();
        let fills = |part: &&Layout| part.is_scalar && part.size == size;
        let (is_scalar, scalar_kind) = match (kind, tag, &occupied[..]) {
            (_, Tag::Direct { field, .. }, []) if size == u64::from(field.size) => {
                // A proof takes an array of one-byte numbers for text, and forgets their values.
                (true, (size > 1).then_some(TypeKind::Scalar))
            }
            (_, Tag::Direct { .. }, _) | (AdtKind::Enum, _, [_, _, ..]) => (false, None),
            // C passes a struct of one scalar as a struct.
            (_, _, [first, ..]) if is_sized && !repr.c && occupied.iter().all(fills) => {
                let is_alike = is_wrapper || kind == AdtKind::Enum;
                (true, is_alike.then(|| self.program.types[first.id].kind.clone()))
            }
            _ => (false, None),
        };
        let ir_kind = match scalar_kind {
            Some(kind) => kind,
            None if !is_sized => TypeKind::Opaque,
            None => TypeKind::Record(self.ir_fields(&fields, tag, item)?),
        };
        let is_fixed = repr.c || repr.int.is_some();
        let is_simple = match tag {
            Tag::Direct { .. } => is_fixed || occupied.is_empty(),
            Tag::Single(_) => is_fixed || occupied.len() <= 1,
            Tag::Niche { .. } => occupied.len() <= 1 && tags.iter().flatten().eq([&0]),
        };
        let has_parameter = placed.iter().any(|it| it.1.has_parameter);
        let is_hidden = !name.is_empty() && adt.is_some_and(has_hidden_field);
        let own_fidelity = match () {
            () if is_hidden && !is_matched(&name) => Fidelity::Unknown,
            () if (is_hidden || has_parameter) && !is_simple => Fidelity::Size,
            () => Fidelity::Exact,
        };
        // A model answers for the helper types in its fields, but not for its arguments.
        let of_part = |(field, part): (&Ty, &(u64, &Layout))| match part.1.of_arguments {
            Some(inner) if !ty.any(&mut |arg| arg == field) => inner,
            _ => part.1.fidelity,
        };
        let of_arguments = types.iter().flatten().zip(&placed).map(of_part).max();
        let of_parts =
            if is_hidden { of_arguments } else { placed.iter().map(|it| it.1.fidelity).max() };
        let niche_size = abi.largest_niche.map_or(0, |niche| match tag.field() {
            Some(field) => field.size,
            None => niche_size_at(&placed, niche.offset.bytes())
                .unwrap_or(self.abi.size_of(niche.value)),
        });
        Ok(Layout {
            size,
            align: abi.align.bytes(),
            id: self.ir_type(ty, size, ir_kind),
            is_scalar,
            is_union: kind == AdtKind::Union,
            is_inhabited: !abi.uninhabited,
            is_guaranteed: is_simple && occupied.iter().all(|part| part.is_guaranteed),
            fidelity: own_fidelity.max(of_parts.unwrap_or(Fidelity::Exact)),
            of_arguments: (!name.is_empty()).then_some(of_arguments.unwrap_or(Fidelity::Exact)),
            has_parameter: has_parameter && kind != AdtKind::Union,
            fields,
            tag,
            tags,
            discriminants,
            valid,
            niche_size,
            abi,
        })
    }

    /// What std tells the compiler of the first number of some of its types.
    fn valid_range(&self, name: &str, parts: &[Vec<Rc<Layout>>]) -> Option<(u8, ValidRange)> {
        let (word, first) = (self.word, parts.first()?.first()?);
        match name {
            "ptr::NonNull" | "slice::Span" => Some((word, (1, largest(word)))),
            "num::NonZero" if first.is_scalar && first.valid.is_none() => {
                Some((first.size as u8, (1, largest(first.size as u8))))
            }
            "vec::Capacity" => Some((word, (0, largest(word) / 2))),
            "alloc::Layout" => Some((word, (1, largest(word) / 2 + 1))),
            _ => None,
        }
    }

    /// Whether the last field of a struct is unsized for some arguments.
    fn may_unsize(&self, item: &Item, depth: u32) -> bool {
        let is_unsized = |ty: &Ty| match ty.kind() {
            TyKind::Param { index, .. } => {
                item.generics.params.get(*index as usize).is_some_and(|it| it.maybe_unsized)
            }
            _ => false,
        };
        let last = item.as_adt().filter(|adt| adt.kind == AdtKind::Struct);
        let Some(last) = last.and_then(|adt| adt.variants.first()?.fields.last()) else {
            return false;
        };
        match last.ty.kind() {
            TyKind::Adt { def, .. } if &*self.store.item(*def).name == "PhantomData" => false,
            TyKind::Adt { def, args, .. } => {
                args.iter().any(|arg| arg.any(&mut |part| is_unsized(part)))
                    && depth < 16
                    && self.may_unsize(&self.store.item(*def), depth + 1)
            }
            _ => is_unsized(&last.ty),
        }
    }

    fn tag(
        &self,
        abi: &Abi,
        repr: &Repr,
        discriminants: &[u128],
        placed: &[(u64, &Layout)],
    ) -> Lowered<(Tag, Vec<Option<u128>>)> {
        let mut tags = vec![None; discriminants.len()];
        let (scalar, encoding, index) = match &abi.variants {
            Variants::Empty => return Ok((Tag::Single(0), tags)),
            Variants::Single { index } => return Ok((Tag::Single(index.index()), tags)),
            Variants::Multiple { tag, tag_encoding, tag_field, .. } => {
                (tag.primitive(), tag_encoding, tag_field.index())
            }
        };
        let (offset, full_size) = (abi.fields.offset(index).bytes(), self.abi.size_of(scalar));
        let mut field = TagField { offset, size: full_size, full_size };
        let tag = match encoding {
            TagEncoding::Direct => {
                if !repr.c && repr.int.is_none() && discriminants.iter().all(|&value| value < 128) {
                    field.size = 1;
                }
                tags = discriminants.iter().map(|value| Some(value & largest(full_size))).collect();
                Tag::Direct { field, signed: matches!(scalar, rustc_abi::Primitive::Int(_, true)) }
            }
            TagEncoding::Niche { untagged_variant, niche_variants, niche_start } => {
                let variants = niche_variants.start().index()..=niche_variants.end().index();
                for (step, variant) in (0..).zip(variants) {
                    let value = niche_start.wrapping_add(step) & largest(full_size);
                    tags[variant] = (variant != untagged_variant.index()).then_some(value);
                }
                field.size = niche_size_at(placed, offset).unwrap_or(full_size);
                Tag::Niche { field, untagged: untagged_variant.index() }
            }
        };
        if tags.iter().flatten().any(|&value| value > largest(field.size)) {
            return Err("an enum whose variants, with those of its field, are too many".into());
        }
        Ok((tag, tags))
    }

    fn ir_fields(
        &mut self,
        variants: &[Vec<(u64, Ty)>],
        tag: Tag,
        item: Option<&Item>,
    ) -> Lowered<Vec<Field>> {
        let mut fields = Vec::new();
        let unsigned = |size: u8| Ty::new(TyKind::Int(IntTy { signed: false, size: Some(size) }));
        // `complete_tags` may add these, and a field's type comes before its record.
        for (_, size) in tag.field().into_iter().flat_map(TagField::rest) {
            self.layout(&unsigned(size))?;
        }
        if let Tag::Direct { field: TagField { offset, size, .. }, .. } = tag {
            let ty = self.layout(&unsigned(size))?.id;
            fields.push(Field { name: shapecheck_ir::DISCRIMINANT.into(), offset, ty });
        }
        let adt = item.and_then(Item::as_adt);
        for (variant, placed) in variants.iter().enumerate() {
            for (index, (offset, ty)) in placed.iter().enumerate() {
                let name: Text = adt.map_or_else(
                    || index.to_string().into(),
                    |adt| adt.variants[variant].fields[index].name.clone(),
                );
                let layout = self.layout(ty)?;
                fields.extend((layout.size > 0).then(|| Field {
                    name,
                    offset: *offset,
                    ty: layout.id,
                }));
            }
        }
        Ok(fields)
    }
}

/// The greatest unsigned number of so many bytes.
pub(super) fn largest(size: u8) -> u128 {
    u128::MAX >> (128 - 8 * u32::from(size))
}

/// The fields of a variant that cannot exist are all empty.
fn field_offset(abi: &Abi, variant: usize, index: usize) -> u64 {
    match &abi.variants {
        Variants::Multiple { variants, .. } => {
            variants[VariantIdx::from_usize(variant)].fields.offset(index).bytes()
        }
        Variants::Single { index: only } if only.index() == variant => {
            abi.fields.offset(index).bytes()
        }
        Variants::Single { .. } | Variants::Empty => 0,
    }
}

/// Of the field whose largest niche lies at `offset` of the whole.
fn niche_size_at(placed: &[(u64, &Layout)], offset: u64) -> Option<u8> {
    let is_there = |(start, part): &&(u64, &Layout)| {
        part.abi.largest_niche.is_some_and(|niche| start + niche.offset.bytes() == offset)
    };
    placed.iter().find(is_there).map(|(_, part)| part.niche_size)
}

fn has_hidden_field(adt: &crate::model::Adt) -> bool {
    adt.variants.iter().flat_map(|it| &it.fields).any(|it| it.visibility != Visibility::Public)
}

/// Whether a model has the size, the alignment and the niche of std's type. A test holds each against rustc.
fn is_matched(name: &str) -> bool {
    let mut types = include_str!("../../models/matched_layouts.txt").lines();
    // A model may lie in any module below the first.
    fn ends(path: &str) -> (Option<&str>, Option<&str>) {
        (path.split("::").next(), path.rsplit("::").next())
    }
    types.any(|line| line.split('<').next().map(ends) == Some(ends(name)))
}
