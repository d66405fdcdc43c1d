//! Evaluates in place: each round walks down to an operator whose operands are constants, which then
//! becomes one. The twin frees the negation in place of its operand.
//@ contracts

#[path = "auxiliary/expr.rs"]
mod expr;
pub use expr::{Expr, Op};
use expr::{Node, is_expr};

impl Expr {
    pub fn eval(&mut self) -> i64 {
        shapecheck::ensures!(is_expr(self.root));
        loop {
            match unsafe { *self.root } { //~ use-after-free
                Node::Constant(value) => return value,
                _ => unsafe { reduce_one(self.root) },
            }
        }
    }
}

unsafe fn reduce_one(mut node: *mut Node) {
    unsafe {
        loop {
            match *node { //~ use-after-free
                Node::Constant(_) => return,
                Node::Negate(operand) => match *operand {
                    Node::Constant(value) => {
                        *node = Node::Constant(value.wrapping_neg());
                        drop(Box::from_raw(«node¦operand»));
                    }
                    _ => node = operand,
                },
                Node::Binary(op, left, right) => match (*left, *right) {
                    (Node::Constant(a), Node::Constant(b)) => {
                        *node = Node::Constant(match op {
                            Op::Add => a.wrapping_add(b),
                            Op::Subtract => a.wrapping_sub(b),
                            Op::Multiply => a.wrapping_mul(b),
                        });
                        drop(Box::from_raw(left));
                        drop(Box::from_raw(right));
                    }
                    (Node::Constant(_), _) => node = right,
                    _ => node = left,
                },
            }
        }
    }
}
