//! Arrays of unknown size. `«faulty¦mended»` gives a program and its twin.

use crate::harness::{Project, twins};

const PRELUDE: &str = "#include <stdlib.h>
#include <string.h>
int __VERIFIER_nondet_int(void);
#define any() __VERIFIER_nondet_int()
static void *or_abort(void *block) { if (!block) abort(); return block; }
";

#[track_caller]
fn assert_twins(projects: [Project; 2]) {
    assert_eq!(projects.map(|project| project.assert_as_marked().verdict), ["faulty", "proved"]);
}

#[track_caller]
fn c(source: &str) {
    assert_twins(twins(source).map(|source| Project::c(&format!("{PRELUDE}{source}"))));
}

#[track_caller]
fn rust(source: &str) {
    assert_twins(twins(source).map(|source| Project::library(&source)));
}

#[test]
fn numbers_are_sorted_searched_and_walked() {
    c("int main(void) {
        int n = 1 + (any() & 1023), *a = or_abort(malloc(n * sizeof *a));
        for (int i = 0; i < n; i++) a[i] = any();
        for (int i = 1; i < n; i++) {
            int x = a[i], j = i - 1;
            for (; j >= 0 && a[j] > x; j--) a[j + 1] = a[j];
            a[j + 1] = x;
        }
        int low = 0, high = n, key = any(), seen = 0;
        while (low «<=¦<» high) {
            int middle = low + (high - low) / 2;
            if (a[middle] < key) low = middle + 1; //~ out-of-bounds
            else high = middle«- 1¦»;
        }
        for (int *p = a; p != a + n; p++) if (*p) seen = 1;
        free(a);
        return seen;
    }");
}

