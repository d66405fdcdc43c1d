//! Where the other language comes from, and what is declared of it.

mod capture;
mod declared;
mod mismatches;
