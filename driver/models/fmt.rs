//! Formatting. It runs every impl that real formatting would, and keeps none of the text.

use core::marker::PhantomData;

use crate::builtin;
use crate::iter::{IntoIterator, Iterator};
use crate::marker::Scalar;
use crate::ptr::step;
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

impl<'a> Formatter<'a> {
    /// One whose output takes everything.
    pub(crate) fn sink() -> Self {
        Formatter { may_fail: false, output: PhantomData }
    }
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
    shown: Shown,
    borrow: PhantomData<&'a ()>,
}

/// The values whose text a run knows, if their placeholders set no option.
#[derive(Clone, Copy)]
enum Shown {
    Char,
    Str,
    String,
    Unknown,
}

impl<'a> Argument<'a> {
    fn new<T>(value: &'a T, format: fn(&T, &mut Formatter<'_>) -> Result) -> Self {
        Argument {
            value: builtin::reinterpret(value),
            format: builtin::reinterpret(format),
            shown: Shown::Unknown,
            borrow: PhantomData,
        }
    }
    fn shown_as<T>(mut self) -> Self {
        if builtin::same_type::<T, char>() {
            self.shown = Shown::Char
        } else if builtin::same_type::<T, &str>() {
            self.shown = Shown::Str
        } else if builtin::same_type::<T, String>() {
            self.shown = Shown::String
        }
        self
    }
    pub fn from_usize(value: &'a usize) -> Self {
        if *value > u16::MAX.into() {
            builtin::panic()
        }
        Self::new(value, |_, _| Ok(()))
    }
}

macro_rules! styles {
    ($($name:ident $constructor:ident $(as $shown:ident)?),*) => {$(
        pub trait $name { fn fmt(&self, f: &mut Formatter<'_>) -> Result; }

        impl<'a> Argument<'a> {
            pub fn $constructor<T: $name>(value: &'a T) -> Self {
                Self::new(value, <T as $name>::fmt)$(.$shown::<T>())?
            }
        }
    )*};
}
styles! {
    Debug new_debug, Display new_display as shown_as, LowerHex new_lower_hex, UpperHex new_upper_hex,
    Binary new_binary, Octal new_octal, Pointer new_pointer
}

/// `format` runs the arguments at `arguments`. It knows their number, so it needs no loop.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    arguments: *const Argument<'a>,
    text: Text<'a>,
    format: fn(Arguments<'a>, &mut Formatter<'_>) -> Result,
}

#[derive(Clone, Copy)]
enum Text<'a> {
    Literal(&'a str),
    Template(Parts),
    /// Older releases have no templates.
    Unknown,
}

/// What is left of a template, and the index of the argument whose turn is next.
#[derive(Clone, Copy)]
struct Parts(*const u8, usize);

enum Part<'a> {
    Literal(&'a str),
    Placeholder { index: usize, has_options: bool },
}

impl Parts {
    /// A part starts with the length of a text, or with `0b11` and a bit for each field of a placeholder.
    fn next<'a>(&mut self) -> Option<Part<'a>> {
        let at = self.0;
        let byte = |index: usize| builtin::read(step(at, index)) as usize;
        let short = |end: usize| byte(end - 2) | byte(end - 1) << 8;
        let kind = byte(0);
        let (header, length) = match kind {
            0 => return None,
            ..0x80 => (1, kind),
            0x80 => (3, short(3)),
            _ => (1 + 4 * (kind & 1) + (kind & 2) + (kind & 4) / 2 + (kind & 8) / 4, 0),
        };
        self.0 = step(at, header + length);
        if kind <= 0x80 {
            let text = builtin::with_length::<str>(step(at, header), length);
            return Some(Part::Literal(builtin::reinterpret(text)));
        }
        let index = if kind & 8 == 0 { self.1 } else { short(header) };
        self.1 = index + 1;
        Some(Part::Placeholder { index, has_options: kind & 7 != 0 })
    }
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
    if !builtin::is_proof()
        && let Text::Template(mut parts) = text.text
    {
        while let Some(part) = parts.next() {
            if let Part::Placeholder { index, .. } = part {
                run(index, f)?;
            }
        }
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
        template: &'a [u8; N],
        arguments: &'a [Argument<'a>; M],
    ) -> Self {
        let text = Text::Template(Parts(builtin::reinterpret(template), 0));
        Arguments { arguments: builtin::reinterpret(arguments), text, format: run_all::<M> }
    }
    /// What `new` means where the template picks an argument by its index.
    pub unsafe fn new_by_template<const N: usize, const M: usize>(
        template: &'a [u8; N],
        arguments: &'a [Argument<'a>; M],
    ) -> Self {
        let text = Text::Template(Parts(builtin::reinterpret(template), 0));
        Arguments { arguments: builtin::reinterpret(arguments), text, format: run_by_template::<M> }
    }
    pub fn from_str(text: &'static str) -> Self {
        Arguments { arguments: core::ptr::null(), text: Text::Literal(text), format: run_all::<0> }
    }
    pub fn from_str_nonconst(text: &'static str) -> Self {
        Self::from_str(text)
    }
    pub fn new_const<const N: usize>(_: &'a [&'static str; N]) -> Self {
        Self::new_v1(&[], &[])
    }
    pub fn new_v1<const P: usize, const A: usize>(
        _: &'a [&'static str; P],
        arguments: &'a [Argument<'a>; A],
    ) -> Self {
        Arguments {
            arguments: builtin::reinterpret(arguments),
            text: Text::Unknown,
            format: run_all::<A>,
        }
    }
    fn run(&self, f: &mut Formatter<'_>) -> Result {
        (self.format)(*self, f)
    }
    /// For a run: writes the text as std does, as far as it is known. Gives `None` if it is not all known.
    fn write_to<W: ?Sized + Write>(&self, output: &mut W) -> Option<Result> {
        let mut parts = match self.text {
            Text::Literal(text) => return Some(output.write_str(text)),
            Text::Template(parts) => parts,
            Text::Unknown => return None,
        };
        while let Some(part) = parts.next() {
            let result = match part {
                Part::Literal(text) => output.write_str(text),
                Part::Placeholder { has_options: true, .. } => return None,
                Part::Placeholder { index, .. } => {
                    let Argument { value, shown, .. } = builtin::read(step(self.arguments, index));
                    match shown {
                        Shown::Char => output.write_char(*builtin::reinterpret::<_, &char>(value)),
                        Shown::Str => output.write_str(builtin::reinterpret::<_, &&str>(value)),
                        Shown::String => {
                            output.write_str(builtin::reinterpret::<_, &String>(value))
                        }
                        Shown::Unknown => return None,
                    }
                }
            };
            if result.is_err() {
                return Some(result);
            }
        }
        Some(Ok(()))
    }
    /// Formats to an output that takes everything. An impl that fails all the same makes std panic.
    pub fn print(&self) {
        if self.run(&mut Formatter::sink()).is_err() {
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
        write_pieces(self, text)
    }
}

pub fn write(output: &mut dyn Write, text: Arguments<'_>) -> Result {
    write_pieces(output, text)
}

fn write_pieces<W: ?Sized + Write>(output: &mut W, text: Arguments<'_>) -> Result {
    if !builtin::is_proof()
        && let Some(result) = text.write_to(output)
    {
        return result;
    }
    builtin::approximate();
    text.run(&mut Formatter::arbitrary())?;
    while builtin::again() {
        match builtin::either() {
            true => output.write_char(builtin::any())?,
            false => output.write_str(&builtin::any::<String>())?,
        }
    }
    Ok(())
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
