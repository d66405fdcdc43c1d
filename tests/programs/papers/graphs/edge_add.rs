//! Adds an edge between any two nodes. In the twin it leads to a node that is not in the graph.
//@ contracts

#[path = "auxiliary/graph.rs"]
mod graph;

«use std::ptr::null_mut;¦»

pub use graph::Graph;
use graph::Edge;

impl Graph {
    pub fn add_edge(&mut self, from: u32, to: u32) {
        shapecheck::ensures!(self.is_valid()); //~ broken-invariant
        let (from, to) = (self.find(from), self.find(to));
        «let to = Box::into_raw(Box::new(graph::Node { next: null_mut(), edges: null_mut(), id: 0 }));¦»
        unsafe { (*from).edges = Box::into_raw(Box::new(Edge { next: (*from).edges, to })) };
    }
}
