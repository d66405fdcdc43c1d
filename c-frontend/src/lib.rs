//! Lowers C to the heap IR.
