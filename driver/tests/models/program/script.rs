// Runs one case by a plan, which gives its inputs and the step at which an argument panics or lies.

use std::panic::{AssertUnwindSafe, catch_unwind};

type Case = fn(usize, usize, usize, usize, usize);

const PANICS: u8 = 1;
const LIES: u8 = 2;

static mut IS_WATCHING: bool = false;
static mut DISTURBANCE: u8 = 0;
static mut STEPS_LEFT: u16 = 0;

/// From its top, a plan has 16 bits for the step, 8 for the disturbance, 4 unused, 4 for each input
/// and 16 for the case.
#[no_mangle]
pub extern "C" fn run_plan(plan: u64) {
    unsafe { (DISTURBANCE, STEPS_LEFT) = ((plan >> 40) as u8, (plan >> 48) as u16) };
    let input = |index: u32| (plan >> (16 + 4 * index)) as usize & 15;
    let run = || case(plan as u16)(input(0), input(1), input(2), input(3), input(4));
    let has_panicked = catch_unwind(AssertUnwindSafe(run)).is_err();
    record(b"panicked" as *const u8, 8, has_panicked as u64);
}

/// The interpreter is made to report each call of this.
#[no_mangle]
pub extern "C" fn record(name: *const u8, length: usize, number: u64) {
    #[cfg(native)]
    explore::record(unsafe { std::slice::from_raw_parts(name, length) }, number);
}

/// Lives from the end of a case's setup until its variables are dropped. Only then are there steps.
struct Watch;

static mut HAS_STARTED: bool = false;

impl Watch {
    fn start() -> Watch {
        unsafe { (HAS_STARTED, IS_WATCHING) = (true, true) };
        note("watching", 1);
        Watch
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        unsafe { IS_WATCHING = false };
        note("watching", 0);
    }
}

/// A name has at most 16 bytes.
fn note(name: &'static str, number: u64) {
    if unsafe { HAS_STARTED } {
        record(name as *const str as *const u8, name.len(), number)
    }
}

/// Logs a callback, which may panic. Says whether it is to lie.
fn step(name: &'static str, number: u64, can_lie: bool) -> bool {
    note(name, number);
    unsafe {
        if !IS_WATCHING {
            return false;
        }
        #[cfg(native)]
        explore::step(can_lie);
        STEPS_LEFT = STEPS_LEFT.wrapping_sub(1);
        if STEPS_LEFT != u16::MAX || DISTURBANCE == 0 {
            return false;
        }
        if DISTURBANCE == PANICS {
            note("panics", 0);
            panic!()
        }
        note("lies", 0);
        true
    }
}

fn call(name: &'static str, number: u64) {
    step(name, number, false);
}

fn lies(name: &'static str, number: u64) -> bool {
    step(name, number, true)
}
