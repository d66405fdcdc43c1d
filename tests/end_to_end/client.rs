//! The most general client: what it does with a type, and what it declines to call proved.

use crate::harness::{Project, Report};

/// A stack of boxed nodes. `extra` follows it, and `public` goes before each item of its API.
fn stack(public: &str, extra: &str) -> String {
    let source = "
        use std::ptr::null_mut;
        struct Node<T> { value: T, next: *mut Node<T> }
        PUB struct Stack<T> { top: *mut Node<T> }
        impl<T> Stack<T> {
            PUB fn new() -> Self { Stack { top: null_mut() } }
            PUB fn push(&mut self, value: T) {
                self.top = Box::into_raw(Box::new(Node { value, next: self.top }));
            }
            PUB fn pop(&mut self) -> Option<T> {
                if self.top.is_null() { return None; }
                let node = unsafe { Box::from_raw(self.top) }; POP
                self.top = node.next; POP
                Some(node.value)
            }
        }
        impl<T> Drop for Stack<T> {
            fn drop(&mut self) { while self.pop().is_some() {} }
        }
    ";
    // `IN POP` says that the fault in `extra` shows when the stack is next popped.
    let marker = if extra.contains("IN POP") { "//~ use-after-free|double-free" } else { "" };
    source.replace("PUB", public).replace("POP", marker) + extra
}

#[track_caller]
fn check_stack(extra: &str) -> Report {
    Project::library(&stack("pub", extra)).assert_as_marked()
}

#[track_caller]
fn check(source: &str) -> Report {
    Project::library(source).assert_as_marked()
}

/// The function is unproved, for a reason with these words, and no fault is claimed.
#[track_caller]
fn check_unproved(source: &str, function: &str, words: &str) -> Report {
    let report = Project::library(source).report(&[]);
    report.assert_unproved(function, words);
    report
}

fn story(report: &Report) -> Vec<&str> {
    report.confirmed().flat_map(|finding| &finding.trace).map(|step| &*step.message).collect()
}

#[test]
fn lists_what_holds_or_reaches_unsafe_code_or_writes_its_fields() {
    let report = check_stack(
        "impl<T> Stack<T> {
            pub fn is_empty(&self) -> bool { self.top.is_null() }
            pub fn discard(&mut self) { let _ = (|| self.pop())(); }
        }
        pub fn unrelated() -> u8 { 1 }",
    );
    let listed = ["new", "push", "pop"].map(|name| format!("Stack::<T>::{name}"));
    assert_eq!(report.names()[..3], listed);
    assert_eq!(report.names()[3..], ["<Stack<T> as Drop>::drop", "Stack::<T>::discard"]);
}

#[test]
fn a_fault_is_told_as_safe_calls() {
    let report = check_stack(
        "impl<T> Stack<T> { // IN POP
            pub fn free_top(&mut self) {
                if !self.top.is_null() { drop(unsafe { Box::from_raw(self.top) }) }
            }
        }",
    );
    let story = story(&report);
    for line in ["let mut stack = Stack::new();", "stack.push(Box::new(0));", "stack.free_top();"] {
        assert!(story.contains(&line), "{story:?}");
    }
}

#[test]
fn a_result_lives_as_long_as_its_signature_says() {
    let peek = |lifetimes: &str, marker: &str| {
        format!(
            "impl<T> Stack<T> {{
                pub fn peek{lifetimes} T> {{ {marker}
                    unsafe {{ self.top.as_ref() }}.map(|node| &node.value)
                }}
            }}"
        )
    };
    check_stack(&peek("<'a, 'b: 'a>(&'b self) -> Option<&'a", ""));
    check_stack(&peek("<'a>(&self) -> Option<&'a", "//~ use-after-free"));
}

#[test]
fn a_result_does_not_keep_an_unrelated_argument_alive() {
    let either = |lifetime: &str, marker: &str| {
        format!(
            "impl<T> Stack<T> {{
                pub fn top_or<'a>(&'a self, other: &{lifetime} T) -> &'a T {{ {marker}
                    unsafe {{ self.top.as_ref().map_or(&*(other as *const T), |node| &node.value) }}
                }}
            }}"
        )
    };
    check_stack(&either("'a", ""));
    check_stack(&either("", "//~ use-after-scope"));
}

