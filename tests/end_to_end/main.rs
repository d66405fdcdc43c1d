//! Runs the built command as a user would. One module covers one topic.

mod bad_input;
mod boundary;
mod c_faults;
mod c_units;
mod cargo_builds;
#[cfg(unix)]
mod cargo_habits;
mod causes;
mod contracts;
mod decomposition;
mod examples;
#[cfg(unix)]
mod freshness;
mod harness;
mod inputs;
mod libraries;
#[path = "../support/marks.rs"]
mod marks;
mod misses;
mod obligations;
mod output;
mod precision;
mod safe_crates;
mod selection;
mod shapes;
#[path = "../support/twins.rs"]
mod twins;
mod workflow;
