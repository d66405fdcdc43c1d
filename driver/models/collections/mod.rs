//! The collections but `Vec`. Each keeps its contents in a [`list::List`].

pub mod btree_map;
pub mod btree_set;
pub mod hash_map;
pub mod hash_set;
pub mod list;
pub mod table;
pub mod vec_deque;
pub mod views;

pub use self::btree_map::BTreeMap;
pub use self::btree_set::BTreeSet;
pub use self::hash_map::HashMap;
pub use self::hash_set::HashSet;
pub use self::vec_deque::VecDeque;
pub use crate::ops::Bound;

#[derive(Clone)]
pub struct TryReserveError(pub(crate) u8);

impl core::fmt::Debug for TryReserveError {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("TryReserveError")
    }
}