#[test]
fn shared_methods_run_while_a_result_is_borrowed() {
    let slot = |receiver: &str, marker: &str| {
        format!(
            "pub struct Slot(std::cell::Cell<*mut u8>);
            impl Slot {{
                pub fn new() -> Slot {{ Slot(std::cell::Cell::new(Box::into_raw(Box::new(0)))) }}
                pub fn get(&self) -> &u8 {{ unsafe {{ &*self.0.get() }} }} {marker}
                pub fn renew({receiver}) {{
                    drop(unsafe {{ Box::from_raw(self.0.replace(Box::into_raw(Box::new(0)))) }})
                }}
            }}
            impl Drop for Slot {{
                fn drop(&mut self) {{ drop(unsafe {{ Box::from_raw(self.0.get()) }}) }}
            }}"
        )
    };
    check(&slot("&mut self", ""));
    check(&slot("&self", "//~ use-after-free"));
}

#[test]
fn an_item_is_kept_while_its_iterator_goes_on() {
    let cursor = |lifetime: &str, marker: &str| {
        format!(
            "pub struct Cursor<'a, T>(&'a mut Stack<T>);
            impl<T> Stack<T> {{ pub fn cursor(&mut self) -> Cursor<'_, T> {{ Cursor(self) }} }}
            impl<'a, T> Cursor<'a, T> {{
                pub fn current(&mut self) -> Option<&{lifetime} mut T> {{ {marker}
                    unsafe {{ self.0.top.as_mut() }}.map(|node| &mut node.value)
                }}
                pub fn remove(&mut self) {{ self.0.pop(); }}
            }}"
        )
    };
    check_stack(&cursor("", ""));
    check_stack(&cursor("'a", "//~ use-after-free"));
}

#[test]
fn a_guard_may_be_forgotten() {
    let guard = |while_open: &str| {
        format!(
            "pub struct Taken<'a, T>(&'a mut Stack<T>, *mut Node<T>);
            impl<T> Stack<T> {{
                pub fn take(&mut self) -> Option<Taken<'_, T>> {{
                    if self.top.is_null() {{ return None; }}
                    let node = unsafe {{ Box::from_raw(self.top) }};
                    let rest = node.next;
                    let _value = node.value;
                    {while_open}
                    Some(Taken(self, rest))
                }}
            }}
            impl<T> Drop for Taken<'_, T> {{ fn drop(&mut self) {{ self.0.top = self.1 }} }}"
        )
    };
    check_stack(&guard("self.top = rest;"));
    let report = check_stack(&guard("// IN POP"));
    assert!(story(&report).iter().any(|line| line.contains("forget") || line.contains("panics")));
}

#[test]
fn a_value_is_moved() {
    let counter = |place: &str, marker: &str| {
        format!(
            "pub struct Counter {{ inline: u8, boxed: Vec<u8>, at: *const u8 }}
            impl Counter {{
                pub fn new() -> Counter {{ Counter {{ inline: 0, boxed: vec![0], at: std::ptr::null() }} }}
                pub fn aim(&mut self) {{ self.at = {place}; }}
                pub fn get(&self) -> u8 {{ if self.at.is_null() {{ 0 }} else {{ unsafe {{ *self.at }} }} }} {marker}
            }}"
        )
    };
    check(&counter("self.boxed.as_ptr()", ""));
    check(&counter("&self.inline", "//~ use-after-scope"));
}

#[test]
fn the_client_goes_on_after_a_panic() {
    let update = |before: &str| {
        format!(
            "impl<T> Stack<T> {{
                pub fn update(&mut self, f: impl FnOnce(T) -> T) {{
                    let top = self.top;
                    if top.is_null() {{ return; }}
                    let Node {{ value, next }} = *unsafe {{ Box::from_raw(top) }};
                    {before}
                    let value = f(value);
                    self.top = Box::into_raw(Box::new(Node {{ value, next }}));
                }}
            }}"
        )
    };
    check_stack(&update("self.top = next;"));
    check_stack(&update("// IN POP"));
}

