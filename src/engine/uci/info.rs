//! What an engine says during one search, and the analysis that it amounts to.

use super::UciError;
use crate::domain::review::Evaluation;
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{MoveText, Rules, Side};
use crate::engine::Analysis;

const CENTIPAWN_LIMIT: i64 = 30_000;
const MAX_QUOTED_CHARS: usize = 16;

/// For the side to move.
#[derive(Clone, Copy)]
enum Score {
    Centipawns(i64),
    /// In moves, negative when being mated.
    Mate(i16),
}

#[derive(Default)]
pub struct SearchInfo {
    best: String,
    line: Vec<String>,
    exact: Option<Score>,
    /// Used only if no exact score comes.
    bound: Option<Score>,
    nodes: u64,
}

impl SearchInfo {
    pub fn note(&mut self, words: &[&str]) {
        match words {
            ["bestmove", best, ..] => self.best = best.chars().take(MAX_QUOTED_CHARS).collect(),
            ["info", fields @ ..] => {
                let free_text = fields.iter().position(|&word| word == "string");
                self.note_info(&fields[..free_text.unwrap_or(fields.len())]);
            }
            _ => {}
        }
    }

    fn note_info(&mut self, fields: &[&str]) {
        let after = |key| Some(&fields[fields.iter().position(|&word| word == key)? + 1..]);
        if let Some([nodes, ..]) = after("nodes") {
            self.nodes = nodes.parse().unwrap_or(self.nodes);
        }
        if matches!(after("multipv"), Some([rank, ..]) if *rank != "1") {
            return;
        }
        if let Some(line) = after("pv") {
            self.line = line.iter().map(|&mv| mv.to_owned()).collect();
        }
        let score = match after("score") {
            Some(["cp", value, ..]) => value.parse().ok().map(Score::Centipawns),
            Some(["mate", moves, ..]) => moves
                .parse()
                .ok()
                .filter(|&moves| moves != 0)
                .map(Score::Mate),
            _ => None,
        };
        let is_bound = after("lowerbound").or(after("upperbound")).is_some();
        let kept = if is_bound {
            &mut self.bound
        } else {
            &mut self.exact
        };
        *kept = score.or(*kept);
    }

    pub fn into_best(self) -> String {
        self.best
    }

    /// The line is cut at its first illegal move; an illegal best move is an error.
    pub fn analysis(self, position: &Chess) -> Result<Analysis, UciError> {
        let agrees = self.line.first() == Some(&self.best);
        let texts = if agrees {
            &self.line[..]
        } else {
            std::slice::from_ref(&self.best)
        };
        let line: Vec<MoveText> = texts
            .iter()
            .scan(position.clone(), |at, text| advance(at, text))
            .collect();
        if line.is_empty() {
            return Err(UciError::IllegalAnswer(self.best));
        }
        // A mate that is only a bound has no known distance, and may be no mate at all.
        let unproven = |score| match score {
            Score::Mate(moves) => Score::Centipawns(i64::from(moves.signum()) * CENTIPAWN_LIMIT),
            estimate => estimate,
        };
        let mover = position.side_to_move();
        let evaluation = match self
            .exact
            .or(self.bound.map(unproven))
            .ok_or(UciError::NoScore)?
        {
            Score::Mate(moves) if moves > 0 => Evaluation::mate(mover, moves.unsigned_abs()),
            Score::Mate(moves) => Evaluation::mate(mover.opponent(), moves.unsigned_abs()),
            Score::Centipawns(value) => {
                let value = value.clamp(-CENTIPAWN_LIMIT, CENTIPAWN_LIMIT) as i32;
                Evaluation::centipawns(if mover == Side::One { value } else { -value })
            }
        };
        Ok(Analysis {
            line,
            evaluation,
            nodes: self.nodes,
        })
    }
}

/// Plays `text` if it is legal, and gives its stored spelling, which is also UCI's.
pub fn advance(position: &mut Chess, text: &str) -> Option<MoveText> {
    let mv = position.read_move(text).ok()?;
    let spelling = position.move_text(mv);
    *position = position.play(mv).ok()?;
    Some(spelling)
}
