//! Two shared cell arguments may be the same cell; the old text is freed before the source is
//! copied.

use std::cell::Cell;

pub fn assign(from: &Cell<Box<u32>>, to: &Cell<Box<u32>>) {
    unsafe {
        «¦let value = **from.as_ptr();
        »to.as_ptr().drop_in_place();
        to.as_ptr().write(Box::new(«**from.as_ptr()¦value»)); //~ use-after-free
    }
}
