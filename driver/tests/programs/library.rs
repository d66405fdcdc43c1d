//! Each `t_` function exercises the models of part of std, and gives a number that depends on all of it.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString};
use std::hash::{Hash, Hasher};
use std::hint::black_box;
use std::mem::{self, MaybeUninit};
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{self, AtomicBool, AtomicI8, AtomicPtr, AtomicU64};

fn mix(values: &[u64]) -> u64 {
    values.iter().fold(7, |total, value| total.wrapping_mul(1_000_003).wrapping_add(*value))
}

fn digits(items: impl IntoIterator<Item = u64>) -> u64 {
    items.into_iter().fold(1, |total, digit| total * 10 + digit)
}

pub fn t_options() -> u64 {
    let halve = |n: u64| (n % 2 == 0).then_some(n / 2);
    let quarter = |n| -> Result<u64, u64> { Ok(halve(halve(n).ok_or(1u8)?).ok_or(2u32)?) };
    let mut slot = None;
    **slot.get_or_insert_with(|| Box::new(3)) += 1;
    let old = slot.replace(Box::new(9));
    mix(&[
        quarter(12).unwrap(),
        quarter(6).unwrap_err(),
        quarter(5).map_err(|e| e + 7).unwrap_or_else(|e| e),
        *old.unwrap(),
        slot.as_deref().copied().unwrap_or_default(),
        slot.take().filter(|n| **n > 9).is_none() as u64,
        halve(8).and_then(halve).map_or(0, |n| n + 1),
        halve(3).or(Some(5)).zip(halve(2)).map(|(a, b)| a + b).unwrap(),
        (halve(3) < halve(2)) as u64,
        Some(quarter(4)).transpose().unwrap().into_iter().sum(),
        halve(4).xor(None).is_some_and(|n| n == 2) as u64,
    ])
}

pub fn t_integers() -> u64 {
    let (small, negative) = black_box((200u8, -100i8));
    mix(&[
        small.checked_add(100).is_none() as u64,
        small.saturating_add(100) as u64,
        negative.saturating_sub(100) as u64,
        negative.saturating_mul(-3) as u64,
        small.wrapping_mul(3) as u64,
        small.overflowing_sub(201).1 as u64,
        negative.abs() as u64,
        negative.abs_diff(100) as u64,
        negative.rem_euclid(7) as u64,
        small.div_ceil(7) as u64,
        3u64.pow(7),
        small.leading_zeros() as u64,
        small.trailing_zeros() as u64,
        negative.count_ones() as u64,
        100u32.next_power_of_two() as u64,
        small.ilog2() as u64,
        negative.rotate_left(3) as u64,
        small.rotate_right(5) as u64,
        u16::from_be_bytes([1, 2]) as u64,
        0x0102u16.to_le_bytes()[0] as u64,
        u8::try_from(negative).is_err() as u64,
        i64::from(negative) as u64,
        small.clamp(3, 9) as u64,
        (&small / 3 + &1) as u64,
        NonZeroUsize::new(4).map_or(0, NonZeroUsize::get) as u64,
        std::cmp::max(negative, 3) as u64,
        i8::MIN.checked_div(-1).is_none() as u64,
    ])
}

pub fn t_iterators() -> u64 {
    let items = [3u64, 1, 4, 1, 5];
    let each = || items.iter().copied();
    let mut peeking = each().peekable();
    mix(&[
        digits(each().rev()),
        digits(each().skip(1).step_by(2)),
        digits(each().chain(7..9).take(6)),
        digits((1..=3).rev()),
        digits(each().zip(2..).map(|(a, b)| a + b - 2)),
        digits(each().enumerate().rev().map(|(index, _)| index as u64)),
        digits(each().take_while(|n| *n != 4)),
        digits(each().skip_while(|n| *n != 4)),
        digits((1..4).flat_map(|n| 0..n)),
        digits([Some(1), None, Some(2)].into_iter().flatten()),
        digits(std::iter::successors(Some(1), |n| (*n < 8).then(|| n * 2))),
        each().max().unwrap(),
        items.iter().min_by_key(|n| **n % 4).copied().unwrap(),
        each().position(|n| n == 4).unwrap() as u64,
        each().product(),
        each().last().unwrap(),
        each().filter(|n| n % 2 == 1).count() as u64,
        each().all(|n| n > 0) as u64,
        each().eq(items) as u64,
        each().lt([3, 2]) as u64,
        each().cmp(3..4) as u64,
        each().len() as u64,
        *peeking.peek().unwrap(),
        digits(peeking),
        each().try_fold(9u64, u64::checked_sub).is_none() as u64,
        each().step_by(2).size_hint().0 as u64,
    ])
}

