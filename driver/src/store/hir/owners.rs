//! Reads the owners that [`shapecheck_dump::items`] has kept of a crate's HIR.

use super::DefPath;

/// An item, as its declaration and a summary of its bodies.
#[derive(Debug)]
pub struct Owner<'a> {
    pub def: DefPath<'a>,
    /// `Struct`, `Fn`, `Impl` and so on.
    pub class: &'a str,
    pub implemented_trait: Option<DefPath<'a>>,
    pub unsafe_blocks: Vec<&'a str>,
    /// By the number of the body.
    pub literals: Vec<(&'a str, u128)>,
    /// For [`Node::parse`](super::Node::parse).
    pub declaration: &'a str,
}

pub fn read_owners(compacted: &str) -> Vec<Owner<'_>> {
    const SEPARATOR: &str = "\n@owner ";
    let text = compacted.strip_prefix("@owner ").unwrap_or("");
    // The text is megabytes long, and `split` is several times slower.
    let ends = Vec::from_iter(memchr::memmem::find_iter(text.as_bytes(), SEPARATOR));
    let starts = [0].into_iter().chain(ends.iter().map(|end| end + SEPARATOR.len()));
    let ranges = starts.zip(ends.iter().copied().chain([text.len()]));
    ranges.filter_map(|(start, end)| read_owner(&text[start..end])).collect()
}

fn read_owner(text: &str) -> Option<Owner<'_>> {
    let (summary, declaration) = text.split_once("@declaration\n")?;
    let mut lines = summary.lines();
    let mut owner = Owner {
        def: DefPath::parse(lines.next()?)?,
        class: "",
        implemented_trait: None,
        unsafe_blocks: Vec::new(),
        literals: Vec::new(),
        declaration,
    };
    for line in lines {
        match line.split_once(' ')? {
            ("@class", class) => owner.class = class,
            ("@trait", def) => owner.implemented_trait = DefPath::parse(def),
            ("@unsafe", span) => owner.unsafe_blocks.push(span),
            (_, literal) => {
                let (body, value) = literal.split_once(' ')?;
                owner.literals.extend(value.parse().map(|value| (body, value)));
            }
        }
    }
    Some(owner)
}
