//! C's types, `CStr`, `CString` and `OsStr`.

use core::ops::Deref;

use real::borrow::Cow;
use real::boxed::Box;
use real::string::String;
use real::vec::Vec;

use crate::builtin;

macro_rules! by_target {
    ($name:ident = if $condition:meta { $then:ty } else { $otherwise:ty }) => {
        #[cfg($condition)]
        pub type $name = $then;
        #[cfg(not($condition))]
        pub type $name = $otherwise;
    };
}

by_target! {
    c_char = if all(
        not(any(windows, target_vendor = "apple")),
        any(
            target_arch = "aarch64", target_arch = "arm", target_arch = "powerpc",
            target_arch = "powerpc64", target_arch = "riscv32", target_arch = "riscv64",
            target_arch = "s390x", target_arch = "xtensa",
        ),
    ) { u8 } else { i8 }
}
by_target! { c_long = if all(target_pointer_width = "64", not(windows)) { i64 } else { i32 } }
by_target! { c_ulong = if all(target_pointer_width = "64", not(windows)) { u64 } else { u32 } }

pub type c_schar = i8;
pub type c_uchar = u8;
pub type c_short = i16;
pub type c_ushort = u16;
pub type c_int = i32;
pub type c_uint = u32;
pub type c_longlong = i64;
pub type c_ulonglong = u64;
pub type c_float = f32;
pub type c_double = f64;

#[repr(transparent)]
pub struct c_void(Void);

#[repr(u8)]
enum Void {
    First,
    Second,
}

/// Safe code can do nothing with it.
impl crate::observe::Observe for c_void {
    fn observe(&self) {}
}

/// The bytes end in the only NUL.
#[derive(PartialEq, Eq)]
#[repr(transparent)]
pub struct CStr {
    bytes: [u8],
}

/// A run looks at each byte, and a proof at any one.
fn require_no_nul(bytes: &[u8]) {
    let has_nul = match builtin::is_proof() {
        true => bytes.get(builtin::unknown::<usize>()).is_some_and(|&byte| byte == 0),
        false => bytes.contains(&0),
    };
    builtin::require(!has_nul, "a C string is made with a NUL before its end")
}

pub fn require_terminated(bytes: &[u8]) {
    builtin::require(matches!(bytes, [.., 0]), "a C string is made that does not end in a NUL");
    require_no_nul(&bytes[..builtin::sub(bytes.len(), 1)])
}

impl CStr {
    pub unsafe fn from_ptr<'a>(text: *const core::ffi::c_char) -> &'a CStr {
        let mut length = 1;
        while *text.add(builtin::sub(length, 1)) != 0 {
            length = builtin::add(length, 1);
        }
        builtin::reinterpret(builtin::with_length::<CStr>(text as *const u8, length))
    }
    pub fn from_bytes_until_nul(bytes: &[u8]) -> Result<&CStr, FromBytesUntilNulError> {
        let end = bytes.iter().position(|&byte| byte == 0).ok_or(FromBytesUntilNulError(()))?;
        Ok(builtin::reinterpret(&bytes[..=end]))
    }
    pub fn from_bytes_with_nul(bytes: &[u8]) -> Result<&CStr, FromBytesWithNulError> {
        match bytes.iter().position(|&byte| byte == 0) {
            Some(end) if builtin::add(end, 1) == bytes.len() => Ok(builtin::reinterpret(bytes)),
            Some(position) => Err(FromBytesWithNulError::InteriorNul { position }),
            None => Err(FromBytesWithNulError::NotNulTerminated),
        }
    }
    pub unsafe fn from_bytes_with_nul_unchecked(bytes: &[u8]) -> &CStr {
        require_terminated(bytes);
        builtin::reinterpret(bytes)
    }
    pub fn as_ptr(&self) -> *const core::ffi::c_char {
        self as *const CStr as *const core::ffi::c_char
    }
    pub fn count_bytes(&self) -> usize {
        builtin::sub(self.bytes.len(), 1)
    }
    pub fn is_empty(&self) -> bool {
        self.count_bytes() == 0
    }
    pub fn to_bytes(&self) -> &[u8] {
        &self.bytes[..self.count_bytes()]
    }
    pub fn to_bytes_with_nul(&self) -> &[u8] {
        &self.bytes
    }
    pub fn to_str(&self) -> Result<&str, core::str::Utf8Error> {
        core::str::from_utf8(self.to_bytes())
    }
    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.to_bytes())
    }
}

impl AsRef<CStr> for CStr {
    fn as_ref(&self) -> &CStr {
        self
    }
}

impl crate::borrow::ToOwned for CStr {
    type Owned = CString;
    fn to_owned(&self) -> CString {
        CString { bytes: self.bytes.to_vec().into_boxed_slice() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NulError(usize, Vec<u8>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FromBytesUntilNulError(());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FromBytesWithNulError {
    InteriorNul { position: usize },
    NotNulTerminated,
}

pub struct CString {
    bytes: Box<[u8]>,
}

impl CString {
    pub fn new<T: Into<Vec<u8>>>(text: T) -> Result<CString, NulError> {
        let bytes = text.into();
        match bytes.iter().position(|&byte| byte == 0) {
            Some(position) => Err(NulError(position, bytes)),
            None => Ok(CString::terminated(bytes)),
        }
    }
    pub unsafe fn from_vec_unchecked(bytes: Vec<u8>) -> CString {
        require_no_nul(&bytes);
        CString::terminated(bytes)
    }
    pub unsafe fn from_vec_with_nul_unchecked(bytes: Vec<u8>) -> CString {
        require_terminated(&bytes);
        CString { bytes: bytes.into_boxed_slice() }
    }
    pub fn terminated(mut bytes: Vec<u8>) -> CString {
        bytes.reserve_exact(1);
        bytes.push(0);
        CString { bytes: bytes.into_boxed_slice() }
    }
    pub unsafe fn from_raw(text: *mut core::ffi::c_char) -> CString {
        let whole = CStr::from_ptr(text);
        crate::alloc::require_releasable(text as *mut u8, whole.bytes.len(), 1);
        builtin::reinterpret(whole)
    }
    pub fn into_raw(self) -> *mut core::ffi::c_char {
        Box::into_raw(self.bytes) as *mut core::ffi::c_char
    }
    pub fn into_bytes_with_nul(self) -> Vec<u8> {
        self.bytes.into_vec()
    }
    pub fn into_bytes(self) -> Vec<u8> {
        let mut bytes = self.into_bytes_with_nul();
        bytes.pop();
        bytes
    }
    pub fn as_c_str(&self) -> &CStr {
        builtin::reinterpret(&*self.bytes)
    }
    pub fn as_bytes(&self) -> &[u8] {
        self.to_bytes()
    }
    pub fn as_bytes_with_nul(&self) -> &[u8] {
        &self.bytes
    }
}

impl Deref for CString {
    type Target = CStr;
    fn deref(&self) -> &CStr {
        self.as_c_str()
    }
}

impl AsRef<CStr> for CString {
    fn as_ref(&self) -> &CStr {
        self
    }
}

impl core::borrow::Borrow<CStr> for CString {
    fn borrow(&self) -> &CStr {
        self
    }
}

impl Clone for CString {
    fn clone(&self) -> CString {
        crate::borrow::ToOwned::to_owned(self.as_c_str())
    }
}

impl From<&CStr> for CString {
    fn from(text: &CStr) -> CString {
        crate::borrow::ToOwned::to_owned(text)
    }
}

/// Its methods go by their signatures.
#[repr(transparent)]
pub struct OsStr {
    bytes: [u8],
}
