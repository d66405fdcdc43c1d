pub use table::HashTable;

pub mod hash_table {
    pub use crate::table::*;
}

mod table {
    pub struct HashTable<T>(*mut T);
    pub struct OccupiedEntry<'a, T>(&'a mut T);
    impl<T> Drop for HashTable<T> {
        fn drop(&mut self) {}
    }

    impl<T> HashTable<T> {
        pub fn new() -> Self {
            HashTable(std::ptr::null_mut())
        }

        pub fn insert_unique(
            &mut self,
            _: u64,
            _: T,
            _: impl Fn(&T) -> u64,
        ) -> OccupiedEntry<'_, T> {
            panic!()
        }

        pub fn find(&self, _: u64, _: impl FnMut(&T) -> bool) -> Option<&T> {
            Some(unsafe { &*self.0 })
        }

        pub fn clear(&mut self) {
            panic!()
        }
    }
}