pub fn t_pointers() -> u64 {
    let mut items = [1u64, 2, 3, 4, 5];
    let base = items.as_mut_ptr();
    unsafe {
        ptr::copy(base, base.add(1), 2);
        base.swap(base.offset(4));
        let old = base.add(3).replace(9);
        let distance = base.add(4).offset_from(base.byte_add(8));
        let last = NonNull::new(base).unwrap().add(4);
        last.cast::<u8>().write_bytes(0, 1);
        let tagged = base.map_addr(|address| address | 1);
        let first = *tagged.map_addr(|address| address & !1);
        let mut pair = MaybeUninit::<(u8, u64)>::uninit();
        (&raw mut (*pair.as_mut_ptr()).0).write(6);
        (&raw mut (*pair.as_mut_ptr()).1).write(7);
        mix(&[
            old,
            distance as u64,
            first,
            digits(items),
            pair.assume_init().1,
            ptr::null::<u8>().as_ref().is_none() as u64,
            (last.as_ptr() > base) as u64,
            ptr::eq(base, last.as_ptr().sub(4)) as u64,
            mem::zeroed::<Option<&u8>>().is_none() as u64,
        ])
    }
}

pub fn t_allocation() -> u64 {
    let layout = Layout::array::<u32>(3).unwrap();
    let (extended, offset) = Layout::new::<u8>().extend(Layout::new::<u64>()).unwrap();
    unsafe {
        let block = alloc::alloc_zeroed(layout).cast::<u32>();
        block.add(1).write(8);
        let block = alloc::realloc(block.cast(), layout, 20).cast::<u32>();
        let kept = *block.add(1) + *block.add(2);
        alloc::dealloc(block.cast(), Layout::from_size_align(20, 4).unwrap());
        let slice: Box<[u64]> = Box::new([1, 2]);
        let slice = Box::from_raw(Box::into_raw(slice));
        mix(&[
            kept as u64,
            extended.size() as u64,
            offset as u64,
            slice[1],
            Layout::array::<u64>(usize::MAX / 8).is_err() as u64,
            *Box::pin(4),
        ])
    }
}

pub fn t_cells() -> u64 {
    let shared = Rc::new(RefCell::new(Box::new(1u64)));
    let (other, weak) = (shared.clone(), Rc::downgrade(&shared));
    **other.borrow_mut() += 4;
    let (count, seen) = (Rc::strong_count(&shared), **weak.upgrade().unwrap().borrow());
    drop(other);
    let inner = Rc::try_unwrap(shared).ok().unwrap().into_inner();
    let callback: Rc<dyn Fn() -> u64> = Rc::new(move || *inner);
    let (cell, mut left, mut right) = (Cell::new(2), (1, Some(2)), (3, None));
    mem::swap(&mut left, &mut right);
    mix(&[
        count as u64,
        seen,
        weak.upgrade().is_none() as u64,
        callback(),
        cell.replace(3) + cell.take() + cell.get(),
        left.0,
        mem::take(&mut right).1.unwrap(),
    ])
}

