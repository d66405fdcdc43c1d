//! Living with the tool: settings, suppressions, CI and what can be looked at.

mod settings;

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
    /// The exit status, and each diagnostic on a line.
    fn short(&self, arguments: &[&str]) -> (i32, String) {
        let run = self.run(&[&["-q", "--message-format=short"], arguments].concat());
        (run.status, run.stderr)
    }
}