#[test]
fn records_that_own_blocks_are_swapped_and_freed_backwards() {
    c("struct record { int id; int *value; };
    int main(void) {
        int n = 1 + (any() & 1023), i;
        struct record *a = or_abort(malloc(n * sizeof *a));
        for (i = 0; i < n; i++) {
            a[i].value = malloc(sizeof(int));
            if (!a[i].value) goto out;
            *a[i].value = any();
            a[i].id = i;
        }
        for (int k = 0; k + 1 < n; k++)
            if (*a[k].value > *a[k + 1].value) {
                struct record held = a[k];
                a[k] = a[k + 1];
                a[k + 1] = «a[k]¦held»;
            }
    out:
        while (i--) free(a[i].value); //~ double-free
        free(a);
    }");
}

#[test]
fn a_stack_of_strings_lies_between_other_fields() {
    c("struct stack { int top; char *items[100]; int is_long; };
    int main(void) {
        struct stack *s = or_abort(malloc(sizeof *s));
        s->top = s->is_long = 0;
        while (any()) {
            if (any() && s->top < 100) s->items[s->top++] = or_abort(strdup(any() ? \"hello\" : \"a\"));
            else if (s->top > 0) {
                char *text = s->items[«s->top - 1¦--s->top»];
                s->is_long = strlen(text) > 3;
                free(text);
                «break;¦»
            }
        }
        while (s->top) free(s->items[--s->top]); //~ double-free
        free(s);
    }");
}

#[test]
fn a_table_of_buckets_grows() {
    c("struct entry { struct entry *next; unsigned key; };
    struct table { struct entry **buckets; size_t size; };
    static void grow(struct table *t) {
        size_t size = t->size * 2;
        struct entry **buckets = or_abort(calloc(size, sizeof *buckets));
        for (size_t i = 0; i < t->size; i++)
            for (struct entry *e = t->buckets[i], *next; e; e = next) {
                next = e->next;
                size_t home = e->key % size;
                e->next = buckets[home];
                buckets[home] = e;
            }
        free(t->buckets);
        *t = (struct table){ buckets, size };
    }
    int main(void) {
        struct table t = { or_abort(calloc(2, sizeof *t.buckets)), 2 };
        while (any()) {
            unsigned key = any();
            if (t.size < 4096 && any()) grow(&t);
            struct entry **slot = &t.buckets[key & (t.size«¦ - 1»)];
            while (*slot && (*slot)->key != key) slot = &(*slot)->next; //~ out-of-bounds
            struct entry *e = *slot;
            if (e) { *slot = e->next; free(e); continue; }
            *slot = or_abort(malloc(sizeof *e));
            **slot = (struct entry){ 0, key };
        }
        for (size_t i = 0; i < t.size; i++)
            for (struct entry *e; (e = t.buckets[i]); free(e)) t.buckets[i] = e->next;
        free(t.buckets);
    }");
}

#[test]
fn each_node_of_a_list_has_a_growing_string() {
    c("struct text { struct text *next; char *bytes; size_t length, capacity; };
    static void add(struct text *t, char c) {
        if (t->length «¦+ 1» >= t->capacity) {
            if (t->capacity > 100000) return;
            t->bytes = or_abort(realloc(t->bytes, t->capacity *= 2));
        }
        t->bytes[t->length++] = c;
        t->bytes[t->length] = 0; //~ out-of-bounds
    }
    int main(void) {
        struct text *list = 0;
        while (any()) {
            struct text *t = or_abort(malloc(sizeof *t));
            *t = (struct text){ list, or_abort(malloc(4)), 0, 4 };
            t->bytes[0] = 0;
            for (list = t; t; t = t->next) if (any()) add(t, any());
        }
        for (struct text *t; (t = list); free(t)) {
            list = t->next;
            free(strcpy(or_abort(malloc(strlen(t->bytes) + 1)), t->bytes));
            free(t->bytes);
        }
    }");
}

#[test]
fn a_name_is_copied_into_a_node_before_its_link_is_set() {
    c("struct node { char name[32]; struct node *next; };
    int main(void) {
        struct node *list = 0;
        while (any()) {
            char word[64];
            int length = 0;
            while (length < 63 && any()) word[length++] = 'a';
            word[length] = 0;
            struct node *node = or_abort(calloc(1, sizeof *node));
            strncpy(node->name, word, «63¦31»); //~ out-of-bounds
            node->next = list;
            list = node;
        }
        int found = 0;
        for (struct node *node; (node = list); free(node)) {
            list = node->next;
            if (!strcmp(node->name, \"aa\")) found = 1;
        }
        return found;
    }");
}

#[test]
fn an_arena_keeps_raw_pointers_in_a_vec() {
    rust(
        "pub struct Node { value: u64 }
        pub struct Arena { nodes: Vec<*mut Node> }
        fn node(value: u64) -> *mut Node { Box::into_raw(Box::new(Node { value })) }
        impl Arena {
            pub fn new() -> Arena { Arena { nodes: Vec::new() } }
            pub fn push(&mut self, value: u64) { self.nodes.push(node(value)) }
            pub fn pop(&mut self) -> Option<u64> {
                Some(unsafe { Box::from_raw(self.nodes.pop()?) }.value)
            }
            pub fn insert(&mut self, at: usize, value: u64) { self.nodes.insert(at, node(value)) }
            pub fn remove(&mut self, at: usize) {
                drop(unsafe { Box::from_raw(«self.nodes[at]¦self.nodes.remove(at)») }) //~ double-free
            }
            pub fn get(&self, at: usize) -> u64 { unsafe { (*self.nodes[at]).value } }
        }
        impl Drop for Arena {
            fn drop(&mut self) {
                for &node in &self.nodes { drop(unsafe { Box::from_raw(node) }) } //~ double-free
            }
        }",
    );
}

#[test]
fn unchecked_indices_rely_on_a_vec_of_boxes() {
    rust(
        "pub struct Pool<T> { items: Vec<Box<T>> }
        impl<T> Pool<T> {
            pub fn new() -> Self { Pool { items: Vec::new() } }
            pub fn push(&mut self, item: T) { self.items.push(Box::new(item)) }
            pub fn take(&mut self, at: usize) -> T { *self.items.swap_remove(at) }
            pub fn clear(&mut self) { self.items.clear() }
            pub fn get(&self, at: usize) -> Option<&T> {
                if at «>¦>=» self.items.len() { return None }
                Some(unsafe { self.items.get_unchecked(at) }) //~ out-of-bounds
            }
        }",
    );
}

/// A proof is given any text at once, as a fill, and must not take its bytes to be alike.
#[test]
fn the_bytes_of_an_argument_may_differ() {
    rust(
        "pub fn spread(text: &str, numbers: &[u32]) -> u8 {
        let (bytes, table) = (text.as_bytes(), [0u8; 4]);
        if bytes.len() < 2 || numbers.len() < 2 { return 0 }
        let differ = bytes[0] != bytes[1] && numbers[0] != numbers[1];
        unsafe { *table.get_unchecked(if differ { «4¦3» } else { 0 }) } //~ out-of-bounds
    }",
    );
}

#[test]
fn a_formatted_number_needs_room_for_its_digits() {
    c("#include <stdio.h>
    int main(void) {
        char *text = or_abort(malloc(«13¦14»));
        sprintf(text, \"n=%d\", any()); //~ out-of-bounds
        free(text);
    }");
}

#[test]
fn a_run_gets_past_the_signatures_of_a_format() {
    rust(
        "pub fn width(file: &[u8]) -> u8 {
        if file.len() < 40 || file[0] != 0x53 || file[1] != 0x80 || file[2] != 0xf6 { return 0 }
        if u32::from_be_bytes([file[20], file[21], file[22], file[23]]) != 0x5049_4354 { return 0 }
        unsafe { *file.get_unchecked(file.len() - «0¦1») } //~ out-of-bounds
    }",
    );
}

#[test]
fn a_search_of_unsorted_items_may_give_any_index() {
    let source = "
        pub fn next_above(items: &[u8], key: u8) -> u8 {
            let (Ok(at) | Err(at)) = items.binary_search(&key);
            «¦if at == items.len() { return 0 }»
            unsafe { *items.get_unchecked(at) } //~ out-of-bounds
        }";
    twins(source).iter().for_each(|twin| _ = Project::library(twin).assert_as_marked());
}
