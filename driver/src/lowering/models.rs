//! The source of the models of std, which the binary carries.

use crate::store::ModelSource;

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../models/", $path)))),*]
    };
}

pub static MODELS: ModelSource<'static> = ModelSource {
    files: FILES,
    prepared: Some((env!("MODELS_TARGET"), include_str!(concat!(env!("OUT_DIR"), "/models.dump")))),
};

const FILES: &[(&str, &str)] = embed![
    "alloc.rs",
    "any.rs",
    "array.rs",
    "borrow.rs",
    "borrows.rs",
    "boxed.rs",
    "builtin.rs",
    "cell.rs",
    "clone.rs",
    "cmp.rs",
    "collections/btree_map.rs",
    "collections/btree_set.rs",
    "collections/hash_map.rs",
    "collections/hash_set.rs",
    "collections/list.rs",
    "collections/mod.rs",
    "collections/table.rs",
    "collections/vec_deque.rs",
    "collections/views.rs",
    "convert.rs",
    "default.rs",
    "error.rs",
    "ffi.rs",
    "fmt.rs",
    "guess.rs",
    "hash.rs",
    "hashbrown.rs",
    "hint.rs",
    "intrinsics.rs",
    "io.rs",
    "iter/adapters.rs",
    "iter/mod.rs",
    "iter/sources.rs",
    "lib.rs",
    "marker.rs",
    "mem.rs",
    "net.rs",
    "num.rs",
    "observe.rs",
    "opaque.rs",
    "ops.rs",
    "option.rs",
    "os.rs",
    "panic.rs",
    "panicking.rs",
    "path.rs",
    "pin.rs",
    "process.rs",
    "ptr.rs",
    "rc.rs",
    "result.rs",
    "rt.rs",
    "slice.rs",
    "stand_in.rs",
    "str.rs",
    "string.rs",
    "sync/atomic.rs",
    "sync/locks.rs",
    "sync/mod.rs",
    "task.rs",
    "thread.rs",
    "vec.rs",
];
