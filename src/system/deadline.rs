//! A moment by which outside calls must have answered.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    start: Instant,
    allowance: Duration,
}

impl Deadline {
    pub(crate) fn after(allowance: Duration) -> Self {
        Self { start: Instant::now(), allowance }
    }

    pub(crate) fn remaining(self) -> Duration {
        self.allowance.saturating_sub(self.start.elapsed())
    }

    pub(crate) fn has_passed(self) -> bool {
        self.remaining().is_zero()
    }
}
