//! Programs whose safety rests on more than the links of their structures.

use crate::harness::{Project, Report, twins};

const PRELUDE: &str = "#include <stdlib.h>
int __VERIFIER_nondet_int(void);
#define ANY __VERIFIER_nondet_int()
static void *make(size_t size) {
    void *block = calloc(1, size); //~ memory-leak
    if (!block) abort();
    return block;
}
";

fn programs(source: &str) -> [Project; 2] {
    twins(&format!("{PRELUDE}{source}")).map(|source| Project::c(&source))
}

/// Gives the report of the mended twin.
#[track_caller]
fn assert_twins(source: &str) -> Report {
    let [faulty, mended] = programs(source);
    faulty.assert_as_marked();
    mended.assert_as_marked()
}

#[test]
fn a_program_with_finitely_many_runs_is_proved_by_trying_them_all() {
    assert_twins(
        "struct item { struct item *next; int square; };
        int main(void) {
            struct item *list = NULL;
            for (int i = 0; i < «7¦6» && ANY; i++) {
                struct item *item = make(sizeof *item);
                *item = (struct item){ list, i * i };
                list = item;
            }
            while (list) {
                struct item *item = list;
                list = item->next;
                if (item->square < 30) free(item);
            }
        }",
    );
}

#[test]
fn a_list_keeps_the_order_of_its_tags() {
    assert_twins(
        "enum kind { BODY, FOOTER, END };
        struct part { struct part *next; enum kind kind; };
        static struct part *push(struct part *next, enum kind kind) {
            struct part *part = make(sizeof *part);
            *part = (struct part){ next, kind };
            return part;
        }
        int main(void) {
            struct part *list = push(push(NULL, END), FOOTER);
            while (ANY) list = push(list, «ANY ? BODY : FOOTER¦BODY»);
            while (list->kind != FOOTER) {
                struct part *part = list;
                list = part->next;
                free(part);
            }
            free(list->next);
            free(list);
        }",
    );
}

const DEPTHS: &str = "struct frame { struct frame *below; int depth; };
    static int depth(struct frame *frame) { return frame ? frame->depth : 0; }
    int main(void) {
        struct frame *top = NULL;
        while (ANY) {
            struct frame *frame = make(sizeof *frame);
            *frame = (struct frame){ top, depth(top) + 1 };
            top = frame;
        }
        while (depth(top) > «1¦0») {
            struct frame *frame = top;
            top = frame->below;
            free(frame);
        }
    }";

#[test]
fn a_proof_that_needs_the_sign_of_a_field_assumes_no_overflow_and_says_so() {
    let report = assert_twins(DEPTHS);
    let assumptions = &report.function("main").assumptions;
    assert!(assumptions.iter().any(|text| text.contains("do not overflow")), "{assumptions:?}");
}

#[test]
fn overflow_is_not_assumed_away_where_it_is_defined() {
    let [_, mended] = programs(DEPTHS);
    assert_eq!(mended.report(&["--", "-fwrapv"]).verdict, "unproved");
}

const SEARCH_TREE: &str = "struct node { struct node *left, *right, *parent; int key; };
    NIL_IS
    static void insert(struct node **root, int key) {
        struct node *parent = NIL, *node = *root;
        while (node != NIL) {
            parent = node;
            node = key < node->key ? node->left : node->right;
        }
        node = make(sizeof *node);
        *node = (struct node){ NIL, NIL, parent, key };
        if (parent == NIL) *root = node;
        else if (key «<=¦<» parent->key) parent->left = node;
        else parent->right = node;
    }
    static void clear(struct node *node) {
        if (node == NIL) return;
        clear(node->left);
        clear(node->right);
        free(node);
    }
    int main(void) {
        struct node *root = NIL;
        while (ANY) insert(&root, ANY);
        clear(root);
    }";

#[test]
fn a_key_that_is_compared_again_picks_the_same_link() {
    assert_twins(&SEARCH_TREE.replace("NIL_IS", "\n#define NIL NULL\n"));
}

