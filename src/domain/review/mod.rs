//! What an engine's figures say about a game: win percent, labels and accuracy, by Lichess's
//! published method so that figures compare. [`explain`] says why a move is bad.

mod advantage;
mod chess;
mod explanation;
mod line;
mod theme;
mod tic_tac_toe;
mod ultimate;

use std::cmp::Ordering;

use strum::{IntoStaticStr, VariantArray};

pub use explanation::{Explanation, LINE_PLIES, LineMove, Mistake, explain};
pub use theme::{Phase, Theme};

use crate::domain::game::Ply;
use crate::domain::rules::{Kind, MoveText, Outcome, PerSide, Side};

const CENTIPAWN_LIMIT: i32 = 1000;

/// A result that best play forces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Win(Side),
    Draw,
}

/// How a position stands. Every figure is from the side of [`Side::One`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evaluation {
    pub win_percent: f64,
    pub centipawns: Option<i32>,
    /// In moves, negative when black mates, and 0 when the mate is on the board.
    pub mate_in: Option<i32>,
    pub proven: Option<Proof>,
}

impl Evaluation {
    pub fn centipawns(centipawns: i32) -> Evaluation {
        let clamped = f64::from(centipawns.clamp(-CENTIPAWN_LIMIT, CENTIPAWN_LIMIT));
        let win_percent = 100.0 / (1.0 + (-0.003_682_08 * clamped).exp());
        Evaluation {
            win_percent,
            centipawns: Some(centipawns),
            mate_in: None,
            proven: None,
        }
    }

    /// A forced checkmate in so many moves.
    pub fn mate(winner: Side, moves: u16) -> Evaluation {
        let sign = if winner == Side::One { 1 } else { -1 };
        Evaluation {
            centipawns: None,
            mate_in: Some(sign * i32::from(moves)),
            proven: Some(Proof::Win(winner)),
            ..Evaluation::centipawns(sign * CENTIPAWN_LIMIT)
        }
    }

    /// A position in which the first side expects `score`: 1 for a win, a half for a draw.
    pub fn expected(score: f64) -> Evaluation {
        Evaluation {
            win_percent: 100.0 * score,
            centipawns: None,
            mate_in: None,
            proven: None,
        }
    }

    /// A position that is solved.
    pub fn solved(proof: Proof) -> Evaluation {
        let score = match proof {
            Proof::Win(Side::One) => 1.0,
            Proof::Win(Side::Two) => 0.0,
            Proof::Draw => 0.5,
        };
        Evaluation {
            proven: Some(proof),
            ..Evaluation::expected(score)
        }
    }

    /// A position that itself ends the game.
    pub fn finished(kind: Kind, outcome: Outcome) -> Evaluation {
        match (kind.facts().has_centipawns, outcome.winner()) {
            (true, Some(winner)) => Evaluation::mate(winner, 0),
            (true, None) => Evaluation {
                proven: Some(Proof::Draw),
                ..Evaluation::centipawns(0)
            },
            (false, winner) => Evaluation::solved(winner.map_or(Proof::Draw, Proof::Win)),
        }
    }

    pub fn win_percent_of(&self, side: Side) -> f64 {
        match side {
            Side::One => self.win_percent,
            Side::Two => 100.0 - self.win_percent,
        }
    }

