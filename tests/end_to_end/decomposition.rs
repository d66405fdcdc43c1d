//! Independent structures add their cases at a loop head, rather than multiply them.
//!
//! In a source, a line with `#` is repeated for each structure, with its number there.

use crate::harness::{Project, twins};

const PRELUDE: &str = "#include <stdlib.h>
#include <shapecheck.h>
int __VERIFIER_nondet_int(void);
#define ANY __VERIFIER_nondet_int()
struct node { struct node *next, *prev; };
struct queue { struct node *head, *tail; int length; };
static struct node *make(void) {
    struct node *node = malloc(sizeof *node); //~ memory-leak
    if (!node) abort();
    node->next = node->prev = NULL;
    return node;
}
#define PUSH(head, tail) { struct node *n = make(); if (head) tail->next = n; else head = n; tail = n; }
#define CLEAR(head) while (head) { struct node *n = head; head = n->next; free(n); }
static inline void enqueue(struct queue *q) { PUSH(q->head, q->tail) q->length++; }
static inline void dequeue(struct queue *q) {
    struct node *first = q->head;
    if (!first) return;
    q->head = first->next;
    if (!q->head) q->tail = NULL;
    q->length--;
    free(first);
}
static inline void drain(struct queue *q) { while (q->head) dequeue(q); }
";

/// More than the cases of one queue, and far fewer than any product of them.
const MOST_STATES_EACH: usize = 6;

/// The faulty and the mended program, for `count` structures.
fn programs(source: &str, count: usize) -> [Project; 2] {
    let repeat = |line: &str| match line.contains('#') {
        true => (0..count).map(|at| line.replace('#', &at.to_string()) + "\n").collect(),
        false => format!("{line}\n"),
    };
    let source: String = source.lines().map(repeat).collect();
    twins(&format!("{PRELUDE}{source}")).map(|source| Project::c(&source))
}

#[track_caller]
fn stat(project: &Project, name: &str) -> usize {
    let stderr = project.run(&["--stats"]).stderr;
    let found =
        stderr.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
    found.unwrap_or_else(|| panic!("{stderr}")).parse().unwrap()
}

/// The twin has few structures, since a fault makes the analysis try again with their product.
#[track_caller]
fn assert_linear(source: &str, counts: &[usize]) {
    for &count in counts {
        let [_, mended] = programs(source, count);
        mended.assert_as_marked();
        assert!(stat(&mended, "disjuncts") <= MOST_STATES_EACH * count);
    }
    programs(source, 3)[0].assert_as_marked();
}

#[test]
fn queues_in_variables_picked_by_a_switch() {
    let source = "int main(void) {
        struct node *head# = NULL, *tail# = NULL;
        while (ANY) switch (ANY) {
            case #: PUSH(head#, tail#) break;
        }
        «head1 = tail1;¦»
        CLEAR(head#)
        return 0;
    }";
    assert_linear(source, &[5, 10, 50]);
}

