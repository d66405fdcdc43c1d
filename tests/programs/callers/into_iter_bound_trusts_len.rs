//! The iterator is named by a second parameter, and the length that it claims is trusted.

pub fn append<T, S, I>(list: &mut Vec<T>, source: S)
where
    S: IntoIterator<Item = T, IntoIter = I>,
    I: Iterator<Item = T> + ExactSizeIterator,
{
    let items = source.into_iter();
    let claimed = items.len();
    list.reserve(claimed);
    for item in items«¦.take(claimed)» {
        let end = list.len();
        unsafe { list.as_mut_ptr().add(end).write(item) }; //~ out-of-bounds
        unsafe { list.set_len(end + 1) };
    }
}