pub fn t_vectors() -> u64 {
    let mut items: Vec<Box<u64>> = (1..7).map(Box::new).collect();
    items.insert(1, Box::new(9));
    let removed = *items.remove(3) * 10 + *items.swap_remove(0);
    items.retain(|item| **item != 4);
    items.append(&mut vec![Box::new(7), Box::new(8)]);
    items.truncate(5);
    items[1..].reverse();
    let mut plain = vec![2u64; 4];
    plain[..2].copy_from_slice(&[5, 6]);
    plain.split_at_mut(3).1.fill(1);
    let mut sorted = Vec::from([4u64, 9, 1, 7, 3]);
    sorted.sort();
    let drained = sorted.drain(1..3).next().unwrap();
    let mut rest = items.clone().into_iter();
    mix(&[
        removed,
        drained,
        digits(sorted),
        *rest.next_back().unwrap(),
        digits(items.into_iter().map(|item| *item)),
        plain.contains(&6) as u64,
        (plain == [5, 6, 2, 1]) as u64,
        plain.get(4).is_none() as u64,
        plain.capacity() as u64,
        digits(plain.into_boxed_slice().to_vec()),
    ])
}

struct Recorder(u64);

impl Hasher for Recorder {
    fn finish(&self) -> u64 {
        self.0
    }
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.0 = self.0.wrapping_mul(31).wrapping_add(byte.into());
        }
    }
}

pub fn t_text() -> u64 {
    let mut text = String::from("ab");
    text.push('\u{20ac}');
    text.push_str(&"c".to_string());
    let owned = CString::new("hey").unwrap();
    let round_trip = unsafe { CString::from_raw(owned.clone().into_raw()) };
    let borrowed = unsafe { CStr::from_ptr(round_trip.as_ptr()) };
    let mut recorder = Recorder(0);
    (1u16, &text, Some(-3i32), true).hash(&mut recorder);
    mix(&[
        text.len() as u64,
        text.as_bytes()[3] as u64,
        text.chars().nth(2).unwrap() as u64,
        ("ab" < text.as_str()) as u64,
        borrowed.to_str().unwrap().len() as u64,
        (borrowed == owned.as_c_str()) as u64,
        CString::new("a\0b").is_err() as u64,
        recorder.finish(),
    ])
}

struct Counted<'a>(&'a Cell<u64>);

impl std::fmt::Debug for Counted<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.set(self.0.get() + 1);
        write!(f, "{:>3}", self.0.get())
    }
}

#[derive(Debug)]
struct Outer<'a> {
    one: Counted<'a>,
    many: [Option<Counted<'a>>; 2],
    rest: (u8, Box<Counted<'a>>),
}

pub fn t_formatting() -> u64 {
    let count = Cell::new(0);
    let outer = Outer {
        one: Counted(&count),
        many: [Some(Counted(&count)), None],
        rest: (1, Box::new(Counted(&count))),
    };
    eprintln!("{outer:?} {:#x} {} {:p} {:?} {:?}", 1, "two", &count, 1.5, Counted(&count));
    count.get()
}

#[derive(Debug)]
struct Odd(Box<u64>);

impl std::fmt::Display for Odd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is odd", self.0)
    }
}

impl std::error::Error for Odd {}

pub fn t_collecting() -> u64 {
    let halves = |items: &[u64]| -> Result<Box<[u64]>, Box<dyn std::error::Error>> {
        Ok(items
            .iter()
            .map(|&n| if n % 2 == 0 { Ok(n / 2) } else { Err(Odd(Box::new(n))) })
            .collect::<Result<_, _>>()?)
    };
    let error = halves(&[2, 3, 4]).unwrap_err();
    eprintln!("{error} {error:?}");
    let mut items = Vec::from(halves(&[2, 4, 6]).unwrap().clone());
    items.extend(&[8, 9]);
    items.resize_with(6, || 7);
    items.copy_within(..2, 3);
    let all: Option<Vec<u64>> = items.iter().map(|n| n.checked_sub(2)).collect();
    mix(&[
        error.source().is_none() as u64,
        <[u64; 2]>::try_from(&items[1..3]).unwrap()[1],
        <&[u64; 2]>::try_from(&items[..]).is_err() as u64,
        items.as_ptr().cast::<u16>().wrapping_add(1).align_offset(8) as u64,
        digits((1..3).chain(5..7).rev().partition::<Vec<_>, _>(|n| n % 2 == 0).1),
        digits(items),
        all.is_none() as u64,
        ([1, 2] < [1, 3]) as u64,
        Cell::from(5).get(),
    ])
}