#[test]
fn queues_that_each_turn_may_all_grow_under_one_total() {
    let source = "int main(void) {
        struct node *head# = NULL, *tail# = NULL;
        unsigned total = 0;
        while (ANY) {
            if (ANY) { PUSH(head#, tail#) total++; }
        }
        CLEAR(head#)
        «if (tail2) tail2->next = NULL;¦» //~ use-after-free
        return total == 7;
    }";
    assert_linear(source, &[5, 20]);
}

#[test]
fn each_queue_keeps_its_own_counter() {
    let source = "int main(void) {
        struct node *head# = NULL, *tail# = NULL; size_t count# = 0;
        while (ANY) switch (ANY) {
            case #: PUSH(head#, tail#) count#++; break;
        }
        for (; count# > «1¦0»; count#--) { struct node *n = head#; head# = n->next; free(n); }
        return 0;
    }";
    assert_linear(source, &[10]);
}

#[test]
fn queues_as_structs_picked_through_a_pointer() {
    let source = "int main(void) {
        struct queue queue# = {0};
        while (ANY) {
            struct queue *picked = &queue0;
            switch (ANY) {
                case #: picked = &queue#; break;
            }
            if (ANY) enqueue(picked); else dequeue(picked);
        }
        «dequeue¦drain»(&queue#);
        return 0;
    }";
    assert_linear(source, &[10]);
}

#[test]
fn queues_in_globals_cross_calls_apart() {
    let source = "static struct queue queue#;
    static void serve(void) {
        while (ANY) switch (ANY) {
            case #: if (ANY) enqueue(&queue#); else dequeue(&queue#); break;
        }
    }
    static void finish(void) {
        drain(&queue#);
    }
    int main(void) {
        while (ANY) serve();
        «queue1.head = NULL;¦»
        finish();
        return 0;
    }";
    assert_linear(source, &[10]);
}

#[test]
fn trees_and_doubly_linked_lists() {
    let source = "static struct node *grow(struct node *tree) {
        if (!tree) return make();
        if (ANY) tree->next = grow(tree->next); else tree->prev = grow(tree->prev);
        return tree;
    }
    static void fell(struct node *tree) { if (tree) { fell(tree->next); «¦fell(tree->prev);» free(tree); } }
    int main(void) {
        struct node *tree# = NULL;
        while (ANY) switch (ANY) {
            case #: tree# = grow(tree#); break;
        }
        fell(tree#);
        return 0;
    }";
    assert_linear(source, &[10]);
    let source = "int main(void) {
        struct node *head# = NULL, *tail# = NULL;
        while (ANY) switch (ANY) {
            case #: { struct node *last = tail#; PUSH(head#, tail#) «¦tail#->prev = last;» } break;
        }
        while (tail#) { struct node *n = tail#; tail# = n->prev; free(n); }
        return 0;
    }";
    assert_linear(source, &[10]);
}

#[test]
fn queues_in_the_fields_of_one_struct() {
    let places = [
        ("struct device *device = &the_device;", "«device->queue1.head = NULL;¦» finish(device);"),
        ("struct device own = {0}, *device = &own;", "«¦finish(device);»"),
        (
            "struct device *device = calloc(1, sizeof *device); if (!device) return 1; //~ memory-leak",
            "finish(device); «¦free(device);»",
        ),
    ];
    for (start, end) in places {
        let source = format!(
            "struct device {{
                int id;
                struct queue queue#;
            }};
            struct device the_device;
            static void finish(struct device *device) {{
                drain(&device->queue#);
            }}
            int main(void) {{
                {start}
                while (ANY) switch (ANY) {{
                    case #: if (ANY) enqueue(&device->queue#); else dequeue(&device->queue#); break;
                }}
                {end}
                return 0;
            }}"
        );
        assert_linear(&source, &[8]);
    }
}

#[test]
fn a_proof_that_needs_a_correlation_is_found_without_the_split() {
    let source = "int main(void) {
        struct node *head# = NULL, *tail# = NULL;
        while (ANY) switch (ANY) {
            case 0: PUSH(head0, tail0) break;
            case 1: PUSH(head1, tail1) «¦PUSH(head0, tail0)» break;
            case 2: PUSH(head2, tail2) break;
        }
        if (head1) tail0->next = NULL; //~ null-deref
        CLEAR(head#)
        return 0;
    }";
    let [faulty, mended] = programs(source, 3);
    faulty.assert_as_marked();
    mended.assert_as_marked();
    assert!(stat(&mended, "attempts") > 1);
}

#[test]
fn faults_that_no_concrete_run_reaches_cost_the_proof() {
    for fault in ["head1 = NULL;", "free(head1);", "tail1->next = NULL;"] {
        let source = format!(
            "int main(void) {{
                struct node *head# = NULL, *tail# = NULL;
                unsigned turns = 0;
                for (; ANY; turns++) switch (ANY) {{
                    case #: PUSH(head#, tail#) break;
                }}
                if (turns == 3000000000u) {{ «{fault}¦» }}
                CLEAR(head#)
                return 0;
            }}"
        );
        let [faulty, mended] = programs(&source, 3);
        mended.assert_as_marked();
        assert_ne!(faulty.report(&[]).verdict, "proved");
    }
}

#[test]
fn a_checker_that_reaches_the_struct_needs_only_its_own_field() {
    let source = "struct device {
        struct queue queue#;
    };
    static int avoids(const struct node *node, const void *block) {
        return !node || (node != block && avoids(node->next, block));
    }
    int main(void) {
        struct device device = {0};
        unsigned turns = 0;
        for (; ANY; turns++) switch (ANY) {
            case #: enqueue(&device.queue#); break;
        }
        struct node *last = device.queue1.tail;
        if (last && turns == 3000000000u) last->next = «last¦NULL»;
        SHAPECHECK_CHECK(avoids(device.queue#.head, &device));
        if (last) last->next = NULL;
        drain(&device.queue#);
        return 0;
    }";
    assert_ne!(programs(source, 3)[0].report(&[]).verdict, "proved");
    let [_, mended] = programs(source, 10);
    mended.assert_as_marked();
    assert!(stat(&mended, "disjuncts") < 100, "whole heaps would need 1,024 states");
}
