// What cases pass to std. Each callback is logged, and may be the step that panics or lies.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

/// An element. Its last digit is what it is compared by, and each cloning adds 100.
struct E(u64);

fn e(number: usize) -> E {
    E(number as u64)
}

impl E {
    fn key(&self) -> u64 {
        self.0 % 10
    }

    /// Logs a comparison, and gives its answer.
    fn against(&self, name: &'static str, other: &E, truth: bool) -> bool {
        truth != lies(name, self.0 * 1000 + other.0)
    }

    fn order(&self, other: &E) -> Ordering {
        match (self.key() < other.key(), self.key() == other.key()) {
            (true, _) => Ordering::Less,
            (_, true) => Ordering::Equal,
            _ => Ordering::Greater,
        }
    }
}

impl Drop for E {
    fn drop(&mut self) {
        call("drop", self.0)
    }
}

impl Clone for E {
    fn clone(&self) -> E {
        call("clone", self.0);
        E(self.0 + 100)
    }
    fn clone_from(&mut self, source: &E) {
        call("clone_from", self.0 * 1000 + source.0);
        self.0 = source.0 + 100
    }
}

impl Default for E {
    fn default() -> E {
        call("default", 0);
        E(90)
    }
}

impl PartialEq for E {
    fn eq(&self, other: &E) -> bool {
        self.against("eq", other, self.key() == other.key())
    }
    fn ne(&self, other: &E) -> bool {
        self.against("ne", other, self.key() != other.key())
    }
}

impl Eq for E {}

impl PartialOrd for E {
    fn partial_cmp(&self, other: &E) -> Option<Ordering> {
        if self.against("partial_cmp", other, true) { Some(self.order(other)) } else { None }
    }
    fn lt(&self, other: &E) -> bool {
        self.against("lt", other, self.key() < other.key())
    }
    fn le(&self, other: &E) -> bool {
        self.against("le", other, self.key() <= other.key())
    }
    fn gt(&self, other: &E) -> bool {
        self.against("gt", other, self.key() > other.key())
    }
    fn ge(&self, other: &E) -> bool {
        self.against("ge", other, self.key() >= other.key())
    }
}

impl Ord for E {
    fn cmp(&self, other: &E) -> Ordering {
        match (self.against("cmp", other, true), self.order(other)) {
            (true, order) => order,
            (false, Ordering::Less) => Ordering::Greater,
            (false, _) => Ordering::Less,
        }
    }
}

impl Hash for E {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let has_changed = lies("hash", self.0);
        state.write_u64(self.key() + 10 * has_changed as u64)
    }
}

macro_rules! styles {
    ($($style:ident $name:literal)*) => {$(
        impl fmt::$style for E {
            fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
                if lies($name, self.0) { Err(fmt::Error) } else { Ok(()) }
            }
        }
    )*};
}
styles!(Debug "debug" Display "display" LowerHex "hex" UpperHex "HEX" Binary "binary");

/// The numbers of the elements of a sequence. They are out of order, and two have one key.
fn number(index: usize) -> usize {
    [2, 1, 12, 3, 0, 5, 4, 11][index]
}

fn items(count: usize) -> Vec<E> {
    let (mut items, mut index) = (Vec::with_capacity(count), 0);
    while index < count {
        items.push(e(number(index)));
        index += 1;
    }
    items
}

/// `None` for 0.
fn some(number: usize) -> Option<E> {
    if number == 0 { None } else { Some(e(number)) }
}

/// An error below 2.
fn ok(number: usize) -> Result<E, E> {
    if number < 2 { Err(e(number)) } else { Ok(e(number)) }
}

/// What a closure owns, so that the log shows when that is dropped.
struct Captured(u64);

impl Captured {
    fn call(&self) {
        call("closure", self.0)
    }
    fn lies(&self) -> bool {
        lies("closure", self.0)
    }
}

impl Drop for Captured {
    fn drop(&mut self) {
        note("drop closure", self.0)
    }
}

/// Makes a closure log its calls and its drop. With `p!`, it is a predicate that may lie.
macro_rules! f {
    (|| $body:expr) => { f!(| | $body) };
    (|$($param:pat_param),*| $body:expr) => {{
        let captured = Captured(stringify!($body).len() as u64);
        move |$($param),*| { captured.call(); $body }
    }};
}
macro_rules! p {
    (|$($param:pat_param),*| $body:expr) => {{
        let captured = Captured(stringify!($body).len() as u64);
        move |$($param),*| captured.lies() != $body
    }};
}

/// An iterator with only the required methods and a hint. It may end early and then go on, and may
/// hint at too few items.
struct Plain {
    start: usize,
    end: usize,
    offset: usize,
}

