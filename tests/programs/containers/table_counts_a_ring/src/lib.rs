//! A table indexes a ring, and its length bounds a walk, though a panic may leave it the shorter. An
//! entry is found by the address of its node. The twin takes out whichever entry has the same hash.

use hashbrown::HashTable;

struct Node {
    key: u8,
    next: *mut Node,
    prev: *mut Node,
}

pub struct History {
    index: HashTable<*mut Node>,
    guard: *mut Node,
}

fn new_node(key: u8, next: *mut Node, prev: *mut Node) -> *mut Node {
    Box::into_raw(Box::new(Node { key, next, prev }))
}

impl History {
    pub fn new() -> History {
        let guard = new_node(0, std::ptr::null_mut(), std::ptr::null_mut());
        unsafe { ((*guard).next, (*guard).prev) = (guard, guard) };
        History { index: HashTable::new(), guard }
    }

    pub fn push(&mut self, key: u8, hash: impl Fn(u8) -> u64) {
        unsafe {
            let node = new_node(key, self.guard, (*self.guard).prev);
            (*(*node).prev).next = node;
            (*self.guard).prev = node;
            self.index.insert_unique(0, node, |&node| hash((*node).key));
        }
    }

    pub fn contains(&self, key: u8) -> bool {
        self.index.find(0, |&node| unsafe { (*node).key == key }).is_some() //~ use-after-free
    }

    pub fn largest(&self) -> u8 {
        let (mut node, mut largest) = (self.guard, 0);
        for _ in 0..self.index.len() {
            node = unsafe { (*node).next };
            if node == self.guard {
                unsafe { std::hint::unreachable_unchecked() }
            }
            largest = largest.max(unsafe { (*node).key });
        }
        largest
    }

    pub fn forget_oldest(&mut self) {
        unsafe {
            let node = (*self.guard).next;
            if node != self.guard {
                if let Ok(entry) = self.index.find_entry(0, «|_| true¦|&other| other == node») {
                    entry.remove();
                    (*self.guard).next = (*node).next;
                    (*(*node).next).prev = self.guard;
                    drop(Box::from_raw(node));
                }
            }
        }
    }
}

impl Drop for History {
    fn drop(&mut self) {
        unsafe {
            let mut node = (*self.guard).next;
            while node != self.guard {
                node = Box::from_raw(node).next;
            }
            drop(Box::from_raw(self.guard));
        }
    }
}
