//! Hashing. To a proof, std's own hashers give any number.

use core::marker::PhantomData;

use crate::builtin::{self, mul, shr, xor};

pub trait Hash {
    fn hash<H: Hasher>(&self, state: &mut H);
    fn hash_slice<H: Hasher>(items: &[Self], state: &mut H)
    where
        Self: Sized,
    {
        for item in items {
            Self::hash(item, state);
        }
    }
}

macro_rules! writers {
    ($($name:ident $ty:ty,)*) => {$(
        fn $name(&mut self, value: $ty) { self.write(&value.to_ne_bytes()) }
    )*};
}

macro_rules! signed_writers {
    ($($name:ident $ty:ty => $unsigned:ident,)*) => {$(
        fn $name(&mut self, value: $ty) { self.$unsigned(value as _) }
    )*};
}

pub trait Hasher {
    fn finish(&self) -> u64;
    fn write(&mut self, bytes: &[u8]);
    writers! {
        write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_u128 u128, write_usize usize,
    }
    signed_writers! {
        write_i8 i8 => write_u8, write_i16 i16 => write_u16, write_i32 i32 => write_u32,
        write_i64 i64 => write_u64, write_i128 i128 => write_u128, write_isize isize => write_usize,
    }
}

macro_rules! forwarders {
    ($($name:ident $ty:ty,)*) => {$(
        fn $name(&mut self, value: $ty) { H::$name(self, value) }
    )*};
}

impl<H: ?Sized + Hasher> Hasher for &mut H {
    fn finish(&self) -> u64 {
        H::finish(self)
    }
    forwarders! {
        write &[u8], write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_u128 u128,
        write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_i128 i128,
        write_usize usize, write_isize isize,
    }
}

pub trait BuildHasher {
    type Hasher: Hasher;
    fn build_hasher(&self) -> Self::Hasher;
    fn hash_one<T: Hash>(&self, value: T) -> u64
    where
        Self: Sized,
    {
        let mut hasher = self.build_hasher();
        value.hash(&mut hasher);
        hasher.finish()
    }
}

macro_rules! integers {
    ($($ty:ty => $name:ident,)*) => {$(
        impl Hash for $ty {
            fn hash<H: Hasher>(&self, state: &mut H) { state.$name(*self) }
            fn hash_slice<H: Hasher>(items: &[$ty], state: &mut H) {
                let bytes = builtin::with_length::<[u8]>(items.as_ptr().cast(), builtin::size_of_val(items));
                state.write(builtin::reinterpret(bytes))
            }
        }
    )*};
}

integers! {
    u8 => write_u8, u16 => write_u16, u32 => write_u32, u64 => write_u64, u128 => write_u128,
    i8 => write_i8, i16 => write_i16, i32 => write_i32, i64 => write_i64, i128 => write_i128,
    usize => write_usize, isize => write_isize,
}

macro_rules! impls {
    ($([$($generics:tt)*] $ty:ty, $this:ident $state:ident => $body:expr;)*) => {$(
        impl<$($generics)*> Hash for $ty {
            fn hash<H: Hasher>(&$this, $state: &mut H) { $body }
        }
    )*};
}

impls! {
    [] (), self _state => ();
    [] bool, self state => state.write_u8(*self as u8);
    [] char, self state => state.write_u32(*self as u32);
    [T: ?Sized] PhantomData<T>, self _state => ();
    [T: ?Sized + Hash] &T, self state => T::hash(self, state);
    [T: ?Sized + Hash] &mut T, self state => T::hash(self, state);
    [T: ?Sized] *const T, self state => { state.write_usize(self.addr()); hash_metadata(*self, state) };
    [T: ?Sized] *mut T, self state => self.cast_const().hash(state);
    [T: ?Sized] core::ptr::NonNull<T>, self state => self.as_ptr().hash(state);
    [T: Hash] [T], self state => { state.write_usize(self.len()); T::hash_slice(self, state) };
    [T: Hash, const N: usize] [T; N], self state => self[..].hash(state);
    [] str, self state => { state.write(self.as_bytes()); state.write_u8(0xff) };
}

/// The second word of a wide pointer is a length, or the address of a vtable.
fn hash_metadata<T: ?Sized, H: Hasher>(pointer: *const T, state: &mut H) {
    if builtin::size_of::<*const T>() > builtin::size_of::<usize>() {
        state.write_usize(builtin::metadata(pointer))
    }
}

