//! Rust's `{:#?}` syntax, one field to a line, as a tree.

use super::DefPath;

/// `key: Head { .. }`, `Head( .. )`, `[ .. ]` or an atom.
#[derive(Debug, Default)]
pub struct Node<'a> {
    key: &'a str,
    /// The name before the bracket, or all of an atom.
    pub head: &'a str,
    pub children: Vec<Node<'a>>,
}

static MISSING: Node<'static> = Node { key: "", head: "", children: Vec::new() };

/// Deeper trees are cut off, so that the walks over them cannot overflow the stack.
const MAX_DEPTH: usize = 1500;

impl<'a> Node<'a> {
    /// Parses lines without indentation. Text that is cut short gives a node that matches nothing.
    pub fn parse(text: &'a str) -> Node<'a> {
        let mut open = vec![Node::default()];
        for line in text.lines() {
            let node = if matches!(line, "}," | ")," | "],") {
                if open.len() == 1 {
                    return Node::default();
                }
                open.pop().unwrap_or_default()
            } else {
                let (key, value) = split_key(line);
                if let Some(head) = value.strip_suffix(',') {
                    Node { key, head, children: Vec::new() }
                } else if open.len() == MAX_DEPTH {
                    return Node::default();
                } else {
                    let head = value.trim_end_matches(['{', '(', '[', ' ']);
                    open.push(Node { key, head, children: Vec::new() });
                    continue;
                }
            };
            if let Some(parent) = open.last_mut() {
                parent.children.push(node);
            }
        }
        open.swap_remove(0).children.pop().unwrap_or_default()
    }

    /// The field, or a node with no head and no children.
    pub fn field(&self, key: &str) -> &Node<'a> {
        self.children.iter().find(|child| child.key == key).unwrap_or(&MISSING)
    }

    pub fn at(&self, index: usize) -> &Node<'a> {
        self.children.get(index).unwrap_or(&MISSING)
    }

    /// The first child with this head, wherever this version of rustc puts it.
    pub fn child(&self, head: &str) -> &Node<'a> {
        self.children.iter().find(|child| child.head == head).unwrap_or(&MISSING)
    }

    /// What a `Some` holds.
    pub fn option(&self) -> Option<&Node<'a>> {
        (self.head == "Some").then(|| self.at(0))
    }

    /// From 1.97, some fields of a function's declaration are flags.
    pub fn has_flag(&self, flag: &str) -> bool {
        self.field("fn_decl_kind").children.iter().any(|it| it.head.trim_matches('"') == flag)
    }

    pub fn exists(&self) -> bool {
        !self.head.is_empty() || !self.children.is_empty()
    }

    /// The first node with this head, here or at any depth below.
    pub fn search(&self, head: &str) -> Option<&Node<'a>> {
        if self.head == head {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.search(head))
    }

    /// An identifier, without its syntax context and any `r#`.
    pub fn ident(&self) -> &'a str {
        let name = self.head.rsplit_once('#').map_or(self.head, |(name, _)| name);
        name.strip_prefix("r#").unwrap_or(name)
    }

    pub fn def_path(&self) -> Option<DefPath<'a>> {
        DefPath::parse(self.head)
    }
}

fn split_key(line: &str) -> (&str, &str) {
    let length =
        line.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    match line[length..].strip_prefix(": ") {
        Some(value) => (&line[..length], value),
        None => ("", line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn atoms_may_hold_brackets_and_colons() {
        let node = Node::parse(
            "Item {\nspan: a b.rs:1:1: 2:2 (#0),\nkind: Fn(\nDefId(0:3 ~ t[ab]::{impl#0}::f),\n\
             [\nr#type#0,\n],\n),\n},",
        );
        assert_eq!(node.field("span").head, "a b.rs:1:1: 2:2 (#0)");
        assert_eq!(node.field("kind").at(0).def_path().map(|def| def.path), Some("{impl#0}::f"));
        assert_eq!(node.field("kind").at(1).at(0).ident(), "type");
        assert!(!node.field("absent").at(3).exists());
    }

    #[test]
    fn broken_text_gives_an_empty_node() {
        for text in ["", "},", "Item {\nkind: Fn(", &"A(\n".repeat(10_000)] {
            assert!(!Node::parse(text).exists());
        }
    }
}
