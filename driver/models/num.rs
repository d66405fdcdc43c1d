//! Integers, written once for every width.

use crate::builtin::{
    self, add_overflows, cast, eq, lt, max_value, min_value, mul_overflows, sub_overflows,
};
use crate::marker::{Int, Scalar};

crate::declare_of!();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryFromIntError(pub ());

pub fn zero<T>() -> T {
    cast(0u8)
}
pub fn one<T>() -> T {
    cast(1u8)
}
pub fn is_negative<T>(value: T) -> bool {
    builtin::is_signed::<T>() && lt(value, zero())
}
const fn bits<T>() -> u32 {
    builtin::mul(builtin::size_of::<T>() as u32, 8)
}

/// Overflow panics in a debug build and wraps in a release build.
fn check(overflows: bool) {
    if overflows && builtin::fails() {
        builtin::panic()
    }
}

pub fn add<T: Scalar>(a: T, b: T) -> T {
    check(add_overflows(a, b));
    builtin::add(a, b)
}
pub fn sub<T: Scalar>(a: T, b: T) -> T {
    check(sub_overflows(a, b));
    builtin::sub(a, b)
}
pub fn mul<T: Scalar>(a: T, b: T) -> T {
    check(mul_overflows(a, b));
    builtin::mul(a, b)
}
pub fn shl<T: Scalar>(a: T, count: u32) -> T {
    check(count >= bits::<T>());
    builtin::shl(a, count)
}
pub fn shr<T: Scalar>(a: T, count: u32) -> T {
    check(count >= bits::<T>());
    builtin::shr(a, count)
}

fn cannot_divide<T: Scalar>(a: T, b: T) -> bool {
    eq(b, zero()) || builtin::is_signed::<T>() && eq(a, min_value()) && eq(b, cast(-1i8))
}

pub fn div<T: Scalar>(a: T, b: T) -> T {
    if cannot_divide(a, b) {
        builtin::panic()
    }
    builtin::div(a, b)
}
pub fn rem<T: Scalar>(a: T, b: T) -> T {
    if cannot_divide(a, b) {
        builtin::panic()
    }
    builtin::rem(a, b)
}

impl<T: Int> Of<T> {
    pub const MIN: T = min_value();
    pub const MAX: T = max_value();
    pub const BITS: u32 = bits::<T>();

