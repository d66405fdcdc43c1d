//! Adds a node after the first. In the twin, the two then share their edges.
//@ contracts

#[path = "auxiliary/graph.rs"]
mod graph;

pub use graph::Graph;
use graph::Node;

impl Graph {
    pub fn add_node(&mut self, id: u32) {
        shapecheck::ensures!(self.is_valid()); //~ broken-invariant
        let first = unsafe { &mut *self.first };
        let edges = «first.edges¦std::ptr::null_mut()»;
        first.next = Box::into_raw(Box::new(Node { next: first.next, edges, id }));
    }
}
