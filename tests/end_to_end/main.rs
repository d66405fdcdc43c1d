//! Runs the built command as a user would. One module covers one topic.

mod arrays;
mod bad_input;
mod boundary;
mod c_faults;
mod caches;
mod cargo_builds;
mod client;
mod containers;
mod contracts;
mod decomposition;
mod examples;
mod forwarders;
mod handles;
mod harness;
mod inputs;
mod libraries;
mod locks;
mod low_level;
#[path = "../support/marks.rs"]
mod marks;
mod misses;
mod output;
mod papers;
mod precision;
mod rust_language;
mod safe_crates;
mod shapes;
#[path = "../support/twins.rs"]
mod twins;
mod workflow;
