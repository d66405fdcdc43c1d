//@ known-miss: unproved: no callback is made whose signature has its own type

pub struct State(pub fn(State) -> State);

pub fn step(state: State) -> State {
    let _byte = unsafe { *[1u8].as_ptr() };
    (state.0)(State(step))
}
