//! The tables by which one crate's dump is searched. Nothing is converted until it is asked for.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use shapecheck_dump::{CrateCommand, Dump};
use shapecheck_ir::{Position, Text};

use super::hir::{self, Attributes, Node, Owner};
use crate::model::Span;

/// A type and a function may have the same path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    /// Also modules, traits and impls.
    Type,
    Value,
}

impl Namespace {
    /// By the name of a kind of item or of definition.
    pub fn of(class: &str) -> Namespace {
        match class {
            "Fn" | "Const" | "Static" | "AssocFn" | "AssocConst" | "Ctor" => Namespace::Value,
            _ => Namespace::Type,
        }
    }
}

pub struct Index<'a> {
    command: CrateCommand,
    pub owners: Vec<Owner<'a>>,
    /// Macros and assembly, which no path in code leads to.
    pub unnamed: Vec<Owner<'a>>,
    /// None where two items share a path.
    by_path: FxHashMap<(&'a str, Namespace), Option<usize>>,
    /// What each path holds, with the items of `extern` blocks under the block's parent.
    children: FxHashMap<&'a str, Vec<usize>>,
    /// The same, by the parent's path and the item's name.
    by_name: FxHashMap<(&'a str, &'a str), Vec<usize>>,
    attributes: FxHashMap<(&'a str, bool), Attributes>,
    bodies: FxHashMap<&'a str, &'a str>,
    constants: &'a str,
    pub files: FxHashSet<Text>,
}

impl<'a> Index<'a> {
    pub fn new(dump: &'a Dump, command: &CrateCommand) -> Index<'a> {
        let sections = dump.sections();
        let mut owners = hir::read_owners(sections.items);
        owners.sort_by_key(|owner| owner.def.index);
        let unnamed =
            owners.extract_if(.., |it| matches!(it.class, "Macro" | "GlobalAsm")).collect();
        let (mut by_path, mut children) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, owner) in owners.iter().enumerate() {
            let key = (owner.def.path, Namespace::of(owner.class));
            by_path.entry(key).and_modify(|entry| *entry = None).or_insert(Some(index));
            if let Some((parent, _)) = split_path(owner.def.path) {
                let block = split_path(parent).filter(|(_, last)| last.starts_with("{extern#"));
                let parent = block.map_or(parent, |(outer, _)| outer);
                children.entry(parent).or_default().push(index);
                by_name.entry((parent, owner.name())).or_default().push(index);
            }
        }
        Index {
            command: command.clone(),
            owners,
            unnamed,
            by_path,
            children,
            by_name,
            attributes: hir::read_attributes(sections.attributes),
            bodies: sections.bodies.into_iter().collect(),
            constants: sections.constants,
            files: sections.files.iter().map(|file| text(&command.absolute(file))).collect(),
        }
    }

    pub fn owner(&self, path: &str, namespace: Namespace) -> Option<&Owner<'a>> {
        let by_path: &FxHashMap<(&str, Namespace), _> = &self.by_path;
        Some(&self.owners[(*by_path.get(&(path, namespace))?)?])
    }

    pub fn is_ambiguous(&self, path: &str, namespace: Namespace) -> bool {
        let by_path: &FxHashMap<(&str, Namespace), _> = &self.by_path;
        by_path.get(&(path, namespace)) == Some(&None)
    }

    /// The dumps of two bodies with one path overwrite each other.
    pub fn may_be_overwritten(&self, path: &str, namespace: Namespace) -> bool {
        let mut prefixes = path.match_indices("::").map(|(end, _)| &path[..end]).chain([path]);
        prefixes.any(|prefix| self.is_ambiguous(prefix, namespace))
    }

    pub fn children(&self, path: &str) -> impl Iterator<Item = &Owner<'a>> + use<'_, 'a> {
        self.children.get(path).into_iter().flatten().map(|&index| &self.owners[index])
    }

    pub fn children_named(&self, path: &str, name: &str) -> Vec<&Owner<'a>> {
        let by_name: &FxHashMap<(&str, &str), Vec<usize>> = &self.by_name;
        by_name.get(&(path, name)).into_iter().flatten().map(|&index| &self.owners[index]).collect()
    }

    pub fn attributes(&self, owner: &Owner<'a>) -> Attributes {
        let is_type = Namespace::of(owner.class) == Namespace::Type && owner.class != "Macro";
        self.attributes.get(&(owner.def.path, is_type)).cloned().unwrap_or_default()
    }

    /// Whether a macro of std wrote the code at this span.
    pub fn is_in_std(&self, span: &str) -> bool {
        let file = split_span(span).map_or(span, |(file, ..)| file);
        let path = file.replace('\\', "/");
        path.contains("/library/")
            && (path.contains("/rustc/") || path.contains("/rustlib/src/"))
            && !self.files.contains(&self.file(file))
    }

    /// Each line of all the crate's MIR, without its comment.
    pub fn code(&self) -> impl Iterator<Item = &'a str> {
        self.bodies.values().copied().chain([self.constants]).flat_map(code_lines)
    }

    /// The same for one item, with the closures and constants that are part of it.
    pub fn code_of(&self, path: &str) -> impl Iterator<Item = &'a str> + use<'_, 'a> {
        let own = self.body(path).or_else(|| self.simple_constant(path));
        let name = path.replace("::", "-");
        let parts = self.bodies.iter().filter(move |(other, _)| {
            other
                .strip_prefix(&name)
                .is_some_and(|it| it.starts_with("-{") || it.starts_with("-promoted["))
        });
        parts.map(|(_, text)| *text).chain(own).flat_map(code_lines)
    }

    pub fn body(&self, path: &str) -> Option<&'a str> {
        self.bodies.get(path.replace("::", "-").as_str()).copied()
    }

    /// `TYPE = const VALUE`, for a constant that is too simple to get a body.
    pub fn simple_constant(&self, path: &str) -> Option<&'a str> {
        // These are named by their impl's span, which the impls of one macro share.
        let mut prefixes = path.match_indices("::").map(|(end, _)| &path[..end]);
        let mut expected = Vec::new();
        for segment in path.split("::") {
            let prefix = prefixes.next().unwrap_or(path);
            expected.push(if segment.starts_with("{impl#") {
                let node = self.owner(prefix, Namespace::Type)?.node();
                let start = self.span(node.field("span").head)?.start;
                format!(":{}:{}: ", start.line, start.column)
            } else {
                plain_name(segment).to_owned()
            });
        }
        let mut found = self.constants.lines().filter_map(|line| {
            let mut rest = line.strip_prefix("const ")?;
            for segment in &expected {
                rest = rest.strip_prefix("::").unwrap_or(rest);
                rest = match rest.strip_prefix("<impl at ") {
                    Some(span) => {
                        let (span, rest) = span.split_once(">::")?;
                        (segment.starts_with(':') && span.contains(segment)).then_some(rest)?
                    }
                    None => rest.trim_start_matches("r#").strip_prefix(segment.as_str())?,
                };
            }
            rest.strip_prefix(": ")?.strip_suffix(';')
        });
        let first = found.next()?;
        found.all(|other| other == first).then_some(first)
    }

    /// Reads `file:1:2: 3:4`, with or without a syntax context after it.
    pub fn span(&self, printed: &str) -> Option<Span> {
        let (file, start, end) = split_span(printed)?;
        Some(Span { file: self.file(file), start, end })
    }

    pub fn file(&self, printed: &str) -> Text {
        text(&self.command.absolute(printed))
    }
}

