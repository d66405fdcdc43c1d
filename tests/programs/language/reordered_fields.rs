//! rustc puts the wide field first, so the byte at offset 9 is padding unless a third field fills it.

struct Record {
    _kind: u8,
    _size: u64,
    «¦_flags: u8,»
}

pub fn tenth_byte() -> u8 {
    let record = Record { _kind: 1, _size: 2«¦, _flags: 3» };
    unsafe { *(&raw const record).cast::<u8>().add(9) } //~ uninit-read
}
