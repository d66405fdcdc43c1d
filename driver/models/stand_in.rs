//! The worst honest types, which stand in for type parameters, and arbitrary values of std types.
//!
//! A stand-in has the layout, the drop glue and the impls of one of the types here. For any other
//! safe trait, the driver writes methods that do all that their signatures allow.

use core::alloc::Layout;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;

use real::boxed::Box;
use real::ffi::CString;
use real::string::String;
use real::vec::Vec;

use crate::builtin::{self, any};
use crate::observe::Observe;

/// Where a stand-in keeps the key that its lawful comparisons go by.
pub trait Store {
    fn new(key: u8) -> Self;
    fn key(&self) -> u8;
}

/// The block that a value of the parameter `T` owns. Messages call it a `T`.
pub struct Payload<T> {
    key: u8,
    owner: PhantomData<T>,
}

/// Owns one heap block, so dropping it twice, using it late and forgetting it all show.
pub struct Owning<T>(NonNull<Payload<T>>);

impl<T> Store for Owning<T> {
    fn new(key: u8) -> Self {
        builtin::reinterpret(Box::new(Payload::<T> { key, owner: PhantomData }))
    }
    fn key(&self) -> u8 {
        unsafe { (*self.0.as_ptr()).key }
    }
}

impl<T> Drop for Owning<T> {
    fn drop(&mut self) {
        builtin::free(self.0.as_ptr() as *mut u8, 1, 1);
        may_panic();
    }
}

/// Owns a block too, and is three words long.
#[repr(C)]
pub struct Wide<T>(Owning<T>, usize, usize);

impl<T> Store for Wide<T> {
    fn new(key: u8) -> Self {
        Wide(Owning::new(key), 0, 0)
    }
    fn key(&self) -> u8 {
        self.0.key()
    }
}

#[derive(Clone, Copy)]
pub struct Plain(u8);

impl Store for Plain {
    fn new(key: u8) -> Self {
        Plain(key)
    }
    fn key(&self) -> u8 {
        self.0
    }
}

/// Mostly padding, and too large for a buffer that was sized for a pointer or two. Its second field
/// has one valid value, which no fill of bytes gives, and which the driver knows.
#[derive(Clone, Copy)]
#[repr(C, align(256))]
pub struct Large(u8, u16);

impl Store for Large {
    fn new(key: u8) -> Self {
        Large(key, 0x5aa5)
    }
    fn key(&self) -> u8 {
        self.0
    }
}

#[derive(Clone, Copy)]
pub struct Empty;

impl Store for Empty {
    fn new(_: u8) -> Self {
        Empty
    }
    fn key(&self) -> u8 {
        0
    }
}

/// Owns a block that may leak, since it stands for a type with no destructor that still may not be copied.
pub struct Unique<T>(NonNull<Payload<T>>);

impl<T> Store for Unique<T> {
    fn new(key: u8) -> Self {
        let payload = builtin::allocate_lent(1, 1) as *mut Payload<T>;
        builtin::write(payload, Payload { key, owner: PhantomData });
        builtin::disown(payload);
        builtin::reinterpret(payload)
    }
    fn key(&self) -> u8 {
        unsafe { (*self.0.as_ptr()).key }
    }
}

impl<T> Drop for Unique<T> {
    fn drop(&mut self) {
        builtin::free_lent(self.0.as_ptr() as *mut u8, 1, 1)
    }
}

/// Has a destructor but no bytes, so all that can go wrong is that more are dropped than were made. Each adds
/// `WEIGHT` to their count, which is none where no code can duplicate one.
pub struct Token<const WEIGHT: usize>;

/// How many exist. In a proof, how many the step at hand has.
static mut TOKENS: usize = 0;
static mut WAS_GIVEN_TOKENS: bool = false;
/// Whether values that are not counted may have been duplicated.
static mut HAS_LOST_COUNT: bool = false;