#[test]
fn a_second_value_is_used_again_after_the_call() {
    let steal = |tidy: &str| {
        format!(
            "pub fn steal<T>(to: &mut Stack<T>, from: &mut Stack<T>) {{
                if to.top.is_null() {{
                    to.top = from.top;
                    {tidy}
                }}
            }}"
        )
    };
    check_stack(&steal("from.top = null_mut();"));
    check_stack(&steal("// IN POP"));
}

#[test]
fn a_value_that_a_method_returns_is_used_like_any_other() {
    let split = |flag: &str, marker: &str| {
        format!(
            "pub struct Maybe {{ present: bool, value: *mut u8 }}
            impl Maybe {{
                pub fn none() -> Maybe {{ Maybe {{ present: false, value: std::ptr::null_mut() }} }}
                pub fn sibling(&self) -> Option<Maybe> {{
                    Some(Maybe {{ present: {flag}, value: std::ptr::null_mut() }})
                }}
                pub fn get(&self) -> u8 {{ if self.present {{ unsafe {{ *self.value }} }} else {{ 0 }} }} {marker}
            }}"
        )
    };
    check(&split("false", ""));
    check(&split("true", "//~ null-deref"));
}

#[test]
fn public_fields_and_mutable_results_are_written() {
    let table = |index: &str, extra: &str, marker: &str| {
        format!(
            "pub struct Table {{ cells: [u8; 4], {index}: usize }}
            impl Table {{
                pub fn new() -> Table {{ Table {{ cells: [0; 4], index: 3 }} }}
                pub fn get(&self) -> u8 {{ unsafe {{ *self.cells.as_ptr().add(self.index) }} }} {marker}
                {extra}
            }}"
        )
    };
    let lend = "pub fn index(&mut self) -> &mut usize { &mut self.index }";
    check(&table("index", "", ""));
    check(&table("pub index", "", "//~ out-of-bounds"));
    check(&table("index", lend, "//~ out-of-bounds"));
}

#[test]
fn code_that_depends_on_a_size_also_gets_a_zero_sized_type() {
    let first = |guard: &str, marker: &str| {
        format!(
            "pub fn first_byte<T>(value: T) -> bool {{
                let value = Box::new(value);
                if size_of::<T>() {guard} {{ return false; }}
                let byte = (&raw const *value).cast::<std::mem::MaybeUninit<u8>>();
                std::hint::black_box(unsafe {{ *byte }}); {marker}
                true
            }}"
        )
    };
    check(&first("== 0", ""));
    check(&first("> 64", "//~ out-of-bounds|null-deref"));
}

#[test]
fn a_method_for_copy_types_or_for_one_type_is_called() {
    for header in ["impl<T: Copy> Stack<T>", "impl Stack<u8>"] {
        let top = |test: &str, marker: &str| {
            format!(
                "{header} {{
                    pub fn touch(&self) {{ if {test} {{ let _copy = unsafe {{ (*self.top).value }}; }} }} {marker}
                }}"
            )
        };
        check_stack(&top("!self.top.is_null()", ""));
        check_stack(&top("true", "//~ null-deref"));
    }
}

#[test]
fn a_private_helper_is_checked_only_as_it_is_called() {
    let helper = |visibility: &str, marker: &str| {
        format!(
            "impl<T> Stack<T> {{
                {visibility} fn first(&self) -> &T {{ unsafe {{ &(*self.top).value }} }} {marker}
                pub fn peek(&self) -> Option<&T> {{ (!self.top.is_null()).then(|| self.first()) }}
            }}"
        )
    };
    check_stack(&helper("", ""));
    check_stack(&helper("pub(crate)", "//~ null-deref"));
}

