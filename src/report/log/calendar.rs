//! The made-up date on which every run starts, and the days after it.

use std::fmt;

use crate::engine::Time;

const FIRST_YEAR: u64 = 2001;
const DAY: u64 = 86_400;

/// An instant in UTC. It prints as Go's `time.Time` does.
#[derive(Clone, Copy, Debug)]
pub struct Date {
    year: u64,
    month: u64,
    day: u64,
    second_of_day: u64,
    nanos: u64,
}

impl Date {
    pub fn of(at: Time) -> Self {
        let (seconds, nanos) = (at.nanos() / 1_000_000_000, at.nanos() % 1_000_000_000);
        let (mut year, mut month, mut days) = (FIRST_YEAR, 1, seconds / DAY);
        while days >= days_in(year, month) {
            days -= days_in(year, month);
            (year, month) = if month == 12 {
                (year + 1, 1)
            } else {
                (year, month + 1)
            };
        }
        Self {
            year,
            month,
            day: days + 1,
            second_of_day: seconds % DAY,
            nanos,
        }
    }

    /// As in klog's header: `0101 00:05:00.123456`.
    pub fn in_header(self) -> String {
        format!(
            "{:02}{:02} {}.{:06}",
            self.month,
            self.day,
            self.clock(),
            self.nanos / 1000
        )
    }

    fn clock(self) -> String {
        let seconds = self.second_of_day;
        format!(
            "{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        )
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fraction = format!(".{:09}", self.nanos);
        let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
        write!(
            f,
            "{}-{:02}-{:02} {}{fraction} +0000 UTC",
            self.year,
            self.month,
            self.day,
            self.clock()
        )
    }
}

fn days_in(year: u64, month: u64) -> u64 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u64::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Span;

    #[test]
    fn dates_print_as_in_go_and_know_leap_years() {
        let date = |days: u64, millis| {
            Date::of(Time::START + Span::from_secs(days * DAY) + Span::from_millis(millis))
        };
        assert_eq!(date(0, 0).to_string(), "2001-01-01 00:00:00 +0000 UTC");
        assert_eq!(
            date(3 * 365 + 59, 3_723_500).to_string(),
            "2004-02-29 01:02:03.5 +0000 UTC"
        );
        assert_eq!(date(31, 1).in_header(), "0201 00:00:00.001000");
    }
}
