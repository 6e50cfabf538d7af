//! The flags for a game's clock, start and options.

use std::time::Duration;

use clap::Args;

use super::kinds::OptionFlags;
use crate::domain::game::THIRTY_DAYS_MS;
use crate::domain::rules::Kind;
use crate::wire::{ChallengeRequest, ClockRequest};

const SECOND_MS: f64 = 1000.0;
const MINUTE_MS: f64 = 60.0 * SECOND_MS;

#[derive(Args, Default, PartialEq)]
pub struct TermFlags {
    /// Each side's time in minutes, plus the seconds added for each move, such as 5+3, 10 or 90s+1
    #[arg(long, value_name = "TIME", value_parser = time_and_increment)]
    clock: Option<(i64, i64)>,

    /// A time limit for each move, in place of --clock, such as 30s, 5m, 12h or 3d
    #[arg(long, value_name = "TIME", conflicts_with = "clock")]
    #[arg(value_parser = |text: &str| milliseconds(text, SECOND_MS))]
    per_move: Option<i64>,

    /// The position to start from: a FEN in chess, or a grid's rows and the side to move, such as
    /// "x.o/.x./... o"
    #[arg(long, visible_alias = "fen")]
    pub position: Option<String>,

    #[command(flatten)]
    pub options: OptionFlags,
}

impl TermFlags {
    pub fn clock(&self) -> Option<ClockRequest> {
        (self.clock.is_some() || self.per_move.is_some()).then(|| ClockRequest {
            initial_ms: self.clock.map(|(initial, _)| initial),
            increment_ms: self.clock.map(|(_, increment)| increment),
            per_move_ms: self.per_move,
            first_move_ms: None,
        })
    }

    /// To anyone, and not rated.
    pub fn challenge(&self, kind: Kind) -> ChallengeRequest {
        ChallengeRequest {
            kind: kind.name().into(),
            options: Some(self.options.0.clone().into()),
            position: self.position.clone(),
            clock: self.clock(),
            ..ChallengeRequest::default()
        }
    }
}

/// Seconds, unless it has a unit. It is from a millisecond to 30 days.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    match milliseconds(text, SECOND_MS)? {
        ms @ 1..=THIRTY_DAYS_MS => Ok(Duration::from_millis(ms.unsigned_abs())),
        _ => Err("a time is from 1ms to 30d"),
    }
}

fn time_and_increment(text: &str) -> Result<(i64, i64), &'static str> {
    let (initial, increment) = text.split_once(['+', '|']).unwrap_or((text, "0"));
    let initial_ms = milliseconds(initial, MINUTE_MS)?;
    Ok((initial_ms, milliseconds(increment, SECOND_MS)?))
}

/// The server checks the range.
fn milliseconds(text: &str, usual_unit_ms: f64) -> Result<i64, &'static str> {
    const EXPECTED: &str = "a time is a number, with s, m, h or d after it if you like";
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit_ms = match unit {
        "" => usual_unit_ms,
        "ms" => 1.0,
        "s" | "sec" => SECOND_MS,
        "m" | "min" => MINUTE_MS,
        "h" => 60.0 * MINUTE_MS,
        "d" => 24.0 * 60.0 * MINUTE_MS,
        _ => return Err(EXPECTED),
    };
    let number = number.trim().parse().ok().filter(|n: &f64| *n >= 0.0);
    Ok((number.ok_or(EXPECTED)? * unit_ms).round() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_is_minutes_plus_seconds_unless_it_has_units() {
        for (typed, meant) in [
            ("5+3", (300_000, 3000)),
            ("10", (600_000, 0)),
            ("0.5 + 0.2", (30_000, 200)),
            ("90S|1m", (90_000, 60_000)),
        ] {
            assert_eq!(time_and_increment(typed), Ok(meant));
        }
        for typed in ["", "5+", "-1", "nan", "5 weeks", "1+2+3"] {
            assert!(time_and_increment(typed).is_err(), "{typed}");
        }
    }
}