#[test]
fn a_list_in_a_binary_gets_the_verdicts_that_it_gets_in_a_library() {
    // Inline assembly keeps `main` from being analysed.
    let main = "fn main() {
        let mut stack = Stack::new();
        stack.push(1);
        unsafe { std::arch::asm!(\"\") };
        stack.pop();
    }";
    let in_module =
        |extra| format!("mod list {{ {} \n}} use list::Stack; {main}", stack("pub", extra));
    let beside_main = |extra| stack("", extra) + main;
    for source in [in_module(""), beside_main("")] {
        let report = Project::binary(&source).report(&[]);
        report.assert_unproved("main", "inline assembly");
        for name in ["Stack::<T>::push", "Stack::<T>::pop", "<Stack<T> as Drop>::drop"] {
            assert_eq!(report.function(name).verdict, "proved", "{report}");
        }
    }
    let fault = "impl<T> Stack<T> { // IN POP
        pub fn free_top(&mut self) {
            if !self.top.is_null() { drop(unsafe { Box::from_raw(self.top) }) }
        }
    }\n";
    Project::binary(&in_module(fault)).assert_as_marked();
    Project::binary(&beside_main(&fault.replace("pub ", ""))).assert_as_marked();
}

#[test]
fn a_main_that_reaches_into_the_list_takes_its_proofs_away() {
    let main = "fn main() {
        let mut stack = Stack::new();
        stack.push(1);
        unsafe { std::arch::asm!(\"\") };
        stack.top = 8 as *mut _;
    }";
    let report = Project::binary(&stack("", main)).report(&[]);
    report.assert_unproved("Stack::<T>::pop", "inline assembly");
}

#[test]
fn tests_are_roots_when_they_are_selected() {
    let test = "#[test] fn reads_freed() {
        let pointer = Box::into_raw(Box::new(1));
        drop(unsafe { Box::from_raw(pointer) });
        assert_eq!(unsafe { *pointer }, 1); //~ use-after-free
    }";
    let project = Project::library(&stack("pub", test));
    assert_eq!(project.report(&[]).verdict, "proved");
    let report = project.args(&["--all-targets"]).assert_as_marked();
    assert_eq!(report.names().iter().filter(|name| name.ends_with("::pop")).count(), 1, "{report}");
}

#[test]
fn functions_that_share_a_static_are_called_in_any_order() {
    let cache = |reset: &str, marker: &str| {
        format!(
            "static mut CACHE: *mut u8 = std::ptr::null_mut();
            pub fn fill() {{ unsafe {{ if CACHE.is_null() {{ CACHE = Box::into_raw(Box::new(1)) }} }} }}
            pub fn clear() {{ unsafe {{ if !CACHE.is_null() {{ drop(Box::from_raw(CACHE)); {reset} }} }} }} {marker}"
        )
    };
    check(&cache("CACHE = std::ptr::null_mut();", ""));
    check(&cache("", "//~ double-free|use-after-free"));
}

#[test]
fn a_static_that_values_share_is_unproved() {
    let source = "static mut OPEN: usize = 0;
        pub struct Handle(u8);
        impl Handle {
            pub fn new() -> Handle { unsafe { OPEN += 1 }; Handle(0) }
            pub fn get(&self) -> u8 { unsafe { *[0, self.0].as_ptr().add(OPEN) } }
        }";
    check_unproved(source, "Handle::get", "static `OPEN`");
}

#[test]
fn a_callback_that_could_re_enter_is_unproved() {
    let source = "pub struct Slot(std::cell::Cell<*mut u8>);
        impl Slot {
            pub fn new() -> Slot { Slot(std::cell::Cell::new(Box::into_raw(Box::new(0)))) }
            pub fn renew(&self) { drop(unsafe { Box::from_raw(self.0.replace(Box::into_raw(Box::new(0)))) }) }
            pub fn with(&self, f: impl FnOnce(&u8)) { f(unsafe { &*self.0.get() }) }
        }
        impl Drop for Slot { fn drop(&mut self) { drop(unsafe { Box::from_raw(self.0.get()) }) } }";
    let report = check_unproved(source, "Slot::with", "could call `Slot::renew`");
    assert!(
        report.function("Slot::renew").assumptions.iter().any(|text| text.contains("Slot::with"))
    );
}

