//! An iterator lends the payload of each occupied slot. An item stays valid while the iterator goes on.

enum Slot<T> {
    Vacant(usize),
    Occupied(T),
}

pub struct Slots<T>(Vec<Slot<T>>);

pub struct IterMut<'a, T> {
    slots: &'a mut Vec<Slot<T>>,
    next: usize,
}

impl<T> Slots<T> {
    pub fn new() -> Self {
        Slots(Vec::new())
    }

    pub fn push(&mut self, item: Option<T>) {
        self.0.push(item.map_or(Slot::Vacant(self.0.len()), Slot::Occupied));
    }

    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut { slots: &mut self.0, next: 0 }
    }
}

impl<'a, T> Iterator for IterMut<'a, T> {
    type Item = &'a mut T;

    fn next(&mut self) -> Option<&'a mut T> {
        while self.next < self.slots.len() {
            let slot = unsafe { &mut *self.slots.as_mut_ptr().add(self.next) };
            match slot {
                Slot::Vacant(_) => self.next += 1,
                Slot::Occupied(item) => {
                    «¦self.next += 1;»
                    return Some(item);
                }
            }
        }
        None //~ aliasing
    }
}
