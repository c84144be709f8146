//! A token bucket.

use crate::engine::{Span, Time};

/// Kept as the instant at which the bucket will be full again, so that it needs no timer.
#[derive(Clone, Copy, Debug)]
pub struct Limiter {
    interval: Span,
    /// The time to refill all tokens but one.
    slack: Span,
    full_at: Time,
}

impl Limiter {
    pub fn new(per_second: u64, burst: u64) -> Self {
        let interval = Span::from_nanos(1_000_000_000 / per_second.max(1));
        Self {
            interval,
            slack: interval * burst.saturating_sub(1),
            full_at: Time::START,
        }
    }

    /// Queues for a token, and says when it is granted.
    pub fn take(&mut self, now: Time) -> Time {
        let granted = now + (self.full_at - now - self.slack);
        self.full_at = self.full_at.max(now) + self.interval;
        granted
    }

    /// Takes a token if one is there now.
    pub fn try_take(&mut self, now: Time) -> bool {
        let is_there = self.full_at - now <= self.slack;
        if is_there {
            self.take(now);
        }
        is_there
    }

    pub fn refill(&mut self) {
        self.full_at = Time::START;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn callers_past_the_burst_queue_at_the_rate() {
        let mut limiter = Limiter::new(5, 2);
        let grants = [(); 4].map(|()| limiter.take(Time::START).elapsed().to_string());
        assert_eq!(grants, ["0s", "0s", "200ms", "400ms"]);
        assert!(!limiter.try_take(Time::START + Span::from_millis(599)));
        assert!(limiter.try_take(Time::START + Span::from_millis(600)));
    }
}
