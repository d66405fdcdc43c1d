//! The runner must fail when it should, or every program would pass for nothing.

use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::report::Report;
use crate::{listing, sites};

const CORRECT: &str = "int main(void) { return 0; }";
const FAULTY: &str = "int main(void) { return *(int *)0; }";
const TWO_FAULTS: &str = "int rand(void);
    int main(void) { int *p = 0; if (rand()) return *p; //~ null-deref
    return p[0]; }";

pub fn trials() -> Vec<Trial> {
    let after = |header, source| format!("//@ {header}\n{source}");
    let marked = format!("{FAULTY} //~ null-deref");
    let cases = [
        ("unmarked_fault.c", FAULTY.into(), "is `FALSE-ERROR`"),
        ("marker_without_fault.c", format!("{CORRECT} //~ null-deref"), "is `UNSOUND`"),
        ("wrong_code.c", format!("{FAULTY} //~ double-free"), "is `confirmed-elsewhere`"),
        ("twin_without_marker.c", format!("«{FAULTY}¦{CORRECT}»"), "needs a `//~ CODE` marker"),
        ("twin_not_mended.c", format!("«¦ »{marked}"), "correct program is `FALSE-ERROR`"),
        ("does_not_compile.c", "int main(".into(), "is `CRASH`"),
        ("second_run.c", after("again: -- -Dreturn=return*(int*)", CORRECT), "is `FALSE-ERROR`"),
        ("miss_is_gone.c", after("known-miss: missed: a cause", &marked), "`missed` is gone"),
        ("miss_changed.c", after("known-miss: unproved: a cause", FAULTY), "now `FALSE-ERROR`"),
        ("miss_of_other_form.c", after("known-miss: missed: a cause", CORRECT), "cannot have"),
        ("miss_without_cause.c", after("known-miss: unproved", CORRECT), "and a cause"),
        ("unknown_header.c", after("arguments: -v", CORRECT), "the headers are"),
        ("header_for_rust.c", after("binary", CORRECT), "for a lone Rust file"),
        ("extra_fault.c", after("every-marker", TWO_FAULTS), "has no marker"),
        ("extra_marker.c", after("every-marker", &marked) + "\n//~ null-deref", "not confirmed"),
        ("stray.c.snap", String::new(), "neither a program nor the snapshot of one"),
    ];
    let trial = |(name, text, words): (&'static str, String, &'static str)| {
        Trial::test(format!("runner::rejects::{name}"), move || assert_rejected(name, &text, words))
    };
    let unlisted = Trial::test("runner::rejects::unlisted_unsafe_code", assert_sites_are_missed);
    cases.into_iter().map(trial).chain([unlisted]).collect()
}

/// A report with no entries is rejected for each kind of unsafe code, and for nothing else.
fn assert_sites_are_missed() -> Result<(), Failed> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rejected/sites");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("other.rs"), "unsafe fn f() {}")?;
    let report = Report { verdict: "proved".into(), findings: Vec::new(), functions: Vec::new() };
    for (source, is_unsafe) in [
        ("fn f() { || unsafe {}; }", true),
        ("fn f() { assert!(unsafe { g() }) }", true),
        ("impl A { unsafe fn f() {} }", true),
        ("trait A { unsafe fn f() {} }", true),
        ("mod a { static A: u8 = unsafe { 1 }; }", true),
        ("mod other;", true),
        ("#[path = \"other.rs\"] mod a;", true),
        ("unsafe impl Send for A {}", true),
        ("#[macro_export] macro_rules! a { () => { unsafe {} } }", true),
        ("trait A { unsafe fn f(); } fn g() { \"unsafe\"; }", false),
    ] {
        std::fs::write(folder.join("lib.rs"), source)?;
        if sites::judge(&report, &folder, Path::new("lib.rs")).is_err() != is_unsafe {
            return Err(format!("`{source}` is misjudged.").into());
        }
    }
    Ok(())
}

/// A folder with only this file has one test, which fails with these words.
fn assert_rejected(name: &str, text: &str, words: &str) -> Result<(), Failed> {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rejected").join(name);
    std::fs::create_dir_all(root.join("runner"))?;
    std::fs::write(root.join("runner").join(name), text)?;
    let [entry] = &listing::entries(&root)[..] else { return Err("It is not one test.".into()) };
    match crate::check(entry) {
        Err(problem) if problem.contains(words) => Ok(()),
        Err(problem) => Err(format!("The message lacks \"{words}\":\n{problem}").into()),
        Ok(_) => Err("The runner accepted it.".into()),
    }
}
