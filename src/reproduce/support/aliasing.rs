    /// That both references can be given here shows that both are live.
    pub fn apart<A: ?Sized, B: ?Sized>(left: &A, right: &B) {
        let (first, second) = (left as *const A as *const u8 as usize, right as *const B as *const u8 as usize);
        let end = (first + std::mem::size_of_val(left)).min(second + std::mem::size_of_val(right));
        require(first.max(second) >= end, "a `&mut` overlaps another reference")
    }

    pub fn apart_from_noted<T: ?Sized>(target: &T) {
        let (start, (first, last)) = (target as *const T as *const u8 as usize, *NOTED.lock().unwrap());
        let end = last.min(start + std::mem::size_of_val(target));
        require(first.max(start) >= end, "a `&mut` overlaps another reference")
    }

    /// A box whose contents must be as they were when it is dropped.
    pub struct Watched<T: ?Sized>(Box<T>, Vec<u8>);

    pub fn watched<T: ?Sized>(value: Box<T>) -> Watched<T> {
        let before = bytes::<T>(&value);
        Watched(value, before)
    }

    impl<T: ?Sized> std::ops::Deref for Watched<T> {
        type Target = T;
        fn deref(&self) -> &T {
            &self.0
        }
    }

    impl<T: ?Sized> Drop for Watched<T> {
        fn drop(&mut self) {
            unchanged::<T>(&self.0, &self.1)
        }
    }
