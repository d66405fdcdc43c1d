//! The text form round-trips, and the parser and the verifier name what is wrong.

use shapecheck_ir::{parse, verify};

const EVERYTHING: &str = r#"
type node "struct node" size 16 record(next: ptr at 0, "the \"key\"": 4 at 8)
type pair size 32 array node * 2
global @head symbol "head" size 24 bytes 00ff pointer 8 = @head+8 pointer 16 = @main uninit 2..4
global @table size 8 read_only computed @fill
global @twin#1 size 0 align 1 unknown "no\nsource"
root @main
fn @twin#2 symbol "twin"
fn @fill (p) {
    return
}
fn @"List::<T>::pop" checked operation "pop" (list, n:4) -> 4 {
    return n
}
fn @main checked () {
    regs p "p"
    slot x: pair align 16 "x"
    enter x
    p = alloc malloc 16 zeroed   // a comment
    q = alloc custom 2 16 align 4
    n:4 = input
    f:4 = unknown
    w = sext n
    w = sdiv w, -3
    c:1 = umul_overflows w, 0x10000
    store [p + 8 via "p" as node at 8], n
    q = load [q-8]
    copy [&x], [p], 16
    fill [&x+16], uninit, 16
    touch [@head], w
    w = block_size malloc p
    w = list_length p
    q = list_pick p
    w = list_holds p, q
    assume c
    assert c, "invalid-value", "null"
    assert_init n
    disown p
    require_separate p, q, "shared"
    narrate "pop({})"(n)
    assumption "none"
    approximate
    excuse_leaks
    n = call @"List::<T>::pop"(p, 1) unwind cleanup
    call @twin#2()
    switch n (1: a, 2: b) else cleanup
  a:
    choice repeat b, a
  b:
    free malloc p
    free rust q size 16 align 8
    leave x
    if c then stop else other
  stop:
    halt
  other:
    unsupported "assembly"
  cleanup:
    p = uninit
    jump last
  last:
    unwind
}
"#;

#[test]
fn printing_then_parsing_gives_the_same_program() {
    let program = parse(EVERYTHING).unwrap();
    verify(&program).unwrap();
    let text = program.to_string();
    let again = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(program.functions, again.functions);
    assert_eq!(program.globals, again.globals);
    assert_eq!(program.types, again.types);
    assert_eq!(program.spans, again.spans);
    assert_eq!(program.files, again.files);
    assert_eq!(program.source_functions, again.source_functions);
    assert_eq!(program.roots, again.roots);
}

#[test]
fn text_that_is_cut_anywhere_is_read_without_a_panic() {
    let refused = (0..EVERYTHING.len())
        .filter(|&end| !parse(&EVERYTHING[..end]).is_ok_and(|program| verify(&program).is_ok()))
        .count();
    assert!(refused > EVERYTHING.len() / 2);
}

#[test]
fn the_parser_names_the_line_and_the_cause() {
    for (body, message) in [
        ("jump nowhere", "line 2: unknown block `nowhere`"),
        ("return x", "line 2: unknown register `x`"),
        ("call @g()\nreturn", "line 2: `@g` is not defined"),
        ("x = 1", "line 2: the last block has no terminator"),
        ("x:4 = 1\nx:8 = 1\nreturn", "line 3: `x` has another size elsewhere"),
    ] {
        let error = parse(&format!("fn @f () {{\n{body}\n}}")).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn the_verifier_names_the_cause() {
    for (text, message) in [
        ("fn @f (x:4) {\ny = x\nreturn\n}", "Reg(r0) has 4 bytes where 8 are needed"),
        ("fn @f (x:3) {\nreturn\n}", "no value has 3 bytes"),
        ("fn @f () -> 4 {\nreturn\n}", "the function has a result"),
        ("fn @f () {\nreturn !span7\n}", "span7 is out of range"),
        ("fn @f () {\ncall @f()\n}", "b1 is out of range"),
        ("root @f\nfn @f (x) {\nreturn\n}", "its function has parameters of sizes [8], not []"),
        ("global @g size 1 bytes 0000", "2 bytes at offset 0 do not fit in 1"),
        ("type t size 8 record(a: 8 at 4)", "8 bytes at offset 4 do not fit in 8"),
    ] {
        assert_eq!(verify(&parse(text).unwrap()).unwrap_err().message, message);
    }
}

#[test]
fn the_example_in_the_manual_is_well_formed() {
    let example = include_str!("../../docs/ir.md").split("```").nth(1).unwrap();
    let program = parse(example.trim_start_matches("text")).unwrap();
    assert_eq!((verify(&program), program.roots.len()), (Ok(()), 1));
}