    pub fn min_value() -> T {
        min_value()
    }
    pub fn max_value() -> T {
        max_value()
    }
    pub fn wrapping_add(a: T, b: T) -> T {
        builtin::add(a, b)
    }
    pub fn wrapping_sub(a: T, b: T) -> T {
        builtin::sub(a, b)
    }
    pub fn wrapping_mul(a: T, b: T) -> T {
        builtin::mul(a, b)
    }
    pub fn wrapping_neg(a: T) -> T {
        builtin::sub(zero(), a)
    }
    pub fn wrapping_shl(a: T, count: u32) -> T {
        builtin::shl(a, count)
    }
    pub fn wrapping_shr(a: T, count: u32) -> T {
        builtin::shr(a, count)
    }
    pub fn overflowing_add(a: T, b: T) -> (T, bool) {
        (builtin::add(a, b), add_overflows(a, b))
    }
    pub fn overflowing_sub(a: T, b: T) -> (T, bool) {
        (builtin::sub(a, b), sub_overflows(a, b))
    }
    pub fn overflowing_mul(a: T, b: T) -> (T, bool) {
        (builtin::mul(a, b), mul_overflows(a, b))
    }
    pub fn checked_add(a: T, b: T) -> Option<T> {
        if add_overflows(a, b) { None } else { Some(builtin::add(a, b)) }
    }
    pub fn checked_sub(a: T, b: T) -> Option<T> {
        if sub_overflows(a, b) { None } else { Some(builtin::sub(a, b)) }
    }
    pub fn checked_mul(a: T, b: T) -> Option<T> {
        if mul_overflows(a, b) { None } else { Some(builtin::mul(a, b)) }
    }
    pub fn checked_div(a: T, b: T) -> Option<T> {
        if cannot_divide(a, b) { None } else { Some(builtin::div(a, b)) }
    }
    pub fn checked_rem(a: T, b: T) -> Option<T> {
        if cannot_divide(a, b) { None } else { Some(builtin::rem(a, b)) }
    }
    pub fn checked_neg(a: T) -> Option<T> {
        Self::checked_sub(zero(), a)
    }
    pub fn checked_shl(a: T, count: u32) -> Option<T> {
        if count < bits::<T>() { Some(builtin::shl(a, count)) } else { None }
    }
    pub fn checked_shr(a: T, count: u32) -> Option<T> {
        if count < bits::<T>() { Some(builtin::shr(a, count)) } else { None }
    }
    pub unsafe fn unchecked_add(a: T, b: T) -> T {
        builtin::require(!add_overflows(a, b), "`unchecked_add` overflows");
        builtin::add(a, b)
    }
    pub unsafe fn unchecked_sub(a: T, b: T) -> T {
        builtin::require(!sub_overflows(a, b), "`unchecked_sub` overflows");
        builtin::sub(a, b)
    }
    pub unsafe fn unchecked_mul(a: T, b: T) -> T {
        builtin::require(!mul_overflows(a, b), "`unchecked_mul` overflows");
        builtin::mul(a, b)
    }
    pub unsafe fn unchecked_shl(a: T, count: u32) -> T {
        builtin::require(count < bits::<T>(), "`unchecked_shl` overflows");
        builtin::shl(a, count)
    }
    pub unsafe fn unchecked_shr(a: T, count: u32) -> T {
        builtin::require(count < bits::<T>(), "`unchecked_shr` overflows");
        builtin::shr(a, count)
    }
    pub fn saturating_add(a: T, b: T) -> T {
        if add_overflows(a, b) { extreme(is_negative(b)) } else { builtin::add(a, b) }
    }
    pub fn saturating_sub(a: T, b: T) -> T {
        if sub_overflows(a, b) { extreme(!is_negative(b)) } else { builtin::sub(a, b) }
    }
    pub fn saturating_mul(a: T, b: T) -> T {
        if mul_overflows(a, b) {
            extreme(is_negative(a) != is_negative(b))
        } else {
            builtin::mul(a, b)
        }
    }
    pub fn abs(a: T) -> T {
        if is_negative(a) { sub(zero(), a) } else { a }
    }
    pub fn is_negative(a: T) -> bool {
        is_negative(a)
    }
    pub fn is_positive(a: T) -> bool {
        lt(zero(), a)
    }
    pub fn signum(a: T) -> T {
        if is_negative(a) { cast(-1i8) } else { cast(!eq(a, zero())) }
    }
    pub fn div_ceil(a: T, b: T) -> T {
        builtin::add(div(a, b), cast(!eq(rem(a, b), zero())))
    }
    pub fn next_multiple_of(a: T, b: T) -> T {
        mul(Self::div_ceil(a, b), b)
    }
    pub fn is_multiple_of(a: T, b: T) -> bool {
        eq(if eq(b, zero()) { a } else { builtin::rem(a, b) }, zero())
    }
    pub fn rem_euclid(a: T, b: T) -> T {
        let remainder = rem(a, b);
        if !is_negative(remainder) {
            remainder
        } else if is_negative(b) {
            builtin::sub(remainder, b)
        } else {
            builtin::add(remainder, b)
        }
    }
    pub fn pow(mut base: T, mut exponent: u32) -> T {
        let mut result = one();
        while exponent > 0 {
            if exponent & 1 == 1 {
                result = mul(result, base);
            }
            exponent >>= 1;
            if exponent > 0 {
                base = mul(base, base);
            }
        }
        result
    }
    pub fn count_ones(a: T) -> u32 {
        cast(builtin::count_ones(a))
    }
    pub fn count_zeros(a: T) -> u32 {
        Self::count_ones(builtin::not(a))
    }
    pub fn leading_zeros(a: T) -> u32 {
        cast(builtin::leading_zeros(a))
    }
    pub fn trailing_zeros(a: T) -> u32 {
        cast(builtin::trailing_zeros(a))
    }
    pub fn trailing_ones(a: T) -> u32 {
        Self::trailing_zeros(builtin::not(a))
    }
    pub fn ilog2(a: T) -> u32 {
        if !lt(zero(), a) {
            builtin::panic()
        }
        bits::<T>() - 1 - Self::leading_zeros(a)
    }
    pub fn ilog10(mut a: T) -> u32 {
        if !lt(zero(), a) {
            builtin::panic()
        }
        let mut digits = 0;
        while !lt(a, cast(10u8)) {
            (a, digits) = (builtin::div(a, cast(10u8)), builtin::add(digits, 1));
        }
        digits
    }
    pub fn is_power_of_two(a: T) -> bool {
        Self::count_ones(a) == 1
    }
    pub fn checked_next_power_of_two(a: T) -> Option<T> {
        if builtin::le(a, one()) {
            return Some(one());
        }
        let power =
            Self::checked_shl(one(), bits::<T>() - Self::leading_zeros(builtin::sub(a, one())))?;
        // A proof does not know how many zeros lead.
        builtin::assume(builtin::le(a, power));
        Some(power)
    }
    pub fn next_power_of_two(a: T) -> T {
        let power = Self::checked_next_power_of_two(a);
        check(power.is_none());
        power.unwrap_or(zero())
    }
    pub fn rotate_left(a: T, count: u32) -> T {
        let count = count % bits::<T>();
        if count == 0 {
            return a;
        }
        let mask = builtin::not(builtin::shl(builtin::not(zero::<T>()), count));
        builtin::or(
            builtin::shl(a, count),
            builtin::and(builtin::shr(a, bits::<T>() - count), mask),
        )
    }
    pub fn rotate_right(a: T, count: u32) -> T {
        Self::rotate_left(a, count.wrapping_neg())
    }
    pub fn swap_bytes(a: T) -> T {
        builtin::swap_bytes(a)
    }
    pub fn to_be(a: T) -> T {
        builtin::swap_bytes(a)
    }
    pub fn from_be(a: T) -> T {
        builtin::swap_bytes(a)
    }
    pub fn to_le(a: T) -> T {
        a
    }
    pub fn from_le(a: T) -> T {
        a
    }

