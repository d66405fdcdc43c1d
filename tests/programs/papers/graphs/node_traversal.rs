//! Numbers the nodes. The twin looks one node ahead, past the end.
//@ contracts

#[path = "auxiliary/graph.rs"]
mod graph;

pub use graph::Graph;

impl Graph {
    pub fn number_nodes(&mut self) {
        shapecheck::ensures!(self.is_valid());
        let (mut node, mut id) = (self.first, 0u32);
        while !node.is_null() {
            unsafe { (*«(*node).next¦node»).id = id }; //~ null-deref
            (node, id) = (unsafe { (*node).next }, id.wrapping_add(1));
        }
    }
}
