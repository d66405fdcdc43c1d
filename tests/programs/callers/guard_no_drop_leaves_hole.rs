//! A cursor moves the value out of a caller's place and never puts it back; no forgetting is
//! needed.

pub struct Mover<'a, T> {
    place: Option<&'a mut T>,
}

impl<'a, T> Mover<'a, T> {
    pub fn new(place: &'a mut T) -> Self {
        Mover { place: Some(place) }
    }

    pub fn take(&mut self«¦, new: T») -> Option<T> {
        let place = self.place.take()?;
        Some(unsafe { std::ptr::«read(place)¦replace(place, new)» }) //~ double-free|use-after-free
    }
}
