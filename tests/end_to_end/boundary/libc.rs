//! The models of the C library that hand out, take back or fill memory.

use super::assert_each_twin;
use crate::harness::{Project, twins};

const PRELUDE: &str = "#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <math.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define OPEN FILE *f = fopen(\"a\", \"r\"); if (!f) return 0;
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }";

fn program(body: &str) -> Project {
    Project::c(&format!("{PRELUDE}\nint main(void) {{\n{body}\n}}"))
}

#[track_caller]
fn assert_twins(bodies: &[&str]) {
    for body in bodies.iter().flat_map(|body| twins(body)) {
        program(&body).assert_as_marked();
    }
}

#[test]
fn streams() {
    assert_twins(&[
        "FILE *f = fopen(\"a\", \"r\"); «¦if (!f) return 0;»\n fgetc(f); //~ null-deref\n fclose(f);",
        "OPEN //~ memory-leak\n if (fgetc(f) == 'x') { «¦fclose(f);» return 1; } fclose(f);",
        "OPEN fclose(f); «fputs(\"a\", f);¦» //~ use-after-free",
        "OPEN «free¦fclose»(f); //~ mismatched-free\n fclose(stdout);",
        "OPEN char line[16]; while (fgets(line, «17¦16», f)) //~ out-of-bounds\n puts(line); fclose(f);",
        "int n; if (fread(&n, sizeof n, 1, stdin) != 1) «{}¦return 0;»\n if (n) return 1; //~ uninit-read",
        "int n; char word[8]; if (scanf(\"%d %«8¦7»s\", &n, word) == 2 && n) puts(word); //~ out-of-bounds",
    ]);
}

#[test]
fn results_that_the_caller_owns() {
    assert_twins(&[
        "char *line = 0; size_t size = 0; ssize_t length;
         while ((length = getline(&line, &size, stdin)) > 0) //~ memory-leak
         line[length - 1] = 0;\n «¦free(line);»",
        "char *text; if (asprintf(&text, \"%d\", rand()) < 0) «{}¦return 0;»\n free(text); //~ uninit-read",
        "char *path = realpath(\".\", 0); //~ memory-leak\n if (path) puts(path); «¦free(path);»",
        "char *path = getcwd(0, 0); «¦if (path)» puts(path); //~ null-deref\n free(path);",
    ]);
}

#[test]
fn results_that_the_library_keeps() {
    assert_twins(&[
        "if (getenv(\"«B¦A»\")) puts(getenv(\"A\")); //~ null-deref",
        "char *home = getenv(\"HOME\"), copy[32];
         if (home «¦&& strlen(home) < 32») strcpy(copy, home); //~ out-of-bounds",
        "char *text = strerror(errno); puts(text); «free(text);¦» //~ invalid-free",
    ]);
}

#[cfg(target_os = "linux")]
#[test]
fn directories_and_lists_of_addresses() {
    assert_twins(&[
        "DIR *d = opendir(\".\"); if (!d) return 0; struct dirent *last;
         while ((last = readdir(d)) && last->d_name[0] == '.') {}
         «closedir(d);¦» if (last) puts(last->d_name); //~ use-after-free\n «¦closedir(d);»",
        "struct addrinfo *all, *at; if (getaddrinfo(\"a\", 0, 0, &all)) return 0; //~ memory-leak
         for (at = all; at; at = at->ai_next) if (!connect(3, at->ai_addr, at->ai_addrlen)) break;
         freeaddrinfo(«at¦all»);",
        "struct ifaddrs *all; int count = 0; if (getifaddrs(&all)) return 0;
         for (struct ifaddrs *at = all; at; at = at->ifa_next)
         if («¦at->ifa_addr &&» at->ifa_addr->sa_family == AF_INET) count = 1; //~ null-deref
         freeifaddrs(all);",
    ]);
}

/// Imprecise: the name's terminator is lost at the head of the loop.
#[cfg(target_os = "linux")]
#[test]
fn printing_each_entry_of_a_directory_is_not_yet_proved() {
    let body = "DIR *d = opendir(\".\"); if (!d) return 0; struct dirent *entry;
        while ((entry = readdir(d))) puts(entry->d_name);
        closedir(d);";
    program(body).report(&[]).assert_unproved("main", "out-of-bounds");
}

#[test]
fn buffers_that_are_filled_or_searched() {
    assert_twins(&[
        "char b[16]; ssize_t n = read(0, b, «16¦15»); if (n < 0) return 0;\n b[n] = 0; //~ out-of-bounds",
        "char b[2], *none = 0; if (read(0, b, 2) == 2 && b[0] != b[1]) «*none = 1¦»; //~ null-deref",
        "char b[4] = {0}; write(1, b, «5¦4»); //~ out-of-bounds",
        "int a[3] = { rand(), rand(), rand() }; qsort(a, 3, sizeof *a, order);
         return a[a[0] < a[2] ? «3¦2» : 0] != 0; //~ out-of-bounds",
        "int a[3] = {0}, key = 1, *at = bsearch(&key, a, 3, sizeof *a, order);
         return «1¦at» ? *at + 1 : 0; //~ null-deref",
        "char *end, text[] = \"12\"; strtol(text, &end, 10); return end[«1¦0»] == 0; //~ out-of-bounds",
        "int e[1]; double x = frexp(sqrt(rand()), e + «1¦0»); //~ out-of-bounds\n return *e > 0 ? 1 : 0;",
    ]);
}

/// With no C in the package, the models serve Rust's own declarations.
#[cfg(target_os = "linux")]
#[test]
fn rust_calls_the_models() {
    let source = r#"
        use std::ffi::{c_char, c_int, c_void, CStr};
        #[repr(C)]
        struct Interface { next: *mut Interface, name: *mut c_char, flags: u32, address: *mut u16 }
        extern "C" {
            fn getifaddrs(first: *mut *mut Interface) -> c_int;
            fn freeifaddrs(first: *mut Interface);
            fn getenv(name: *const c_char) -> *mut c_char;
            fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
            fn fclose(stream: *mut c_void) -> c_int;
        }
        pub fn first_family() -> Option<u16> { unsafe {
            let mut first = std::ptr::null_mut();
            if getifaddrs(&mut first) != 0 || first.is_null() { return None }
            let family = «Some(*(*first).address)¦(*first).address.as_ref().copied()»; //~ null-deref
            freeifaddrs(first);
            family
        } }
        pub fn has_home() -> bool { unsafe {
            let home = getenv(b"HOME\0".as_ptr().cast());
            «¦!home.is_null() &&» !CStr::from_ptr(home).is_empty() //~ null-deref
        } }
        pub fn exists(path: &CStr) -> bool { unsafe {
            let stream = fopen(path.as_ptr(), b"r\0".as_ptr().cast()); //~ memory-leak
            !stream.is_null() «¦&& fclose(stream) == 0»
        } }"#;
    assert_each_twin(&[("src/lib.rs", source)], |files| Project::library(files[0].1));
}
