//! Lowers Rust to the heap IR.
