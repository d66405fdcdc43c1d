//! Reading the clock costs no proof, and hides no fault that does not depend on it.

use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(1);

pub fn timed_first(bytes: &[u8]) -> Option<(u8, bool)> {
    let start = Instant::now();
    «¦bytes.first()?;»
    let first = unsafe { *bytes.get_unchecked(0) }; //~ out-of-bounds
    Some((first, start.elapsed() > PATIENCE && start.elapsed() != Duration::ZERO))
}
