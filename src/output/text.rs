//! The `human` and `short` formats.
//!
//! The renderer replaces control characters only in the source, so all other text is escaped here.

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};

use super::diagnostic::Diagnostic;
use super::escape;
use super::sources::Sources;
use crate::levels::Level;

pub fn human(sources: &Sources, diagnostic: &Diagnostic, is_coloured: bool) -> String {
    let level = match diagnostic.level {
        Level::Error => annotate_snippets::Level::ERROR,
        Level::Warning => annotate_snippets::Level::WARNING,
        Level::Note | Level::Allow => annotate_snippets::Level::NOTE,
    };
    let mut group = Group::with_title(
        level.primary_title(escape::line(&diagnostic.message)).id(diagnostic.code()),
    );
    let secondary = diagnostic.secondary.iter().map(|label| (AnnotationKind::Context, label));
    let labels: Vec<_> = [(AnnotationKind::Primary, &diagnostic.primary)]
        .into_iter()
        .chain(secondary)
        .map(|(kind, label)| (kind, &label.place, &label.text))
        .collect();
    let mut files = Vec::new();
    for (_, span, _) in &labels {
        if files.iter().all(|(file, _)| *file != &span.file) {
            files.push((&span.file, sources.text(&span.file)));
        }
    }
    for (file, source) in &files {
        let path = escape::line(&sources.results.relative(file));
        let mut annotations = Vec::new();
        for (kind, span, text) in labels.iter().filter(|(_, span, _)| span.file == **file) {
            let text = Some(escape::line(text)).filter(|text| !text.is_empty());
            if let Some(range) = source.range(span) {
                annotations.push(kind.span(range).label(text));
            } else {
                let origin = Origin::path(path.clone()).line(span.start.line as usize);
                group = group.element(origin.char_column(span.start.column as usize));
                group =
                    group.elements(text.map(|text| annotate_snippets::Level::NOTE.message(text)));
            }
        }
        if !annotations.is_empty() {
            let snippet = Snippet::source(&source.text).path(path);
            group = group.element(snippet.annotations(annotations));
        }
    }
    let notes = diagnostic
        .notes
        .iter()
        .map(|note| annotate_snippets::Level::NOTE.message(escape::lines(note)));
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group.elements(notes)])
}

pub fn short(sources: &Sources, diagnostic: &Diagnostic, is_coloured: bool) -> String {
    let span = &diagnostic.primary.place;
    let tag = format!("{}[{}]", diagnostic.level.name(), diagnostic.code());
    let style = match diagnostic.level {
        _ if !is_coloured => Style::new(),
        Level::Error => AnsiColor::Red.on_default().bold(),
        Level::Warning => AnsiColor::Yellow.on_default().bold(),
        Level::Note | Level::Allow => AnsiColor::Green.on_default().bold(),
    };
    let (path, start) = (escape::line(&sources.results.relative(&span.file)), span.start);
    let message = escape::line(&diagnostic.message);
    format!("{path}:{}:{}: {style}{tag}{style:#}: {message}", start.line, start.column)
}
