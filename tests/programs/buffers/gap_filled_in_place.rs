// The tail moves up, the gap is filled, and what is left of it is closed. Copies that stay behind mean nothing.
pub struct Row<T>(Vec<T>);

impl<T: Copy> Row<T> {
    pub fn new() -> Self {
        Row(Vec::new())
    }
    pub fn insert(&mut self, at: usize, room: usize, mut next: impl FnMut() -> Option<T>) {
        let (tail, mut added) = (self.0.len().checked_sub(at).unwrap(), 0);
        self.0.reserve(room);
        unsafe {
            self.0.set_len(0);
            let gap = self.0.as_mut_ptr().add(at);
            gap.copy_to(gap.add(room), tail);
            while added < room {
                let Some(item) = next() else { break };
                gap.add(added).write(item);
                added += 1;
            }
            gap.add(room).copy_to(gap.add(added), tail);
            self.0.set_len(at + «room¦added» + tail);
        }
    }
    pub fn last(&self) -> Option<T> { //~ uninit-read
        self.0.last().copied()
    }
}
