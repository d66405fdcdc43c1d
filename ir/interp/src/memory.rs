//! Concrete memory. No address is ever reused, and blocks lie far apart, so an address alone says
//! which block it was meant for.

use std::ops::Range;

use shapecheck_ir::{Access, Allocator, FunctionId, Program, SpanId, TypeId, Use, Violation};

use super::Value;

/// Addresses this close to a block count as pointers to it.
const MARGIN: u64 = 256;
/// Where addresses allow, blocks lie twice this far apart, so that a wild index misses them all.
const WIDE_MARGIN: u64 = 1 << 36;
/// Addresses below this come from a null pointer.
const NULL_PAGE: u64 = 4096;
const FIRST_ADDRESS: u64 = 0x2000_0000;
/// A run that needs more live memory than this is abandoned.
const MOST_LIVE_BYTES: u64 = 1 << 25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Byte {
    bits: u8,
    uninit: u8,
    guessed: bool,
}

#[derive(Clone, Debug)]
pub struct Allocation {
    pub start: u64,
    pub size: u64,
    pub align: u64,
    pub allocator: Allocator,
    pub live: bool,
    /// The largest type that was accessed at its start.
    pub ty: Option<TypeId>,
    /// Where, in the user's source, it began and ended.
    pub created: Option<SpanId>,
    pub ended: Option<SpanId>,
    /// The innermost operation that was running when it was freed.
    pub(super) freed_in: Option<FunctionId>,
    pub(super) read_only: bool,
    pub(super) is_lent: bool,
    /// Whether it is a variable that outlives its function.
    pub(super) is_kept: bool,
    /// Whether it stood for a borrow that has ended. To free it is to use that borrow.
    pub(super) has_expired: bool,
    pub(super) disowned: bool,
    bytes: Vec<Byte>,
}

impl Allocation {
    /// The `size` bytes at `offset`, which must be in bounds of a live block.
    pub fn read(&self, offset: u64, size: u8) -> Value {
        let mut value = Value::of(0);
        for byte in self.bytes[offset as usize..][..size.into()].iter().rev() {
            value.bits = value.bits << 8 | u128::from(byte.bits);
            value.uninit = value.uninit << 8 | u128::from(byte.uninit);
            value.guessed |= byte.guessed;
        }
        value
    }

    pub(super) fn write(&mut self, offset: u64, size: u8, mut value: Value) {
        for byte in &mut self.bytes[offset as usize..][..size.into()] {
            *byte = low_byte(value);
            value.bits >>= 8;
            value.uninit >>= 8;
        }
    }

    pub(super) fn fill(&mut self, range: Range<u64>, byte: Value) {
        self.bytes[range.start as usize..range.end as usize].fill(low_byte(byte));
    }

    pub(super) fn note_access(&mut self, program: &Program, offset: u64, access: &Access) {
        if offset == access.offset && self.allocator.is_heap() {
            self.ty = program.larger_view(self.ty, access.pointee, self.size);
        }
    }
}

fn low_byte(value: Value) -> Byte {
    Byte { bits: value.bits as u8, uninit: value.uninit as u8, guessed: value.guessed }
}

#[derive(Clone, Debug)]
pub struct Memory {
    /// In order of address.
    pub(super) blocks: Vec<Allocation>,
    /// Of the same blocks. A search among these touches far less memory.
    starts: Vec<u64>,
    pointer_size: u8,
    next_address: u64,
    live_bytes: u64,
}

impl Memory {
    pub(super) fn new(pointer_size: u8) -> Memory {
        let (blocks, starts) = Default::default();
        Memory { blocks, starts, pointer_size, next_address: FIRST_ADDRESS, live_bytes: 0 }
    }

    pub fn blocks(&self) -> &[Allocation] {
        &self.blocks
    }

    pub(super) fn skip(&mut self, addresses: u64) {
        self.next_address += addresses;
    }

