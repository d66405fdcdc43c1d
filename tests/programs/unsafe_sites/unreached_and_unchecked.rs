//! Each kind of unsafe code that no proof comes to has an entry, and nothing else has.
//@ known-miss: unproved: impls, exported macros, assembly and dead code are not proved

#[derive(Clone, Copy, PartialEq, PartialOrd, Hash, Debug)]
pub enum Derived {
    Some(u8),
    None,
}

unsafe impl Send for Derived {}

#[macro_export]
macro_rules! first {
    ($items:expr) => {
        unsafe { *[$items].as_ptr() }
    };
}

#[macro_export]
macro_rules! first_of_one {
    () => {
        $crate::first!(1)
    };
}

#[macro_export]
macro_rules! safe {
    () => {
        "unsafe"
    };
}

macro_rules! private {
    () => {
        unsafe { *[1u8].as_ptr() }
    };
}

fn dead() -> u8 {
    private!()
}

const UNUSED: u8 = unsafe { std::mem::transmute(1i8) };

pub struct Sized([u8; unsafe { std::mem::transmute::<isize, usize>(1) }]);

pub trait Methods {
    unsafe fn required(&self);
    unsafe fn provided(&self) {}
}

mod namesake {
    fn inner() -> u8 {
        unsafe { *[1u8].as_ptr() }
    }
}

fn namesake() {
    fn inner() -> u8 {
        unsafe { *[2u8].as_ptr() }
    }
}

std::arch::global_asm!("nop");

#[unsafe(naked)]
pub extern "C" fn naked() {
    std::arch::naked_asm!("ret")
}

#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

thread_local!(static COUNT: u8 = const { 1 });
