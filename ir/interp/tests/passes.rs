//! The clean-up passes remove what they should, and keep every fault and leak.

use shapecheck_interp::{End, Simplest, run};
use shapecheck_ir::{Code, Program, parse, verify};

fn faults(program: &Program) -> Vec<Code> {
    let run = run(program, program.roots[0].function, &mut Simplest, 10_000);
    let fault = match &run.end {
        End::Faulted(failure) => Some(&**failure),
        End::Returned(_) | End::Halted => None,
        other => panic!("{other:?}"),
    };
    fault.into_iter().chain(&run.leaks).map(|failure| failure.fault.code()).collect()
}

/// Gives `main` as it is after the passes.
fn check(functions: &str, expected: &[Code]) -> String {
    let types = "type pair size 16 record(first: ptr at 0, second: 4 at 8)";
    let mut program = parse(&format!("{types}\nroot @main\n{functions}")).unwrap();
    assert_eq!(faults(&program), expected);
    assert_eq!(shapecheck_interp::prepare(&mut program), []);
    verify(&program).unwrap();
    assert_eq!(faults(&program), expected, "{program}");
    program.display_function(program.roots[0].function).to_string()
}

#[test]
fn calls_and_slots_become_registers() {
    let main = check(
        "fn @set (to, value) {
            store [to], value
            return
        }
        fn @main () {
            slot x: pair
            slot y: pair
            enter x
            enter y
            p = alloc malloc 8
            call @set(&x, p)
            copy [&y], [&x], 16
            q = load [&y]
            free malloc q
            return
        }",
        &[],
    );
    assert!(["call", "slot", "load", "store"].iter().all(|word| !main.contains(word)), "{main}");
}

#[test]
fn a_load_that_nobody_reads_still_faults() {
    check(
        "fn @main () {\np = alloc malloc 8\nfree malloc p\nq = load [p]\nreturn\n}",
        &[Code::UseAfterFree],
    );
}

#[test]
fn an_address_does_not_outlive_its_scope() {
    let main =
        "fn @main () {\nslot x: pair\nenter x\np = &x\nleave x\nenter x\nstore [p], 0\nreturn\n}";
    check(main, &[Code::UseAfterScope]);
}

#[test]
fn inlining_ends_the_callees_slots() {
    let escape = "fn @escape () -> 8 {\nslot x: pair\nenter x\nreturn &x\n}";
    check(
        &format!("{escape}\nfn @main () {{\np = call @escape()\nstore [p], 0\nreturn\n}}"),
        &[Code::UseAfterScope],
    );
}

#[test]
fn a_promoted_slot_starts_uninitialised_each_time() {
    let main = "fn @main () {\nslot x: pair\nenter x\nstore [&x], 1\nenter x\nv = load [&x]\nassert_init v\nreturn\n}";
    check(main, &[Code::UninitRead]);
}

#[test]
fn an_access_beyond_a_slot_is_not_promoted_away() {
    check(
        "fn @main () {\nslot x: pair\nenter x\nstore [&x+16], 0\nreturn\n}",
        &[Code::OutOfBounds],
    );
}

#[test]
fn a_dead_variable_in_scope_keeps_its_block_at_an_exit() {
    let main = |end: &str| {
        format!(
            "fn @main () {{\nslot x: pair \"x\"\nenter x\np = alloc malloc 8\nstore [&x], p\np = 0\n{end}\n}}"
        )
    };
    check(&main("halt"), &[]);
    check(&main("return"), &[Code::MemoryLeak]);
}

#[test]
fn the_length_of_a_list_follows_its_links() {
    let program = |length: u32| {
        format!(
            "fn @main () {{
                last = alloc malloc 8 zeroed
                first = alloc malloc 8
                store [first], last
                length = list_length first
                is_right:1 = eq length, {length}
                free malloc first
                free malloc last
                assert is_right, \"invalid-value\"
                return
            }}"
        )
    };
    check(&program(2), &[]);
    check(&program(1), &[Code::InvalidValue]);
}
