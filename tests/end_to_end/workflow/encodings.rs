//! Users' JSON and TOML, as the editors and shells of Windows save them.

use super::USE_AFTER_FREE;
use crate::bad_input::assert_refused;
use crate::harness::Project;

#[test]
fn a_byte_order_mark_says_how_to_read_a_file() {
    let project = Project::empty()
        .file("é.c", &format!("{USE_AFTER_FREE}void unknown(void);"))
        .file("db.json", r#"[{"directory": ".", "file": "é.c", "command": "cc -c é.c"}]"#)
        .file("shapecheck.toml", "levels = { use-after-free = 'warn' }\n")
        .args(&["c", "--compile-commands", "db.json"]);
    let warning = project.short(&[]);
    assert!(warning.0 == 0 && warning.1.contains("warning"), "{warning:?}");
    project.run(&["--baseline", "baseline.json", "--update-baseline"]);

    let files = ["db.json", "shapecheck.toml", "baseline.json"].map(|it| (it, project.read(it)));
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        for (name, text) in &files {
            std::fs::write(project.root.join(name), encode(format!("\u{feff}{text}"))).unwrap();
        }
        assert_eq!(project.short(&[]), warning);
        assert_eq!(project.short(&["--baseline", "baseline.json"]), (0, String::new()));
    }

    std::fs::write(project.root.join("db.json"), b"[\"\xe9\"]").unwrap();
    assert_refused(&project, &[], &["db.json", "not valid UTF-8"]);
}
