//! Formatting. It runs every impl that real formatting would, and keeps none of the text.

use core::marker::PhantomData;

use crate::builtin;
use crate::iter::{IntoIterator, Iterator};
use crate::marker::Scalar;
use crate::stand_in::Arbitrary;
use crate::string::String;

crate::declare_of!();

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Error;

pub type Result = core::result::Result<(), Error>;

pub struct Formatter<'a> {
    may_fail: bool,
    output: PhantomData<&'a mut ()>,
}

impl Arbitrary for Formatter<'_> {
    fn arbitrary() -> Self {
        Formatter { may_fail: true, output: PhantomData }
    }
}

/// Options are not kept, so a run that depends on one confirms nothing.
fn option<T>() -> Option<T> {
    if builtin::unknown::<u8>() == 0 { None } else { Some(builtin::unknown()) }
}

impl<'a> Formatter<'a> {
    fn emit(&mut self) -> Result {
        if self.may_fail && builtin::fails() { Err(Error) } else { Ok(()) }
    }
    pub fn write_str(&mut self, text: &str) -> Result {
        builtin::touch(text);
        crate::str::distrust(text);
        self.emit()
    }
    pub fn pad(&mut self, text: &str) -> Result {
        Formatter::write_str(self, text)
    }
    pub fn write_fmt(&mut self, text: Arguments<'_>) -> Result {
        text.run(self)
    }
    pub fn alternate(&self) -> bool {
        option::<u8>().is_some()
    }
    pub fn width(&self) -> Option<usize> {
        option()
    }
    pub fn precision(&self) -> Option<usize> {
        option()
    }
    fn builder<'b>(&'b mut self) -> Builder<'b, 'a> {
        Builder { result: self.emit(), formatter: self }
    }
    pub fn debug_struct<'b>(&'b mut self, _: &str) -> DebugStruct<'b, 'a> {
        DebugStruct(self.builder())
    }
    pub fn debug_tuple<'b>(&'b mut self, _: &str) -> DebugTuple<'b, 'a> {
        DebugTuple(self.builder())
    }
    pub fn debug_list<'b>(&'b mut self) -> DebugList<'b, 'a> {
        DebugList(self.builder())
    }
    pub fn debug_set<'b>(&'b mut self) -> DebugSet<'b, 'a> {
        DebugSet(self.builder())
    }
    pub fn debug_map<'b>(&'b mut self) -> DebugMap<'b, 'a> {
        DebugMap(self.builder())
    }

    // What `derive(Debug)` calls.
    pub fn debug_struct_field1_finish(&mut self, _: &str, _: &str, v1: &dyn Debug) -> Result {
        v1.fmt(self)?;
        self.emit()
    }
    pub fn debug_struct_field2_finish(
        &mut self,
        _: &str,
        _: &str,
        v1: &dyn Debug,
        _: &str,
        v2: &dyn Debug,
    ) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        self.emit()
    }
    pub fn debug_struct_field3_finish(
        &mut self,
        _: &str,
        _: &str,
        v1: &dyn Debug,
        _: &str,
        v2: &dyn Debug,
        _: &str,
        v3: &dyn Debug,
    ) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        v3.fmt(self)?;
        self.emit()
    }
    pub fn debug_struct_field4_finish(
        &mut self,
        _: &str,
        _: &str,
        v1: &dyn Debug,
        _: &str,
        v2: &dyn Debug,
        _: &str,
        v3: &dyn Debug,
        _: &str,
        v4: &dyn Debug,
    ) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        v3.fmt(self)?;
        v4.fmt(self)?;
        self.emit()
    }
    pub fn debug_struct_field5_finish(
        &mut self,
        _: &str,
        _: &str,
        v1: &dyn Debug,
        _: &str,
        v2: &dyn Debug,
        _: &str,
        v3: &dyn Debug,
        _: &str,
        v4: &dyn Debug,
        _: &str,
        v5: &dyn Debug,
    ) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        v3.fmt(self)?;
        v4.fmt(self)?;
        v5.fmt(self)?;
        self.emit()
    }
    pub fn debug_tuple_field1_finish(&mut self, _: &str, v1: &dyn Debug) -> Result {
        v1.fmt(self)?;
        self.emit()
    }
    pub fn debug_tuple_field2_finish(&mut self, _: &str, v1: &dyn Debug, v2: &dyn Debug) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        self.emit()
    }
    pub fn debug_tuple_field3_finish(
        &mut self,
        _: &str,
        v1: &dyn Debug,
        v2: &dyn Debug,
        v3: &dyn Debug,
    ) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        v3.fmt(self)?;
        self.emit()
    }
    pub fn debug_tuple_field4_finish(
        &mut self,
        _: &str,
        v1: &dyn Debug,
        v2: &dyn Debug,
        v3: &dyn Debug,
        v4: &dyn Debug,
    ) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        v3.fmt(self)?;
        v4.fmt(self)?;
        self.emit()
    }
    pub fn debug_tuple_field5_finish(
        &mut self,
        _: &str,
        v1: &dyn Debug,
        v2: &dyn Debug,
        v3: &dyn Debug,
        v4: &dyn Debug,
        v5: &dyn Debug,
    ) -> Result {
        v1.fmt(self)?;
        v2.fmt(self)?;
        v3.fmt(self)?;
        v4.fmt(self)?;
        v5.fmt(self)?;
        self.emit()
    }

    pub fn debug_struct_fields_finish(
        &mut self,
        name: &str,
        _: &[&str],
        values: &[&dyn Debug],
    ) -> Result {
        self.debug_tuple_fields_finish(name, values)
    }
    pub fn debug_tuple_fields_finish(&mut self, _: &str, values: &[&dyn Debug]) -> Result {
        Debug::fmt(values, self)
    }
}