#[test]
fn a_handle_that_can_be_copied_is_unproved() {
    let source = "#[derive(Clone, Copy)]
        pub struct Handle(*mut u8);
        impl Handle {
            pub fn new() -> Handle { Handle(Box::into_raw(Box::new(0))) }
            pub fn free(self) { drop(unsafe { Box::from_raw(self.0) }) }
        }";
    let report = Project::library(source).report(&[]);
    assert_ne!(report.function("Handle::free").verdict, "proved", "{report}");
}

#[test]
fn a_method_that_cannot_be_called_costs_only_what_it_calls() {
    let extra = "impl<T> Stack<T> {
        pub fn log(&self, _: &std::net::TcpStream) { self.first(); }
        fn first(&self) -> &T { unsafe { &(*self.top).value } }
    }";
    let report = check_unproved(&stack("pub", extra), "Stack::<T>::log", "TcpStream");
    assert_eq!(report.function("Stack::<T>::first").verdict, "unproved");
    let pop = report.function("Stack::<T>::pop");
    assert_eq!(pop.assumptions, ["`Stack::<T>::log` is not called"], "{report}");
}

#[test]
fn a_type_that_only_unsafe_code_makes_is_unproved() {
    let source = "pub unsafe fn read(pointer: *const u8) -> u8 { *pointer }
        unsafe fn dead(pointer: *const u8) -> u8 { *pointer }
        mod hidden { pub struct Raw(*const u8); impl Raw {
            pub unsafe fn new(pointer: *const u8) -> Raw { Raw(pointer) }
            pub fn get(&self) -> u8 { unsafe { *self.0 } }
        } }
        pub use hidden::Raw;";
    let report = check_unproved(source, "Raw::get", "no way was found");
    assert_eq!(report.names(), ["read", "Raw::new", "Raw::get"]);
    assert_eq!(report.function("read").verdict, "proved");
}

#[test]
fn an_enum_of_views_is_used_by_its_methods_and_taken_apart() {
    let entry = |in_method: &str, in_variant: &str| {
        format!(
            "pub enum Entry<'a, T> {{ Top(Top<'a, T>), Empty }}
            pub struct Top<'a, T>(&'a mut Stack<T>);
            impl<T> Stack<T> {{
                pub fn entry(&mut self) -> Entry<'_, T> {{
                    if self.top.is_null() {{ Entry::Empty }} else {{ Entry::Top(Top(self)) }}
                }}
            }}
            impl<T> Top<'_, T> {{
                pub fn get(&self) -> &T {{ unsafe {{ &(*self.0.top).value }} }} MARK
                pub fn remove({in_variant} self) {{ self.0.pop(); }}
            }}
            impl<T> Entry<'_, T> {{
                pub fn clear({in_method} self) {{ if let Entry::Top(top) = self {{ top.0.pop(); }} }}
            }}"
        )
    };
    check_stack(&entry("", "").replace("MARK", ""));
    check_stack(&entry("&mut", "").replace("MARK", "//~ null-deref"));
    check_stack(&entry("", "&mut").replace("MARK", "//~ null-deref"));
}

#[test]
fn an_item_of_a_hidden_iterator_is_kept_too() {
    let items = |step: &str, marker: &str| {
        format!(
            "impl<T> Stack<T> {{
                pub fn items(&mut self) -> impl Iterator<Item = &T> {{ {marker}
                    let mut next = self.top;
                    let mut is_first = true;
                    std::iter::from_fn(move || {{
                        if !std::mem::take(&mut is_first) {{ {step} }}
                        let node = unsafe {{ next.as_ref() }}?;
                        next = node.next;
                        Some(&node.value)
                    }})
                }}
            }}"
        )
    };
    check_stack(&items("", ""));
    check_stack(&items("self.pop();", "//~ use-after-free"));
}

#[test]
fn a_constant_that_no_constructor_makes_is_unproved() {
    let constant = |value| format!("impl<T> Stack<T> {{ pub const EMPTY: Self = {value}; }}");
    let source = stack("pub", &constant("Stack { top: 8 as *mut _ }"));
    check_unproved(&source, "Stack::<T>::pop", "Stack::<T>::EMPTY");
}

