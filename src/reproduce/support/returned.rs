    /// Reads what a result refers to, since a sanitizer does not see a reference that only dangles.
    pub struct Returned<'a, T: 'a>(pub &'a T);

    impl<'a, T: Refers> Returned<'a, T> {
        pub fn read(&self) {
            self.0.follow()
        }
    }

    /// Takes the call for any other result.
    pub trait Opaque {
        fn read(&self) {}
    }
    impl<'a, T> Opaque for Returned<'a, T> {}

    pub trait Refers {
        fn follow(&self);
    }
    impl<'a, T: ?Sized> Refers for &'a T {
        fn follow(&self) {
            touch::<T>(self)
        }
    }
    impl<'a, T: ?Sized> Refers for &'a mut T {
        fn follow(&self) {
            touch::<T>(self)
        }
    }
    impl<T: Refers> Refers for Option<T> {
        fn follow(&self) {
            self.iter().for_each(T::follow)
        }
    }
    impl<A: Refers, B: Refers> Refers for (A, B) {
        fn follow(&self) {
            self.0.follow();
            self.1.follow()
        }
    }