impl<'a> Owner<'a> {
    /// The `Item`, `TraitItem`, `ImplItem` or `ForeignItem`.
    pub fn node(&self) -> Node<'a> {
        Node::parse(self.declaration).children.pop().unwrap_or_default()
    }

    pub fn name(&self) -> &'a str {
        plain_name(split_path(self.def.path).map_or("", |(_, last)| last))
    }
}

pub fn split_span(printed: &str) -> Option<(&str, Position, Position)> {
    let printed = printed
        .rsplit_once(" (#")
        .filter(|_| printed.ends_with(')'))
        .map_or(printed, |(span, _)| span);
    let position = |text: &str| {
        let (line, column) = text.split_once(':')?;
        Some(Position { line: line.parse().ok()?, column: column.parse().ok()? })
    };
    let (start, end) = printed.rsplit_once(": ")?;
    let (file, start) = start.split_at(start.rmatch_indices(':').nth(1)?.0);
    Some((file, position(&start[1..])?, position(end)?))
}

/// The parent's path and the last segment. The root has neither.
pub fn split_path(path: &str) -> Option<(&str, &str)> {
    // A search for one byte is far quicker than one for `::`.
    let colon = path.bytes().rposition(|byte| byte == b':');
    let parts = colon.and_then(|at| Some((path[..at].strip_suffix(':')?, &path[at + 1..])));
    (!path.is_empty()).then(|| parts.unwrap_or(("", path)))
}

pub fn join_path(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}::{name}") }
}

/// A segment without the number that tells namesakes apart.
pub fn plain_name(segment: &str) -> &str {
    if segment.starts_with('{') { segment } else { segment.split('#').next().unwrap_or(segment) }
}

fn text(path: &Path) -> Text {
    path.to_string_lossy().into()
}

fn code_lines(mir: &str) -> impl Iterator<Item = &str> {
    let lines = mir.lines().filter(|line| !line.trim_ascii_start().starts_with("//"));
    lines.map(|line| super::mir::split_comment(line).0)
}
