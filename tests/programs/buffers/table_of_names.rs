//! A row of a constant table is read at an unknown index. Its name goes with its own length.

static NAMES: [(char, &str); 40] = [
    ('a', "n0"), ('b', "nn1"), ('c', "nnn2"), ('d', "nnnn3"), ('e', "nnnnn4"), ('f', "n5"), ('g', "nn6"), ('h', "nnn7"),
    ('i', "nnnn8"), ('j', "nnnnn9"), ('k', "n10"), ('l', "nn11"), ('m', "nnn12"), ('n', "nnnn13"), ('o', "nnnnn14"), ('p', "n15"),
    ('q', "nn16"), ('r', "nnn17"), ('s', "nnnn18"), ('t', "nnnnn19"), ('u', "n20"), ('v', "nn21"), ('w', "nnn22"), ('x', "nnnn23"),
    ('y', "nnnnn24"), ('z', "n25"), ('a', "nn26"), ('b', "nnn27"), ('c', "nnnn28"), ('d', "nnnnn29"), ('e', "n30"), ('f', "nn31"),
    ('g', "nnn32"), ('h', "nnnn33"), ('i', "nnnnn34"), ('j', "n35"), ('k', "nn36"), ('l', "nnn37"), ('m', "nnnn38"), ('n', "nnnnn39"),
];

static NEXT: [u32; 40] = [
    3, 10, 17, 24, 31, 38, 5, 12,
    19, 26, 33, 0, 7, 14, 21, 28,
    35, «40¦39», 9, 16, 23, 30, 37, 4,
    11, 18, 25, 32, 39, 6, 13, 20,
    27, 34, 1, 8, 15, 22, 29, 36,
];

pub fn last_byte(row: usize) -> Option<u8> {
    let (_, name) = *NAMES.get(row)?;
    Some(unsafe { *name.as_bytes().get_unchecked(name.len() - «0¦1») }) //~ out-of-bounds
}

pub fn next_letter(row: usize) -> Option<char> {
    let next = *NEXT.get(row)?;
    Some(unsafe { NAMES.get_unchecked(next as usize) }.0) //~ out-of-bounds
}

pub fn name_of(letter: char) -> Option<&'static str> {
    let row = NAMES.binary_search_by_key(&letter, |row| row.0).ok()?;
    Some(unsafe { std::str::from_utf8_unchecked(NAMES[row].1.as_bytes()) })
}