impl<const WEIGHT: usize> Store for Token<WEIGHT> {
    fn new(_: u8) -> Self {
        gain_tokens(&mut { WEIGHT });
        Token
    }
    fn key(&self) -> u8 {
        let exists = unsafe { WAS_GIVEN_TOKENS };
        builtin::require(
            exists,
            "a value of a zero-sized type is made from nothing, which it may not allow",
        );
        0
    }
}

impl<const WEIGHT: usize> Drop for Token<WEIGHT> {
    fn drop(&mut self) {
        if WEIGHT == 0 && unsafe { HAS_LOST_COUNT } {
            builtin::unsupported("a value of a zero-sized type that may have been duplicated");
        }
        if WEIGHT == 0 || !crate::receipts::spend_ahead() {
            self.key();
            keep_tokens(&mut { WEIGHT });
        }
        may_panic();
    }
}

/// Too small for a pointer. A run only counts its values, but to a proof its byte names a block that it owns.
pub struct Narrow<T>(MaybeUninit<u8>, PhantomData<T>);

impl<T> Narrow<T> {
    fn owning(&self) -> Owning<T> {
        builtin::reinterpret(builtin::label::<MaybeUninit<u8>, *mut u8>(builtin::read(&self.0)))
    }
}

impl<T> Store for Narrow<T> {
    fn new(key: u8) -> Self {
        if builtin::is_proof() {
            let block = builtin::reinterpret::<_, *mut u8>(Owning::<T>::new(key));
            return Narrow(builtin::label(block), PhantomData);
        }
        builtin::forget(Token::<1>::new(key));
        builtin::uninit()
    }
    fn key(&self) -> u8 {
        if builtin::is_proof() {
            return ManuallyDrop::new(self.owning()).key();
        }
        ManuallyDrop::new(Token::<1>).key()
    }
}

impl<T> Drop for Narrow<T> {
    fn drop(&mut self) {
        if builtin::is_proof() {
            return drop(self.owning());
        }
        builtin::require_owned(unsafe { TOKENS > 0 }, "a value is dropped twice");
        drop(Token::<1>)
    }
}

pub fn lose_count() {
    unsafe { HAS_LOST_COUNT = builtin::is_proof() }
}

pub fn gain_tokens(count: &mut usize) {
    unsafe {
        if *count > builtin::sub(isize::MAX as usize, TOKENS) {
            builtin::assumption("fewer than 2⁶³ values with a destructor exist at once");
            builtin::assume(false);
        }
        (TOKENS, WAS_GIVEN_TOKENS) = (builtin::add(TOKENS, *count), true);
    }
}

pub fn keep_tokens(count: &mut usize) {
    unsafe {
        builtin::require_owned(*count <= TOKENS, "a value of a zero-sized type is dropped twice");
        TOKENS = builtin::sub(TOKENS, *count);
    }
}

pub fn hand_over_tokens(count: &mut usize) {
    crate::receipts::require_settled();
    unsafe {
        // A value that is lent may not be written to.
        if *count != TOKENS {
            *count = TOKENS;
        }
        TOKENS = 0;
    }
}

/// A store with the alignment of `A`, and `N` more bytes.
#[repr(C)]
pub struct Padded<S, A, const N: usize>(S, MaybeUninit<[u8; N]>, A);

impl<S: Store, A, const N: usize> Store for Padded<S, A, N> {
    fn new(key: u8) -> Self {
        Padded(S::new(key), builtin::uninit(), builtin::uninit())
    }
    fn key(&self) -> u8 {
        self.0.key()
    }
}

macro_rules! aligned {
    ($($name:ident $align:literal)*) => {$(
        #[repr(align($align))]
        pub struct $name;
    )*};
}

aligned! {
    Aligned1 1 Aligned2 2 Aligned4 4 Aligned8 8 Aligned16 16 Aligned32 32 Aligned64 64 Aligned128 128 Aligned256 256
}

