//! `Layout` and the global allocator.

use crate::builtin::{self, measured_like, unmeasured};
use crate::mem::{align_of, align_of_val, size_of, size_of_val};

#[derive(Clone, Copy, Debug, Default)]
pub struct Global;

/// The driver knows the range of the first field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    align: usize,
    size: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutError;

impl Layout {
    pub fn new<T>() -> Layout {
        Layout { size: size_of::<T>(), align: align_of::<T>() }
    }
    pub fn for_value<T: ?Sized>(value: &T) -> Layout {
        Layout { size: size_of_val(value), align: align_of_val(value) }
    }
    pub fn from_size_align(size: usize, align: usize) -> Result<Layout, LayoutError> {
        if is_valid(size, align) { Ok(Layout { size, align }) } else { Err(LayoutError) }
    }
    pub unsafe fn from_size_align_unchecked(size: usize, align: usize) -> Layout {
        builtin::require(is_valid(size, align), "the size or alignment of a `Layout` is not valid");
        Layout { size, align }
    }
    pub fn array<T>(count: usize) -> Result<Layout, LayoutError> {
        let Layout { size, align } = Layout::new::<T>();
        let Some(bytes) = array_size::<T>(count) else { return Err(LayoutError) };
        Ok(Layout { size: measured_like(bytes, size), align })
    }
    pub fn size(&self) -> usize {
        self.size
    }
    pub fn align(&self) -> usize {
        self.align
    }
    pub fn align_to(&self, align: usize) -> Result<Layout, LayoutError> {
        if !unmeasured(align).is_power_of_two() {
            return Err(LayoutError);
        }
        Layout::from_size_align(self.size, stricter(self.align, align))
    }
    pub fn pad_to_align(&self) -> Layout {
        Layout { size: padded(self.size, self.align), align: self.align }
    }
    pub fn extend(&self, next: Layout) -> Result<(Layout, usize), LayoutError> {
        let offset = padded(self.size, next.align);
        Ok((Layout::from_size_align(offset + next.size, stricter(self.align, next.align))?, offset))
    }
}

/// The bytes of so many elements, unless they are too many.
pub fn array_size<T>(count: usize) -> Option<usize> {
    let size = builtin::size_of::<T>();
    if size != 0 && count > largest(builtin::align_of::<T>()) / size {
        return None;
    }
    Some(builtin::mul(count, size))
}

fn is_valid(size: usize, align: usize) -> bool {
    unmeasured(align).is_power_of_two() && unmeasured(size) <= largest(align)
}

fn largest(align: usize) -> usize {
    builtin::sub(isize::MAX as usize, builtin::sub(unmeasured(align), 1))
}

fn stricter(one: usize, other: usize) -> usize {
    measured_like(unmeasured(one).max(unmeasured(other)), builtin::add(one, other))
}

fn padded(size: usize, align: usize) -> usize {
    measured_like(unmeasured(size).next_multiple_of(unmeasured(align)), builtin::add(size, align))
}

fn refuses(size: usize) -> bool {
    builtin::require(unmeasured(size) != 0, "the global allocator is asked for zero bytes");
    builtin::allocation_fails()
}

pub unsafe fn alloc(layout: Layout) -> *mut u8 {
    if refuses(layout.size) {
        core::ptr::null_mut()
    } else {
        builtin::allocate(layout.size, layout.align)
    }
}

pub unsafe fn alloc_zeroed(layout: Layout) -> *mut u8 {
    if refuses(layout.size) {
        core::ptr::null_mut()
    } else {
        builtin::allocate_zeroed(layout.size, layout.align)
    }
}

pub unsafe fn dealloc(pointer: *mut u8, layout: Layout) {
    builtin::free(pointer, layout.size, layout.align)
}

/// Always moves the block, which is the worst that a real allocator does.
pub unsafe fn realloc(pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
    let moved = alloc(Layout::from_size_align_unchecked(size, layout.align));
    if !moved.is_null() {
        builtin::copy(pointer, moved, unmeasured(size).min(unmeasured(layout.size)));
        dealloc(pointer, layout);
        may_have_stayed();
    }
    moved
}

/// A block that is resized may keep its address. A proof knows that a freed block differs from those
/// that were live with it only until the next allocation.
pub fn may_have_stayed() {
    if builtin::is_proof() {
        builtin::free(builtin::allocate(1, 1), 1, 1)
    }
}

pub fn handle_alloc_error(_: Layout) -> ! {
    builtin::halt()
}

/// Memory for a container: running out aborts, and zero bytes take no block.
pub fn obtain(size: usize, align: usize) -> *mut u8 {
    if size == 0 { align as *mut u8 } else { builtin::allocate(size, align) }
}

/// What `vec!` calls in older releases.
pub fn exchange_malloc(size: usize, align: usize) -> *mut u8 {
    obtain(size, align)
}

pub fn release(pointer: *mut u8, size: usize, align: usize) {
    if size != 0 {
        builtin::free(pointer, size, align)
    }
}

/// For a proof, faults unless the block could be released, which a new owner that is never dropped would
/// not show.
pub fn require_releasable(pointer: *mut u8, size: usize, align: usize) {
    if crate::guess::guesses() {
        release(pointer, size, align);
        builtin::halt()
    }
}
