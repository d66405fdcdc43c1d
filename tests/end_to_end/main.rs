//! Runs the built command as a user would. One module covers one topic.

mod arrays;
mod bad_input;
mod boundary;
mod c_faults;
mod caches;
mod cargo_builds;
mod cases;
mod client;
mod containers;
mod contracts;
mod decomposition;
mod handles;
mod harness;
mod inputs;
mod libraries;
mod low_level;
mod output;
mod papers;
mod precision;
mod rust_language;
mod shapes;
mod workflow;
