// The count follows the index up to the length, and then stays there.
use std::mem::MaybeUninit;

pub fn padded(items: &[u32], room: usize) -> Vec<u32> { //~ uninit-read
    assert!(items.len() <= room);
    let mut copy = Vec::with_capacity(room);
    let (spare, mut count) = (copy.spare_capacity_mut(), 0);
    for index in 0..room {
        if index «+ 1 ¦»< items.len() {
            spare[count].write(items[index]);
            count += 1;
        } else {
            spare[index] = MaybeUninit::uninit();
        }
    }
    unsafe { copy.set_len(items.len()) };
    copy
}
