//! A pointer to one trait object is transmuted to another, where the twin upcasts it.

trait Named {
    fn id(&self) -> u8;
}
trait Shape: Named {}

impl Named for u8 {
    fn id(&self) -> u8 {
        *self
    }
}
impl Shape for u8 {}

pub fn id(value: u8) -> u8 {
    let shape: *const dyn Shape = &value;
    let named: *const dyn Named = «unsafe { std::mem::transmute(shape) }¦shape»; //~ invalid-value
    unsafe { (*named).id() }
}
