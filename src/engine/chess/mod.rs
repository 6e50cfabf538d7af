//! The built-in chess engine: alpha-beta search over an evaluation with fitted weights.

mod corrections;
pub mod evaluation;
mod exchange;
mod history;
mod levels;
mod path;
mod picker;
mod pruning;
mod root;
mod score;
mod search;
mod table;

#[cfg(test)]
mod tests;

use cozy_chess::Move;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Analysis, Budget, Searcher};
use crate::domain::game::Level;
use crate::domain::review::Evaluation;
use crate::domain::rules::chess::{Chess, ChessMove, repetition_key};
use crate::domain::rules::{Kind, MoveText, Outcome, Rules};
use levels::Strength;
use root::{Candidate, Reach};
use search::{Memory, Search};

/// The most that a review spends on one search. Even a slow core reaches it within the time allowed.
pub const REVIEW_NODES: u64 = 45_000;

const TABLE_SIZE: usize = 8 << 20;

/// Takes about 10 MB at its first search, and keeps what it learns for the next.
#[derive(Default)]
pub struct ChessSearch {
    memory: Option<Memory>,
}

impl ChessSearch {
    /// A search for self-play, which finishes the iteration that passes `nodes` and so wastes none.
    #[cfg(feature = "internals")]
    pub fn glance(&mut self, position: &Chess, nodes: u64) -> Analysis {
        /// Small enough to stay in the processor's cache.
        const SELF_PLAY_TABLE_SIZE: usize = 1 << 17;
        self.memory
            .get_or_insert_with(|| Memory::new(SELF_PLAY_TABLE_SIZE));
        let reach = Reach {
            nodes,
            ..Reach::FULL
        };
        self.choose(
            position,
            &[],
            &Budget::nodes(nodes.saturating_mul(20)),
            |_| reach,
            || 0,
        )
    }

    /// `reach` is given the number of legal moves, and `favour` is asked once for each.
    fn choose(
        &mut self,
        position: &Chess,
        excluded: &[MoveText],
        budget: &Budget,
        reach: impl FnOnce(usize) -> Reach,
        mut favour: impl FnMut() -> i32,
    ) -> Analysis {
        if let Some(outcome) = position.status().outcome() {
            let evaluation = Evaluation::finished(Kind::Chess, outcome);
            return Analysis {
                line: Vec::new(),
                evaluation,
                nodes: 0,
            };
        }
        let (board, meter) = (position.board(), budget.start());
        let memory = self.memory.get_or_insert_with(|| Memory::new(TABLE_SIZE));
        let mut search = Search::new(memory, position, meter);
        let mut moves = search.root_moves(board);
        moves
            .retain(|&mv| !excluded.contains(&position.move_text(ChessMove::generated(board, mv))));
        let reach = reach(moves.len());
        let candidates = moves.into_iter().map(|mv| Candidate {
            mv,
            favour: favour(),
        });
        let choice = root::deepen(&mut search, board, candidates.collect(), reach);
        Analysis {
            line: spell(position, &choice.line),
            evaluation: conclude(position, choice.score),
            nodes: search.meter.nodes(),
        }
    }
}

impl Searcher for ChessSearch {
    type Position = Chess;

    fn budget(level: Level) -> Budget {
        Strength::of(level).budget()
    }

    fn analyse_without(
        &mut self,
        position: &Chess,
        excluded: &[MoveText],
        budget: &Budget,
    ) -> Analysis {
        self.choose(position, excluded, budget, |_| Reach::FULL, || 0)
    }

    fn play(&mut self, position: &Chess, level: Level, budget: &Budget, seed: u64) -> Analysis {
        let strength = Strength::of(level);
        let whim = strength.whim(position);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed ^ repetition_key(position.board()));
        self.choose(
            position,
            &[],
            budget,
            |moves| Reach {
                depth: strength.depth(moves),
                ..Reach::FULL
            },
            || random.random_range(0..=whim),
        )
    }
}

fn spell(start: &Chess, line: &[Move]) -> Vec<MoveText> {
    let spell_one = |position: &mut Chess, &mv: &Move| {
        let mv = ChessMove::generated(position.board(), mv);
        let text = position.move_text(mv);
        *position = position.replay(mv)?;
        Some(text)
    };
    line.iter().scan(start.clone(), spell_one).collect()
}

/// A score of zero proves nothing, so a draw counts as proven only when every move ends in one.
fn conclude(position: &Chess, score: i32) -> Evaluation {
    let mut ending = None;
    let ends_drawn = |mv| {
        ending = position.replay(mv).and_then(|next| next.status().outcome());
        matches!(ending, Some(Outcome::Draw(_)))
    };
    match (position.legal_moves().into_iter().all(ends_drawn), ending) {
        (true, Some(draw)) => Evaluation::finished(Kind::Chess, draw),
        _ if score::is_loss(score) && position.claimable_draw().is_some() => {
            Evaluation::centipawns(0)
        }
        _ => score::evaluation(score, position.side_to_move()),
    }
}
