//! The traits of `io`, and printing, which panics if the stream is closed.
//!
//! std's own readers and writers, and `Error`, have no models, so they go by their signatures.

use std::io::{Error, ErrorKind};

use real::boxed::Box;
use real::string::String;
use real::vec::Vec;

use crate::builtin::{self, any};
use crate::fmt::{Arguments, Formatter};

pub type Result<T> = core::result::Result<T, Error>;

/// Makes a call again for as long as it is interrupted.
fn retried(mut call: impl FnMut() -> Result<usize>) -> Result<usize> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

pub trait Read {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize>;
    fn read_exact(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            match retried(|| self.read(buffer))? {
                0 => return Err(ErrorKind::UnexpectedEof.into()),
                count => buffer = &mut buffer[count..],
            }
        }
        Ok(())
    }
    /// The sizes of the buffers that std lends are not modelled.
    fn read_to_end(&mut self, bytes: &mut Vec<u8>) -> Result<usize> {
        builtin::approximate();
        while builtin::again() {
            self.read(&mut any::<Box<[u8]>>())?;
        }
        crate::stand_in::overwrite(bytes);
        crate::stand_in::may_panic();
        any()
    }
    fn read_to_string(&mut self, text: &mut String) -> Result<usize> {
        let result = self.read_to_end(&mut Vec::new());
        builtin::approximate();
        crate::stand_in::overwrite(text);
        if builtin::either() { result } else { any() }
    }
}

pub trait BufRead: Read {
    fn fill_buf(&mut self) -> Result<&[u8]>;
    fn consume(&mut self, count: usize);
}

pub trait Write {
    fn write(&mut self, bytes: &[u8]) -> Result<usize>;
    fn flush(&mut self) -> Result<()>;
    fn write_all(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            match retried(|| self.write(bytes))? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => bytes = &bytes[count..],
            }
        }
        Ok(())
    }
    /// The text is not modelled, so this writes any.
    fn write_fmt(&mut self, text: Arguments<'_>) -> Result<()> {
        builtin::approximate();
        let _ = any::<Formatter<'_>>().write_fmt(text);
        while builtin::again() {
            self.write_all(any::<String>().as_bytes())?;
        }
        crate::stand_in::may_panic();
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeekFrom {
    Start(u64),
    End(i64),
    Current(i64),
}

/// A pointer to a reader or a writer passes each call on.
macro_rules! forward {
    ($name:ident { $($method:ident($($arg:ident: $ty:ty),*) $(-> $result:ty)?;)* }) => {
        impl<T: ?Sized + $name> $name for &mut T {
            $(fn $method(&mut self $(, $arg: $ty)*) $(-> $result)? { T::$method(self $(, $arg)*) })*
        }
        impl<T: ?Sized + $name> $name for Box<T> {
            $(fn $method(&mut self $(, $arg: $ty)*) $(-> $result)? { T::$method(self $(, $arg)*) })*
        }
    };
}

forward!(Read {
    read(buffer: &mut [u8]) -> Result<usize>;
    read_exact(buffer: &mut [u8]) -> Result<()>;
    read_to_end(bytes: &mut Vec<u8>) -> Result<usize>;
    read_to_string(text: &mut String) -> Result<usize>;
});
forward!(BufRead {
    fill_buf() -> Result<&[u8]>;
    consume(count: usize);
});
forward!(Write {
    write(bytes: &[u8]) -> Result<usize>;
    flush() -> Result<()>;
    write_all(bytes: &[u8]) -> Result<()>;
    write_fmt(text: Arguments<'_>) -> Result<()>;
});

pub fn _print(text: Arguments<'_>) {
    text.print();
    if builtin::fails() {
        builtin::panic()
    }
}

pub fn _eprint(text: Arguments<'_>) {
    _print(text)
}