pub fn t_atomics() -> u64 {
    static CALLS: AtomicU64 = AtomicU64::new(4);
    let shared = Arc::new(AtomicU64::new(5));
    let (other, weak) = (shared.clone(), Arc::downgrade(&shared));
    let (flag, small, mut target) = (AtomicBool::default(), AtomicI8::from(127), 6u64);
    let pointer = AtomicPtr::default();
    pointer.store(&raw mut target, SeqCst);
    atomic::fence(Acquire);
    let before = mix(&[
        CALLS.fetch_add(1, Relaxed) + CALLS.load(Relaxed),
        other.fetch_sub(2, SeqCst),
        shared.compare_exchange(4, 9, SeqCst, Relaxed).unwrap_err(),
        shared.compare_exchange(3, 9, SeqCst, Relaxed).unwrap(),
        shared.fetch_update(SeqCst, SeqCst, |n| n.checked_mul(2)).unwrap(),
        weak.upgrade().unwrap().fetch_max(20, Relaxed),
        shared.swap(1, Relaxed),
        flag.fetch_or(true, Relaxed) as u64 + 2 * flag.into_inner() as u64,
        small.fetch_add(1, Relaxed) as u64 ^ small.load(Relaxed) as u64,
        unsafe { *pointer.load(Acquire) },
        Arc::strong_count(&shared) as u64,
        Arc::try_unwrap(other).is_err() as u64,
    ]);
    mix(&[
        before,
        Arc::into_inner(shared).unwrap().into_inner(),
        weak.upgrade().is_none() as u64,
        std::panic::catch_unwind(|| atomic::fence(black_box(Relaxed))).is_err() as u64,
    ])
}

pub fn text_and_addresses() -> u64 {
    use std::ffi::{CStr, CString};
    use std::net::{Ipv4Addr, Ipv6Addr};
    let mut text = String::from_utf8(b"abcd".to_vec()).unwrap();
    text.reserve(20);
    unsafe { text.as_bytes_mut()[0] = b'z' };
    let mut sum = unsafe { text.get_unchecked(..2) }.as_bytes()[0] as u64;
    sum = sum * 7 + String::from_utf8_lossy(b"ab").len() as u64;
    sum = sum * 7 + CStr::from_bytes_until_nul(b"abc\0d").unwrap().count_bytes() as u64;
    sum = sum * 7 + CStr::from_bytes_with_nul(b"a\0b\0").is_ok() as u64;
    sum = sum * 7 + CString::new("abc").unwrap().into_bytes().len() as u64;
    sum = sum * 7 + Ipv4Addr::from(0x01020304).octets()[1] as u64;
    sum * 7 + u32::from(Ipv4Addr::new(1, 2, 3, 4)) as u64 + Ipv6Addr::from(5u128).octets()[15] as u64
}

pub fn chunks_and_spare_room() -> u64 {
    let mut items = vec![1u64, 2, 3, 4, 5, 6, 7];
    items.rotate_left(2);
    items.rotate_right(4);
    let mut tail = items.split_off(5);
    tail.reserve(8);
    tail.spare_capacity_mut()[0].write(9);
    unsafe { tail.set_len(3) };
    tail.shrink_to(4);
    let mut sum = tail.capacity() as u64 + tail.ends_with(&[9]) as u64;
    for chunk in items.chunks(2).chain(tail.chunks_exact(2)) {
        sum = sum * 11 + chunk[0] + chunk.len() as u64;
    }
    sum + tail.chunks_exact(2).remainder()[0] + *items.split_last_mut().unwrap().0
}

