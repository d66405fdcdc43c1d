//! Living with the tool: settings, suppressions, CI and what can be looked at.

mod baseline;
mod baseline_scope;
mod cache;
mod comments;
mod encodings;
mod explain;
mod logs;
mod partition;
mod pictures;
mod published;
mod reasons;
mod reproducers;
mod settings;
mod tools;

use crate::harness::Project;

const USE_AFTER_FREE: &str = "#include <stdlib.h>
struct node { struct node *next; };
int main(void) {
    struct node *node = malloc(sizeof *node);
    if (!node) return 1;
    free(node);
    node->next = NULL;
}
";

impl Project {
    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn json(&self, path: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    /// The exit status, and each diagnostic on a line.
    fn short(&self, arguments: &[&str]) -> (i32, String) {
        let run = self.run(&[&["-q", "--message-format=short"], arguments].concat());
        (run.status, run.stderr)
    }
}
