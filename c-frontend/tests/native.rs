//! Each program in `programs/` must observe the same values in the interpreter as it does when
//! `cc` compiles it, before and after the clean-up passes.

use std::path::{Path, PathBuf};
use std::process::Command;

use shapecheck_c_frontend::{CompileCommand, Options, Unit, link};
use shapecheck_interp::{self as interp, End, Simplest};
use shapecheck_ir::{Origin, Program, verify};

const PRINT: &str = r#"
#include <stdio.h>
void test(void);
void observe(long long value) { printf("%lluULL,\n", value); }
int main(void) { test(); return 0; }
"#;

const COMPARE: &str = r#"
void test(void), __assert_fail(const char *, const char *, unsigned, const char *);
static const long long expected[] = {
#include "expected.txt"
};
static unsigned count;
void observe(long long value) { if (value != expected[count++]) __assert_fail("same", "", 0, ""); }
int main(void) {
    test();
    if (count != sizeof expected / sizeof *expected) __assert_fail("all", "", 0, "");
}
"#;

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("native").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("print.c"), PRINT).unwrap();
    std::fs::write(folder.join("compare.c"), COMPARE).unwrap();
    folder
}

/// What the program prints, if `cc` can build and run it with these flags.
fn run_natively(folder: &Path, source: &Path, flags: &[&str]) -> Result<Vec<u8>, String> {
    let mut compile = Command::new("cc");
    compile.args(flags).args(["-w", "-o", "native", "print.c"]).arg(source).current_dir(folder);
    let compiled = compile.output().unwrap();
    if !compiled.status.success() {
        return Err(String::from_utf8_lossy(&compiled.stderr).into_owned());
    }
    let output = Command::new(folder.join("native")).output().map_err(|error| error.to_string())?;
    assert!(output.status.success());
    Ok(output.stdout)
}

fn assert_same_as_native(name: &str) {
    let folder = scratch(name);
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/programs/{name}.c"));
    let expected = run_natively(&folder, &source, &["-std=gnu11"]).unwrap();
    assert_interpreted(&folder, &source, &["-std=gnu11"], &expected);
    // Not every `cc` has a 32-bit library.
    if let Ok(expected) = run_natively(&folder, &source, &["-std=gnu11", "-m32"]) {
        assert_interpreted(&folder, &source, &["-std=gnu11", "-m32"], &expected);
    }
}

fn assert_interpreted(folder: &Path, source: &Path, flags: &[&str], expected: &[u8]) {
    std::fs::write(folder.join("expected.txt"), expected).unwrap();
    let units = [source, Path::new("compare.c")].map(|file| {
        let command = CompileCommand {
            side_file: None,
            env: Vec::new(),
            compiler: vec!["cc".into()],
            flags: flags.iter().map(|&flag| flag.into()).collect(),
            directory: folder.into(),
            file: file.into(),
        };
        Unit::read(&command, Origin::User).unwrap()
    });
    let mut program = Program::new(units[0].target());
    link(
        &mut program,
        &units,
        Default::default(),
        Options { standalone: true, ..Options::default() },
    );
    for stage in ["as lowered", "cleaned up"] {
        verify(&program).unwrap();
        let run = interp::run(&program, program.roots[0].function, &mut Simplest, 100_000_000);
        match &run.end {
            End::Returned(_) => {}
            End::Faulted(failure) => {
                let lines: Vec<_> =
                    failure.stack.iter().map(|&it| program.spans[it].start.line).collect();
                panic!(
                    "{flags:?}, {stage}: {} at lines {lines:?}",
                    failure.fault.headline(&program)
                );
            }
            other => panic!("{flags:?}, {stage}: {other:?}"),
        }
        assert!(!run.approximate && run.leaks.is_empty(), "{flags:?}, {stage}: {run:?}");
        shapecheck_interp::prepare(&mut program);
    }
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            assert_same_as_native(stringify!($name));
        }
    )*};
}

programs!(arithmetic builtins calls control initialisers library library_formats library_numbers library_strings records);
