//! `chars` gives an upper bound, so the fast path runs, and it writes one item too many.

pub fn widen() -> usize {
    let letters = "ab".chars();
    let Some(most) = letters.size_hint().1 else { return 0 };
    let mut out: Vec<char> = Vec::with_capacity(«most¦most + 1»);
    unsafe { out.as_mut_ptr().add(most).write('\0') }; //~ out-of-bounds
    out.capacity()
}
