//! A union's field is read at a type that has no values.

#[derive(Clone, Copy)]
pub enum Choice {«¦ Only »}

union Either {
    unit: (),
    choice: Choice,
}

pub fn choose() {
    let _choice = unsafe { Either { unit: () }.choice }; //~ invalid-value
}
