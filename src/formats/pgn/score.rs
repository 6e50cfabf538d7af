//! A game's result, and the reason for it.

use crate::domain::rules::{Outcome, Position, Prospect, Reason, Side};

/// Enough for positions that arise in play, and it keeps a file of composed ones quick to read.
const RULING_NODES: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    Win(Side),
    Draw,
    Unknown,
}

impl Score {
    pub fn of(outcome: Option<Outcome>) -> Score {
        match outcome {
            Some(Outcome::Win(side, _)) => Score::Win(side),
            Some(Outcome::Draw(_)) => Score::Draw,
            Some(Outcome::NoResult(_)) | None => Score::Unknown,
        }
    }

    pub fn marker(self) -> &'static str {
        match self {
            Score::Win(Side::One) => "1-0",
            Score::Win(Side::Two) => "0-1",
            Score::Draw => "1/2-1/2",
            Score::Unknown => "*",
        }
    }

    /// Reads the points at the start of `text`, such as `1-0`, `0:1` or `½ – ½`, and gives the rest.
    #[inline]
    pub fn read_marker(text: &str) -> Option<(Score, &str)> {
        let (white, rest) = half_points(text)?;
        let black = rest
            .trim_start_matches(' ')
            .strip_prefix(|c| matches!(c, '-' | ':' | '−' | '\u{2010}'..='\u{2015}'))
            .and_then(|rest| half_points(rest.trim_start_matches(' ')));
        match (white, black) {
            (2, Some((0, rest))) => Some((Score::Win(Side::One), rest)),
            (0, Some((2, rest))) => Some((Score::Win(Side::Two), rest)),
            (1, Some((1, rest))) => Some((Score::Draw, rest)),
            (1, None) => Some((Score::Draw, rest)),
            _ => None,
        }
    }

    /// Reads all of `text` as points, with any spaces and with letters typed for digits.
    pub fn read_loosely(text: &str) -> Option<Score> {
        let plain = text
            .replace(' ', "")
            .replace(['O', 'o'], "0")
            .replace('l', "1");
        Score::read_marker(&plain).and_then(|(score, rest)| rest.is_empty().then_some(score))
    }

    /// Reads a `Result` tag, where the signs for forfeits and notes such as `1-0 ff` appear too.
    pub fn read_tag(value: &str) -> Score {
        match value.trim().to_ascii_lowercase().as_str() {
            "+/-" | "+-" | "+:-" | "+--" | "+ - -" => Score::Win(Side::One),
            "-/+" | "-+" | "-:+" | "--+" | "- - +" => Score::Win(Side::Two),
            "=" | "=-=" | "draw" | "drawn" | "remis" => Score::Draw,
            other => (Score::read_marker(other).map(|(score, _)| score))
                .or_else(|| Score::read_loosely(other))
                .unwrap_or(Score::Unknown),
        }
    }

    /// The reason comes from the final position, else from the `Termination` tag, and only
    /// where it fits the score.
    pub fn explained(self, end: &Position, termination: Option<&str>) -> Outcome {
        let on_the_board = end.status().outcome();
        if let Some(outcome) = on_the_board.filter(|_| Score::of(on_the_board) == self) {
            return outcome;
        }
        let told = |phrases: &[(&str, Reason)]| {
            // Only the end is looked at, because chess.com begins with the winner's name.
            let text = termination.map(str::to_ascii_lowercase).unwrap_or_default();
            let text = text.trim_end_matches(['.', ' ']);
            let found = phrases.iter().find(|(phrase, _)| text.ends_with(phrase));
            found.map_or(Reason::Recorded, |&(_, reason)| reason)
        };
        match self {
            Score::Win(side) => Outcome::Win(side, told(WINS)),
            Score::Draw => {
                let is_hopeless = |sides| end.prospect(sides, RULING_NODES) == Prospect::Hopeless;
                // A drawn "time forfeit" may also be two fallen flags, or a slip.
                let flag_explains = || Side::BOTH.chunks(1).any(is_hopeless);
                let reason = match told(DRAWS) {
                    Reason::Timeout if flag_explains() => Reason::TimeoutVsInsufficientMaterial,
                    Reason::Timeout => Reason::Recorded,
                    Reason::Recorded if is_hopeless(&Side::BOTH) => Reason::DeadPosition,
                    told => told,
                };
                Outcome::Draw(end.grounds_for_draw().unwrap_or(reason))
            }
            Score::Unknown => Outcome::NoResult(told(NO_RESULTS)),
        }
    }
}

const WINS: &[(&str, Reason)] = &[
    ("time forfeit", Reason::Timeout),
    ("time", Reason::Timeout),
    ("timeout", Reason::Timeout),
    ("resignation", Reason::Resignation),
    ("resigns", Reason::Resignation),
    ("resigned", Reason::Resignation),
];

const DRAWS: &[(&str, Reason)] = &[
    ("time forfeit", Reason::Timeout),
    (
        "timeout vs insufficient material",
        Reason::TimeoutVsInsufficientMaterial,
    ),
    ("agreement", Reason::Agreement),
    ("agreed", Reason::Agreement),
    ("repetition", Reason::ThreefoldRepetition),
    ("50-move rule", Reason::FiftyMoves),
    ("insufficient material", Reason::InsufficientMaterial),
];

const NO_RESULTS: &[(&str, Reason)] =
    &[("abandoned", Reason::Aborted), ("aborted", Reason::Aborted)];

/// The standard's word for how a game ended.
pub fn termination(outcome: Option<Outcome>) -> Option<&'static str> {
    match outcome.map(Outcome::reason) {
        None => Some("unterminated"),
        Some(Reason::Recorded) => None,
        Some(Reason::Aborted | Reason::Forfeit) => Some("abandoned"),
        Some(Reason::Adjudication) => Some("adjudication"),
        Some(Reason::Timeout | Reason::TimeoutVsInsufficientMaterial) => Some("time forfeit"),
        Some(_) => Some("normal"),
    }
}

#[inline]
fn half_points(text: &str) -> Option<(u8, &str)> {
    match text.as_bytes() {
        [b'1', b'/', b'2', ..] | [b'0', b'.' | b',', b'5', ..] => Some((1, &text[3..])),
        [b'1', ..] => Some((2, &text[1..])),
        [b'0', ..] => Some((0, &text[1..])),
        _ => text.strip_prefix('½').map(|rest| (1, rest)),
    }
}
