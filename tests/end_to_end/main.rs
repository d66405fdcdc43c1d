//! Runs the built command as a user would. One module covers one topic.

mod arrays;
mod bad_input;
mod boundary;
mod c_faults;
mod caches;
mod cargo_builds;
#[cfg(unix)]
mod cargo_habits;
mod cases;
mod client;
mod containers;
mod contracts;
mod decomposition;
mod forwarders;
#[cfg(unix)]
mod freshness;
mod handles;
mod harness;
mod inputs;
mod libraries;
mod locks;
mod low_level;
mod misses;
mod output;
mod papers;
mod precision;
mod rust_language;
mod safe_crates;
mod shapes;
mod workflow;