    /// Greater if `side` would rather have this than `other`.
    pub fn compare(&self, other: &Evaluation, side: Side) -> Ordering {
        // Where the win percent is at its limit, a quick mate beats a slow one, and that any lead.
        let lead = |at: &Evaluation| match at.mate_in {
            Some(moves) => moves.signum() * i32::MAX - moves,
            None => at.centipawns.unwrap_or(0),
        };
        let order = self.win_percent.total_cmp(&other.win_percent);
        let order = order.then(lead(self).cmp(&lead(other)));
        if side == Side::One {
            order
        } else {
            order.reverse()
        }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Label {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Label {
    /// The label of a move that costs its player `loss` points of win percent.
    pub fn of_loss(loss: f64) -> Option<Label> {
        let floors = [
            (15.0, Label::Blunder),
            (10.0, Label::Mistake),
            (5.0, Label::Inaccuracy),
        ];
        floors
            .into_iter()
            .find(|&(floor, _)| loss >= floor)
            .map(|(_, label)| label)
    }
}

/// One move as an engine saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judged {
    pub side: Side,
    pub before: Evaluation,
    pub after: Evaluation,
    /// Whether the engine would have played this same move.
    pub was_best: bool,
}

impl Judged {
    pub fn loss(&self) -> f64 {
        (self.before.win_percent_of(self.side) - self.after.win_percent_of(self.side)).max(0.0)
    }

    /// The engine's own choice has none: a drop after it is only the search seeing further.
    pub fn label(&self) -> Option<Label> {
        let label = self.label_for_mate().or(Label::of_loss(self.loss()));
        label.filter(|_| !self.was_best)
    }

    /// Win percent hardly moves in a one-sided game, so allowing or losing a forced mate is judged
    /// by how decided the game is without that mate.
    fn label_for_mate(&self) -> Option<Label> {
        let mates = |at: &Evaluation, side| at.mate_in.is_some() && at.win_percent_of(side) > 50.0;
        let lead = |at: &Evaluation, side| {
            let sign = if side == Side::One { 1 } else { -1 };
            sign * at.centipawns.unwrap_or(0)
        };
        let (mover, other) = (self.side, self.side.opponent());
        let margin = if mates(&self.before, mover) && !mates(&self.after, mover) {
            lead(&self.after, mover)
        } else if mates(&self.after, other) && !mates(&self.before, other) {
            lead(&self.before, other)
        } else {
            return None;
        };
        Some(match margin {
            1000.. => Label::Inaccuracy,
            701.. => Label::Mistake,
            _ => Label::Blunder,
        })
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum ReviewStatus {
    Queued,
    Running,
    Done,
    Failed,
}

pub struct Review {
    pub kind: Kind,
    pub status: ReviewStatus,
    pub detail: Option<String>,
    pub engine: String,
    /// False if it was stored without the lines that explanations need.
    pub is_explained: bool,
    pub total_plies: u32,
    /// The moves analysed so far.
    pub moves: Vec<ReviewedMove>,
    /// Known once the review is done.
    pub accuracy: PerSide<Option<f64>>,
}

pub struct ReviewedMove {
    pub ply: Ply,
    pub judged: Judged,
    /// The engine's choice in its place, as a move and in notation.
    pub best: (MoveText, MoveText),
    /// Of a move with a label.
    pub explanation: Option<Explanation>,
}

impl ReviewedMove {
    /// The better line, or else just the engine's choice.
    pub fn best_notations(&self) -> Vec<MoveText> {
        match &self.explanation {
            Some(why) => why.best_line.iter().map(|mv| mv.notation).collect(),
            None => vec![self.best.1],
        }
    }
}

fn move_accuracy(loss: f64) -> f64 {
    (103.1668 * (-0.043_544 * loss).exp() - 2.1669).clamp(0.0, 100.0)
}

/// Each side's accuracy from 0 to 100; none for a side that made no move.
pub fn accuracy(moves: &[Judged]) -> PerSide<Option<f64>> {
    let start = moves.first().map(|first| first.before.win_percent);
    let percents: Vec<f64> = start
        .into_iter()
        .chain(moves.iter().map(|mv| mv.after.win_percent))
        .collect();
    let window = (moves.len() / 10).clamp(2, 8);
    let swing = |index: usize| {
        let end = (index + 2).max(window);
        standard_deviation(&percents[end - window..end]).clamp(0.5, 12.0)
    };
    PerSide::from_fn(|side| {
        let (mut count, mut inverses, mut weighted, mut weights) = (0.0, 0.0, 0.0, 0.0);
        for (index, mv) in moves.iter().enumerate().filter(|(_, mv)| mv.side == side) {
            let (accuracy, weight) = (move_accuracy(mv.loss()), swing(index));
            count += 1.0;
            // One move of accuracy 0 would otherwise make the harmonic mean 0 whatever the rest.
            inverses += 1.0 / accuracy.max(1.0);
            weighted += accuracy * weight;
            weights += weight;
        }
        (count > 0.0).then(|| (count / inverses + weighted / weights) / 2.0)
    })
}

fn standard_deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / count).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game(scores: &[f64]) -> Vec<Judged> {
        let judged = |(index, pair): (usize, &[f64])| Judged {
            side: Side::BOTH[index % 2],
            before: Evaluation::expected(pair[0]),
            after: Evaluation::expected(pair[1]),
            was_best: false,
        };
        scores.windows(2).enumerate().map(judged).collect()
    }

    #[test]
    fn move_accuracy_follows_the_published_curve() {
        for (loss, expected) in [
            (0.0, 100.0),
            (5.0, 80.8),
            (10.0, 64.6),
            (50.0, 9.5),
            (100.0, 0.0),
        ] {
            assert!((move_accuracy(loss) - expected).abs() < 0.05, "{loss}");
        }
    }

    #[test]
    fn a_mate_is_worth_the_centipawn_limit() {
        assert_eq!(Evaluation::centipawns(0).win_percent, 50.0);
        assert!((Evaluation::centipawns(5000).win_percent - 97.54).abs() < 0.01);
        assert_eq!(
            Evaluation::mate(Side::Two, 3).win_percent,
            Evaluation::centipawns(-1000).win_percent
        );
        assert_eq!(Evaluation::mate(Side::Two, 3).mate_in, Some(-3));
    }

    #[test]
    fn labels_begin_at_five_ten_and_fifteen_points() {
        let labels = [4.9, 5.0, 10.0, 15.0].map(Label::of_loss);
        assert_eq!(
            labels,
            [
                None,
                Some(Label::Inaccuracy),
                Some(Label::Mistake),
                Some(Label::Blunder)
            ]
        );
    }

    #[test]
    fn allowing_or_losing_a_mate_is_labelled_by_how_decided_the_game_is() {
        use Label::{Blunder, Inaccuracy, Mistake};
        let (lead, mate) = (Evaluation::centipawns, Evaluation::mate);
        let (white, black) = (Side::One, Side::Two);
        for (side, before, after, expected) in [
            (black, lead(700), mate(white, 1), Some(Blunder)),
            (black, lead(701), mate(white, 1), Some(Mistake)),
            (white, lead(-999), mate(black, 4), Some(Mistake)),
            (white, lead(-1000), mate(black, 4), Some(Inaccuracy)),
            (white, mate(white, 2), lead(700), Some(Blunder)),
            (black, mate(black, 2), lead(-701), Some(Mistake)),
            (white, mate(white, 2), lead(1000), Some(Inaccuracy)),
            (white, mate(white, 2), mate(black, 1), Some(Blunder)),
            (white, mate(white, 1), mate(white, 0), None),
            (white, mate(white, 2), mate(white, 5), None),
            (black, mate(white, 5), mate(white, 1), None),
        ] {
            let judged = Judged {
                side,
                before,
                after,
                was_best: false,
            };
            assert_eq!(judged.label(), expected, "{judged:?}");
        }
    }

    #[test]
    fn a_drop_after_the_engines_own_move_costs_accuracy_but_has_no_label() {
        let moves = [Judged {
            was_best: true,
            ..game(&[0.5, 0.4])[0]
        }];
        assert_eq!(moves[0].label(), None);
        assert!((accuracy(&moves)[Side::One].unwrap() - 64.6).abs() < 0.05);
    }

    #[test]
    fn a_blunder_lowers_only_its_own_players_accuracy() {
        let moves = game(&[0.5, 0.5, 1.0, 1.0, 1.0, 1.0]);
        assert_eq!(moves[1].label(), Some(Label::Blunder));
        let PerSide([Some(x), Some(o)]) = accuracy(&moves) else {
            panic!("both sides moved")
        };
        assert!(x > 99.9 && (o - 15.2).abs() < 0.1, "{x} {o}");
    }

    #[test]
    fn a_side_that_never_moved_has_no_accuracy() {
        assert_eq!(accuracy(&[]), PerSide([None, None]));
        assert_eq!(accuracy(&game(&[0.5, 0.5]))[Side::Two], None);
    }
}
