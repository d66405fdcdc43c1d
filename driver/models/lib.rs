//! Models of the standard library, and stand-ins for type parameters.
//!
//! This crate is never linked. The driver embeds its source, and reads it as it reads any crate.
//! An item here *is* the std item with the same first module and the same name, so a model may
//! mention either. Its generic parameters must come in std's order. `docs/rust.md` says more.

#![allow(dead_code, non_camel_case_types, unsafe_op_in_unsafe_fn, private_bounds)]
#![allow(ambiguous_wide_pointer_comparisons, unused_imports)]

extern crate alloc as real;

mod alloc;
mod any;
mod array;
mod backtrace;
mod borrow;
mod borrows;
mod boxed;
mod builtin;
mod cell;
mod char;
mod clone;
mod cmp;
mod collections;
mod convert;
mod default;
mod error;
mod ffi;
mod fmt;
mod guess;
mod hash;
mod hashbrown;
mod hint;
mod intrinsics;
mod io;
mod iter;
mod marker;
mod mem;
mod net;
mod num;
mod observe;
mod opaque;
mod ops;
mod option;
mod os;
mod panic;
mod panicking;
mod path;
mod pin;
mod process;
mod ptr;
mod rc;
mod receipts;
mod result;
mod rt;
mod slice;
mod stand_in;
mod str;
mod string;
mod sync;
mod task;
mod text_copies;
mod thread;
mod vec;

/// Declares `Of<T>`, which the driver reads as `T` itself. It lets a module write impls for
/// primitive types, and blanket impls, that coherence would refuse.
macro_rules! declare_of {
    () => {
        pub struct Of<T: ?Sized>(pub T);
    };
}
use declare_of;

/// Calls the macro once for each size of tuple, with a type, a second type and an index per field.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!(A U 0);
        $each!(A U 0, B V 1);
        $each!(A U 0, B V 1, C W 2);
        $each!(A U 0, B V 1, C W 2, D X 3);
    };
}
use for_tuples;