struct Builder<'b, 'a> {
    formatter: &'b mut Formatter<'a>,
    result: Result,
}

impl Builder<'_, '_> {
    fn add<T: ?Sized + Debug>(&mut self, value: &T) {
        if self.result.is_ok() {
            self.result = value.fmt(self.formatter);
        }
    }
    fn finish(&mut self) -> Result {
        self.result?;
        self.formatter.emit()
    }
}

macro_rules! builders {
    ($($name:ident)*) => {$(
        pub struct $name<'b, 'a>(Builder<'b, 'a>);

        impl $name<'_, '_> {
            pub fn finish(&mut self) -> Result { self.0.finish() }
            pub fn finish_non_exhaustive(&mut self) -> Result { self.0.finish() }
        }
    )*};
}
builders!(DebugStruct DebugTuple DebugList DebugSet DebugMap);

impl DebugStruct<'_, '_> {
    pub fn field(&mut self, _: &str, value: &dyn Debug) -> &mut Self {
        self.0.add(value);
        self
    }
}

impl DebugTuple<'_, '_> {
    pub fn field(&mut self, value: &dyn Debug) -> &mut Self {
        self.0.add(value);
        self
    }
}

macro_rules! sequences {
    ($($name:ident)*) => {$(
        impl $name<'_, '_> {
            pub fn entry(&mut self, value: &dyn Debug) -> &mut Self { self.0.add(value); self }
            pub fn entries<D: Debug, I: IntoIterator<Item = D>>(&mut self, entries: I) -> &mut Self {
                let mut entries = entries.into_iter();
                while let Some(entry) = entries.next() { self.0.add(&entry); }
                self
            }
        }
    )*};
}
sequences!(DebugList DebugSet);

