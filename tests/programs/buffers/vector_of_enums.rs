// Only some elements own memory. What a destructor or a `pop` leaves of each is forgotten alike.
enum Slot<T> {
    Vacant(usize),
    Occupied(T),
}

pub struct Slots<T> {
    slots: Vec<Slot<T>>,
}

impl<T> Slots<T> {
    pub fn new() -> Self {
        Slots { slots: Vec::new() }
    }
    pub fn insert(&mut self, value: T) {
        self.slots.push(Slot::Occupied(value))
    }
    pub fn vacate(&mut self, key: usize, next: usize) {
        self.slots[key] = Slot::Vacant(next)
    }
    pub fn shrink(&mut self) {
        while let Some(Slot::Vacant(_)) = self.slots.last() {
            self.slots.pop();
        }
    }
    pub fn get(&self, key: usize) -> Option<&T> {
        if key «>¦>=» self.slots.len() {
            return None;
        }
        match unsafe { self.slots.get_unchecked(key) } { //~ out-of-bounds
            Slot::Occupied(value) => Some(value),
            Slot::Vacant(_) => None,
        }
    }
}
