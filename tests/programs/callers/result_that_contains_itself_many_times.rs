//@ known-miss: unproved: a result that contains itself is followed only so far

pub enum Tree {
    Leaf,
    Node(Box<Tree>, Vec<Tree>, Option<Box<(Tree, Tree)>>),
}

pub fn same(tree: Tree) -> Tree {
    let _byte = unsafe { *[1u8].as_ptr() };
    tree
}