    // The driver infers the parameters that std's functions lack from the types at the call.
    pub fn abs_diff<Unsigned>(a: T, b: T) -> Unsigned {
        cast(if lt(a, b) { builtin::sub(b, a) } else { builtin::sub(a, b) })
    }
    pub fn unsigned_abs<Unsigned>(a: T) -> Unsigned {
        Self::abs_diff(a, zero())
    }
    pub fn to_ne_bytes<Bytes>(a: T) -> Bytes {
        builtin::reinterpret(a)
    }
    pub fn to_le_bytes<Bytes>(a: T) -> Bytes {
        builtin::reinterpret(a)
    }
    pub fn to_be_bytes<Bytes>(a: T) -> Bytes {
        builtin::reinterpret(builtin::swap_bytes(a))
    }
    pub fn from_ne_bytes<Bytes>(bytes: Bytes) -> T {
        builtin::reinterpret(bytes)
    }
    pub fn from_le_bytes<Bytes>(bytes: Bytes) -> T {
        builtin::reinterpret(bytes)
    }
    pub fn from_be_bytes<Bytes>(bytes: Bytes) -> T {
        builtin::swap_bytes(builtin::reinterpret(bytes))
    }
}

fn extreme<T>(least: bool) -> T {
    if least { min_value() } else { max_value() }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct NonZero<T>(T);

pub type NonZeroU8 = NonZero<u8>;
pub type NonZeroU16 = NonZero<u16>;
pub type NonZeroU32 = NonZero<u32>;
pub type NonZeroU64 = NonZero<u64>;
pub type NonZeroUsize = NonZero<usize>;
pub type NonZeroI32 = NonZero<i32>;
pub type NonZeroI64 = NonZero<i64>;
pub type NonZeroIsize = NonZero<isize>;

impl<T: Int> NonZero<T> {
    pub const MAX: Self = NonZero(max_value());

    pub fn new(value: T) -> Option<Self> {
        if eq(value, zero()) { None } else { Some(NonZero(value)) }
    }
    pub unsafe fn new_unchecked(value: T) -> Self {
        builtin::require(!eq(value, zero()), "`NonZero::new_unchecked` is given zero");
        NonZero(value)
    }
    pub fn get(self) -> T {
        self.0
    }
    pub fn leading_zeros(self) -> u32 {
        Of::leading_zeros(self.0)
    }
    pub fn trailing_zeros(self) -> u32 {
        Of::trailing_zeros(self.0)
    }
    pub fn checked_add(self, other: T) -> Option<Self> {
        Of::checked_add(self.0, other).map(NonZero)
    }
}

impl<T: Int> From<NonZero<T>> for Of<T> {
    fn from(value: NonZero<T>) -> Self {
        builtin::reinterpret(value)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Wrapping<T>(pub T);

macro_rules! wrapping {
    ($($name:ident $method:ident, $assign:ident $assign_method:ident = $function:ident;)*) => {$(
        impl<T: Int> crate::ops::$name for Wrapping<T> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Wrapping(builtin::$function(self.0, other.0))
            }
        }

        impl<T: Int> crate::ops::$assign for Wrapping<T> {
            fn $assign_method(&mut self, other: Self) {
                self.0 = builtin::$function(self.0, other.0)
            }
        }
    )*};
}

wrapping! {
    Add add, AddAssign add_assign = add;
    Sub sub, SubAssign sub_assign = sub;
    Mul mul, MulAssign mul_assign = mul;
    BitAnd bitand, BitAndAssign bitand_assign = and;
    BitOr bitor, BitOrAssign bitor_assign = or;
    BitXor bitxor, BitXorAssign bitxor_assign = xor;
}
