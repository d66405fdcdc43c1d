//! Rewrites `k * (a + b)` as `k * a + k * b` along the rightmost path. The twin shares `k` between
//! the two products.
//@ contracts

#[path = "auxiliary/expr.rs"]
mod expr;
pub use expr::{Expr, Op};
use expr::{Node, allocate, is_expr};

impl Expr {
    pub fn distribute(&mut self) {
        shapecheck::ensures!(is_expr(self.root)); //~ broken-invariant
        let mut node = self.root;
        unsafe {
            loop {
                node = match *node {
                    Node::Constant(_) => return,
                    Node::Negate(operand) => operand,
                    Node::Binary(op, factor, sum) => {
                        if let (Op::Multiply, Node::Constant(k), Node::Binary(Op::Add, a, b)) =
                            (op, *factor, *sum)
                        {
                            let first = allocate(Node::Binary(op, factor, a));
                            *sum = Node::Binary(op, «factor¦allocate(Node::Constant(k))», b);
                            *node = Node::Binary(Op::Add, first, sum);
                        }
                        sum
                    }
                };
            }
        }
    }
}
