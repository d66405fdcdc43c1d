//! The compiler checks that the optional colour fits one byte, so the write is in bounds.
//@ known-miss: FALSE-ERROR: the layout of an enum does not use this niche

#[derive(Clone, Copy)]
enum Colour {
    Red,
    Black,
}

const _: () = assert!(std::mem::size_of::<Option<Colour>>() == 1);

pub fn store() -> bool {
    let mut slot = Box::new(0u8);
    let place = &raw mut *slot as *mut Option<Colour>;
    unsafe {
        place.write(Some(Colour::Black));
        !matches!(place.read(), Some(Colour::Red))
    }
}