#[repr(transparent)]
pub struct Value<S>(S);

pub fn may_panic() {
    if builtin::fails() {
        builtin::panic()
    }
}

static mut LIES: usize = 0;

/// How many unlawful answers a run has given.
pub fn lies_told() -> usize {
    unsafe { LIES }
}

/// Whether to give an unlawful answer, after which no leak counts. It may panic instead.
fn lies() -> bool {
    if !builtin::fails() {
        return false;
    }
    if builtin::either() {
        builtin::panic()
    }
    builtin::excuse_leaks();
    if !builtin::is_proof() {
        unsafe { LIES = builtin::add(LIES, 1) }
    }
    builtin::narrate("// There a trait method, such as `hash` or `eq`, gives an unlawful answer.");
    true
}

impl<S: Store> Clone for Value<S> {
    fn clone(&self) -> Self {
        let key = self.0.key();
        Value(S::new(if lies() { any() } else { key }))
    }
}

impl<S: Store, R: Store> PartialEq<Value<R>> for Value<S> {
    fn eq(&self, other: &Value<R>) -> bool {
        let equal = self.0.key() == other.0.key();
        equal != lies()
    }
}

impl<S: Store> Eq for Value<S> {}

impl<S: Store, R: Store> PartialOrd<Value<R>> for Value<S> {
    fn partial_cmp(&self, other: &Value<R>) -> Option<Ordering> {
        let (a, b) = (self.0.key(), other.0.key());
        if lies() { any() } else { Some(a.cmp(&b)) }
    }
}

impl<S: Store> Ord for Value<S> {
    fn cmp(&self, other: &Self) -> Ordering {
        let (a, b) = (self.0.key(), other.0.key());
        if lies() { any() } else { a.cmp(&b) }
    }
}

impl<S: Store> Hash for Value<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let key = self.0.key();
        // Runs favour the keys that they have used, which would make no lie.
        state.write_u8(if lies() { !any::<u8>() } else { key })
    }
}

macro_rules! ignore_numbers {
    ($($name:ident $ty:ty,)*) => {$(
        fn $name(&mut self, value: $ty) {
            builtin::observe(&value);
            self.0.key();
            may_panic();
        }
    )*};
}

/// A constant is the one hash that is lawful whatever was written. A proof covers the others too.
impl<S: Store> Hasher for Value<S> {
    fn write(&mut self, bytes: &[u8]) {
        self.0.key();
        builtin::touch(bytes);
        builtin::observe(bytes);
        may_panic();
    }
    fn finish(&self) -> u64 {
        self.0.key();
        if lies() || builtin::is_proof() { !any::<u64>() } else { 0 }
    }
    // An impl may override these, and they spare proofs an array.
    ignore_numbers! {
        write_u8 u8, write_u16 u16, write_u32 u32, write_u64 u64, write_usize usize,
        write_i8 i8, write_i16 i16, write_i32 i32, write_i64 i64, write_isize isize,
    }
}

/// The store of a parameter whose methods return borrows. `L` is a tuple with a `Loan` for each
/// type that they lend.
pub struct Lending<T, L> {
    loans: L,
    owning: Owning<T>,
}

impl<T, L> Store for Lending<T, L> {
    fn new(key: u8) -> Self {
        Lending { loans: any(), owning: Owning::new(key) }
    }
    fn key(&self) -> u8 {
        self.owning.key()
    }
}

/// A call lends what is in the box, or what is in place, or a new value that is never freed. One
/// box is enough, since it takes only one dangling borrow to make a fault.
pub struct Loan<T: ?Sized, I> {
    pub boxed: Box<T>,
    /// A `T`, or one element of it.
    pub in_place: I,
}

/// A text of one byte.
pub struct Ascii(u8);

/// An allocator other than the global one. The driver hands these two functions to any unsafe
/// trait whose required methods have their signatures.
#[derive(Clone, Copy, Default)]
pub struct Allocator;

