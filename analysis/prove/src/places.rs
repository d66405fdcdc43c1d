//! Names places of the source in the reasons that a proof gives.

use shapecheck_ir::{Program, SpanId};

/// Stands on either side of a span's number, in a text that was made on a slice.
pub const PLACE_MARK: char = '\0';

/// `lib.rs:33`. A slice has no file names, so there it is a mark that is filled in later.
pub fn place_text(program: &Program, span: SpanId) -> String {
    let (path, start) = (&program.files[program.spans[span].file].path, program.spans[span].start);
    if path.as_os_str().is_empty() {
        return format!("{PLACE_MARK}{}{PLACE_MARK}", span.as_u32());
    }
    format!("{}:{}", path.file_name().unwrap_or_default().to_string_lossy(), start.line)
}
