//! A public field of an opaque type can be swapped between two values.

pub struct Shape {
    len: usize,
}

impl Shape {
    pub fn len(&self) -> usize {
        self.len
    }
}

pub struct Tensor {
    «pub ¦»shape: Shape,
    data: Vec<u8>,
}

impl Tensor {
    pub fn new(data: Vec<u8>) -> Self {
        Tensor { shape: Shape { len: data.len() }, data }
    }

    pub fn last(&self) -> Option<u8> {
        if self.shape.len == 0 {
            return None;
        }
        Some(unsafe { *self.data.as_ptr().add(self.shape.len - 1) }) //~ out-of-bounds
    }
}
