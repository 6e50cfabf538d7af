//! Where the built-in engines spend their nodes when they review a game.
//!
//! A game is taken a stretch at a time, and stretches can be searched at once on several threads. In
//! chess, a stretch is first searched quickly from its end backwards, so that the table already knows
//! what each move led to. The nodes that are left go to the moves whose labels are in doubt.

use std::ops::Range;

use super::{Analysis, Budget, Engines};
use crate::domain::review::Judged;
use crate::domain::rules::{MoveText, Position};

/// What a position of a long game gets on average, as a part of the full budget.
const AVERAGE_SHARE: f64 = 0.72;
/// A game of fewer positions than this gets as many nodes in all, as far as it can use them.
const SHORT_GAME: f64 = 12.0;
/// The part of a stretch's nodes that the first pass takes.
const FIRST_PASS_SHARE: f64 = 0.5;
/// The losses, in points of win percent, at which a deeper search often changes a move's label.
const DOUBTFUL_LOSSES: Range<f64> = 4.0..24.0;
/// An explanation needs lines of about this many plies.
const SHORTEST_LINE: usize = 8;
/// Each search that lengthens a line gets the full budget divided by this.
const LENGTHENING_DIVISOR: u64 = 60;

/// A game laid out for analysis.
pub struct Positions {
    /// The start, and the position after each move.
    pub all: Vec<Position>,
    pub moves: Vec<MoveText>,
}

impl Positions {
    /// `moves` are in their stored spelling, and are read as far as they are legal.
    pub fn new(start: &Position, moves: &[MoveText]) -> Positions {
        let mut later = moves.iter();
        let all = Vec::from_iter(std::iter::successors(Some(start.clone()), |at| {
            at.after(later.next()?)
        }));
        let moves = moves[..all.len() - 1].to_vec();
        Positions { all, moves }
    }

    /// So many positions take up to about 0.4 s on their full budget.
    pub fn stretch_length(&self) -> usize {
        match self.all[0] {
            Position::Chess(_) => 14,
            Position::TicTacToe(_) | Position::Ultimate(_) => 6,
        }
    }

    /// Analyses the positions with these numbers. No search spends more than `full`.
    pub fn analyse(
        &self,
        engines: &mut Engines,
        stretch: Range<usize>,
        full: &Budget,
    ) -> Vec<Analysis> {
        if let Position::Chess(_) = self.all[0] {
            return self.in_two_passes(engines, stretch, full);
        }
        let in_full = |position| search(engines, position, full, full.nodes);
        self.all[stretch].iter().map(in_full).collect()
    }

    /// Tells for each of `found`, which are of the positions from number `from` on, whether an
    /// explanation may need its line. The first and the last adjoin moves that cannot be judged yet.
    pub fn needed_lines(&self, from: usize, found: &[Analysis]) -> Vec<bool> {
        self.around(from, found, |judged| judged.label().is_some())
    }

    fn in_two_passes(
        &self,
        engines: &mut Engines,
        range: Range<usize>,
        full: &Budget,
    ) -> Vec<Analysis> {
        let (from, positions) = (range.start, &self.all[range]);
        let share = AVERAGE_SHARE * (SHORT_GAME / self.all.len() as f64).max(1.0);
        let average = share * full.nodes as f64;
        let first_nodes = (FIRST_PASS_SHARE * average) as u64;
        let quickly = |position| search(engines, position, full, first_nodes);
        let mut found = Vec::from_iter(positions.iter().rev().map(quickly));
        found.reverse();

        if first_nodes < full.nodes {
            let is_suspect = self.around(from, &found, is_doubtful);
            let suspects = Vec::from_iter((0..found.len()).filter(|&index| is_suspect[index]));
            let spent: u64 = found.iter().map(|analysis| analysis.nodes).sum();
            let left = (average as u64 * positions.len() as u64).saturating_sub(spent);
            for &index in suspects.iter().rev() {
                let before = found[index].nodes;
                found[index] = search(
                    engines,
                    &positions[index],
                    full,
                    left / suspects.len() as u64,
                );
                found[index].nodes += before;
            }
        }

        let is_needed = self.needed_lines(from, &found);
        for index in (0..found.len()).filter(|&index| is_needed[index]) {
            lengthen(engines, &positions[index], &mut found[index], full);
        }
        found
    }

    /// Marks the first and last of `found`, and those on both sides of a move that `is_marked`.
    fn around(
        &self,
        from: usize,
        found: &[Analysis],
        is_marked: impl Fn(&Judged) -> bool,
    ) -> Vec<bool> {
        let marked = found.windows(2).zip(from..).map(|(pair, ply)| {
            is_marked(&judge(&self.all[ply], self.moves[ply], &pair[0], &pair[1]))
        });
        let moves = Vec::from_iter([true].into_iter().chain(marked).chain([true]));
        moves.windows(2).map(|pair| pair[0] || pair[1]).collect()
    }
}

fn is_doubtful(judged: &Judged) -> bool {
    let is_about_mate = judged.label().is_some() && judged.loss() < DOUBTFUL_LOSSES.start;
    is_about_mate || DOUBTFUL_LOSSES.contains(&judged.loss())
}

/// `played` in `position`, given what was found before and after it.
pub fn judge(position: &Position, played: MoveText, before: &Analysis, after: &Analysis) -> Judged {
    Judged {
        side: position.side_to_move(),
        before: before.evaluation,
        after: after.evaluation,
        was_best: before.line.first().is_none_or(|&best| best == played),
    }
}

/// A chess search that runs out of nodes may leave a line of a move or two, which shows nothing.
pub fn lengthen(engines: &mut Engines, position: &Position, found: &mut Analysis, full: &Budget) {
    while let Position::Chess(_) = position
        && (1..SHORTEST_LINE).contains(&found.line.len())
        && let Some(end) = (found.line.iter()).try_fold(position.clone(), |at, mv| at.after(mv))
    {
        let more = search(engines, &end, full, full.nodes / LENGTHENING_DIVISOR);
        if more.line.is_empty() {
            break;
        }
        found.line.extend(more.line);
        found.nodes += more.nodes;
    }
}

fn search(engines: &mut Engines, position: &Position, full: &Budget, nodes: u64) -> Analysis {
    let budget = Budget {
        nodes: nodes.min(full.nodes),
        ..full.clone()
    };
    Analysis::of_ending(position).unwrap_or_else(|| engines.analyse(position, &budget))
}

/// Every position of a game, the start included, as a server reviews them on one thread that is never short of time.
#[cfg(feature = "internals")]
pub fn review_game(start: &Position, moves: &[MoveText]) -> Vec<Analysis> {
    let (game, mut engines) = (Positions::new(start, moves), Engines::default());
    let full = Budget::nodes(Engines::review_nodes(start.kind()));
    let mut found = Vec::new();
    while found.len() < game.all.len() {
        let end = game.all.len().min(found.len() + game.stretch_length());
        found.extend(game.analyse(&mut engines, found.len()..end, &full));
    }
    found
}
