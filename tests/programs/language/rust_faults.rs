//! Each function has the fault that is marked in it. The twins are in `rust_features.rs`.
//@ every-marker

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::CString;
use std::fmt::Debug;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};
use std::rc::Rc;

pub fn box_freed_twice() {
    let raw = Box::into_raw(Box::new(1));
    unsafe { drop(Box::from_raw(raw)) };
    unsafe { drop(Box::from_raw(raw)) }; //~ double-free|use-after-free
}

pub fn payload_dropped_twice<T>(value: T) {
    drop(unsafe { ptr::read(&value) });
} //~ double-free

pub fn callback_panics_during_the_read<T>(mut value: T, change: impl FnOnce(T) -> T) -> T {
    unsafe { ptr::write(&raw mut value, change(ptr::read(&value))) };
    value
} //~ double-free

pub fn callback_replaces_what_was_copied<T: Debug>(mut value: T, change: impl Fn(&mut T)) {
    let copy = ManuallyDrop::new(unsafe { ptr::read(&value) });
    change(&mut value);
    println!("{:?}", *copy); //~ use-after-free
}

pub fn comparison_is_trusted<T: Ord>(a: T, b: T) {
    if a < b && b < a {
        unsafe { std::hint::unreachable_unchecked() } //~ invalid-value
    }
}

pub fn size_hint_is_trusted(mut items: impl Iterator<Item = u8>) -> u8 {
    if items.size_hint().0 == 0 {
        return 0;
    }
    unsafe { items.next().unwrap_unchecked() } //~ invalid-value
}

pub fn lender_is_trusted(lender: impl AsRef<bool>) {
    if *lender.as_ref() && !*lender.as_ref() {
        unsafe { std::hint::unreachable_unchecked() } //~ invalid-value
    }
}

pub fn field_left_uninitialised() -> u8 {
    let mut pair = MaybeUninit::<(u8, u64)>::uninit();
    unsafe { (&raw mut (*pair.as_mut_ptr()).0).write(1) };
    unsafe { pair.assume_init().0 } //~ uninit-read
}

pub fn allocation_is_not_checked() {
    let layout = Layout::new::<u64>();
    let block = unsafe { alloc::alloc(layout) };
    unsafe { block.write(1) }; //~ null-deref
    unsafe { alloc::dealloc(block, layout) };
}

pub fn layout_is_not_the_blocks() {
    let block = Box::into_raw(Box::new(1u64));
    unsafe { alloc::dealloc(block.cast(), Layout::new::<u32>()) }; //~ mismatched-free
}

pub fn null_is_promised_not_to_be() -> NonNull<u8> {
    unsafe { NonNull::new_unchecked(ptr::null_mut()) } //~ invalid-value
}

pub fn bool_is_made_from_any_byte(byte: u8) -> bool {
    unsafe { mem::transmute(byte) } //~ invalid-value
}

pub fn reference_is_zeroed() {
    let _: &u8 = unsafe { mem::zeroed() }; //~ invalid-value
}

pub fn reference_to_freed_memory_is_made() {
    let raw = Box::into_raw(Box::new(1));
    drop(unsafe { Box::from_raw(raw) });
    let _unused = unsafe { &*raw }; //~ use-after-free
}

pub fn local_outlives_its_scope() -> u8 {
    let raw = {
        let local = Cell::new(1);
        local.as_ptr()
    };
    unsafe { *raw } //~ use-after-scope
}

pub fn debug_assertion_guards_nothing(index: u8) -> u8 {
    debug_assert!(index < 2);
    unsafe { *[1, 2].get_unchecked(index as usize) } //~ out-of-bounds
}

pub fn overflow_wraps_in_release_builds(count: u8) {
    if count + 1 == 0 {
        unsafe { std::hint::unreachable_unchecked() } //~ invalid-value
    }
}

pub fn leak_is_only_a_conversion() -> u8 {
    let raw = NonNull::from(Box::leak(Box::new(1))); //~ memory-leak
    unsafe { raw.read() }
}

pub fn counted_pointer_is_dropped() -> u8 {
    let raw = Rc::as_ptr(&Rc::new(1));
    unsafe { *raw } //~ use-after-free
}

pub fn vector_moves_as_it_grows() -> u8 {
    let mut items = vec![1];
    let first = items.as_ptr();
    items.push(2);
    unsafe { *first } //~ use-after-free
}

pub fn c_string_is_a_temporary() -> bool {
    let text = CString::new("a").unwrap().as_ptr();
    unsafe { *text == 0 } //~ use-after-free
}

pub fn any_parameter_is_stored_inline<T>(value: T) -> T {
    let mut buffer = MaybeUninit::<u64>::uninit();
    unsafe { buffer.as_mut_ptr().cast::<T>().write_unaligned(value) }; //~ out-of-bounds
    unsafe { buffer.as_ptr().cast::<T>().read_unaligned() }
}

pub fn parameter_may_be_zero_sized<T>() {
    let layout = Layout::new::<T>();
    if let Some(block) = NonNull::new(unsafe { alloc::alloc(layout) }) { //~ invalid-value
        unsafe { alloc::dealloc(block.as_ptr(), layout) };
    }
}

pub fn copy_parameter_is_zeroed<T: Copy>() -> T {
    unsafe { mem::zeroed() } //~ invalid-value
}

pub fn clone_panics_before_the_write<T: Clone>(value: &T) -> Box<T> {
    let mut boxed = Box::new(value.clone());
    unsafe { ptr::drop_in_place(&mut *boxed) };
    unsafe { ptr::write(&mut *boxed, value.clone()) };
    boxed
} //~ double-free

pub fn iterator_is_trusted_to_be_fused(mut items: impl Iterator<Item = u8>) {
    if items.next().is_none() && items.next().is_some() {
        unsafe { std::hint::unreachable_unchecked() } //~ invalid-value
    }
}

pub fn payload_of_an_old_variant_is_read() -> u64 {
    let mut state = Ok::<u64, u8>(1);
    let whole = &raw mut state;
    let Ok(inner) = (unsafe { &*whole }) else { return 0 };
    let inner: *const u64 = inner;
    unsafe { *whole = Err(2) };
    unsafe { *inner } //~ uninit-read
}

pub fn trait_object_panics(make: Box<dyn FnOnce() -> Box<u8>>, mut value: Box<u8>) {
    unsafe { ptr::drop_in_place(&mut value) };
    unsafe { ptr::write(&mut value, make()) };
} //~ double-free