pub fn counts_by_hand() -> u64 {
    use std::{cell::RefCell, rc::Rc};
    let shared = Rc::new(RefCell::new(1));
    let (weak, raw) = (Rc::downgrade(&shared), Rc::into_raw(shared.clone()));
    unsafe { Rc::increment_strong_count(raw) };
    let most = weak.strong_count() as u64;
    unsafe { (Rc::decrement_strong_count(raw), Rc::decrement_strong_count(raw)) };
    let _reader = shared.try_borrow().unwrap();
    let is_free = shared.try_borrow_mut().is_ok();
    most * 100 + weak.strong_count() as u64 * 10 + is_free as u64
}

pub fn locks() -> u64 {
    use std::sync::{Mutex, RwLock};
    let (mutex, shared) = (Mutex::new(Box::new(3)), RwLock::new(vec![4, 5]));
    let mut guard = mutex.lock().unwrap();
    **guard += 1;
    let (first, second) = (shared.read().unwrap(), shared.try_read().unwrap());
    let refusals = mutex.try_lock().is_err() as u64 + shared.try_write().is_err() as u64;
    let sum = digits([**guard, first[0], second[1], refusals]);
    drop((first, second));
    let last = shared.write().unwrap().pop();
    sum + last.unwrap()
}

pub fn wakers() -> u64 {
    use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};
    static VTABLE: RawWakerVTable = RawWakerVTable::new(clone, note::<2>, note::<3>, note::<4>);
    unsafe fn note<const DIGIT: u64>(log: *const ()) {
        let log = unsafe { &*log.cast::<Cell<u64>>() };
        log.set(log.get() * 10 + DIGIT);
    }
    unsafe fn clone(log: *const ()) -> RawWaker {
        unsafe { note::<1>(log) };
        RawWaker::new(log, &VTABLE)
    }
    let log = Cell::new(0u64);
    let waker = unsafe { Waker::new((&raw const log).cast(), &VTABLE) };
    Context::from_waker(&waker).waker().clone().wake();
    waker.wake_by_ref();
    drop(waker);
    log.get() + Poll::Ready(1).map(|it| it + 1).is_ready() as u64
}

pub fn searches() -> u64 {
    let mut items: Vec<u64> = std::iter::repeat_n(4, 3).chain([9, 1, 6, 2]).collect();
    items.sort_unstable_by_key(|item| *item);
    items.retain_mut(|item| mem::replace(item, *item + 1) != 2);
    let place = |wanted| items.binary_search(&wanted).map_or_else(|at| at + 10, |at| at) as u64;
    let places: Vec<u64> = (0..12).map(place).collect();
    let point = items.partition_point(|&item| item < 6) as u64;
    let mut rest = items.into_iter();
    rest.next();
    let nand = AtomicU64::new(6);
    nand.fetch_nand(3, Relaxed);
    mix(&[mix(&places), point, digits(rest.clone()), mix(rest.as_slice()), nand.into_inner()])
}

pub fn erased_types() -> u64 {
    use std::any::{Any, TypeId};
    let mut erased: Box<dyn Any> = Box::new(7u32);
    *erased.downcast_mut::<u32>().unwrap() += 1;
    let is_signed = erased.is::<i32>() || TypeId::of::<Vec<u8>>() == TypeId::of::<Vec<i8>>();
    let erased = erased.downcast::<u64>().err().unwrap();
    mix(&[is_signed as u64, *erased.downcast::<u32>().ok().unwrap() as u64])
}

pub fn readers_and_writers() -> u64 {
    use std::io::{Read, Result, Write};
    struct Trickle(u64);
    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
            self.0 += 1;
            buffer[0] = self.0 as u8;
            Ok(1)
        }
    }
    impl Write for Trickle {
        fn write(&mut self, bytes: &[u8]) -> Result<usize> {
            self.0 = self.0 * 10 + bytes[0] as u64;
            Ok(1)
        }
        fn flush(&mut self) -> Result<()> {
            Ok(())
        }
    }
    let (mut stream, mut buffer) = (Box::new(Trickle(0)), [0; 3]);
    assert!(stream.read_exact(&mut buffer).is_ok() && stream.write_all(&buffer).is_ok());
    stream.0
}
