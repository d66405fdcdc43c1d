//! The real `Vec` keeps the bytes of its spare capacity when it grows, so no run may lose them. The
//! faulty twin reads a byte that was never written.
//@ known-miss: unproved: std does not promise to keep those bytes

pub fn kept() -> u8 {
    let mut bytes = Vec::<u8>::with_capacity(2);
    unsafe { bytes.as_mut_ptr().write(7) };
    bytes.reserve(100);
    unsafe { bytes.as_ptr().add(«1¦0»).read() } //~ uninit-read
}
