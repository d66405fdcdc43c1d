//! Finding what follows a subslice in its parent is off by one; the two arguments share a block.

pub fn after(parent: &[u8], child: &[u8]) -> Option<u8> {
    if «parent.is_empty()¦parent.len() <= child.len()» || parent.as_ptr() != child.as_ptr() {
        return None;
    }
    Some(unsafe { *parent.as_ptr().add(child.len()) }) //~ out-of-bounds
}