#[test]
fn the_leaves_of_a_tree_may_point_to_a_static_sentinel() {
    assert_twins(&SEARCH_TREE.replace("NIL_IS", "static struct node nil;\n#define NIL (&nil)\n"));
}

#[test]
fn functions_that_call_each_other_share_their_summaries() {
    assert_twins(
        "struct node { struct node *child, *sibling; };
        static struct node *any_forest(void);
        static struct node *any_tree(void) {
            struct node *node = make(sizeof *node);
            if (ANY) node->child = any_forest();
            return node;
        }
        static struct node *any_forest(void) {
            struct node *first = any_tree();
            if (ANY) first->sibling = any_forest();
            return first;
        }
        static void free_forest(struct node *first);
        static void free_tree(struct node *node) {
            free_forest(node->child);
            free(node);
        }
        static void free_forest(struct node *first) {
            if (!first) return;
            «free_tree(first)¦free_forest(first->sibling)»;
            «free_forest(first->sibling)¦free_tree(first)»; //~ use-after-free
        }
        int main(void) { free_forest(any_forest()); }",
    );
}

#[test]
fn a_recursion_may_be_given_links_of_its_callers_to_fill() {
    assert_twins(
        "struct node { struct node *left, *right; int key; };
        static void split(struct node *node, int key, struct node **low, struct node **high) {
            if (!node) {
                *low = *high = NULL;
            } else if (node->key < key) {
                split(node->right, key, &node->«left¦right», high);
                *low = node;
            } else {
                split(node->left, key, low, &node->left);
                *high = node;
            }
        }
        static void clear(struct node *node) {
            if (!node) return;
            clear(node->left); //~ use-after-free
            clear(node->right);
            free(node);
        }
        int main(void) {
            struct node *root = NULL;
            while (ANY) {
                struct node *node = make(sizeof *node);
                node->key = ANY;
                split(root, node->key, &node->left, &node->right);
                root = node;
            }
            clear(root);
        }",
    );
}

#[test]
fn the_heads_of_rings_may_be_embedded_in_the_blocks_of_a_list() {
    assert_twins(
        "struct hook { struct hook *next, *prev; };
        struct group { struct hook link, items; };
        struct item { long value; struct hook link; };
        #define ITEM(hook) ((struct item *)((char *)(hook) - sizeof(long)))
        static void start(struct hook *head) { head->next = head->prev = head; }
        static void append(struct hook *head, struct hook *hook) {
            *hook = (struct hook){ head, head->prev };
            head->prev->next = hook;
            head->prev = hook;
        }
        int main(void) {
            struct hook groups;
            start(&groups);
            while (ANY) {
                struct group *group = make(sizeof *group);
                start(&group->items);
                while (ANY) {
                    struct item *item = make(sizeof *item);
                    item->value = 1;
                    append(&group->items, &item->link);
                }
                append(&groups, &group->link);
            }
            for (struct hook *at = groups.next; at != &groups;) {
                struct group *group = (struct group *)at;
                at = at->next;
                for (struct hook *hook = group->items.next; hook != «group->items.prev¦&group->items»;) {
                    struct item *item = ITEM(hook);
                    hook = hook->next;
                    free(item);
                }
                free(group);
            }
        }",
    );
}

#[test]
fn a_technique_that_is_switched_off_hides_no_fault() {
    let [faulty, _] = programs(DEPTHS);
    for technique in ["clumping", "guided-join", "decomposition"] {
        faulty.assert_as_marked_with(&["--without", technique]);
    }
}

#[test]
fn stats_show_what_each_root_took() {
    let [_, mended] = programs(DEPTHS);
    let stderr = mended.run(&["--stats"]).stderr;
    let line = stderr.lines().find(|line| line.trim_start().starts_with("Stats main:"));
    let names = line.unwrap().split_whitespace().filter_map(|word| Some(word.split_once('=')?.0));
    assert_eq!(Vec::from_iter(names), ["disjuncts", "iterations", "steps", "attempts", "time"]);
}
