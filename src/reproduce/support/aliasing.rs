    /// That both references can be given here shows that both are live.
    pub fn apart<A: ?Sized, B: ?Sized>(left: &A, right: &B) {
        disjoint(extent(left), extent(right))
    }

    pub fn apart_from_noted<T: ?Sized>(target: &T) {
        disjoint(extent(target), *NOTED.lock().unwrap())
    }

    fn disjoint(left: (usize, usize), right: (usize, usize)) {
        require(left.0.max(right.0) >= left.1.min(right.1), "a `&mut` overlaps another reference")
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
