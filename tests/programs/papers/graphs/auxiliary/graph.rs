//! A directed graph as adjacency lists: a list of nodes, each with a list of edges to any of them.

use std::ptr::null_mut;

pub(crate) struct Edge {
    pub next: *mut Edge,
    pub to: *mut Node,
}

pub(crate) struct Node {
    pub next: *mut Node,
    pub edges: *mut Edge,
    pub id: u32,
}

pub(crate) unsafe fn has_node(nodes: *const Node, node: *const Node) -> bool {
    !nodes.is_null() && (nodes == node || unsafe { has_node((*nodes).next, node) })
}

unsafe fn is_edges(edge: *const Edge, graph: *const Node) -> bool {
    edge.is_null() || unsafe { has_node(graph, (*edge).to) && is_edges((*edge).next, graph) }
}

unsafe fn is_nodes(node: *const Node, graph: *const Node) -> bool {
    node.is_null() || unsafe { is_edges((*node).edges, graph) && is_nodes((*node).next, graph) }
}

/// It has at least one node.
pub struct Graph {
    pub(crate) first: *mut Node,
}

impl Graph {
    pub fn new() -> Graph {
        let node = Node { next: null_mut(), edges: null_mut(), id: 0 };
        Graph { first: Box::into_raw(Box::new(node)) }
    }

    pub fn push_node(&mut self, id: u32) {
        self.first = Box::into_raw(Box::new(Node { next: self.first, edges: null_mut(), id }));
    }

    pub fn push_edge(&mut self, from: u32, to: u32) {
        let (from, to) = (self.find(from), self.find(to));
        unsafe { (*from).edges = Box::into_raw(Box::new(Edge { next: (*from).edges, to })) };
    }

    /// The first node with this id, or else the last node.
    pub(crate) fn find(&self, id: u32) -> *mut Node {
        let mut node = self.first;
        unsafe {
            while (*node).id != id && !(*node).next.is_null() {
                node = (*node).next;
            }
        }
        node
    }

    pub(crate) unsafe fn is_valid(&self) -> bool {
        unsafe { is_nodes(self.first, self.first) }
    }

    /// Leaves the edges of the other nodes as they are.
    pub(crate) unsafe fn free_first(&mut self) {
        let mut node = unsafe { Box::from_raw(self.first) };
        self.first = node.next;
        while !node.edges.is_null() {
            node.edges = unsafe { Box::from_raw(node.edges) }.next;
        }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        while !self.first.is_null() {
            unsafe { self.free_first() };
        }
    }
}
