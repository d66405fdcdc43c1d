//! How rustc names a definition.

/// `DefId(0:7 ~ name[8f48]::path)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DefPath<'a> {
    pub is_local: bool,
    /// Tells items of one dump apart, even where their paths are the same.
    pub index: u32,
    pub krate: &'a str,
    /// Tells versions of one crate apart.
    pub hash: &'a str,
    /// Empty for the crate's root.
    pub path: &'a str,
}

impl<'a> DefPath<'a> {
    pub fn parse(text: &'a str) -> Option<DefPath<'a>> {
        let (numbers, rest) = text.strip_prefix("DefId(")?.strip_suffix(')')?.split_once(" ~ ")?;
        let (number, index) = numbers.split_once(':')?;
        let (krate, rest) = rest.split_once('[')?;
        let (hash, path) = rest.split_once(']')?;
        let path = path.strip_prefix("::").unwrap_or(path);
        Some(DefPath { is_local: number == "0", index: index.parse().ok()?, krate, hash, path })
    }
}