pub fn allocate<E>(_: &Allocator, layout: Layout) -> Result<NonNull<[u8]>, E> {
    builtin::assumption(
        "the values of an allocator parameter share one heap, and free without a panic",
    );
    if builtin::allocation_fails() {
        if builtin::either() {
            builtin::panic()
        }
        return Err(any());
    }
    let (size, align) = (builtin::unmeasured(layout.size()), builtin::unmeasured(layout.align()));
    let data = if size == 0 { align as *mut u8 } else { builtin::allocate_custom(size, align) };
    Ok(builtin::reinterpret(core::ptr::slice_from_raw_parts_mut(data, size)))
}

pub fn deallocate(_: &Allocator, data: NonNull<u8>, layout: Layout) {
    if builtin::unmeasured(layout.size()) != 0 {
        builtin::free_custom(data.as_ptr(), layout.size(), layout.align())
    }
}

/// A type with private fields, of which safe code can still make any value.
pub trait Arbitrary {
    fn arbitrary() -> Self;
}

macro_rules! arbitrary {
    ($([$($generics:tt)*] $ty:ty => $body:expr;)*) => {$(
        impl<$($generics)*> Arbitrary for $ty {
            fn arbitrary() -> Self { $body }
        }
    )*};
}

arbitrary! {
    [S: Store] Value<S> => Value(S::new(any()));
    [] Allocator => Allocator;
    [] crate::hash::RandomState => crate::hash::RandomState::new();
    [H] crate::hash::BuildHasherDefault<H> => crate::hash::BuildHasherDefault::new();
    [] char => {
        let code = any::<u32>();
        builtin::assume(code < 0xd800 || code >= 0xe000 && code <= 0x10ffff);
        builtin::reinterpret(code)
    };
    [T: ?Sized] PhantomData<T> => builtin::uninit();
    [T] Option<T> => if builtin::again() { Some(any()) } else { None };
    [T, const N: usize] [T; N] => core::array::from_fn(|_| any());
    [] Ascii => {
        let byte = any::<u8>();
        builtin::assume(byte < 0x80);
        Ascii(byte)
    };
    [T] MaybeUninit<T> => MaybeUninit::uninit();
    [T] core::cell::Cell<T> => core::cell::Cell::new(any());
    [T] core::cell::RefCell<T> => core::cell::RefCell::new(any());
    [T: crate::marker::Int] crate::num::NonZero<T> => {
        let value = crate::num::NonZero::new(any());
        builtin::assume(value.is_some());
        value.unwrap()
    };
    [T] core::ops::RangeInclusive<T> => any()..=any();
    [] Layout => {
        let layout = Layout::from_size_align(any(), 1usize.wrapping_shl(any()));
        builtin::assume(layout.is_ok());
        layout.ok().unwrap()
    };
    [T] Box<T> => Box::new(any());
    [T] Box<[T]> => any::<Vec<T>>().into_boxed_slice();
    [] Box<str> => any::<String>().into_boxed_str();
    [] Box<std::ffi::OsStr> => {
        // A run is spelt as a string, but a real name need not be UTF-8.
        if builtin::is_proof() { return builtin::reinterpret(any::<Box<[u8]>>()); }
        builtin::reinterpret(any::<Box<str>>())
    };
    [] Box<std::path::Path> => builtin::reinterpret(any::<Box<std::ffi::OsStr>>());
    [] Box<core::ffi::CStr> => builtin::reinterpret(any::<CString>());
    [T] Vec<T> => {
        if builtin::is_proof() { return if is_number::<T>() { numbers(any(), 0) } else { filled() }; }
        let mut items = Vec::new();
        while builtin::again() { items.push(any()); }
        if builtin::either() { items.shrink_to_fit(); }
        items
    };
    [] String => {
        if builtin::is_proof() {
            let bytes = numbers::<u8>(any(), 0);
            builtin::assume_text(&bytes);
            return builtin::reinterpret(bytes);
        }
        let mut text = String::new();
        while builtin::again() { text.push(any()); }
        text
    };
    [] CString => {
        if builtin::is_proof() {
            let mut bytes = numbers::<u8>(any::<core::num::NonZeroU8>().get(), 1);
            let length = bytes.len();
            unsafe {
                bytes.as_mut_ptr().add(length).write(0);
                builtin::assume(bytes.capacity() == length + 1);
                set_length(&mut bytes, length + 1);
            }
            return builtin::reinterpret(bytes.into_boxed_slice());
        }
        let mut bytes = Vec::new();
        while builtin::again() { bytes.push(any::<core::num::NonZeroU8>().get()); }
        builtin::reinterpret(crate::ffi::CString::terminated(bytes))
    };
    [T: ?Sized] &T => Box::leak(any::<Box<T>>());
    [T: ?Sized] &mut T => Box::leak(any::<Box<T>>());
}