#[test]
fn a_value_made_from_another_is_used_after_that_is_gone() {
    let into_iter = |tidy: &str| {
        format!(
            "pub struct IntoIter<T>(Stack<T>);
            impl<T> IntoIterator for Stack<T> {{
                type Item = T;
                type IntoIter = IntoIter<T>;
                fn into_iter(mut self) -> IntoIter<T> {{
                    let top = self.top;
                    {tidy}
                    IntoIter(Stack {{ top }})
                }}
            }}
            impl<T> Iterator for IntoIter<T> {{
                type Item = T;
                fn next(&mut self) -> Option<T> {{ self.0.pop() }}
            }}"
        )
    };
    check_stack(&into_iter("self.top = null_mut();"));
    check_stack(&into_iter("// IN POP"));
}

#[test]
fn a_reference_that_borrows_nothing_takes_its_block_with_it() {
    let leak = |result: &str, marker: &str| {
        format!(
            "pub struct Owner(*mut u8);
            impl Owner {{
                pub fn new() -> Owner {{ Owner(Box::into_raw(Box::new(0))) }} {marker}
                pub fn leak<'a>(self) -> Option<&'a mut u8> {{
                    let _byte = unsafe {{ &mut *std::mem::ManuallyDrop::new(self).0 }};
                    {result}
                }}
            }}
            impl Drop for Owner {{ fn drop(&mut self) {{ drop(unsafe {{ Box::from_raw(self.0) }}) }} }}"
        )
    };
    check(&leak("Some(_byte)", ""));
    check(&leak("None", "//~ memory-leak"));
}

#[test]
fn each_value_of_a_pair_is_used() {
    let halves = |second: &str| {
        format!(
            "impl<T> Stack<T> {{
                pub fn halves(self) -> (Self, Self) {{
                    let second = Stack {{ top: {second}
                    }};
                    (self, second)
                }}
            }}"
        )
    };
    check_stack(&halves("null_mut()"));
    check_stack(&halves("self.top // IN POP"));
}

#[test]
fn what_a_neighbouring_type_does_to_the_fields_counts() {
    let wrapper = "pub struct Other(Table);
        impl Other {
            pub fn new() -> Other { Other(Table::new()) }
            pub fn set(&mut self) { self.0.index = INDEX }
            pub fn into_table(self) -> Table { self.0 }
        }";
    let view = "pub struct Other<'a>(&'a mut Table);
        impl<'a> Other<'a> {
            pub fn new(table: &'a mut Table) -> Self { Other(table) }
            pub fn set(&mut self) { self.0.index = INDEX }
        }";
    let table = "pub struct Table { cells: [u8; 4], index: usize }
        impl Table {
            pub fn new() -> Table { Table { cells: [0; 4], index: 0 } }
            pub fn get(&self) -> u8 { unsafe { *self.cells.as_ptr().add(self.index) } } MARK
        }\n";
    for other in [wrapper, view] {
        check(&(table.replace("MARK", "") + &other.replace("INDEX", "3")));
        check(&(table.replace("MARK", "//~ out-of-bounds") + &other.replace("INDEX", "400")));
    }
}

#[test]
fn a_type_with_only_public_fields_is_dropped_with_any_of_them() {
    let index = |index: &str, marker: &str| {
        format!(
            "pub struct Index(pub u8);
            impl Drop for Index {{
                fn drop(&mut self) {{ let _byte = unsafe {{ *[0u8; 4].as_ptr().add({index}) }}; }} {marker}
            }}
            pub fn harmless() {{ let _index = Index(0); }}"
        )
    };
    check(&index("self.0.min(3) as usize", ""));
    check(&index("self.0 as usize", "//~ out-of-bounds"));
}

#[test]
fn a_private_function_behind_an_exported_pointer_is_unproved() {
    let source = "fn get(index: usize) -> u8 { unsafe { *[0u8; 4].as_ptr().add(index) } }
        pub fn first() -> u8 { get(0) }
        pub const GET: fn(usize) -> u8 = get;";
    check_unproved(source, "get", "called by `GET`");
}

#[test]
fn a_callback_that_is_given_the_value_is_unproved() {
    let visitor = "pub trait Visitor<T> { fn visit(&mut self, stack: &mut Stack<T>); }";
    for (callback, call) in [
        ("impl FnOnce(&mut Self)", "f(self)"),
        ("&dyn Fn(&mut Self)", "f(self)"),
        ("&mut impl Visitor<T>", "f.visit(self)"),
    ] {
        let extra = format!(
            "{visitor} impl<T> Stack<T> {{
                pub fn with(&mut self, f: {callback}) {{
                    let top = self.top;
                    {call};
                    let _next = unsafe {{ top.as_ref() }}.map(|node| node.next);
                }}
            }}"
        );
        let report = Project::library(&stack("pub", &extra)).report(&[]);
        assert_ne!(report.function("Stack::<T>::with").verdict, "proved", "{report}");
    }
}

