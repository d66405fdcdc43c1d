//! Correct uses of Rust's features and of the models of std. The twins are in `rust_faults.rs`.

use std::alloc::{self, Layout};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};
use std::rc::Rc;

pub fn box_round_trip<T>(value: T) -> T {
    unsafe { *Box::from_raw(Box::into_raw(Box::new(value))) }
}

pub fn payload_moved_by_read<T>(value: T) -> T {
    let value = ManuallyDrop::new(value);
    unsafe { ptr::read(&*value) }
}

pub fn copy_payload_read_twice<T: Copy>(value: T) -> (T, T) {
    unsafe { (ptr::read(&value), value) }
}

pub fn callback_before_the_read<T>(mut value: T, make: impl FnOnce() -> T) -> T {
    let new = make();
    drop(unsafe { ptr::replace(&mut value, new) });
    value
}

pub fn padding_and_unions_move_freely() -> u8 {
    let mut pair = MaybeUninit::<(u8, u64, MaybeUninit<u32>)>::uninit();
    unsafe {
        (&raw mut (*pair.as_mut_ptr()).0).write(1);
        (&raw mut (*pair.as_mut_ptr()).1).write(2);
        Box::new(pair).assume_init().0
    }
}

pub fn allocation_is_checked() -> u64 {
    let layout = Layout::new::<u64>();
    let Some(block) = NonNull::new(unsafe { alloc::alloc_zeroed(layout) }) else { return 0 };
    let value = unsafe { block.cast().read() };
    unsafe { alloc::dealloc(block.as_ptr(), layout) };
    value
}

pub fn index_is_checked(index: usize) -> u8 {
    let pair = [1, 2];
    match index {
        0 => unsafe { *pair.as_ptr() },
        1 => unsafe { *pair.as_ptr().add(1) },
        _ => 0,
    }
}

pub fn leak_is_deliberate() -> u8 {
    unsafe { ptr::read(&*Box::leak(Box::new((1, 2)))).0 }
}

pub fn trait_object_is_freed_by_its_vtable<T: 'static>(value: T) {
    let object: Box<dyn FnOnce() -> T> = Box::new(move || value);
    unsafe { Box::from_raw(Box::into_raw(object))() };
}

pub fn counted_pointer_is_kept() -> u8 {
    let first = Rc::new(1);
    let (raw, _second) = (Rc::as_ptr(&first), first.clone());
    drop(first);
    unsafe { *raw }
}

pub fn small_parameter_is_stored_inline<T>(value: T) -> T {
    if size_of::<T>() > 8 {
        return value;
    }
    let mut buffer = MaybeUninit::<u64>::uninit();
    unsafe { buffer.as_mut_ptr().cast::<T>().write_unaligned(value) };
    unsafe { buffer.as_ptr().cast::<T>().read_unaligned() }
}

pub fn trait_object_is_called_first(make: &mut dyn FnMut() -> Box<u8>, mut value: Box<u8>) {
    let new = make();
    drop(unsafe { ptr::replace(&mut value, new) });
}

pub fn floats_are_only_numbers(radius: f64) -> f64 {
    unsafe { ptr::read(&radius) }.sqrt().min(f64::MAX) * std::f64::consts::PI
}

pub fn parameter_of_any_size_goes_through_the_heap<T>(value: T) -> T {
    let block = Box::into_raw(Box::new(value)).cast::<u8>();
    unsafe { *Box::from_raw(block.cast()) }
}

pub fn lender_goes_through_a_pointer(lender: impl AsRef<u8>) -> u8 {
    let lender = ManuallyDrop::new(lender);
    *unsafe { ptr::read(&*lender) }.as_ref()
}
