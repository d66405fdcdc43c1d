//! `cargo shapecheck explain`: each example does what its page says.

use shapecheck_ir::Code;

use crate::cargo_builds::BUILD_SCRIPT;
use crate::harness::{Project, Report};

/// The block of code in a language, in one half of a page.
fn block<'a>(text: &'a str, language: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("```{language}\n"))?.1.split_once("```")?.0)
}

fn assert_as_headed(report: &Report, file: &str, code: Code, is_faulty: bool) {
    let found = report.findings.iter().filter(|it| it.location.file.contains(file));
    let codes: Vec<_> = found.map(|it| (&*it.code, &*it.certainty)).collect();
    let mut functions =
        report.functions.iter().filter(|it| it.location.file.contains(file)).peekable();
    match is_faulty {
        true => assert!(codes.contains(&(code.name(), "confirmed")), "{code}\n{report}"),
        false => assert!(
            codes.is_empty()
                && functions.peek().is_some()
                && functions.all(|it| it.verdict == "proved"),
            "{code}\n{report}"
        ),
    }
}

#[test]
fn each_faulty_example_is_found_and_each_mended_one_proved() {
    for is_faulty in [true, false] {
        // The examples in Rust share one crate, which saves time.
        let (mut library, mut modules) = (Project::library(""), Vec::new());
        for code in Code::ALL {
            let page = library.run(&["explain", code.name()]).stdout;
            let (faulty, mended) = page.split_once("## Mended").unwrap();
            let half = if is_faulty { faulty } else { mended };
            let module = code.name().replace('-', "_");
            match (block(half, "rust"), block(half, "c")) {
                (None, c) => {
                    assert_as_headed(&Project::c(c.unwrap()).report(&[]), "", code, is_faulty)
                }
                (Some(rust), c) => {
                    library = library.file(format!("src/{module}.rs"), rust);
                    if let Some(c) = c {
                        library =
                            library.file("build.rs", BUILD_SCRIPT).file("files.txt", "native.c");
                        library = library.file("native.c", c);
                    }
                    modules.push((module, code));
                }
            }
        }
        let lines = modules.iter().map(|(module, _)| format!("pub mod {module};\n"));
        let report = library.file("src/lib.rs", &lines.collect::<String>()).report(&[]);
        modules
            .iter()
            .for_each(|(module, code)| assert_as_headed(&report, module, *code, is_faulty));
    }
}

#[test]
fn it_lists_the_lints_and_suggests_the_nearest() {
    let project = Project::empty();
    let index = project.run(&["explain"]).stdout;
    assert!(index.starts_with("null-deref ") && index.contains("\nlost-proof "), "{index}");
    let run = project.run(&["explain", "double-fre"]);
    assert!(
        run.status == 2 && run.stderr.contains("did you mean `double-free`?"),
        "{}",
        run.stderr
    );
}
