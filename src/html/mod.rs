//! `--html DIR`: one page that needs nothing else.
//!
//! Whatever comes from the checked code goes through [`escape`], and the page may load nothing.

mod code;
mod findings;

use std::fmt::Write;
use std::path::Path;

use crate::error::{Context, Error, Result};
use crate::files;
use crate::output::Sources;
use crate::output::escape::is_control;
use crate::pictures::svg::Layout;
use crate::pictures::{Gallery, Picture};
use crate::results::Results;

const PAGE: &str = "index.html";
/// Every page that we write has both of these. Each lies within a line, as Git may change line ends.
const SIGNATURE: [&str; 2] = [" · shapecheck</title>", "<marker id=\"dangling\""];

/// Refuses a folder in which the page would replace something that we did not write.
pub fn require_room(folder: &Path) -> Result<()> {
    let path = folder.join(PAGE);
    if files::is_taken(folder) && !folder.is_dir() {
        return Err("it is not a directory").cannot("write the page in", folder);
    }
    let has_signature = |text: String| SIGNATURE.iter().all(|mark| text.contains(mark));
    if !files::is_taken(&path) || path.is_file() && files::read_text(&path).is_ok_and(has_signature)
    {
        return Ok(());
    }
    Err(Error::new(format!(
        "`{}` exists, and shapecheck did not write it; move it, or give `--html` another directory",
        path.display()
    )))
}

pub fn write(folder: &Path, results: &Results, gallery: &Gallery) -> Result<()> {
    let sources = Sources::new(results);
    let name = match &results.packages[..] {
        [only] if let Some(name) = only.target["name"].as_str() => name.into(),
        _ => results.root.file_name().unwrap_or_default().to_string_lossy(),
    };
    let page = [
        ("{style}", include_str!("page.css").to_owned()),
        ("{script}", include_str!("page.js").to_owned()),
        ("{body}", body(&name, &sources, gallery)),
    ];
    let page = page.iter().fold(include_str!("page.html").to_owned(), |page, (hole, text)| {
        page.replacen(hole, text, 1)
    });
    // Another program may have written a page while the check ran.
    require_room(folder)?;
    files::create_folder(folder)?;
    files::write(&folder.join(PAGE), page)
}

fn body(name: &str, sources: &Sources, gallery: &Gallery) -> String {
    let results = sources.results;
    let mut html = format!(
        "<title>{0} · shapecheck</title>\n<header><h1>{0} {1}</h1><p>",
        escape(name),
        badge(results.verdict())
    );
    for verdict in ["proved", "faulty", "unproved"] {
        _ = write!(html, "<b class='{verdict}'>{}</b> {verdict} · ", results.count(verdict));
    }
    let build = &results.build;
    let rustc = build.rustc.iter().map(|release| format!("rustc {release}"));
    let features =
        (!build.features.is_empty()).then(|| format!("features: {}", build.features.join(", ")));
    html += &escape(
        &build.target.iter().cloned().chain(rustc).chain(features).collect::<Vec<_>>().join(" · "),
    );
    html += "</p><nav>";

    let sections = [
        ("findings", "Findings", findings::section(sources, gallery)),
        ("shapes", "Inferred shapes", shapes(gallery)),
        ("verdicts", "Verdicts", code::verdicts(sources)),
        ("source", "Source", code::listings(sources)),
    ];
    let sections: Vec<_> = sections.iter().filter(|section| !section.2.is_empty()).collect();
    sections.iter().for_each(|(id, title, _)| _ = write!(html, "<a href='#{id}'>{title}</a>"));
    html += "</nav></header>\n<main>";
    for (id, title, contents) in sections {
        _ = writeln!(html, "<section id='{id}'><h2>{title}</h2>\n{contents}</section>");
    }
    html + "</main>"
}

fn shapes(gallery: &Gallery) -> String {
    let draw =
        |picture: &Picture| format!("<figure>{}</figure>", Layout::new(&[picture]).draw(picture));
    let card = |(name, pictures): (&String, &Vec<Picture>)| {
        let figures: String = pictures.iter().map(draw).collect();
        format!("<article><h3><code>{}</code></h3>{figures}</article>\n", escape(name))
    };
    let cards: String = gallery.shapes.iter().map(card).collect();
    if cards.is_empty() {
        return cards;
    }
    format!(
        "<p class='hint'>Each picture unfolds a definition that the proofs use, which holds at any size.</p>{cards}"
    )
}

fn badge(word: &str) -> String {
    format!("<span class='badge {0}'>{0}</span>", escape(word))
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' | '<' | '>' | '"' | '\'' => _ = write!(escaped, "&#{};", u32::from(character)),
            // These would hide or reorder the code that a reviewer sees.
            _ if is_control(character) && !matches!(character, '\t' | '\n') => {
                escaped.extend(character.escape_unicode())
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// A message, with what stands in backquotes as code.
fn prose(text: &str) -> String {
    let part = |(index, part)| {
        if index % 2 == 1 { format!("<code>{}</code>", escape(part)) } else { escape(part) }
    };
    text.split('`').enumerate().map(part).collect()
}
