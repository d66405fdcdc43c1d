//! A cursor moves the value out of a caller's place and never puts it back; no forgetting is
//! needed.
//@ known-miss: UNSOUND: what a view borrowed is not used after the view

pub struct Mover<'a, T> {
    place: Option<&'a mut T>,
}

impl<'a, T> Mover<'a, T> {
    pub fn new(place: &'a mut T) -> Self {
        Mover { place: Some(place) }
    }

    pub fn take(&mut self) -> Option<T> {
        let place = self.place.take()?;
        Some(unsafe { std::ptr::read(place) }) //~ double-free|use-after-free
    }
}
