//! What other tools read: SARIF for code scanning, and cargo's messages for rust-analyzer.

use std::path::Path;

use cargo_metadata::{Message, MetadataCommand};
use serde_json::{Value, json};

use super::USE_AFTER_FREE;
use crate::harness::Project;

/// The standard's schema comes with the crate `serde-sarif`.
fn validate(log: &Value) -> Result<(), String> {
    let packages = MetadataCommand::new().exec().unwrap().packages;
    let package = packages.iter().find(|package| package.name == "serde-sarif").unwrap();
    let path = package.manifest_path.with_file_name("src/schema.json");
    let schema = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler.add_resource("urn:sarif", schema).unwrap();
    let index = compiler.compile("urn:sarif", &mut schemas).unwrap();
    assert!(schemas.validate(&json!({"version": "2.1.0", "runs": [{}]}), index).is_err());
    schemas.validate(log, index).map_err(|error| format!("{error:#}"))
}

#[test]
fn sarif_is_valid_and_has_the_flow() {
    let source = format!("{USE_AFTER_FREE}// shapecheck: allow(null-deref) unused\n");
    let project = Project::empty().file(".git/HEAD", "").file("my src/é.c", &source);
    let arguments = ["c", "my src/é.c", "--sarif", "out.sarif"];
    assert_eq!(project.run(&arguments).status, 1);
    let log = project.json("out.sarif");
    validate(&log).unwrap();

    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&json!("shapecheck::use-after-free"), &json!("error"))
    );
    assert_eq!(run["results"][1]["ruleId"], "shapecheck::unused-allow");
    assert!(
        run["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["id"] == result["ruleId"])
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "my%20src/%C3%A9.c"
    );
    let flow = result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().iter();
    let lines: Vec<_> =
        flow.map(|it| &it["location"]["physicalLocation"]["region"]["startLine"]).collect();
    assert_eq!(lines, [4, 6, 7]);

    let project = project.file("my src/é.c", &format!("\n\n{source}"));
    project.run(&arguments);
    let moved = &project.json("out.sarif")["runs"][0]["results"][0];
    assert_eq!(moved["partialFingerprints"], result["partialFingerprints"]);
}

#[test]
fn the_command_that_the_manual_gives_to_rust_analyzer_works() {
    let manual = include_str!("../../../docs/editors.md");
    let settings = manual.split_once("```json").unwrap().1.split_once("```").unwrap().0;
    let settings: Value = serde_json::from_str(settings).unwrap();
    let command = settings["rust-analyzer.check.overrideCommand"].as_array().unwrap();
    let command: Vec<_> = command.iter().map(|word| word.as_str().unwrap()).collect();
    assert_eq!(command[..2], ["cargo", "shapecheck"]);

    let project = Project::at("examples/queue-faulty");
    // The second run has nothing to do, and must say the same.
    let [first, second] = [(); 2].map(|()| project.run(&command[2..]).stdout);
    assert_eq!(first, second);
    let messages: Vec<_> = Message::parse_stream(first.as_bytes()).map(Result::unwrap).collect();
    let [Message::CompilerMessage(message), .., Message::BuildFinished(_)] = &messages[..] else {
        panic!("{messages:?}");
    };
    let span = message.message.spans.iter().find(|span| span.is_primary).unwrap();
    assert_eq!(project.root.join(&span.file_name), Path::new(&message.target.src_path));
    assert_eq!(span.label.as_deref(), Some("freed here"));
    assert!(message.message.spans.iter().any(|it| it.text[0].text.contains("(*self.tail).next")));
    assert!(message.package_id.repr.contains("queue"));
    assert!(message.message.children[0].message.contains("queue.pop();"));

    let run = project.file("src/lib.rs", "fn f() -> u8 { true }").run(&command[2..]);
    let first = Message::parse_stream(run.stdout.as_bytes()).next().unwrap().unwrap();
    let Message::CompilerMessage(message) = first else { panic!("{first:?}") };
    assert_eq!((run.status, &*message.message.code.unwrap().code), (2, "E0308"));
}

#[test]
fn sarif_messages_have_no_placeholders_or_links() {
    let project = Project::c("void f(void) __asm__(\"{0}[a](1)\");\nint main(void) { f(); }");
    project.run(&["-W", "unproved", "--sarif", "out.sarif"]);
    let run = &project.json("out.sarif")["runs"][0];
    let text = run["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.contains("`{{0}}[a] (1)`"), "{text}");
    for form in ["text", "markdown"] {
        let rules = run["tool"]["driver"]["rules"].as_array().unwrap().iter();
        let help: String = rules.map(|rule| rule["help"][form].as_str().unwrap()).collect();
        let undoubled = help.replace("{{", "").replace("}}", "");
        assert!(help.contains("{{") && !undoubled.contains(['{', '}']), "{help}");
    }
}
