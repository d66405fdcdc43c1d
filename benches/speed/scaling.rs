//! Generated programs of several sizes, on one thread and on two.

use std::path::Path;
use std::process::Command;

use crate::measure::{Target, in_turns, print_row, run, shapecheck, write};

const MANIFEST: &str = "[package]\nname = \"stacks\"\nedition = \"2021\"\n[workspace]\n";

const STACK: &str = "
pub struct Stack#<T>(*mut Node#<T>);
struct Node#<T> { next: *mut Node#<T>, item: T, pad: [u8; #] }

impl<T> Stack#<T> {
    pub fn new() -> Self { Self(std::ptr::null_mut()) }
    pub fn push(&mut self, item: T) {
        self.0 = Box::into_raw(Box::new(Node# { next: self.0, item, pad: [0; #] }));
    }
    pub fn pop(&mut self) -> Option<T> {
        if self.0.is_null() { return None }
        let node = unsafe { Box::from_raw(self.0) };
        self.0 = node.next;
        Some(node.item)
    }
    pub fn reverse(&mut self) {
        let mut rest = std::mem::replace(&mut self.0, std::ptr::null_mut());
        while !rest.is_null() {
            let next = unsafe { std::mem::replace(&mut (*rest).next, self.0) };
            self.0 = std::mem::replace(&mut rest, next);
        }
    }
    pub fn append(&mut self, other: &mut Self) {
        while let Some(item) = other.pop() { self.push(item) }
    }
}

impl<T> Drop for Stack#<T> {
    fn drop(&mut self) { while self.pop().is_some() {} }
}
";

const PRELUDE: &str = "#include <stdlib.h>\nstruct node { struct node *next; int key; };\n";
const PUSH: &str =
    "{ struct node *n = malloc(sizeof *n); if (n) { n->next = @; n->key = #; @ = n; } }";
const CLEAR: &str = "while (@) { struct node *n = @; @ = n->next; free(n); }\n";

pub fn by_size(folder: &Path) {
    type Generator = fn(&Path, usize) -> Command;
    let kinds: [(&str, usize, Generator); 3] = [
        ("types in a crate", 10, crate_of_types),
        ("C functions on one list", 100, program_of_functions),
        ("C lists in one loop", 10, program_of_lists),
    ];
    for (kind, size, generate) in kinds {
        let commands = [10 * size, size].map(|size| {
            let mut command = generate(&folder.join(format!("{kind} {size}")), size);
            require_proof(&mut command);
            command
        });
        let costs = in_turns(commands, || {});
        let name = format!("{} {kind}, against {size}", 10 * size);
        print_row(&name, costs.map(|cost| cost.seconds), "s", Target::AtMost(12.0));
        print_row("The same, in memory", costs.map(|it| it.megabytes), "MB", Target::AtMost(12.0));
    }
}

pub fn by_threads(folder: &Path) {
    let commands = ["-j1", "-j2"].map(|jobs| {
        let mut command = crate_of_types(folder, 100);
        require_proof(command.arg(jobs));
        command
    });
    let seconds = in_turns(commands, || {}).map(|cost| cost.seconds);
    print_row("100 types on one thread, against two", seconds, "s", Target::AtLeast(1.6));
}

/// Also builds the crate, which later runs then find fresh.
fn require_proof(command: &mut Command) {
    run(command);
    let report = command.get_current_dir().expect("it has a folder").join("report.json");
    let report = std::fs::read(report).expect("there is a report");
    let report: serde_json::Value = serde_json::from_slice(&report).expect("a report is JSON");
    assert_eq!(report["verdict"], "proved", "{command:?}");
}

/// The text once for each number up to `count`, which replaces `#`.
fn numbered(text: &str, count: usize) -> String {
    (1..=count).map(|number| text.replace('#', &number.to_string())).collect()
}

fn crate_of_types(folder: &Path, count: usize) -> Command {
    write(&folder.join("Cargo.toml"), MANIFEST);
    write(&folder.join("src/lib.rs"), &numbered(STACK, count));
    shapecheck(folder, &["--no-cache", "--report=report.json"])
}

fn program_of_functions(folder: &Path, count: usize) -> Command {
    let body = format!("while (rand()) {PUSH}\nreturn @;").replace('@', "list");
    let functions =
        numbered(&format!("struct node *grow#(struct node *list) {{ {body} }}\n"), count);
    let (calls, clear) = (numbered("list = grow#(list);\n", count), CLEAR.replace('@', "list"));
    program(
        folder,
        &format!("{functions}int main(void) {{ struct node *list = 0;\n{calls}{clear}}}"),
    )
}

fn program_of_lists(folder: &Path, count: usize) -> Command {
    let each = |text: &str| numbered(&text.replace('@', "list#"), count);
    let (lists, clear) = (each("struct node *@ = 0;\n"), each(CLEAR));
    let cases = each(&format!("case #: {PUSH} break;\n"));
    program(
        folder,
        &format!("int main(void) {{ {lists}while (rand()) switch (rand()) {{ {cases}}}\n{clear}}}"),
    )
}

fn program(folder: &Path, text: &str) -> Command {
    write(&folder.join("main.c"), &format!("{PRELUDE}{text}\n"));
    shapecheck(folder, &["c", "main.c", "--no-cache", "--report=report.json"])
}
