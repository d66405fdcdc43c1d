//! Follows the first edge of each node for some steps. The twin expects every node to have one.
//@ contracts

#[path = "auxiliary/graph.rs"]
mod graph;

pub use graph::Graph;
use graph::has_node;

impl Graph {
    pub fn follow(&mut self, steps: u16) -> u32 {
        shapecheck::ensures!(self.is_valid());
        let mut at = self.first;
        for _ in 0..steps {
            if unsafe { (*«self.first¦at»).edges.is_null() } {
                break;
            }
            at = unsafe { (*(*at).edges).to }; //~ null-deref
        }
        shapecheck::check!(has_node(self.first, at));
        unsafe { (*at).id }
    }
}