impl DebugMap<'_, '_> {
    pub fn entry(&mut self, key: &dyn Debug, value: &dyn Debug) -> &mut Self {
        self.0.add(key);
        self.0.add(value);
        self
    }
    pub fn entries<K: Debug, V: Debug, I: IntoIterator<Item = (K, V)>>(
        &mut self,
        entries: I,
    ) -> &mut Self {
        let mut entries = entries.into_iter();
        while let Some((key, value)) = entries.next() {
            self.0.add(&key);
            self.0.add(&value);
        }
        self
    }
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    value: *const (),
    format: fn(*const (), &mut Formatter<'_>) -> Result,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Argument<'a> {
    fn new<T>(value: &'a T, format: fn(&T, &mut Formatter<'_>) -> Result) -> Self {
        Argument {
            value: builtin::reinterpret(value),
            format: builtin::reinterpret(format),
            borrow: PhantomData,
        }
    }
    pub fn from_usize(value: &'a usize) -> Self {
        if *value > u16::MAX.into() {
            builtin::panic()
        }
        Self::new(value, |_, _| Ok(()))
    }
}

macro_rules! styles {
    ($($name:ident $constructor:ident)*) => {$(
        pub trait $name { fn fmt(&self, f: &mut Formatter<'_>) -> Result; }

        impl<'a> Argument<'a> {
            pub fn $constructor<T: $name>(value: &'a T) -> Self {
                Self::new(value, <T as $name>::fmt)
            }
        }
    )*};
}
styles! {
    Debug new_debug Display new_display LowerHex new_lower_hex UpperHex new_upper_hex
    Binary new_binary Octal new_octal Pointer new_pointer
}

/// `format` runs the arguments at `arguments`. It knows their number, so it needs no loop.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    arguments: *const Argument<'a>,
    template: *const u8,
    format: fn(Arguments<'a>, &mut Formatter<'_>) -> Result,
}

/// A proof takes the arguments in any order, and any number of times.
fn run_by_template<const N: usize>(text: Arguments<'_>, f: &mut Formatter<'_>) -> Result {
    let run = |index: usize, f: &mut Formatter<'_>| {
        let argument = unsafe { *text.arguments.add(index) };
        (argument.format)(argument.value, f)
    };
    f.emit()?;
    while builtin::is_proof() && builtin::again() {
        run(crate::guess::any_below(N), f)?;
    }
    let (mut at, mut next) = (text.template, 0);
    while !builtin::is_proof() && unsafe { *at } != 0 {
        let kind = unsafe { *at } as usize;
        let short =
            |end: usize| unsafe { *at.add(end - 2) as usize | (*at.add(end - 1) as usize) << 8 };
        let length = match kind {
            ..0x80 => 1 + kind,
            0x80 => 3 + short(3),
            _ => 1 + 4 * (kind & 1) + (kind & 2) + (kind & 4) / 2 + (kind & 8) / 4,
        };
        if kind > 0x80 {
            let index = if kind & 8 == 0 { next } else { short(length) };
            run(index, f)?;
            next = index + 1;
        }
        at = unsafe { at.add(length) };
    }
    Ok(())
}

fn run_all<const N: usize>(text: Arguments<'_>, f: &mut Formatter<'_>) -> Result {
    let arguments = text.arguments;
    let run = |index: usize, f: &mut Formatter<'_>| {
        let argument = unsafe { *arguments.add(index) };
        (argument.format)(argument.value, f)
    };
    f.emit()?;
    if N > 0 {
        run(0, f)?;
    }
    if N > 1 {
        run(1, f)?;
    }
    if N > 2 {
        run(2, f)?;
    }
    if N > 3 {
        run(3, f)?;
    }
    if N > 4 {
        for index in 4..N {
            run(index, f)?;
        }
    }
    Ok(())
}

impl<'a> Arguments<'a> {
    pub unsafe fn new<const N: usize, const M: usize>(
        _: &'a [u8; N],
        arguments: &'a [Argument<'a>; M],
    ) -> Self {
        Arguments {
            arguments: builtin::reinterpret(arguments),
            template: core::ptr::null(),
            format: run_all::<M>,
        }
    }
    /// What `new` means where the template picks an argument by its index.
    pub unsafe fn new_by_template<const N: usize, const M: usize>(
        template: &'a [u8; N],
        arguments: &'a [Argument<'a>; M],
    ) -> Self {
        let (arguments, template) =
            (builtin::reinterpret(arguments), builtin::reinterpret(template));
        Arguments { arguments, template, format: run_by_template::<M> }
    }
    pub fn from_str(_: &'static str) -> Self {
        Arguments {
            arguments: core::ptr::null(),
            template: core::ptr::null(),
            format: run_all::<0>,
        }
    }
    pub fn from_str_nonconst(text: &'static str) -> Self {
        Self::from_str(text)
    }
    pub fn new_const<const N: usize>(_: &'a [&'static str; N]) -> Self {
        Self::from_str("")
    }
    pub fn new_v1<const P: usize, const A: usize>(
        _: &'a [&'static str; P],
        arguments: &'a [Argument<'a>; A],
    ) -> Self {
        unsafe { Self::new(&[], arguments) }
    }
    fn run(&self, f: &mut Formatter<'_>) -> Result {
        (self.format)(*self, f)
    }
    /// Formats to an output that takes everything. An impl that fails all the same makes std panic.
    pub fn print(&self) {
        if self.run(&mut Formatter { may_fail: false, output: PhantomData }).is_err() {
            builtin::panic()
        }
    }
}

