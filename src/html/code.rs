//! The source, and the verdict of each function and `unsafe` block in it.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use super::{badge, escape, prose};
use crate::output::Sources;
use crate::results::{Function, Place};
use crate::tokens::{self, Token};

/// Lines shown before and after a place.
const CONTEXT: u32 = 6;

/// A function or an `unsafe` block.
struct Region<'r> {
    lines: Range<u32>,
    is_block: bool,
    /// None for a block in code that has no verdict.
    function: Option<&'r Function>,
}

/// In the order of the file, and each function before its blocks.
fn regions<'r>(sources: &Sources<'r>, file: &Path) -> Vec<Region<'r>> {
    let source = sources.text(file);
    let tokens = tokens::split(&source.text, tokens::is_rust(file));
    let lines = |bytes: &Range<usize>| {
        source.position(bytes.start).line..source.position(bytes.end).line + 1
    };
    let extent = |function: &'r Function| {
        let start = source.range(&function.place).map_or(source.text.len(), |range| range.start);
        let first = tokens.partition_point(|token| token.start < start);
        (tokens::extent(&tokens[first..]).unwrap_or(start..start), function)
    };
    let functions: Vec<_> =
        sources.results.functions.iter().filter(|it| it.place.file == file).map(extent).collect();
    let mut regions: Vec<_> = (functions.iter())
        .map(|(bytes, function)| Region {
            lines: lines(bytes),
            is_block: false,
            function: Some(function),
        })
        .collect();
    for block in unsafe_blocks(&tokens).filter(|_| tokens::is_rust(file)) {
        // A macro may make several functions of one text, and then the worst verdict is the block's.
        let holders = functions.iter().filter(|(bytes, _)| bytes.contains(&block.start));
        let rank = |function: &Function| {
            ["proved", "unproved", "faulty"].iter().position(|it| *it == function.verdict_name())
        };
        let function =
            holders.max_by_key(|(bytes, function)| (bytes.start, rank(function))).map(|it| it.1);
        regions.push(Region { lines: lines(&block), is_block: true, function });
    }
    regions.sort_by_key(|region| (region.lines.start, region.is_block));
    regions
}

fn unsafe_blocks<'a>(tokens: &'a [Token]) -> impl Iterator<Item = Range<usize>> + 'a {
    let starts =
        (1..tokens.len()).filter(|&at| (tokens[at - 1].text, tokens[at].text) == ("unsafe", "{"));
    starts.map(|at| tokens[at - 1].start..tokens::closing(&tokens[at..]))
}

pub fn verdicts(sources: &Sources) -> String {
    let mut html = String::new();
    for (index, file) in sources.results.files.iter().enumerate() {
        let regions = regions(sources, file);
        if regions.is_empty() {
            continue;
        }
        _ = write!(html, "<article><h3>{}</h3><table>", escape(&sources.results.relative(file)));
        for Region { lines, is_block, function } in regions {
            let (verdict, remarks) = match function {
                None => (
                    "unchecked",
                    "It is in a macro, or in code that this build leaves out or never calls."
                        .into(),
                ),
                Some(function) if is_block => (function.verdict_name(), String::new()),
                Some(function) => (function.verdict_name(), remarks(function)),
            };
            let name = function.filter(|_| !is_block).map_or("unsafe { … }", |it| &it.name);
            _ = writeln!(
                html,
                "<tr class='{}'><td><a href='#f{index}-{line}'>{line}</a><td><code>{}</code><td>{}<td>{remarks}",
                if is_block { "block" } else { "function" },
                escape(name),
                badge(verdict),
                line = lines.start,
            );
        }
        html += "</table></article>\n";
    }
    html
}

fn remarks(function: &Function) -> String {
    let items: String =
        function.assumptions.iter().map(|it| format!("<li>{}", prose(it))).collect();
    match (function.reason(), &function.assumptions[..]) {
        (Some(reason), _) => prose(reason),
        (None, []) => String::new(),
        (None, [only]) => format!("Assumes that {}", prose(only)),
        (None, all) => format!(
            "<details><summary>{} assumptions</summary><ul>{items}</ul></details>",
            all.len()
        ),
    }
}

pub fn listings(sources: &Sources) -> String {
    let mut html = String::new();
    for (index, file) in sources.results.files.iter().enumerate() {
        let (source, regions) = (sources.text(file), regions(sources, file));
        let mut classes = vec![String::new(); source.text.lines().count() + 2];
        for Region { lines, is_block, function } in &regions {
            let verdict = function.map_or("unchecked", Function::verdict_name);
            for class in classes.iter_mut().take(lines.end as usize).skip(lines.start as usize) {
                *class = format!(" {verdict}{}", if *is_block { " unsafe" } else { "" });
            }
        }
        _ = write!(
            html,
            "<details class='file'><summary>{}</summary><pre>",
            escape(&sources.results.relative(file))
        );
        for (number, line) in (1..).zip(source.text.lines()) {
            let (class, text) = (&classes[number], escape(line));
            _ = write!(
                html,
                "<span class='line{class}' id='f{index}-{number}' data-number='{number}'>{text}</span>"
            );
        }
        html += "</pre></details>\n";
    }
    html
}

pub fn link(sources: &Sources, place: &Place) -> String {
    let index = sources.results.files.iter().position(|file| *file == place.file).unwrap_or(0);
    let (path, line) = (escape(&sources.results.relative(&place.file)), place.start.line);
    format!("<a href='#f{index}-{line}'>{path}:{line}</a>")
}

/// The lines around a place, with `class` on its own.
pub fn excerpt(sources: &Sources, place: &Place, class: &str) -> String {
    let (source, first) =
        (sources.text(&place.file), place.start.line.saturating_sub(CONTEXT).max(1));
    let mut html = format!(
        "<pre><span class='path'>{}</span>",
        escape(&sources.results.relative(&place.file))
    );
    for number in first..=first + 2 * CONTEXT {
        let class = if number == place.start.line { class } else { "" };
        let text = escape(source.line(number).map_or("", |line| line.1));
        _ = write!(html, "<span class='line {class}' data-number='{number}'>{text}</span>");
    }
    html + "</pre>"
}
