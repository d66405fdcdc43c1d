//! Memory does not bound the length of an array whose elements have no size.
//@ known-miss: possible: no run has an array that long

pub fn check<T, const N: usize>(_: &[T; N]) {
    if N > isize::MAX as usize «¦&& size_of::<T>() > 0» {
        unsafe { std::hint::unreachable_unchecked() } //~ invalid-value
    }
}