/// Reading the text runs the impls that make it, and a panic in one of them may be caught.
impl crate::observe::Observe for Arguments<'_> {
    fn observe(&self) {
        builtin::unwinds(|text: *mut Self| unsafe { (*text).print() }, &mut { *self });
    }
}

/// The text is not modelled, so this is any text.
pub fn format(text: Arguments<'_>) -> String {
    text.print();
    builtin::approximate();
    builtin::any()
}

pub trait Write {
    fn write_str(&mut self, text: &str) -> Result;
    fn write_char(&mut self, character: char) -> Result {
        self.write_str(character.encode_utf8(&mut [0; 4]))
    }
    fn write_fmt(&mut self, text: Arguments<'_>) -> Result {
        builtin::approximate();
        text.run(&mut Formatter::arbitrary())?;
        while builtin::again() {
            match builtin::either() {
                true => self.write_char(builtin::any())?,
                false => self.write_str(&builtin::any::<String>())?,
            }
        }
        Ok(())
    }
}

impl Write for Formatter<'_> {
    fn write_str(&mut self, text: &str) -> Result {
        Formatter::write_str(self, text)
    }
    fn write_char(&mut self, _: char) -> Result {
        self.emit()
    }
    fn write_fmt(&mut self, text: Arguments<'_>) -> Result {
        text.run(self)
    }
}

macro_rules! impls {
    ($([$($generics:tt)*] $style:ident for $ty:ty, $this:ident $f:ident => $body:expr;)*) => {$(
        impl<$($generics)*> $style for $ty {
            fn fmt(&$this, $f: &mut Formatter<'_>) -> Result { $body }
        }
    )*};
}

macro_rules! scalars_and_references {
    ($($style:ident)*) => {$(impls! {
        [T: Scalar] $style for Of<T>, self f => { builtin::read(self); f.emit() };
        [T: ?Sized + $style] $style for &T, self f => <T as $style>::fmt(self, f);
        [T: ?Sized + $style] $style for &mut T, self f => <T as $style>::fmt(self, f);
    })*};
}
scalars_and_references!(Debug Display LowerHex UpperHex Binary Octal);

impls! {
    [] Debug for str, self f => f.pad(self);
    [] Display for str, self f => f.pad(self);
    [] Debug for Arguments<'_>, self f => self.run(f);
    [] Display for Arguments<'_>, self f => self.run(f);
    [] Debug for (), self f => f.emit();
    [] Debug for dyn core::any::Any + Send, self f => f.emit();
    [T: ?Sized] Debug for PhantomData<T>, self f => f.emit();
    [T: ?Sized] Debug for core::cell::UnsafeCell<T>, self f => f.emit();
    [T] Debug for core::mem::MaybeUninit<T>, self f => f.emit();
    [T: ?Sized] Debug for *const T, self f => { builtin::read(self); f.emit() };
    [T: ?Sized] Debug for *mut T, self f => { builtin::read(self); f.emit() };
    [T: ?Sized] Debug for core::ptr::NonNull<T>, self f => { builtin::read(self); f.emit() };
    [T: ?Sized] Pointer for *const T, self f => Debug::fmt(self, f);
    [T: ?Sized] Pointer for *mut T, self f => Debug::fmt(self, f);
    [T: ?Sized] Pointer for core::ptr::NonNull<T>, self f => Debug::fmt(self, f);
    [T: ?Sized] Pointer for &T, self f => f.emit();
    [T: Debug] Debug for [T], self f => f.debug_list().entries(self).finish();
    [T: Debug, const N: usize] Debug for [T; N], self f => Debug::fmt(&self[..], f);
}

macro_rules! tuple {
    ($($ty:ident $other:ident $index:tt),*) => {
        impls! {
            [$($ty: Debug),*] Debug for ($($ty,)*), self f => { $(self.$index.fmt(f)?;)* f.emit() };
        }
    };
}
crate::for_tuples!(tuple);
