//! Which reason an unproved function shows, and its root cause in the report.

use serde_json::{Value, json};

use crate::harness::Project;

fn reason_and_cause(project: &Project, name: &str) -> (String, Value) {
    let report = project.json("report.json");
    let mut functions = report["functions"].as_array().unwrap().iter();
    let function = functions.find(|it| it["name"] == name).unwrap_or_else(|| panic!("{report}"));
    (function["reason"].as_str().unwrap_or_default().into(), function["root_cause"].clone())
}

#[test]
fn a_method_shows_its_own_trouble_and_a_caller_the_root_cause() {
    let project = Project::library(
        "extern \"C\" { fn first(it: *mut u8); fn second(it: *mut u8); }
        pub struct Cell(*mut u8);
        impl Cell {
            pub fn new() -> Cell { Cell(Box::into_raw(Box::new(0))) }
            pub fn a(&mut self) { unsafe { first(self.0) } self.z() }
            pub fn z(&mut self) { unsafe { second(self.0) } }
            pub fn forward(&mut self) { self.z() }
        }
        impl Drop for Cell {
            fn drop(&mut self) { drop(unsafe { Box::from_raw(self.0) }) }
        }",
    );
    project.report(&[]);
    let (reason, cause) = reason_and_cause(&project, "Cell::z");
    let message = cause["message"].as_str().unwrap();
    assert_eq!(reason, message);
    assert!(cause["kind"] == "not-analysed" && message.starts_with("`second`"), "{cause}");
    let forwarded = ("it only waits for `Cell::z`".into(), cause);
    assert_eq!(reason_and_cause(&project, "Cell::forward"), forwarded);
    assert_eq!(reason_and_cause(&project, "Cell::new"), (String::new(), Value::Null));
}

#[test]
fn an_alarm_in_the_body_comes_before_one_in_a_callee() {
    let project = Project::c(
        "int __VERIFIER_nondet_int(void);
        static int table[4];
        static int callee(unsigned at) { return at * at == 2 ? table[at + 9] : 0; }
        int main(void) {
            unsigned at = __VERIFIER_nondet_int();
            int sum = callee(at);
            return at * at == 3 ? table[at + 9] : sum;
        }",
    );
    project.report(&[]);
    for (name, line) in [("callee", 3), ("main", 7)] {
        let message = format!("`out-of-bounds` could not be ruled out at input.c:{line}");
        let cause = json!({"kind": "possible-fault", "message": message});
        assert_eq!(reason_and_cause(&project, name), (message, cause));
    }
}
