//! A `VecDeque` owns boxes through raw pointers. The twin frees one that stays in it.

pub struct Queue {
    boxes: std::collections::VecDeque<*mut u32>,
}

impl Queue {
    pub fn new() -> Self {
        Queue { boxes: Default::default() }
    }

    pub fn push(&mut self, value: u32) {
        self.boxes.push_back(Box::into_raw(Box::new(value)))
    }

    pub fn pop(&mut self) -> Option<u32> {
        let first = self.boxes.«front().copied()¦pop_front()»?;
        Some(*unsafe { Box::from_raw(first) }) //~ use-after-free|double-free
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        while self.pop().is_some() {}
    }
}
