//! The Ultimate player: Monte Carlo tree search, with an exhaustive search for endings.
//! A node of its budget is one playout, or as much work in the exhaustive search.

mod board;
mod endgame;
mod playout;
mod tree;

#[cfg(test)]
mod tests;

use std::time::Duration;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use self::board::{Board, Move, Verdict};
use self::endgame::{Allowance, Endgame};
use self::tree::{Node, Tree};
use super::{Analysis, Budget, Meter, Searcher};
use crate::domain::game::Level;
use crate::domain::review::{Evaluation, Proof};
use crate::domain::rules::ultimate::Ultimate;
use crate::domain::rules::{MoveText, Rules, Side};

/// What a review spends on a position.
pub const REVIEW_NODES: u64 = 60_000;

const MOVE_TIME: Duration = Duration::from_secs(1);
/// For each level, its playouts and the chance that it moves at random instead.
const LEVELS: [(u64, f64); 8] = [
    (20, 0.85),
    (100, 0.5),
    (300, 0.25),
    (1_000, 0.1),
    (3_000, 0.0),
    (14_000, 0.0),
    (70_000, 0.0),
    (u64::MAX, 0.0),
];
/// Enough to say how a position stands when a bot has only one move.
const ONLY_MOVE_NODES: u64 = 5_000;

/// With more moves left than this, an exhaustive search seldom ends.
const ENDGAME_MOVES: u32 = 38;
/// The shares of a budget at which the exhaustive search begins and gives up.
const ENDGAME_SHARES: (f64, f64) = (0.1, 0.5);
/// The share of a budget that may go on spelling out a proven result.
const LINE_SHARE: f64 = 0.05;

/// Real players keep a lead more often than playouts do, so the odds are raised to this power.
const SHARPENING: f64 = 1.5;
/// Without a proof, neither side's expected score goes below this.
const LEAST_CHANCE: f64 = 0.01;

#[derive(Default)]
pub struct UltimateSearch {
    tree: Tree,
    endgame: Endgame,
}

impl Searcher for UltimateSearch {
    type Position = Ultimate;

    fn budget(level: Level) -> Budget {
        Budget::new(LEVELS[usize::from(level.get() - 1)].0, MOVE_TIME)
    }

    fn analyse_without(
        &mut self,
        position: &Ultimate,
        excluded: &[MoveText],
        budget: &Budget,
    ) -> Analysis {
        self.search(position, excluded, budget, &mut SmallRng::seed_from_u64(0))
    }

    fn play(&mut self, position: &Ultimate, level: Level, budget: &Budget, seed: u64) -> Analysis {
        let mut rng = SmallRng::seed_from_u64(seed);
        let moves = position.legal_moves();
        let mut budget = budget.clone();
        if moves.len() == 1 {
            budget.nodes = budget.nodes.min(ONLY_MOVE_NODES);
        }
        let mut analysis = self.search(position, &[], &budget, &mut rng);
        if rng.random_bool(LEVELS[usize::from(level.get() - 1)].1)
            && Board::new(position).winning_move().is_none()
            && let Some(&square) = moves.choose(&mut rng)
        {
            analysis.line = vec![position.move_text(square)];
        }
        analysis
    }
}

impl UltimateSearch {
    fn search(
        &mut self,
        position: &Ultimate,
        excluded: &[MoveText],
        budget: &Budget,
        rng: &mut SmallRng,
    ) -> Analysis {
        if let Some(outcome) = position.status().outcome() {
            let proof = outcome.winner().map_or(Proof::Draw, Proof::Win);
            return Analysis {
                line: Vec::new(),
                evaluation: Evaluation::solved(proof),
                nodes: 0,
            };
        }
        let mut meter = budget.start();
        let board = Board::new(position);
        self.tree.plant(&board, rng);
        self.tree.keep_first_moves(|mv| {
            (mv.square()).is_some_and(|square| !excluded.contains(&position.move_text(square)))
        });
        self.endgame.reset();
        if board.moves_left() <= ENDGAME_MOVES {
            self.grow(&board, &mut meter, rng, |meter| {
                meter.nodes().is_multiple_of(16) && meter.share_used() >= ENDGAME_SHARES.0
            });
            self.solve(&board, &mut meter);
        }
        self.grow(&board, &mut meter, rng, |_| false);
        let line = self.tree.best_line();
        let average = line.first().map_or(0.5, Node::score);
        let squares = self
            .complete(board, &line, &mut meter)
            .into_iter()
            .filter_map(Move::square);
        Analysis {
            line: squares.map(|square| position.move_text(square)).collect(),
            evaluation: evaluation(position.side_to_move(), self.tree.verdict(), average),
            nodes: meter.nodes(),
        }
    }

    fn grow(
        &mut self,
        board: &Board,
        meter: &mut Meter,
        rng: &mut SmallRng,
        is_enough: impl Fn(&Meter) -> bool,
    ) {
        while !(self.tree.is_finished() || meter.is_spent() || is_enough(meter)) {
            self.tree.grow(board, rng);
            meter.tick();
        }
    }

    /// The tree's line. If the result is proven, it goes on towards the end of the game.
    fn complete(&mut self, mut board: Board, line: &[Node], meter: &mut Meter) -> Vec<Move> {
        let mut allowance = Allowance {
            until_share: meter.share_used() + LINE_SHARE,
            meter,
        };
        let (mut moves, mut verdict) = (Vec::new(), self.tree.verdict());
        while board.result().is_none() {
            let is_allowed = |win: &Move| !moves.is_empty() || self.tree.has_first_move(*win);
            let known = board
                .winning_move()
                .filter(is_allowed)
                .or(line.get(moves.len()).map(|node| node.mv));
            let keeping = || self.endgame.keeping_move(&board, verdict?, &mut allowance);
            let Some(mv) = known.or_else(keeping) else {
                break;
            };
            moves.push(mv);
            board.play(mv);
            verdict = verdict.map(Verdict::for_opponent);
        }
        moves
    }

    /// Proves as many first moves as it can, the most promising first.
    fn solve(&mut self, board: &Board, meter: &mut Meter) {
        let mut allowance = Allowance {
            meter,
            until_share: ENDGAME_SHARES.1,
        };
        let first_moves = self.tree.first_moves();
        for node in first_moves.iter().filter(|node| node.proven.is_none()) {
            if self.tree.is_finished() || allowance.meter.is_spent() {
                return;
            }
            let Some(reply) = self.endgame.solve(&board.after(node.mv), &mut allowance) else {
                return;
            };
            self.tree.prove(node.mv, reply.for_opponent());
        }
    }
}

fn evaluation(mover: Side, verdict: Option<Verdict>, average: f64) -> Evaluation {
    let (own, other) = (average.powf(SHARPENING), (1.0 - average).powf(SHARPENING));
    let score = (own / (own + other)).clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
    match (verdict, mover) {
        (Some(Verdict::Win), _) => Evaluation::solved(Proof::Win(mover)),
        (Some(Verdict::Draw), _) => Evaluation::solved(Proof::Draw),
        (Some(Verdict::Loss), _) => Evaluation::solved(Proof::Win(mover.opponent())),
        (None, Side::One) => Evaluation::expected(score),
        (None, Side::Two) => Evaluation::expected(1.0 - score),
    }
}
