// Two boxes have one address if their values have no size.
pub fn are_apart<T>(left: Box<T>, right: Box<T>) -> bool {
    if std::ptr::eq(&*left, &*right) {
        «unsafe { std::hint::unreachable_unchecked() }¦return false»; //~ invalid-value
    }
    let right = Box::into_raw(right);
    drop(unsafe { Box::from_raw(right) });
    true
}
