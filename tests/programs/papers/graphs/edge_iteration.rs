//! Reads where each edge of a node leads. The twin first frees a node that edges may lead to.
//@ contracts

#[path = "auxiliary/graph.rs"]
mod graph;

pub use graph::Graph;

impl Graph {
    pub fn sum_neighbours(&mut self, id: u32) -> u32 {
        «unsafe { if !(*self.first).next.is_null() { self.free_first() } }¦»
        shapecheck::check!(self.is_valid()); //~ broken-invariant
        let (mut edge, mut sum) = (unsafe { (*self.find(id)).edges }, 0u32);
        while !edge.is_null() {
            sum = sum.wrapping_add(unsafe { (*(*edge).to).id });
            edge = unsafe { (*edge).next };
        }
        sum
    }
}