#[test]
fn a_sealed_trait_is_not_implemented_by_a_stranger() {
    let source = |seal: &str, marker: &str| {
        format!(
            "mod private {{ pub trait Sealed {{}} impl Sealed for super::Low {{}} }}
            pub struct Low;
            pub trait Side{seal} {{ fn index(&self) -> usize; }}
            impl Side for Low {{ fn index(&self) -> usize {{ 0 }} }}
            pub fn pick(side: impl Side) -> u8 {{ unsafe {{ *[0u8; 2].as_ptr().add(side.index()) }} }} {marker}"
        )
    };
    check(&source("", "//~ out-of-bounds"));
    let report = Project::library(&source(": private::Sealed", "")).report(&[]);
    assert_eq!(report.function("pick").verdict, "unproved", "{report}");
}

#[test]
fn a_copy_that_must_not_overlap_is_checked() {
    let shift = |to: u8, marker: &str| {
        format!(
            "pub fn shift(bytes: &mut [u8; 4]) {{
                let start = bytes.as_mut_ptr();
                unsafe {{ start.copy_to_nonoverlapping(start.add({to}), 2) }} {marker}
            }}"
        )
    };
    check(&shift(2, ""));
    check(&shift(1, "//~ invalid-value"));
}

#[test]
fn a_helper_is_unproved_if_a_caller_cannot_be_analysed() {
    let callers = [
        "pub fn a() -> u8 { unsafe { std::arch::asm!(\"\"); at_a(100) } }",
        "pub fn b() { std::thread::spawn(|| unsafe { at_b(100) }); }",
        "pub fn c(map: &std::collections::HashMap<u8, u8>) -> u8 { unsafe { at_c(map.len()) } }",
        "struct Guard; impl Drop for Guard { fn drop(&mut self) { unsafe { at_d(100) }; } }
        pub fn d() { let _shared = std::sync::OnceLock::from(Guard); }",
    ];
    let helper = |name: &str| {
        format!(
            "unsafe fn {name}(index: usize) -> u8 {{ unsafe {{ *[0u8; 4].as_ptr().add(index) }} }}
            pub fn first_{name}() -> u8 {{ unsafe {{ {name}(0) }} }}"
        )
    };
    let names = ["at_a", "at_b", "at_c", "at_d"];
    let source = names.map(helper).concat() + &helper("unshared") + &callers.concat();
    let report = Project::library(&source).report(&[]);
    names.iter().for_each(|name| report.assert_unproved(name, ""));
    assert_eq!(report.function("unshared").verdict, "proved", "{report}");

    let source = helper("at") + "pub async fn later() -> u8 { unsafe { at(100) } }";
    Project::library(&source).report(&[]).assert_unproved("at", "`later`");
}

#[test]
fn the_calls_that_trigger_a_fault_name_no_variable_with_a_keyword() {
    let source = "pub struct UnsafeRef(*const u8);
        impl UnsafeRef {
            pub fn new() -> UnsafeRef { UnsafeRef(std::ptr::null()) }
            pub fn get(&self) -> u8 { unsafe { *self.0 } }
        }";
    let run = Project::library(source).run(&[]);
    assert!(run.stderr.contains("let mut value = UnsafeRef::new();"), "{}", run.stderr);
}

