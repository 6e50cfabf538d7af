//! Decides whether a failed call is retried, and after how long.

use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use super::{Call, Client, Error};

/// Long enough for a server to restart.
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(30);
/// Rate limits are counted by the minute.
const RATE_LIMIT_TIMEOUT: Duration = Duration::from_secs(150);

/// About a minute of tries at the quick pace.
const QUICK_TRIES: u32 = 250;

/// Pauses that grow to a quarter of a second, and to a second in a long outage. A clock may be running,
/// so even that must be well within the grace that a server gives after its return.
#[derive(Default)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    pub fn pause_after(&mut self, error: &Error) -> Duration {
        let own = Duration::from_millis(match self.failures {
            QUICK_TRIES.. => 1000,
            failures => 30 << failures.min(3),
        });
        self.failures = self.failures.saturating_add(1);
        own.max(error.retry_after().unwrap_or_default())
    }
}

impl Client {
    pub(super) fn retrying<T>(
        &self,
        call: &Call,
        mut attempt: impl FnMut() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (mut first_failure, mut backoff) = (None, Backoff::default());
        loop {
            let error = match attempt() {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            };
            let timeout = if error.has_code("rate_limited") {
                RATE_LIMIT_TIMEOUT
            } else {
                OUTAGE_TIMEOUT
            };
            // A run's first call may have made something, which one repeat under its key gets back.
            let may_be_there = self.0.server_exists.load(Relaxed)
                || (first_failure.is_none()
                    && call.idempotency_key.is_some()
                    && error.may_have_acted());
            let waited = first_failure.get_or_insert_with(Instant::now).elapsed();
            let pause = backoff.pause_after(&error);
            let is_worth_it = error.is_passing()
                && may_be_there
                && (call.repeatable || !error.may_have_acted())
                && waited.saturating_add(pause) < timeout;
            if !is_worth_it {
                return Err(error);
            }
            thread::sleep(pause);
        }
    }
}