pub fn set_length<T>(items: &mut Vec<T>, length: usize) {
    builtin::reinterpret::<_, &mut crate::vec::Vec<T>>(items).set_length(length)
}

pub fn is_number<T>() -> bool {
    macro_rules! is_among {
        ($($ty:ty)*) => { $(builtin::same_type::<T, $ty>())||* };
    }
    is_among!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize)
}

/// Safe code can change the case of a `&mut str`, and sound code can make it any text of its length.
pub fn rewrite(text: &mut str) {
    if builtin::is_proof() {
        builtin::fill(text as *mut str as *mut u8, any(), text.len());
        builtin::assume_text(text.as_bytes());
    }
}

/// For a proof, any vector of bytes like `byte`, with room for `spare` more elements. A proof does not
/// know that the bytes of a fill are equal, so this spares it a loop.
fn numbers<T>(byte: u8, spare: usize) -> Vec<T> {
    let (length, capacity) = (any::<usize>(), any::<usize>());
    builtin::assume(capacity <= isize::MAX as usize / builtin::size_of::<T>());
    builtin::assume(length <= capacity && capacity - length >= spare);
    let mut items = Vec::with_capacity(capacity);
    builtin::fill(items.as_mut_ptr(), byte, length);
    set_length(&mut items, length);
    items
}

/// For a proof, any vector. Its buffer has a size that is not known, and so is an array from the start.
fn filled<T>() -> Vec<T> {
    let capacity = any::<usize>();
    builtin::assume(capacity <= isize::MAX as usize / builtin::size_of::<T>().max(1));
    let mut items = Vec::<T>::with_capacity(capacity);
    while builtin::again() {
        let length = items.len();
        builtin::assume(length < items.capacity());
        unsafe {
            items.as_mut_ptr().add(length).write(any());
            set_length(&mut items, builtin::add(length, 1));
        }
    }
    items
}

impl<S: Store> Observe for Value<S> {
    fn observe(&self) {
        self.0.key();
    }
}

/// What safe code can do through a `&mut`.
pub fn overwrite<T>(place: &mut T) {
    *place = any();
}

pub fn perhaps_overwrite<T>(place: &mut T) {
    if builtin::either() {
        overwrite(place)
    }
}

/// Safe code can change the case of a text, which a run never does.
pub fn overwrite_text(text: &mut [u8]) {
    if builtin::is_proof() {
        overwrite_slice(text)
    }
}

pub fn overwrite_slice<T>(items: &mut [T]) {
    if builtin::is_proof() && is_number::<T>() {
        return builtin::fill(items.as_mut_ptr(), any(), items.len());
    }
    while builtin::again() {
        if let Some(item) = items.get_mut(any::<usize>()) {
            overwrite(item);
        }
    }
}

/// What a function does that a macro has written out for each length.
pub fn length<const N: usize>() -> usize {
    N
}
