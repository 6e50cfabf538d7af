//! Clocks, speeds and variants.

use serde_json::{Value, json};

use crate::domain::game::{Header, Pace, TimeControl};
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{Position, Rules};
use crate::formats::prose::capitalised;

pub const DAY_MS: i64 = 24 * 60 * 60 * 1000;
/// Each with the seconds that a game of 40 moves stays under.
pub const SPEEDS: [(&str, i64); 6] = [
    ("ultraBullet", 30),
    ("bullet", 180),
    ("blitz", 480),
    ("rapid", 1500),
    ("classical", 21_600),
    ("correspondence", i64::MAX),
];

/// The initial time and the increment. Lichess has no time for each move short of days, so that passes for a plain clock.
pub fn clock_ms(control: Option<TimeControl>) -> Option<(i64, i64)> {
    match control?.pace {
        Pace::Increment {
            initial_ms,
            increment_ms,
        } => Some((initial_ms, increment_ms)),
        Pace::PerMove { per_move_ms } => (per_move_ms < DAY_MS).then_some((per_move_ms, 0)),
    }
}

pub fn is_live(control: Option<TimeControl>) -> bool {
    clock_ms(control).is_some()
}

pub fn days(control: Option<TimeControl>) -> Option<i64> {
    control
        .filter(|_| !is_live(control))
        .map(|control| control.starting_ms() / DAY_MS)
}

pub fn speed(control: Option<TimeControl>) -> &'static str {
    let seconds = clock_ms(control).map(|(initial, increment)| (initial + 40 * increment) / 1000);
    let found = SPEEDS
        .iter()
        .find(|&&(_, limit)| seconds.is_some_and(|seconds| seconds < limit));
    found.map_or("correspondence", |(speed, _)| speed)
}

/// Its key, name and short name.
pub fn variant(start: &Position) -> [&'static str; 3] {
    match start {
        Position::Chess(start) if start.is_chess960() => ["chess960", "Chess960", "960"],
        _ if start.text() == Chess::standard().position_text() => ["standard", "Standard", "Std"],
        _ => ["fromPosition", "From Position", "FEN"],
    }
}

/// None for the usual start.
pub fn initial_fen(start: &Position) -> Option<String> {
    (variant(start)[0] != "standard").then(|| start.text())
}

/// The key of the rating that Lichess would use.
pub fn perf(header: &Header) -> &'static str {
    match variant(&header.start) {
        [key @ "chess960", ..] => key,
        _ => speed(header.time_control),
    }
}

/// Whether Lichess has a rating with this key, in any letter case.
pub fn is_perf(key: &str) -> bool {
    let variants =
        "chess960 crazyhouse antichess atomic horde kingOfTheHill racingKings threeCheck";
    let mut known = variants.split(' ').chain(SPEEDS.map(|(speed, _)| speed));
    known.any(|known| known.eq_ignore_ascii_case(key))
}

/// A character of Lichess's icon font.
fn icon(perf: &str) -> &'static str {
    match perf {
        "ultraBullet" => "{",
        "bullet" => "T",
        "blitz" => ")",
        "rapid" => "#",
        "classical" => "+",
        "chess960" => "'",
        _ => ";",
    }
}

/// The fields that games and challenges share.
pub fn terms(header: &Header) -> Value {
    let [key, name, short] = variant(&header.start);
    json!({
        "rated": header.rated,
        "variant": {"key": key, "name": name, "short": short},
        "speed": speed(header.time_control),
        "perf": {"name": capitalised(perf(header)), "icon": icon(perf(header))},
    })
}

pub fn time_control(control: Option<TimeControl>) -> Value {
    match (clock_ms(control), days(control)) {
        (Some((initial_ms, increment_ms)), _) => {
            let (limit, increment) = (initial_ms / 1000, increment_ms / 1000);
            json!({"type": "clock", "limit": limit, "increment": increment, "show": format!("{}+{increment}", limit as f32 / 60.0)})
        }
        (None, Some(days)) => json!({"type": "correspondence", "daysPerTurn": days}),
        (None, None) => json!({"type": "unlimited"}),
    }
}
