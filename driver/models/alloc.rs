//! `Layout` and the global allocator.

use crate::builtin;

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
        Layout { size: builtin::size_of::<T>(), align: builtin::align_of::<T>() }
    }
    pub fn for_value<T: ?Sized>(value: &T) -> Layout {
        Layout { size: builtin::size_of_val(value), align: builtin::align_of_val(value) }
    }
    pub fn from_size_align(size: usize, align: usize) -> Result<Layout, LayoutError> {
        if align.is_power_of_two() && size <= largest(align) {
            Ok(Layout { size, align })
        } else {
            Err(LayoutError)
        }
    }
    pub unsafe fn from_size_align_unchecked(size: usize, align: usize) -> Layout {
        builtin::require(
            align.is_power_of_two() && size <= largest(align),
            "the size or alignment of a `Layout` is not valid",
        );
        Layout { size, align }
    }
    pub fn array<T>(count: usize) -> Result<Layout, LayoutError> {
        let Layout { size, align } = Layout::new::<T>();
        if size != 0 && count > largest(align) / size {
            return Err(LayoutError);
        }
        Ok(Layout { size: builtin::mul(count, size), align })
    }
    pub fn size(&self) -> usize {
        self.size
    }
    pub fn align(&self) -> usize {
        self.align
    }
    pub fn align_to(&self, align: usize) -> Result<Layout, LayoutError> {
        if !align.is_power_of_two() {
            return Err(LayoutError);
        }
        Layout::from_size_align(self.size, self.align.max(align))
    }
    pub fn pad_to_align(&self) -> Layout {
        Layout { size: self.size.next_multiple_of(self.align), align: self.align }
    }
    pub fn extend(&self, next: Layout) -> Result<(Layout, usize), LayoutError> {
        let offset = self.size.next_multiple_of(next.align);
        Ok((Layout::from_size_align(offset + next.size, self.align.max(next.align))?, offset))
    }
}

fn largest(align: usize) -> usize {
    builtin::sub(isize::MAX as usize, builtin::sub(align, 1))
}

fn refuses(size: usize) -> bool {
    builtin::require(size != 0, "the global allocator is asked for zero bytes");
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
        builtin::copy(pointer, moved, size.min(layout.size));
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