fn plain(count: usize) -> Plain {
    Plain { start: 0, end: count, offset: 0 }
}

impl Plain {
    fn front(&mut self) -> Option<E> {
        if self.start == self.end {
            return None;
        }
        self.start += 1;
        Some(e(self.offset + number(self.start - 1)))
    }
    fn back(&mut self) -> Option<E> {
        if self.start == self.end {
            return None;
        }
        self.end -= 1;
        Some(e(self.offset + number(self.end)))
    }
}

impl Iterator for Plain {
    type Item = E;
    fn next(&mut self) -> Option<E> {
        if lies("next", self.offset as u64) { None } else { self.front() }
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.end - self.start;
        if lies("size_hint", self.offset as u64) { (count / 2, Some(1)) } else { (count, Some(count)) }
    }
}

impl DoubleEndedIterator for Plain {
    fn next_back(&mut self) -> Option<E> {
        if lies("next_back", self.offset as u64) { None } else { self.back() }
    }
}

impl ExactSizeIterator for Plain {}

impl Drop for Plain {
    fn drop(&mut self) {
        note("drop iterator", self.offset as u64)
    }
}

/// An iterator that overrides provided methods too, so that the log shows which of them std calls.
struct Source(Plain);

fn source(count: usize) -> Source {
    Source(plain(count))
}

/// The same, with numbers that are 20 more.
fn other(count: usize) -> Source {
    Source(Plain { start: 0, end: count, offset: 20 })
}

macro_rules! overrides {
    ($($name:ident[$($generics:tt)*]($($receiver:tt)*)($this:ident $(, $arg:ident: $ty:ty)*) -> $result:ty;)*) => {$(
        fn $name<$($generics)*>($($receiver)* $this $(, $arg: $ty)*) -> $result {
            call(stringify!($name), $this.0.offset as u64);
            $this.0.$name($($arg),*)
        }
    )*};
}

impl Iterator for Source {
    type Item = E;
    fn next(&mut self) -> Option<E> {
        self.0.next()
    }
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
    fn nth(&mut self, skipped: usize) -> Option<E> {
        call("nth", skipped as u64);
        self.0.start += skipped.min(self.0.end - self.0.start);
        self.0.front()
    }
    overrides! {
        count[]()(self) -> usize;
        last[]()(self) -> Option<E>;
        fold[B, F: FnMut(B, E) -> B]()(self, total: B, f: F) -> B;
        for_each[F: FnMut(E)]()(self, f: F) -> ();
        find[P: FnMut(&E) -> bool](&mut)(self, wanted: P) -> Option<E>;
        find_map[B, F: FnMut(E) -> Option<B>](&mut)(self, f: F) -> Option<B>;
    }
}

impl DoubleEndedIterator for Source {
    fn next_back(&mut self) -> Option<E> {
        self.0.next_back()
    }
    fn nth_back(&mut self, skipped: usize) -> Option<E> {
        call("nth_back", skipped as u64);
        self.0.end -= skipped.min(self.0.end - self.0.start);
        self.0.back()
    }
    overrides! {
        rfold[B, F: FnMut(B, E) -> B]()(self, total: B, f: F) -> B;
        rfind[P: FnMut(&E) -> bool](&mut)(self, wanted: P) -> Option<E>;
    }
}

impl ExactSizeIterator for Source {
    fn len(&self) -> usize {
        self.0.end - self.0.start + lies("len", self.0.offset as u64) as usize
    }
}

/// It claims that it gives nothing after its end, which is untrue when it ends early.
struct Fused(Plain);

impl Iterator for Fused {
    type Item = E;
    fn next(&mut self) -> Option<E> {
        self.0.next()
    }
}

impl std::iter::FusedIterator for Fused {}

/// A hasher, and its own builder. Unequal small numbers differ in the top bits of their hashes too.
#[derive(Clone, Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        call("finish", 0);
        self.0 << 57 | self.0
    }
    fn write(&mut self, bytes: &[u8]) {
        let mut index = 0;
        while index < bytes.len() {
            self.0 += (index as u64 + 1) * bytes[index] as u64;
            index += 1;
        }
        call("write", bytes.len() as u64 * 1000 + self.0);
    }
}

impl BuildHasher for Mixer {
    type Hasher = Mixer;
    fn build_hasher(&self) -> Mixer {
        call("build_hasher", 0);
        Mixer(0)
    }
}

fn hashed<T: ?Sized + Hash>(value: &T) -> u64 {
    let mut hasher = Mixer(0);
    value.hash(&mut hasher);
    hasher.0
}
