//! The file that `--sarif` writes: SARIF 2.1.0, in the form that GitHub's code scanning takes.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::diagnostic::{Diagnostic, Label};
use super::escape;
use crate::error::Result;
use crate::levels::Lint;
use crate::results::Results;
use crate::{explain, files};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

pub fn write(path: &Path, results: &Results, diagnostics: &[Diagnostic]) -> Result<()> {
    // Code scanning wants paths from the root of the repository, where the workspace may not be.
    let repository = results.root.ancestors().find(|folder| folder.join(".git").exists());
    let root = repository.unwrap_or(&results.root);
    let mut seen = FxHashMap::default();
    let mut fingerprint = |diagnostic: &Diagnostic| {
        let place = &diagnostic.primary.place;
        let function = place.function.as_deref().unwrap_or_default();
        let identity =
            format!("{} {} {function}", diagnostic.code(), results.relative(&place.file));
        let count = seen.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(1);
        format!("{}:{count}", &blake3::hash(identity.as_bytes()).to_hex()[..16])
    };
    let found = diagnostics.iter().map(|it| result(root, it, fingerprint(it)));
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "shapecheck",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": explain::lints().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": found.collect::<Vec<_>>(),
        }],
    });
    files::write_json(path, &log)
}

fn rule(lint: Lint) -> Value {
    let page = explain::Page::of(lint);
    let mut help = message(&page.to_string());
    help["markdown"] = without_placeholders(&page.to_string()).into();
    json!({
        "id": format!("shapecheck::{}", lint.name()),
        "shortDescription": message(page.summary),
        "fullDescription": message(&page.description.replace('\n', " ")),
        "help": help,
    })
}

fn result(root: &Path, diagnostic: &Diagnostic, fingerprint: String) -> Value {
    let text = [&diagnostic.message].into_iter().chain(&diagnostic.notes);
    let related = diagnostic.secondary.iter().map(|label| location(root, label));
    let mut result = json!({
        "ruleId": diagnostic.code(),
        "level": diagnostic.level.name(),
        "message": message(&text.map(String::as_str).collect::<Vec<_>>().join("\n")),
        "locations": [location(root, &diagnostic.primary)],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"shapecheck/v1": fingerprint},
    });
    if !diagnostic.flow.is_empty() {
        let steps = diagnostic.flow.iter().chain([&diagnostic.primary]);
        let steps: Vec<_> = steps.map(|label| json!({"location": location(root, label)})).collect();
        result["codeFlows"] = json!([{"threadFlows": [{"locations": steps}]}]);
    }
    result
}

fn location(root: &Path, Label { place, text }: &Label) -> Value {
    let artifact = match place.file.strip_prefix(root) {
        Ok(relative) => json!({"uri": uri(relative), "uriBaseId": "%SRCROOT%"}),
        Err(_) => json!({"uri": format!("file:///{}", uri(&place.file).trim_start_matches('/'))}),
    };
    let mut location = json!({"physicalLocation": {
        "artifactLocation": artifact,
        "region": {
            "startLine": place.start.line.max(1),
            "startColumn": place.start.column.max(1),
            "endLine": place.end.line.max(1),
            "endColumn": place.end.column.max(1),
        },
    }});
    if let Some(function) = &place.function {
        location["logicalLocations"] =
            json!([{"fullyQualifiedName": function, "kind": "function"}]);
    }
    if !text.is_empty() {
        location["message"] = message(text);
    }
    location
}

/// Text with no placeholder (section 3.11.5) and no embedded link (3.11.6). Outside a link the
/// standard has no escape for brackets, so a space parts them from what would be a destination.
fn message(text: &str) -> Value {
    json!({"text": without_placeholders(&escape::lines(text)).replace("](", "] (")})
}

fn without_placeholders(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn uri(path: &Path) -> String {
    let encode = |byte: u8| match char::from(byte) {
        it if it.is_ascii_alphanumeric() || "-._~/".contains(it) => it.to_string(),
        std::path::MAIN_SEPARATOR if cfg!(windows) => "/".into(),
        _ => format!("%{byte:02X}"),
    };
    path.as_os_str().as_encoded_bytes().iter().copied().map(encode).collect()
}