#[test]
fn types_that_make_ever_new_instances_of_each_other_are_followed_only_so_far() {
    let source = "use std::marker::PhantomData;
        pub struct Owner(*mut u8);
        pub struct View<'a, T>(*mut u8, PhantomData<&'a T>);
        impl Owner {
            pub fn new() -> Self { Owner(Box::into_raw(Box::new(0))) }
            pub fn view(&self) -> View<'_, u8> { View(self.0, PhantomData) }
        }
        impl Drop for Owner {
            fn drop(&mut self) { drop(unsafe { Box::from_raw(self.0) }) }
        }
        impl<'a, T> View<'a, T> {
            pub fn get(&self) -> u8 { unsafe { *self.0 } }
            pub fn flip<U>(&mut self) -> Other<'_, U> { Other(self.0, PhantomData) }
        }
        pub struct Other<'a, T>(*mut u8, PhantomData<&'a T>);
        impl<T> Other<'_, T> {
            pub fn flip<U>(&mut self) -> View<'_, U> { View(self.0, PhantomData) }
            pub fn flop<U>(&mut self) -> View<'_, U> { View(self.0, PhantomData) }
        }";
    let report = Project::library(source).report(&[]);
    report.assert_unproved("Other::<T>::flip", "its types have no end");
    assert_eq!(report.function("Owner::new").verdict, "proved");
}

#[test]
fn two_causes_of_a_fault_at_one_place_are_both_reported() {
    let source = "pub struct Slot(*mut u8);
        impl Slot {
            pub fn new() -> Self { Slot(Box::into_raw(Box::new(0))) }
            pub fn get(&self) -> u8 { unsafe { *self.0 } }
            pub fn close(&mut self) { drop(unsafe { Box::from_raw(self.0) }) }
            pub fn reset(&mut self) { drop(unsafe { Box::from_raw(self.0) }) }
        }";
    let report = Project::library(source).report(&[]);
    let steps =
        report.confirmed().filter(|it| it.code == "use-after-free").flat_map(|it| &it.trace);
    let mut lines: Vec<_> =
        steps.filter(|it| it.message == "freed here").map(|it| it.line).collect();
    lines.sort_unstable();
    assert_eq!(lines, [5, 6], "{report}");
}

#[test]
fn a_waker_that_is_given_away_may_be_cloned() {
    let source = "use std::task::{RawWaker, RawWakerVTable, Waker};
        static VTABLE: RawWakerVTable = RawWakerVTable::new(share, release, |_| {}, release);
        unsafe fn share(data: *const ()) -> RawWaker { RawWaker::new(data, &VTABLE) }
        unsafe fn release(data: *const ()) { drop(Box::from_raw(data as *mut u8)) }
        pub fn waker() -> Waker { unsafe { Waker::new(Box::into_raw(Box::new(0u8)).cast(), &VTABLE) } }";
    Project::library(source).report(&[]).assert_unproved("waker", "`Waker`");
}

#[test]
fn a_closure_in_the_type_of_a_dependency_may_be_called() {
    let job = "pub struct Job(Box<dyn Fn() -> u8>);
        impl Job {
            pub fn new(work: Box<dyn Fn() -> u8>) -> Job { Job(work) }
            pub fn run(&self) -> u8 { (self.0)() }
        }";
    let source = "pub fn job(at: usize) -> jobs::Job {
            jobs::Job::new(Box::new(move || unsafe { *[0u8].as_ptr().add(at) }))
        }";
    let manifest =
        format!("{}[dependencies]\njobs = {{ path = \"jobs\" }}", crate::harness::MANIFEST);
    let project = Project::library(source)
        .file("Cargo.toml", &manifest)
        .file("jobs/Cargo.toml", "[package]\nname = \"jobs\"\nedition = \"2021\"")
        .file("jobs/src/lib.rs", job);
    project.report(&[]).assert_unproved("job", "`Job`");
}
