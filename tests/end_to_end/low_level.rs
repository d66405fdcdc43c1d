//! Low-level uses of memory in structures of any size. `«faulty¦mended»` gives a program and its twin.

use crate::harness::{Project, twins};

const PRELUDE: &str = "#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
int __VERIFIER_nondet_int(void);
#define any() __VERIFIER_nondet_int()
static void *or_abort(void *block) { if (!block) abort(); return block; }
#define NEW(type) ((type *)or_abort(malloc(sizeof(type))))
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
fn nested_structs_are_copied_whole() {
    c("struct text { char *bytes; int length; };
    struct node { struct { int id; struct text name; } entry; struct { struct node *next; } links; };
    int main(void) {
        struct node *list = NULL;
        while (any()) {
            struct node *node = NEW(struct node);
            node->entry.name = (struct text){ NEW(char), 1 };
            node->links.next = list;
            list = node;
        }
        if (list && list->links.next) {
            struct text first = list->entry.name;
            list->entry.name = list->links.next->entry.name;
            list->links.next->entry.name = «list->entry.name¦first»;
        }
        while (list) {
            struct node copy = *list;
            free(list);
            free(copy.entry.name.bytes); //~ double-free
            list = copy.links.next;
        }
    }");
}

#[test]
fn pointers_to_fields_live_as_long_as_their_node() {
    c("struct node { int key, hits; struct node *next; };
    int main(void) {
        struct node *list = NULL, **end = &list;
        int spare = 0, *counter = &spare;
        while (any()) {
            *end = NEW(struct node);
            **end = (struct node){ any(), 0, NULL };
            end = &(*end)->next;
        }
        for (struct node *node = list; node; node = node->next)
            if (node->key == 7) counter = &node->hits;
        «¦*counter = 1;»
        while (list) { struct node *next = list->next; free(list); list = next; }
        «*counter = 1;¦» //~ use-after-free
    }");
}

#[test]
fn a_tag_says_which_view_of_a_union_holds() {
    c("struct value { struct value *next; enum { NUMBER, TEXT } tag; union { long number; char *text; }; };
    int main(void) {
        struct value *list = NULL;
        while (any()) {
            struct value *value = NEW(struct value);
            if (any()) *value = (struct value){ list, TEXT, .text = NEW(char) };
            else *value = (struct value){ list, NUMBER, .number = any() };
            list = value;
        }
        for (struct value *value = list; value; value = value->next)
            if (value->tag == TEXT && any()) {
                free(value->text);
                value->number = 1;
                «¦value->tag = NUMBER;»
            }
        while (list) {
            struct value *next = list->next;
            if (list->tag == TEXT) free(list->text); //~ invalid-free
            free(list);
            list = next;
        }
    }");
}

#[test]
fn a_pool_keeps_its_links_in_an_untagged_union() {
    c("union slot { union slot *next_free; struct { int x, y; } point; unsigned char bytes[8]; };
    int main(void) {
        union slot *pool = NULL;
        while (any()) {
            union slot *slot = pool;
            if (slot && any()) pool = slot->next_free; else slot = NEW(union slot);
            slot->point.x = slot->point.y = 0;
            if (slot->bytes[5]) return *(int *)NULL;
            slot->next_free = pool;
            «slot->point.x = slot->point.y = 1;¦»
            pool = slot;
        }
        while (pool) {
            union slot *next = pool->next_free; //~ out-of-bounds|null-deref
            free(pool);
            pool = next;
        }
    }");
}

#[test]
fn a_bit_field_says_what_a_node_owns() {
    c("struct node { struct node *next; char *name; unsigned seen : 1, owns : 1, depth : 6; };
    static char unnamed[1];
    int main(void) {
        struct node *list = NULL;
        while (any()) {
            struct node *node = NEW(struct node);
            node->next = list;
            node->seen = node->depth = 0;
            node->owns = any() != 0;
            node->name = node->owns ? NEW(char) : unnamed;
            list = node;
        }
        for (struct node *node = list; node; node = node->next) node->«owns¦seen» = 1;
        while (list) {
            struct node *next = list->next;
            if (list->owns) free(list->name); //~ invalid-free
            free(list);
            list = next;
        }
    }");
}

#[test]
fn links_survive_being_integers() {
    c("struct node { uintptr_t next; };
    int main(void) {
        uintptr_t list = 0;
        while (any()) {
            struct node *node = NEW(struct node);
            node->next = list;
            list = (uintptr_t)node;
        }
        while (list) {
            struct node *node = (struct node *)list;
            «free(node);¦»
            list = ((struct node *)list)->next; //~ use-after-free
            «¦free(node);»
        }
    }");
}

#[test]
fn a_link_carries_a_tag_in_its_low_bit() {
    c("struct node { uintptr_t next; long key; };
    static struct node *target(uintptr_t link) { return (struct node *)(link & ~(uintptr_t)1); }
    int main(void) {
        struct node *list = NULL;
        while (any()) {
            struct node *node = NEW(struct node);
            node->next = (uintptr_t)list;
            list = node;
        }
        for (struct node *node = list; node; node = target(node->next))
            if (any()) node->next |= 1;
        while (list) {
            struct node *next = «(struct node *)¦target»(list->next); //~ null-deref|uninit-read
            free(list); //~ invalid-free
            list = next;
        }
    }");
}

#[test]
fn memcpy_of_a_prefix_carries_only_its_links() {
    c("struct node { long key; struct node *next; char note[16]; };
    int main(void) {
        struct node *list = NULL;
        while (any()) {
            struct node header = { any(), list }, *node = NEW(struct node);
            memcpy(node, &header, offsetof(struct node, «next¦note»));
            list = node;
        }
        while (list) { //~ uninit-read
            struct node *next = list->next;
            free(list);
            list = next;
        }
    }");
}

#[test]
fn realloc_keeps_a_nodes_links_but_not_its_address() {
    c("struct node { struct node *next; char bytes[]; };
    int main(void) {
        struct node *list = NULL;
        while (any()) {
            struct node *node = or_abort(malloc(sizeof *node + 8));
            node->next = list;
            list = node;
        }
        for (struct node **link = &list; *link; link = &(*link)->next) { //~ use-after-free
            struct node *grown = realloc(*link, sizeof *grown + 32);
            if (!grown) break;
            grown->bytes[31] = 0;
            «¦*link = grown;»
        }
        while (list) { struct node *next = list->next; free(list); list = next; }
    }");
}

#[test]
fn a_flexible_array_is_filled_when_its_node_is_made() {
    c("struct node { struct node *next; size_t length; char text[]; };
    int main(void) {
        struct node *list = NULL;
        while (any()) {
            size_t length = (unsigned char)any();
            struct node *node = or_abort(malloc(sizeof *node + length «¦+ 1»));
            node->next = list;
            node->length = length;
            memset(node->text, 'x', length);
            node->text[length] = 0; //~ out-of-bounds
            list = node;
        }
        while (list) {
            struct node *next = list->next;
            free(list);
            list = next;
        }
    }");
}

#[test]
fn each_node_has_a_flexible_array_of_its_own_length() {
    c("struct node { struct node *next; size_t length; char text[]; };
    int main(void) {
        struct node *list = NULL;
        while (any()) {
            size_t length = (unsigned char)any();
            struct node *node = or_abort(malloc(sizeof *node + length «¦+ 1»));
            node->next = list;
            node->length = length;
            memset(node->text, 'x', length);
            list = node;
        }
        while (list) {
            struct node *next = list->next;
            list->text[list->length] = 0; //~ out-of-bounds
            free(list);
            list = next;
        }
    }");
}

#[test]
fn an_embedded_link_is_not_what_was_allocated() {
    c("struct link { struct link *next; };
    struct item { long key; struct link link; };
    int main(void) {
        struct link *list = NULL;
        while (any()) {
            struct item *item = NEW(struct item);
            item->link.next = list;
            list = &item->link;
        }
        while (list) {
            struct link *next = list->next;
            free(«list¦(char *)list - offsetof(struct item, link)»); //~ invalid-free
            list = next;
        }
    }");
}

#[test]
fn a_fixed_array_holds_list_heads() {
    c("struct node { struct node *next; unsigned key; };
    enum { BUCKETS = 8 };
    int main(void) {
        struct node *buckets[BUCKETS] = { 0 };
        while (any()) {
            struct node *node = NEW(struct node); //~ memory-leak
            node->key = any();
            node->next = buckets[node->key % BUCKETS];
            buckets[node->key % BUCKETS] = node;
        }
        for (int index = «1¦0»; index < BUCKETS; index++)
            while (buckets[index]) {
                struct node *node = buckets[index];
                buckets[index] = node->next;
                free(node);
            }
    }");
}

#[test]
fn a_rust_enum_says_what_a_node_owns() {
    rust(
        "enum Cell { End, Number(u64, *mut Cell), Boxed { value: *mut u8, next: *mut Cell } }
        fn raw<T>(value: T) -> *mut T { Box::into_raw(Box::new(value)) }
        pub struct List(*mut Cell);
        impl List {
            pub fn new() -> List { List(raw(Cell::End)) }
            pub fn push(&mut self, value: u8) { self.0 = raw(Cell::Boxed { value: raw(value), next: self.0 }) }
            pub fn unbox_first(&mut self) { unsafe {
                if let Cell::Boxed { value, next } = *self.0 {
                    let number = *Box::from_raw(value); //~ use-after-free
                    «¦*self.0 = Cell::Number(number as u64, next);»
                }
            } }
        }
        impl Drop for List {
            fn drop(&mut self) { unsafe { loop {
                self.0 = match *Box::from_raw(self.0) {
                    Cell::End => return,
                    Cell::Number(_, next) => next,
                    Cell::Boxed { value, next } => { drop(Box::from_raw(value)); next } //~ double-free
                }
            } } }
        }",
    );
}

#[test]
fn a_rust_link_carries_a_tag_in_its_low_bit() {
    rust(
        "struct Node { next: usize, _key: u64 }
        pub struct List(*mut Node);
        impl List {
            pub fn new() -> List { List(std::ptr::null_mut()) }
            pub fn push(&mut self, _key: u64, is_marked: bool) {
                let next = self.0 as usize | is_marked as usize;
                self.0 = Box::into_raw(Box::new(Node { next, _key }));
            }
        }
        impl Drop for List {
            fn drop(&mut self) {
                while !self.0.is_null() {
                    let node = unsafe { Box::from_raw(self.0) }; //~ null-deref|invalid-value
                    self.0 = (node.next «¦& !1») as *mut Node; //~ null-deref|invalid-free|uninit-read
                }
            }
        }",
    );
}

#[test]
fn a_rust_node_is_freed_with_the_layout_that_it_was_given() {
    rust(
        "use std::alloc::{alloc, dealloc, handle_alloc_error, Layout};
        #[repr(C)] struct Header { next: *mut Header }
        #[repr(C)] struct Chunk { header: Header, bytes: [u8; 24] }
        pub struct Arena(*mut Header);
        impl Arena {
            pub fn new() -> Arena { Arena(std::ptr::null_mut()) }
            pub fn grow(&mut self) { unsafe {
                let header = alloc(Layout::new::<Chunk>()).cast::<Header>();
                if header.is_null() { handle_alloc_error(Layout::new::<Chunk>()) }
                header.write(Header { next: self.0 });
                self.0 = header;
            } }
        }
        impl Drop for Arena {
            fn drop(&mut self) { unsafe {
                while !self.0.is_null() {
                    let next = (*self.0).next;
                    dealloc(self.0.cast(), Layout::new::<«Header¦Chunk»>()); //~ mismatched-free
                    self.0 = next;
                }
            } }
        }",
    );
}