macro_rules! tuple {
    ($($ty:ident $other:ident $index:tt),*) => {
        impls! { [$($ty: Hash),*] ($($ty,)*), self state => { $(self.$index.hash(state);)* }; }
    };
}
crate::for_tuples!(tuple);

/// With random keys, any well-mixed function is one that a real run could meet. With the fixed keys
/// of `new` the result is not modelled.
#[derive(Clone, Default)]
pub struct DefaultHasher {
    state: u64,
    is_random: bool,
}

impl DefaultHasher {
    pub fn new() -> Self {
        DefaultHasher { state: 0, is_random: false }
    }
    fn mix(&mut self, word: u64) {
        if !builtin::is_proof() {
            let product = mul(xor(self.state, word), 0x9e37_79b9_7f4a_7c15);
            self.state = xor(product, shr(product, 29));
        }
    }
}

/// A number is mixed in whole, which spares proofs a loop over its bytes.
macro_rules! mixers {
    ($($name:ident $ty:ty,)*) => {$(
        fn $name(&mut self, value: $ty) { self.mix(value as u64) }
    )*};
}

impl Hasher for DefaultHasher {
    fn finish(&self) -> u64 {
        if builtin::is_proof() || !self.is_random { builtin::unknown() } else { self.state }
    }
    fn write(&mut self, bytes: &[u8]) {
        builtin::touch(bytes);
        let mut index = 0;
        while !builtin::is_proof() && self.is_random && index < bytes.len() {
            self.mix(bytes[index] as u64);
            index = builtin::add(index, 1);
        }
    }
    mixers! {
        write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_usize usize,
        write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_isize isize,
    }
}

#[derive(Clone, Debug, Default)]
pub struct RandomState(u64, u64);

impl RandomState {
    pub fn new() -> Self {
        RandomState(0, 0)
    }
}

impl BuildHasher for RandomState {
    type Hasher = DefaultHasher;
    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher { state: 0x243f_6a88_85a3_08d3, is_random: true }
    }
}

pub struct BuildHasherDefault<H>(PhantomData<H>);

impl<H> BuildHasherDefault<H> {
    pub const fn new() -> Self {
        BuildHasherDefault(PhantomData)
    }
}

impl<H> Default for BuildHasherDefault<H> {
    fn default() -> Self {
        Self::new()
    }
}

impl<H> Clone for BuildHasherDefault<H> {
    fn clone(&self) -> Self {
        Self::new()
    }
}

impl<H: Default + Hasher> BuildHasher for BuildHasherDefault<H> {
    type Hasher = H;
    fn build_hasher(&self) -> H {
        H::default()
    }
}

/// Passes all on to `H`, and keeps the last number. That is the key's
/// *fingerprint*: like any hash, it is the same for equal keys.
struct Tap<'a, H>(&'a mut H, u64);

macro_rules! taps {
    ($($name:ident $ty:ty,)*) => {$(
        fn $name(&mut self, value: $ty) {
            self.1 = value as u64;
            self.0.$name(value)
        }
    )*};
}

impl<H: Hasher> Hasher for Tap<'_, H> {
    fn finish(&self) -> u64 {
        H::finish(self.0)
    }
    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes)
    }
    taps! {
        write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_u128 u128,
        write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_i128 i128,
        write_usize usize, write_isize isize,
    }
}

struct Tapped<'a, K: ?Sized>(&'a K, *mut u64);

impl<K: ?Sized + Hash> Hash for Tapped<'_, K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut tap = Tap(state, 0);
        self.0.hash(&mut tap);
        builtin::write(self.1, tap.1)
    }
}

/// The hash of a key, and its fingerprint.
pub fn hash_and_print<S: BuildHasher, K: ?Sized + Hash>(hasher: &S, key: &K) -> (u64, u64) {
    let mut print = 0;
    let hash = hasher.hash_one(Tapped(key, &raw mut print));
    (hash, print)
}

struct Sink;

macro_rules! sinks {
    ($($name:ident $ty:ty,)*) => {$(fn $name(&mut self, _: $ty) {})*};
}

impl Hasher for Sink {
    fn finish(&self) -> u64 {
        0
    }
    sinks! {
        write &[u8], write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_usize usize,
        write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_isize isize,
    }
}

pub fn fingerprint<K: Hash>(key: &K) -> u64 {
    let mut tap = Tap(&mut Sink, 0);
    key.hash(&mut tap);
    tap.1
}
