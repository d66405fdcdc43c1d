//! An `f32` and an `i32` travel in different registers. A pointer and a reference do not.

fn keep(_: «f32¦i32», _: &u8) {}

pub fn call() {
    let function: fn(i32, *const u8) = unsafe { std::mem::transmute(keep as fn(_, _)) };
    function(1, &2) //~ invalid-value
}
