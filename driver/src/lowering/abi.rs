//! Asks rustc's own algorithm, as a library, where the parts of a value lie.

use std::ops::Bound;

use rustc_abi::{
    AddressSpace, Align, FieldIdx, Float, Integer, IntegerType, LayoutCalculator, LayoutData,
    Primitive, ReprFlags, ReprOptions, Scalar, Size, TargetDataLayout, VariantIdx, WrappingRange,
};
use rustc_index::IndexVec;

use super::Lowered;
use crate::model::{AdtKind, IntTy, Repr};

pub(super) type Abi = LayoutData<FieldIdx, VariantIdx>;

/// The least and the greatest value that a number may have.
pub(super) type ValidRange = (u128, u128);

/// What a struct, an enum or a union is made of. A tuple or a closure is a struct.
pub(super) struct Composite<'a> {
    pub kind: AdtKind,
    pub repr: &'a Repr,
    pub variants: Vec<Vec<&'a Abi>>,
    pub discriminants: &'a [u128],
    /// Whether the last field must stay last, since it may be unsized.
    pub may_unsize: bool,
    /// Whether no enum may keep its tag inside, as for `UnsafeCell`.
    pub hides_niche: bool,
    /// Of its first number, as for `NonNull`.
    pub valid: Option<ValidRange>,
}

pub(super) struct Calculator(TargetDataLayout);

const TOO_LARGE: &str = "a type that is larger than memory";

impl Calculator {
    /// `wide` is the alignment of numbers of eight bytes.
    pub fn new(word: u8, wide: u8) -> Calculator {
        let (word, wide) = (8 * u32::from(word), 8 * u32::from(wide));
        let text = format!("e-p:{word}:{word}-i64:{wide}-f64:{wide}-i128:128");
        let target = TargetDataLayout::parse_from_llvm_datalayout_string(&text, AddressSpace::ZERO);
        Calculator(target.ok().expect("the text is well formed"))
    }

    pub fn integer(&self, int: IntTy, valid: Option<ValidRange>) -> Abi {
        let integer = Integer::from_attr(&self.0, integer_type(int));
        Abi::scalar(&self.0, self.scalar(Primitive::Int(integer, int.signed), valid))
    }

    pub fn float(&self, size: u8) -> Abi {
        let float = match size {
            2 => Float::F16,
            4 => Float::F32,
            8 => Float::F64,
            _ => Float::F128,
        };
        Abi::scalar(&self.0, self.scalar(Primitive::Float(float), None))
    }

    /// `metadata` says whether the second word, if there is one, is a vtable.
    pub fn pointer(&self, is_nullable: bool, metadata: Option<bool>) -> Abi {
        let pointer = Primitive::Pointer(AddressSpace::ZERO);
        let non_null = Some((1, self.0.pointer_size().unsigned_int_max()));
        let address = self.scalar(pointer, non_null.filter(|_| !is_nullable));
        let second = match metadata {
            None => return Abi::scalar(&self.0, address),
            Some(true) => self.scalar(pointer, non_null),
            Some(false) => self.scalar(Primitive::Int(self.0.ptr_sized_integer(), false), None),
        };
        Abi::scalar_pair(&self.0, address, second)
    }

    pub fn empty(&self, is_sized: bool) -> Abi {
        Abi::unit(&self.0, is_sized)
    }

    pub fn never(&self) -> Abi {
        Abi::never_type(&self.0)
    }

    /// Without a count, it is a slice.
    pub fn array(&self, element: &Abi, count: Option<u64>) -> Lowered<Abi> {
        let array = LayoutCalculator::new(&self.0).array_like::<_, _, ()>(element, count);
        array.map_err(|_| TOO_LARGE.into())
    }

    pub fn composite(&self, composite: &Composite) -> Lowered<Abi> {
        let Composite { kind, repr, discriminants, .. } = *composite;
        let variants: IndexVec<VariantIdx, IndexVec<FieldIdx, &&Abi>> =
            composite.variants.iter().map(|fields| fields.iter().collect()).collect();
        let (calculator, options) = (LayoutCalculator::new(&self.0), options(repr));
        let valid =
            composite.valid.map_or((Bound::Unbounded, Bound::Unbounded), |(least, most)| {
                (Bound::Included(least), Bound::Included(most))
            });
        let abi = match kind {
            AdtKind::Union => calculator.layout_of_union(&options, &variants),
            AdtKind::Struct | AdtKind::Enum => calculator.layout_of_struct_or_enum(
                &options,
                &variants,
                kind == AdtKind::Enum,
                composite.hides_niche,
                valid,
                |least, most| self.tag_type(&options, least, most),
                variants.indices().zip(discriminants.iter().map(|&value| value as i128)),
                !composite.may_unsize,
            ),
        };
        abi.map_err(|_| TOO_LARGE.into())
    }

    /// The smallest integer that holds these discriminants and suits the `repr`, and whether it is signed.
    fn tag_type(&self, options: &ReprOptions, least: i128, most: i128) -> (Integer, bool) {
        if let Some(int) = options.int {
            return (Integer::from_attr(&self.0, int), int.is_signed());
        }
        let smallest = if options.c() { self.0.c_enum_min_size } else { Integer::I8 };
        let unsigned = Integer::fit_unsigned((least as u128).max(most as u128));
        let signed = Integer::fit_signed(least).max(Integer::fit_signed(most));
        (unsigned.min(signed).max(smallest), signed < unsigned)
    }

    fn scalar(&self, value: Primitive, valid: Option<ValidRange>) -> Scalar {
        let all = WrappingRange::full(value.size(&self.0));
        let valid_range = valid.map_or(all, |(start, end)| WrappingRange { start, end });
        Scalar::Initialized { value, valid_range }
    }

    pub fn size_of(&self, value: Primitive) -> u8 {
        value.size(&self.0).bytes() as u8
    }
}

fn integer_type(int: IntTy) -> IntegerType {
    match int.size.and_then(|size| Integer::from_size(Size::from_bytes(size)).ok()) {
        Some(integer) => IntegerType::Fixed(integer, int.signed),
        None => IntegerType::Pointer(int.signed),
    }
}

fn options(repr: &Repr) -> ReprOptions {
    let align = |bytes: Option<u64>| bytes.and_then(|bytes| Align::from_bytes(bytes).ok());
    let mut flags = ReprFlags::empty();
    flags.set(ReprFlags::IS_C, repr.c);
    flags.set(ReprFlags::IS_TRANSPARENT, repr.transparent);
    ReprOptions {
        int: repr.int.map(integer_type),
        align: align(repr.align),
        pack: align(repr.packed),
        flags,
        ..ReprOptions::default()
    }
}
