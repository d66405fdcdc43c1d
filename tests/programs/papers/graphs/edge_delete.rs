//! Deletes an edge between two nodes, if there is one. The twin frees it too early.
//@ contracts

#[path = "auxiliary/graph.rs"]
mod graph;

pub use graph::Graph;

impl Graph {
    pub fn delete_edge(&mut self, from: u32, to: u32) {
        shapecheck::ensures!(self.is_valid());
        let (from, to) = (self.find(from), self.find(to));
        unsafe {
            let mut link = &raw mut (*from).edges;
            while !(*link).is_null() && (**link).to != to {
                link = &raw mut (**link).next;
            }
            if !(*link).is_null() {
                let edge = *link;
                «drop(Box::from_raw(edge));¦»
                *link = (*edge).next; //~ use-after-free
                «¦drop(Box::from_raw(edge));»
            }
        }
    }
}
