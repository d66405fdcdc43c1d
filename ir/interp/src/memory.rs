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
/// The lowest bit of each byte.
const EACH_BYTE: u128 = u128::MAX / 0xff;
const FIRST_ADDRESS: u64 = 0x2000_0000;
/// A run that needs more live memory than this is abandoned.
const MOST_LIVE_BYTES: u64 = 1 << 25;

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
    /// Three planes of `size` bytes each: the bits, the uninitialised bits, and the marks of each byte.
    planes: Vec<u8>,
}

impl Allocation {
    /// The `size` bytes at `offset`, which must be in bounds of a live block.
    #[inline]
    pub fn read(&self, offset: u64, size: u8) -> Value {
        let [bits, uninit, marks] = self.in_planes(offset, size.into());
        let marks = load(&self.planes[marks]);
        Value {
            bits: load(&self.planes[bits]),
            uninit: load(&self.planes[uninit]),
            guessed: marks & EACH_BYTE != 0,
            is_bare: marks & EACH_BYTE << 1 != 0,
        }
    }

    #[inline]
    pub(super) fn write(&mut self, offset: u64, size: u8, value: Value) {
        let [bits, uninit, marks] = self.in_planes(offset, size.into());
        store(&mut self.planes[bits], value.bits);
        store(&mut self.planes[uninit], value.uninit);
        store(&mut self.planes[marks], EACH_BYTE * u128::from(value.marks()));
    }

    pub(super) fn fill(&mut self, range: Range<u64>, byte: Value) {
        let ranges = self.in_planes(range.start, range.end - range.start);
        let bytes = [byte.bits as u8, byte.uninit as u8, byte.marks()];
        ranges.into_iter().zip(bytes).for_each(|(range, byte)| self.planes[range].fill(byte));
    }

    /// Where some of its bytes lie in each plane.
    #[inline]
    fn in_planes(&self, offset: u64, length: u64) -> [Range<usize>; 3] {
        let range = |start: u64| start as usize..(start + length) as usize;
        [range(offset), range(self.size + offset), range(2 * self.size + offset)]
    }

    #[inline]
    pub(super) fn note_access(&mut self, program: &Program, offset: u64, access: &Access) {
        if offset == access.offset && self.allocator.is_heap() {
            self.ty = program.larger_view(self.ty, access.pointee, self.size);
        }
    }
}

/// Words are by far the commonest, and take no loop.
#[inline]
fn load(bytes: &[u8]) -> u128 {
    match bytes.try_into() {
        Ok(word) => u64::from_le_bytes(word).into(),
        Err(_) => bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte)),
    }
}

#[inline]
fn store(bytes: &mut [u8], bits: u128) {
    match bytes {
        [byte] => *byte = bits as u8,
        [_, _, _, _, _, _, _, _] => bytes.copy_from_slice(&(bits as u64).to_le_bytes()),
        _ => bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]),
    }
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
    heap_bytes: u64,
}

impl Memory {
    pub(super) fn new(pointer_size: u8) -> Memory {
        let (blocks, starts) = Default::default();
        Memory {
            blocks,
            starts,
            pointer_size,
            next_address: FIRST_ADDRESS,
            live_bytes: 0,
            heap_bytes: 0,
        }
    }

    pub fn blocks(&self) -> &[Allocation] {
        &self.blocks
    }

    /// The size of all live blocks on the heap.
    pub fn heap_bytes(&self) -> u64 {
        self.heap_bytes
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
        // No more aligned than was asked for, so that code which counts on more goes wrong.
        let first = self.next_address.checked_add(self.margin())?;
        let start =
            first.checked_next_multiple_of(align.checked_mul(2)?.max(32))?.checked_add(align)?;
        let next = start.checked_add(size)?.checked_add(self.margin())?;
        let limit = u64::MAX >> (64 - 8 * u32::from(self.pointer_size.min(8)));
        if next > limit || self.live_bytes + size > MOST_LIVE_BYTES {
            return None;
        }
        self.next_address = next;
        self.live_bytes += size;
        self.heap_bytes += if allocator.is_heap() { size } else { 0 };
        self.starts.push(start);
        let mut planes = vec![0; 3 * size as usize];
        planes[size as usize..2 * size as usize].fill(u8::MAX);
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
            planes,
        });
        Some(self.blocks.len() - 1)
    }

    pub(super) fn release(&mut self, index: usize, place: Option<SpanId>) {
        let block = &mut self.blocks[index];
        if !std::mem::replace(&mut block.live, false) {
            return;
        }
        block.ended = place;
        block.planes = Vec::new();
        self.live_bytes -= block.size;
        self.heap_bytes -= if block.allocator.is_heap() { block.size } else { 0 };
    }

    /// The block, live or not, that `address` is in or near.
    pub fn nearest(&self, address: u64) -> Option<usize> {
        self.within(address, MARGIN)
    }

    #[inline]
    fn within(&self, address: u64, margin: u64) -> Option<usize> {
        (address >= FIRST_ADDRESS).then_some(())?;
        let is_before = |start: &u64| start - margin <= address;
        // With wide margins, the high bits of an address nearly always are the index of its block.
        let guess = (address / (2 * WIDE_MARGIN)) as usize;
        let index = match self.starts.get(guess..) {
            Some([own, rest @ ..]) if is_before(own) && !rest.first().is_some_and(is_before) => {
                guess
            }
            _ => self.starts.partition_point(is_before).checked_sub(1)?,
        };
        let block = &self.blocks[index];
        (address < block.start + block.size + margin).then_some(index)
    }

    fn margin(&self) -> u64 {
        if self.pointer_size >= 8 { WIDE_MARGIN } else { MARGIN }
    }

    /// The live block and the offset of `length` bytes at `address`, or else what is wrong and the
    /// block that it concerns.
    #[inline]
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
        let sources = self.blocks[from.0].in_planes(from.1, length);
        for (source, target) in sources.into_iter().zip(self.blocks[to.0].in_planes(to.1, length)) {
            match self.blocks.get_disjoint_mut([to.0, from.0]) {
                Ok([to, from]) => to.planes[target].copy_from_slice(&from.planes[source]),
                Err(_) => self.blocks[to.0].planes.copy_within(source, target.start),
            }
        }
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
        let address = u64::try_from(value.bits).ok()?;
        self.nearest(address).filter(|&index| self.blocks[index].live)
    }
}
