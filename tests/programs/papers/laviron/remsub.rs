//! Rewrites every `a - b` as `a + -b`. The twin negates the wrong operand.
//@ contracts

#[path = "auxiliary/expr.rs"]
mod expr;
pub use expr::{Expr, Op};
use expr::{Node, allocate, is_expr};

impl Expr {
    pub fn remove_subtractions(&mut self) {
        shapecheck::ensures!(is_expr(self.root)); //~ broken-invariant
        unsafe { rewrite(self.root) }
    }
}

unsafe fn rewrite(node: *mut Node) {
    unsafe {
        match *node {
            Node::Constant(_) => {}
            Node::Negate(operand) => rewrite(operand),
            Node::Binary(op, left, right) => {
                rewrite(left);
                rewrite(right);
                if op == Op::Subtract {
                    *node = Node::Binary(Op::Add, left, allocate(Node::Negate(«left¦right»)));
                }
            }
        }
    }
}
