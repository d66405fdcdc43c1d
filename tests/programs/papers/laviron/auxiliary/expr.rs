//! Arithmetic expressions: an enum in which a number overlaps a link.

use std::mem::ManuallyDrop;

#[derive(Clone, Copy, PartialEq)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy)]
pub(crate) enum Node {
    Constant(i64),
    Negate(*mut Node),
    Binary(Op, *mut Node, *mut Node),
}

pub(crate) unsafe fn is_expr(node: *const Node) -> bool {
    !node.is_null()
        && unsafe {
            match *node {
                Node::Constant(_) => true,
                Node::Negate(operand) => is_expr(operand),
                Node::Binary(_, left, right) => is_expr(left) && is_expr(right),
            }
        }
}

pub(crate) fn allocate(node: Node) -> *mut Node {
    Box::into_raw(Box::new(node))
}

pub struct Expr {
    pub(crate) root: *mut Node,
}

impl Expr {
    pub fn constant(value: i64) -> Expr {
        Expr { root: allocate(Node::Constant(value)) }
    }

    pub fn negate(self) -> Expr {
        Expr { root: allocate(Node::Negate(self.into_root())) }
    }

    pub fn binary(self, op: Op, right: Expr) -> Expr {
        Expr { root: allocate(Node::Binary(op, self.into_root(), right.into_root())) }
    }

    fn into_root(self) -> *mut Node {
        ManuallyDrop::new(self).root
    }
}

unsafe fn destroy(node: *mut Node) {
    unsafe {
        match *Box::from_raw(node) {
            Node::Constant(_) => {}
            Node::Negate(operand) => destroy(operand),
            Node::Binary(_, left, right) => {
                destroy(left);
                destroy(right);
            }
        }
    }
}

impl Drop for Expr {
    fn drop(&mut self) {
        unsafe { destroy(self.root) }
    }
}
