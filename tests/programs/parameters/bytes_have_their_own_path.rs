//! A path that only values of one byte take must still move them.

pub fn take_last<T>(items: &mut Vec<T>) -> Option<T> {
    let last = items.len().checked_sub(1)?;
    if size_of::<T>() != 1 {
        return items.pop();
    }
    unsafe {
        «¦items.set_len(last);»
        Some(items.as_ptr().add(last).read()) //~ double-free
    }
}
