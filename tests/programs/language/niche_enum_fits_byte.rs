//! The compiler checks that the optional colour fits one byte, so the write is in bounds.

#[derive(Clone, Copy)]
enum Colour {
    Red,
    Black,
}

const _: () = assert!(std::mem::size_of::<Option<Colour>>() == 1);

pub fn store() -> bool {
    let mut slot = Box::new(0u8);
    let place = (&raw mut *slot as *mut Option<Colour>)«.wrapping_add(1)¦»;
    unsafe {
        place.write(Some(Colour::Black)); //~ out-of-bounds
        !matches!(place.read(), Some(Colour::Red))
    }
}
