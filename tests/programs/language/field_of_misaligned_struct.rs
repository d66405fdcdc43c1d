//! A byte that is read through a pointer to a struct needs the alignment of that struct.

#[repr(C«¦, packed»)]
struct Header {
    length: u32,
    kind: [u8; 4],
}

pub fn kind(index: usize) -> u8 {
    let words = [0_u32; 3];
    let header = words.as_ptr().cast::<u8>().wrapping_add(1).cast::<Header>();
    unsafe { (*header).kind[index] } //~ misaligned
}
