pub use table::HashTable;

pub mod hash_table {
    pub use crate::table::*;
}

mod table {
    pub struct HashTable<T>(Vec<T>);
    pub struct OccupiedEntry<'a, T>(&'a mut HashTable<T>);
    pub struct VacantEntry<'a, T>(&'a mut HashTable<T>);
    pub struct AbsentEntry<'a, T>(&'a mut HashTable<T>);

    impl<T> HashTable<T> {
        pub fn new() -> Self {
            HashTable(Vec::new())
        }

        pub fn len(&self) -> usize {
            panic!()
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
            panic!()
        }

        pub fn find_entry(
            &mut self,
            _: u64,
            _: impl FnMut(&T) -> bool,
        ) -> Result<OccupiedEntry<'_, T>, AbsentEntry<'_, T>> {
            panic!()
        }
    }

    impl<'a, T> OccupiedEntry<'a, T> {
        pub fn remove(self) -> (T, VacantEntry<'a, T>) {
            panic!()
        }
    }
}
