//! One `&mut T` is returned twice.

pub fn split<T>(value: &mut «T¦(T, T)») -> (&mut T, &mut T) {
    let ptr = value as *mut «T¦(T, T)»;
    unsafe { (&mut «*ptr¦(*ptr).0», &mut «*ptr¦(*ptr).1») } //~ aliasing|use-after-free
}
