//! `shapes` prints checkers that compile without a warning, are proved when they are pasted back in,
//! and are strong enough to catch a twin that breaks the structure.
//!
//! In a source, `CHECKERS` marks where they go, and a line that starts with `@` is a contract.

use crate::contracts::{cargo, compile_strictly, library};
use crate::harness::{Project, twins};

const C_HEADERS: &str = "#include <stddef.h>
#include <stdlib.h>
#include <shapecheck.h>
int __VERIFIER_nondet_int(void);
#define MORE __VERIFIER_nondet_int()
static void *make(size_t size) { void *block = malloc(size); if (!block) abort(); return block; }
";

fn without_contracts(source: &str) -> String {
    let lines = source.lines().filter(|line| !line.trim_start().starts_with('@'));
    lines.collect::<Vec<_>>().join("\n").replace("CHECKERS", "")
}

#[track_caller]
fn printed(project: Project, arguments: &[&str]) -> String {
    let run = project.run(arguments);
    assert!(run.status == 0 && !run.stderr.contains("note:"), "{}", run.stderr);
    println!("{}", run.stdout);
    run.stdout
}

/// The faulty and the mended program, with the checkers and the contracts.
fn pasted(source: &str, checkers: &str) -> [String; 2] {
    twins(source).map(|twin| twin.replace('@', "").replace("CHECKERS", checkers))
}

#[track_caller]
fn round_trip_c(source: &str) -> String {
    let source = format!("{C_HEADERS}{source}\n");
    let plain = Project::empty().file("input.c", &without_contracts(&twins(&source)[1]));
    let checkers = printed(plain, &["shapes", "input.c"]);
    let [faulty, mended] = pasted(&source, &checkers).map(|source| Project::c(&source));
    compile_strictly(&mended, &["-c", "input.c"]);
    mended.assert_as_marked();
    faulty.assert_as_marked();
    checkers
}

#[track_caller]
fn round_trip_rust(source: &str) -> String {
    let checkers = printed(library(&without_contracts(&twins(source)[1])), &["shapes"]);
    let [faulty, mended] = pasted(source, &checkers).map(|source| library(&source));
    let messages = cargo(&mended, &["check"]);
    assert!(!messages.contains("warning:"), "{messages}");
    mended.assert_as_marked();
    faulty.assert_as_marked();
    checkers
}

#[test]
fn a_doubly_linked_list_in_c() {
    let checkers = round_trip_c(
        "typedef struct item { struct item *next, *prev; int value; } item;
        CHECKERS
        int main(void) {
            item *list = NULL;
            while (MORE) {
                item *new = make(sizeof *new);
                *new = (item){list, NULL, MORE};
                «¦if (list) list->prev = new;»
                list = new;
            }
            @SHAPECHECK_CHECK(is_item(list, NULL)); //~ broken-invariant
            while (list && list->next) list = list->next;
            while (list) { item *prev = list->prev; free(list); list = prev; }
        }",
    );
    assert!(checkers.contains("node->prev == prev && is_item(node->next, node)"));
}

#[test]
fn a_tagged_union_in_c() {
    let checkers = round_trip_c(
        "struct expr { int tag; union { long value; struct { struct expr *left, *right; } sum; } as; };
        CHECKERS
        static struct expr *build(void) {
            struct expr *expr = make(sizeof *expr);
            if (MORE) {
                expr->tag = 2;
                expr->as.sum.left = build();
                expr->as.sum.right = build();
            } else {
                expr->tag = «3¦1»;
                expr->as.value = MORE;
            }
            return expr;
        }
        static void destroy(struct expr *expr) {
            if (expr->tag == 2) { destroy(expr->as.sum.left); destroy(expr->as.sum.right); }
            free(expr);
        }
        int main(void) {
            struct expr *expr = build();
            @SHAPECHECK_CHECK(is_expr(expr)); //~ broken-invariant
            destroy(expr);
        }",
    );
    assert!(checkers.contains("is_expr(node->as.sum.left)"));
}

#[test]
fn a_list_of_embedded_lists_in_c() {
    round_trip_c(
        "struct link { struct link *next; };
        struct task { int state; struct link link; };
        struct queue { struct queue *next; struct link *tasks; };
        CHECKERS
        int main(void) {
            struct queue *queues = NULL;
            while (MORE) {
                struct queue *queue = make(sizeof *queue);
                *queue = (struct queue){queues, NULL};
                queues = queue;
                while (MORE) {
                    struct task *task = make(sizeof *task);
                    *task = (struct task){«6¦7», {queue->tasks}};
                    queue->tasks = &task->link;
                }
            }
            @SHAPECHECK_CHECK(is_queue(queues)); //~ broken-invariant
            while (queues) {
                struct queue *queue = queues;
                queues = queue->next;
                while (queue->tasks) {
                    struct link *link = queue->tasks;
                    queue->tasks = link->next;
                    free((char *)link - offsetof(struct task, link));
                }
                free(queue);
            }
        }",
    );
}

