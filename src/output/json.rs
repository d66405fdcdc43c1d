//! The `json` format, which is cargo's stream of `compiler-message` lines.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::diagnostic::{Diagnostic, Label};
use super::sources::Sources;

/// A target of a package, as cargo describes it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Package {
    pub id: String,
    pub manifest_path: PathBuf,
    pub target: Value,
}

pub fn message(sources: &Sources, diagnostic: &Diagnostic, rendered: String) -> String {
    let package = package_of(sources, diagnostic);
    let secondary = diagnostic.secondary.iter().map(|label| span(sources, label, false));
    let spans: Vec<_> =
        [span(sources, &diagnostic.primary, true)].into_iter().chain(secondary).collect();
    let child = |note| json!({"message": note, "code": null, "level": "note", "spans": [], "children": [], "rendered": null});
    let message = json!({
        "$message_type": "diagnostic",
        "message": diagnostic.message,
        "code": {"code": diagnostic.code(), "explanation": null},
        "level": diagnostic.level.name(),
        "spans": spans,
        "children": diagnostic.notes.iter().map(child).collect::<Vec<_>>(),
        "rendered": rendered,
    });
    let envelope = json!({
        "reason": "compiler-message",
        "package_id": package.id,
        "manifest_path": package.manifest_path.to_string_lossy(),
        "target": package.target,
        "message": message,
    });
    envelope.to_string()
}

pub fn finished(success: bool) -> String {
    json!({"reason": "build-finished", "success": success}).to_string()
}

/// The package nearest to the diagnostic's file. Plain C has none, so its file stands in.
fn package_of(sources: &Sources, diagnostic: &Diagnostic) -> Package {
    let file = &diagnostic.primary.place.file;
    let nearness = |package: &&Package| {
        let directory = package.manifest_path.parent().filter(|it| file.starts_with(it));
        let is_crate_root = package.target["src_path"].as_str() == file.to_str();
        (directory.map(|directory| directory.components().count()), is_crate_root)
    };
    sources.results.packages.iter().rev().max_by_key(nearness).cloned().unwrap_or_else(|| Package {
        id: format!("path+file://{}", sources.results.root.display()),
        manifest_path: file.clone(),
        target: json!({
            "name": file.file_stem().unwrap_or_default().to_string_lossy(),
            "kind": ["bin"],
            "crate_types": ["bin"],
            "src_path": file.to_string_lossy(),
        }),
    })
}

fn span(sources: &Sources, label: &Label, is_primary: bool) -> Value {
    let span = &label.place;
    let source = sources.text(&span.file);
    let bytes = source.range(span).unwrap_or_default();
    let line = |number| {
        let (_, text) = source.line(number)?;
        let whole = text.chars().count() as u32 + 1;
        Some(json!({
            "text": text,
            "highlight_start": if number == span.start.line { span.start.column } else { 1 },
            "highlight_end": if number == span.end.line { span.end.column } else { whole },
        }))
    };
    json!({
        "file_name": sources.results.relative(&span.file),
        "byte_start": source.skipped + bytes.start,
        "byte_end": source.skipped + bytes.end,
        "line_start": span.start.line,
        "line_end": span.end.line,
        "column_start": span.start.column,
        "column_end": span.end.column,
        "is_primary": is_primary,
        "text": (span.start.line..=span.end.line).map_while(line).collect::<Vec<_>>(),
        "label": Some(&label.text).filter(|text| !text.is_empty()),
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
