//! An enum with data. The twin has a null operand.

enum Expr {
    Leaf(u8),
    Not(Box<Expr>),
    Sum { left: *mut Expr, right: *mut Expr },
}

pub struct Tree {
    root: *mut Expr,
}

// CHECKERS

fn leaf() -> *mut Expr {
    Box::into_raw(Box::new(Expr::Leaf(1)))
}

fn destroy(expr: Box<Expr>) -> u8 {
    match *expr {
        Expr::Leaf(value) => value,
        Expr::Not(operand) => destroy(operand),
        Expr::Sum { left, right } => unsafe {
            destroy(Box::from_raw(left)) ^ destroy(Box::from_raw(right))
        },
    }
}

impl Tree {
    shapecheck::invariant!(|tree| is_expr(tree.root));

    pub fn new() -> Tree {
        Tree { root: leaf() }
    }

    pub fn negate(&mut self) {
        self.root = Box::into_raw(Box::new(Expr::Not(unsafe { Box::from_raw(self.root) })));
    }

    pub fn add(&mut self) { //~ broken-invariant
        let right = «std::ptr::null_mut()¦leaf()»;
        self.root = Box::into_raw(Box::new(Expr::Sum { left: self.root, right }));
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        destroy(unsafe { Box::from_raw(self.root) });
    }
}
