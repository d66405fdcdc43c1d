//! An arena keeps raw pointers in a vec. The twin frees a node that stays in it.

pub struct Node {
    value: u64,
}

pub struct Arena {
    nodes: Vec<*mut Node>,
}

fn node(value: u64) -> *mut Node {
    Box::into_raw(Box::new(Node { value }))
}

impl Arena {
    pub fn new() -> Arena {
        Arena { nodes: Vec::new() }
    }

    pub fn push(&mut self, value: u64) {
        self.nodes.push(node(value))
    }

    pub fn pop(&mut self) -> Option<u64> {
        Some(unsafe { Box::from_raw(self.nodes.pop()?) }.value)
    }

    pub fn insert(&mut self, at: usize, value: u64) {
        self.nodes.insert(at, node(value))
    }

    pub fn remove(&mut self, at: usize) {
        drop(unsafe { Box::from_raw(«self.nodes[at]¦self.nodes.remove(at)») }) //~ double-free
    }

    pub fn get(&self, at: usize) -> u64 {
        unsafe { (*self.nodes[at]).value }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for &node in &self.nodes {
            drop(unsafe { Box::from_raw(node) }) //~ double-free
        }
    }
}