#[test]
fn a_queue_with_a_tail_in_c() {
    round_trip_c(
        "struct job { struct job *next; int ready; };
        CHECKERS
        int main(void) {
            struct job *head = NULL, *tail = NULL;
            while (MORE) {
                struct job *job = make(sizeof *job);
                *job = (struct job){NULL, «0¦1»};
                if (tail) tail->next = job; else head = job;
                tail = job;
            }
            @SHAPECHECK_CHECK(is_job(head));  //~ broken-invariant
            @SHAPECHECK_CHECK(is_job_up_to(head, tail));
            while (head != tail) { struct job *next = head->next; free(head); head = next; }
            free(tail);
        }",
    );
}

#[test]
fn a_ring_in_c() {
    round_trip_c(
        "struct ring { struct ring *next, *prev; };
        CHECKERS
        int main(void) {
            struct ring head = {&head, &head};
            while (MORE) {
                struct ring *new = make(sizeof *new);
                *new = (struct ring){head.next, &head};
                «¦head.next->prev = new;»
                head.next = new;
            }
            @(void)is_ring;
            @SHAPECHECK_CHECK(is_ring_up_to(head.next, &head, &head)); //~ broken-invariant
            while (head.prev != &head) { struct ring *last = head.prev; head.prev = last->prev; free(last); }
        }",
    );
}

#[test]
fn a_generic_list_of_non_null_pointers_in_rust() {
    let checkers = round_trip_rust(
        "use std::ptr::NonNull;
        type Link<T> = Option<NonNull<Node<T>>>;
        struct Node<T: Ord> { next: Link<T>, prev: Link<T>, value: T }
        pub struct List<T: Ord> { head: Link<T> }
        CHECKERS
        impl<T: Ord> List<T> {
            @shapecheck::invariant!(|it| it.head.is_none_or(|head| is_node(head.as_ptr(), std::ptr::null())));
            pub fn new() -> Self { List { head: None } }
            pub fn push(&mut self, value: T) { //~ broken-invariant
                let node = Box::new(Node { next: self.head, prev: None, value });
                let node = NonNull::new(Box::into_raw(node));
                «¦if let Some(head) = self.head { unsafe { (*head.as_ptr()).prev = node } }»
                self.head = node;
            }
            pub fn pop(&mut self) -> Option<T> {
                let node = unsafe { Box::from_raw(self.head?.as_ptr()) };
                self.head = node.next;
                if let Some(head) = self.head { unsafe { (*head.as_ptr()).prev = None } }
                Some(node.value)
            }
        }
        impl<T: Ord> Drop for List<T> { fn drop(&mut self) { while self.pop().is_some() {} } }",
    );
    assert!(!checkers.contains("value"), "the payload is left out");
}

#[test]
fn an_enum_with_data_in_rust() {
    round_trip_rust(
        "enum Expr { Leaf(u8), Not(Box<Expr>), Sum { left: *mut Expr, right: *mut Expr } }
        pub struct Tree { root: *mut Expr }
        CHECKERS
        fn leaf() -> *mut Expr { Box::into_raw(Box::new(Expr::Leaf(1))) }
        fn destroy(expr: Box<Expr>) -> u8 {
            match *expr {
                Expr::Leaf(value) => value,
                Expr::Not(operand) => destroy(operand),
                Expr::Sum { left, right } => unsafe { destroy(Box::from_raw(left)) ^ destroy(Box::from_raw(right)) },
            }
        }
        impl Tree {
            @shapecheck::invariant!(|tree| is_expr(tree.root));
            pub fn new() -> Tree { Tree { root: leaf() } }
            pub fn negate(&mut self) {
                self.root = Box::into_raw(Box::new(Expr::Not(unsafe { Box::from_raw(self.root) })));
            }
            pub fn add(&mut self) { //~ broken-invariant
                let right = «std::ptr::null_mut()¦leaf()»;
                self.root = Box::into_raw(Box::new(Expr::Sum { left: self.root, right }));
            }
        }
        impl Drop for Tree { fn drop(&mut self) { destroy(unsafe { Box::from_raw(self.root) }); } }",
    );
}

#[test]
fn a_program_with_no_structure_prints_no_source() {
    let run = Project::empty().file("input.c", "int main(void) {}").run(&["shapes", "input.c"]);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert!(run.stderr.contains("no linked structure"), "{}", run.stderr);
}
