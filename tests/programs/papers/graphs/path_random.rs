//! Walks along the edges that a caller picks. The twin frees the dead end that it comes to.
//@ contracts

#[path = "auxiliary/graph.rs"]
mod graph;

pub use graph::Graph;

impl Graph {
    pub fn wander(&mut self, mut goes_on: impl FnMut() -> bool) {
        shapecheck::ensures!(self.is_valid()); //~ broken-invariant
        let mut at = self.first;
        unsafe {
            while !(*at).edges.is_null() && goes_on() {
                let mut edge = (*at).edges;
                while !(*edge).next.is_null() && goes_on() {
                    edge = (*edge).next;
                }
                at = (*edge).to;
                (*at).id = (*at).id.wrapping_add(1);
            }
            «if (*at).edges.is_null() && at != self.first { drop(Box::from_raw(at)) }¦»
        }
    }
}