    /// The index of a new, uninitialised block; `None` if there is no room.
    pub(super) fn allocate(
        &mut self,
        allocator: Allocator,
        size: u64,
        align: u64,
    ) -> Option<usize> {
        let start = self
            .next_address
            .checked_add(self.margin())?
            .checked_next_multiple_of(align.max(16))?;
        let next = start.checked_add(size)?.checked_add(self.margin())?;
        let limit = u64::MAX >> (64 - 8 * u32::from(self.pointer_size.min(8)));
        if next > limit || self.live_bytes + size > MOST_LIVE_BYTES {
            return None;
        }
        self.next_address = next;
        self.live_bytes += size;
        self.starts.push(start);
        self.blocks.push(Allocation {
            start,
            size,
            align,
            allocator,
            live: true,
            ty: None,
            created: None,
            ended: None,
            freed_in: None,
            read_only: false,
            is_lent: false,
            is_kept: false,
            has_expired: false,
            disowned: false,
            bytes: vec![low_byte(Value::UNINIT); size as usize],
        });
        Some(self.blocks.len() - 1)
    }

    pub(super) fn release(&mut self, index: usize, place: Option<SpanId>) {
        let block = &mut self.blocks[index];
        if !std::mem::replace(&mut block.live, false) {
            return;
        }
        block.ended = place;
        block.bytes = Vec::new();
        self.live_bytes -= block.size;
    }

    /// The block, live or not, that `address` is in or near.
    pub fn nearest(&self, address: u64) -> Option<usize> {
        self.within(address, MARGIN)
    }

    fn within(&self, address: u64, margin: u64) -> Option<usize> {
        let index =
            self.starts.partition_point(|start| start - margin <= address).checked_sub(1)?;
        let block = &self.blocks[index];
        (address < block.start + block.size + margin).then_some(index)
    }

    fn margin(&self) -> u64 {
        if self.pointer_size >= 8 { WIDE_MARGIN } else { MARGIN }
    }

    /// The live block and the offset of `length` bytes at `address`, or else what is wrong and the
    /// block that it concerns.
    pub(super) fn locate(
        &self,
        address: u64,
        length: u64,
        how: Use,
    ) -> Result<(usize, u64), (Violation, Option<usize>)> {
        let Some(index) = self.within(address, self.margin()) else {
            let violation = if address < NULL_PAGE { Violation::Null } else { Violation::Wild };
            return Err((violation(how), None));
        };
        let block = &self.blocks[index];
        let offset = address.wrapping_sub(block.start);
        let violation = if !block.live && block.allocator.is_heap() {
            Violation::Freed(if block.has_expired { Use::Read } else { how })
        } else if !block.live {
            Violation::OutOfScope(how)
        } else if offset > block.size || length > block.size - offset {
            Violation::OutOfBounds(how)
        } else if block.read_only && how == Use::Write {
            Violation::ReadOnly
        } else if block.is_lent && matches!(how, Use::Write | Use::Free) {
            Violation::Lent(how)
        } else {
            return Ok((index, offset));
        };
        Err((violation, Some(index)))
    }

    pub(super) fn copy(&mut self, to: (usize, u64), from: (usize, u64), length: u64) {
        let bytes = self.blocks[from.0].bytes[from.1 as usize..][..length as usize].to_vec();
        self.blocks[to.0].bytes[to.1 as usize..][..bytes.len()].copy_from_slice(&bytes);
    }

    /// The live blocks that a live block seems to point to, at any offset.
    pub(super) fn targets(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let block = &self.blocks[index];
        (0..(block.size + 1).saturating_sub(self.pointer_size.into()))
            .filter_map(|offset| self.live_target(block.read(offset, self.pointer_size)))
    }

    /// The addresses of the live blocks, each linked by its first word, that lead from `first` to null.
    pub(super) fn list(&self, first: Value) -> Option<Vec<u64>> {
        let (mut link, mut addresses) = (first, Vec::new());
        while addresses.len() <= self.blocks.len() {
            let address = u64::try_from(link.bits).ok().filter(|_| link.uninit == 0)?;
            if address == 0 {
                return Some(addresses);
            }
            let (index, offset) = self.locate(address, self.pointer_size.into(), Use::Read).ok()?;
            link = self.blocks[index].read(offset, self.pointer_size);
            addresses.push(address);
        }
        None
    }

    pub(super) fn live_target(&self, value: Value) -> Option<usize> {
        let address = u64::try_from(value.bits).ok().filter(|&address| address >= NULL_PAGE)?;
        self.nearest(address).filter(|&index| self.blocks[index].live)
    }
}
