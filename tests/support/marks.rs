//! The markers in a source: `//~ CODE` says that the fault may show on its line, and `|` separates
//! several codes.

use std::path::Path;

pub struct Mark {
    pub file_name: String,
    pub line: u32,
    pub codes: Vec<String>,
}

impl Mark {
    pub fn matches(&self, file: &str, line: u32, code: &str) -> bool {
        Path::new(file).ends_with(&self.file_name)
            && self.line == line
            && self.codes.iter().any(|it| it == code)
    }
}

/// The text of the file at `path` without its markers, and those markers.
pub fn strip(path: &Path, text: &str) -> (String, Vec<Mark>) {
    let file_name = path.file_name().unwrap().to_string_lossy();
    let (mut lines, mut marks) = (Vec::new(), Vec::new());
    for (line, whole) in (1..).zip(text.split('\n')) {
        let Some((code, marker)) = whole.split_once("//~") else {
            lines.push(whole);
            continue;
        };
        let codes = marker.split_whitespace().take(1).flat_map(|codes| codes.split('|'));
        let codes = codes.map(str::to_owned).collect();
        marks.push(Mark { file_name: file_name.to_string(), line, codes });
        lines.push(code.trim_end());
    }
    (lines.join("\n"), marks)
}
