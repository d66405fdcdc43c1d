//! Contracts that `cargo shapecheck` proves.
//!
//! A condition is a `bool` expression. It usually calls a *checker*: a plain function that reads
//! memory and says whether it has some shape. The compiler type-checks conditions, but no build
//! runs them, so they may call `unsafe` functions and follow raw pointers without an `unsafe` block.
//!
//! ```
//! pub struct Node {
//!     next: *mut Node,
//! }
//!
//! unsafe fn is_list(node: *const Node) -> bool {
//!     node.is_null() || unsafe { is_list((*node).next) }
//! }
//!
//! pub unsafe fn reverse(mut list: *mut Node) -> *mut Node {
//!     shapecheck::requires!(is_list(list));
//!     shapecheck::ensures!(|result| is_list(*result));
//!     let mut reversed = std::ptr::null_mut();
//!     while !list.is_null() {
//!         let rest = unsafe { std::mem::replace(&mut (*list).next, reversed) };
//!         (reversed, list) = (list, rest);
//!     }
//!     shapecheck::check!(list.is_null() && is_list(reversed));
//!     reversed
//! }
//! ```
//!
//! A condition cannot change a variable:
//!
//! ```compile_fail,E0594
//! let mut count = 0;
//! shapecheck::check!({ count += 1; true });
//! ```

#![no_std]
// The `unsafe` blocks of the macros are in code that nothing calls.
#![allow(clippy::macro_metavars_in_unsafe)]

/// The folder that holds `shapecheck.h`, for a build script to give to its C compiler.
pub const INCLUDE_DIR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include");

/// The text of `shapecheck.h`.
pub const HEADER: &str = include_str!("../include/shapecheck.h");

/// A precondition: it must hold at each call. Put it at the top of the function.
#[macro_export]
macro_rules! requires {
    ($condition:expr $(,)?) => {
        $crate::__check!("the precondition", $condition)
    };
}

/// A postcondition: it must hold whenever the function returns, though not when it panics. Put it
/// at the top of the function.
///
/// `ensures!(|result| ...)` names a reference to the returned value. Variables keep the values that
/// they have at the macro, and what they point to is read after the return.
///
/// ```
/// fn increment(counter: &mut u8) -> u8 {
///     let before = *counter;
///     shapecheck::ensures!(*counter != before);
///     shapecheck::ensures!(|result| *result == *counter);
///     *counter = before.wrapping_add(1);
///     *counter
/// }
/// assert_eq!(increment(&mut 1), 2);
/// ```
#[macro_export]
macro_rules! ensures {
    (|$result:pat_param| $condition:expr $(,)?) => {
        // The branch is never taken and never rejoins, so what the closure moves stays usable.
        if $crate::__private::postcondition_follows() {
            let result_type = ::core::marker::PhantomData;
            if $crate::__private::never() {
                return $crate::__private::value_of(result_type);
            }
            #[allow(unused_unsafe)]
            $crate::__private::postcondition(
                result_type,
                move |$result| unsafe { $condition },
                ::core::concat!("the postcondition `", ::core::stringify!($condition), "`"),
            );
        }
    };
    ($condition:expr $(,)?) => {
        $crate::ensures!(|_| $condition)
    };
}

/// An assertion: it must hold whenever a run gets here.
#[macro_export]
macro_rules! check {
    ($condition:expr $(,)?) => {
        $crate::__check!("the assertion", $condition)
    };
}

/// A type's invariant: it must hold of each value that safe code outside the type's module can
/// hold, so after each constructor and each method, even one that panics.
///
/// Put it in an inherent `impl`, once for each type. The closure takes `&Self`.
///
/// ```
/// pub struct Span<T> {
///     start: *const T,
///     end: *const T,
/// }
///
/// impl<T> Span<T> {
///     shapecheck::invariant!(|span| span.start <= span.end);
/// }
/// ```
#[macro_export]
macro_rules! invariant {
    (|$value:pat_param| $condition:expr $(,)?) => {
        #[allow(dead_code, unused_unsafe)]
        unsafe fn __shapecheck_invariant(&self) -> bool {
            $crate::__private::invariant(::core::concat!(
                "the invariant `",
                ::core::stringify!($condition),
                "`"
            ));
            let $value = self;
            unsafe { $condition }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __check {
    ($kind:literal, $condition:expr) => {{
        #[allow(unused_unsafe)]
        $crate::__private::check(
            &|| unsafe { $condition },
            ::core::concat!($kind, " `", ::core::stringify!($condition), "`"),
        );
    }};
}

/// What the macros expand to. `cargo shapecheck` gives these calls their meaning.
#[doc(hidden)]
pub mod __private {
    use core::marker::PhantomData;

    #[inline(always)]
    pub const fn check<F: Fn() -> bool>(_condition: &F, _subject: &'static str) {}

    #[inline(always)]
    pub const fn invariant(_subject: &'static str) {}

    #[inline(always)]
    pub const fn postcondition_follows() -> bool {
        false
    }

    #[inline(always)]
    pub const fn never() -> bool {
        false
    }

    pub const fn value_of<R>(_type: PhantomData<R>) -> R {
        panic!("a contract was run")
    }

    pub const fn postcondition<R, F: Fn(&R) -> bool>(
        _result_type: PhantomData<R>,
        condition: F,
        _subject: &'static str,
    ) -> ! {
        core::mem::forget(condition);
        panic!("a contract was run")
    }
}
