//! `TypeId` and `Any`.

use core::hash::{Hash, Hasher};

use real::boxed::Box;

use crate::builtin;
use crate::guess::guesses;
use crate::panic::{Explosive, Unkept};
use crate::stand_in::Arbitrary;

/// How much a type depends on parameters. The driver's `parameter_use` gives all but the last.
const CONCRETE: u8 = 0;
pub const PARAMETER: u8 = 1;
const UNKNOWN: u8 = 3;

#[derive(Clone, Copy, Debug, Eq)]
pub struct TypeId {
    number: u32,
    /// The same for types that differ only in which parameter each of their stand-ins is for.
    shape: u32,
    kind: u8,
    /// Whether other types have the same numbers.
    is_blurred: bool,
}

impl TypeId {
    pub fn of<T: ?Sized>() -> TypeId {
        if builtin::same_type::<T, Unkept>() || builtin::same_type::<T, Explosive>() {
            builtin::unsupported("the type of what a panic carries")
        }
        TypeId {
            number: builtin::type_number::<T>(),
            shape: builtin::shape_number::<T>(),
            kind: builtin::parameter_use::<T>(),
            is_blurred: builtin::is_blurred::<T>(),
        }
    }
}

impl PartialEq for TypeId {
    fn eq(&self, other: &TypeId) -> bool {
        let are_alike = (self.is_blurred || other.is_blurred) && self.shape == other.shape;
        if are_alike || self.kind == UNKNOWN || other.kind == UNKNOWN {
            return builtin::unknown::<u8>() != 0;
        }
        if self.number == other.number {
            return true;
        }
        // A run must give one answer throughout, so in it a caller uses one type for both parameters.
        if self.shape == other.shape {
            builtin::identify(self.number, other.number);
            return !guesses();
        }
        // The stand-in lacks the other type's layout, so what follows a match cannot be analysed.
        let may_match = self.kind != CONCRETE || other.kind != CONCRETE;
        if may_match && guesses() && !builtin::is_tried_as(self.number, other.number) {
            builtin::unsupported("a type parameter that `TypeId` may show to be another type")
        }
        false
    }
}

impl Hash for TypeId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.shape)
    }
}

impl Arbitrary for TypeId {
    fn arbitrary() -> TypeId {
        TypeId { number: 0, shape: builtin::unknown(), kind: UNKNOWN, is_blurred: false }
    }
}

pub trait Any: 'static {
    fn type_id(&self) -> TypeId;
}

impl<T: ?Sized + 'static> Any for T {
    fn type_id(&self) -> TypeId {
        TypeId::of::<T>()
    }
}

impl dyn Any {
    pub fn is<T>(&self) -> bool {
        <dyn Any as Any>::type_id(self) == TypeId::of::<T>()
    }
    pub fn downcast_ref<T>(&self) -> Option<&T> {
        if self.is::<T>() { Some(unsafe { &*(self as *const dyn Any as *const T) }) } else { None }
    }
    pub fn downcast_mut<T>(&mut self) -> Option<&mut T> {
        if self.is::<T>() { Some(unsafe { &mut *(self as *mut dyn Any as *mut T) }) } else { None }
    }
}

impl crate::boxed::Box<dyn Any> {
    pub fn downcast<T>(self) -> Result<Box<T>, Self> {
        if !self.is::<T>() {
            return Err(self);
        }
        Ok(builtin::reinterpret(Self::into_raw(self) as *mut T))
    }
}
