//! Monte Carlo tree search, which also passes proven results up the tree.

use std::ops::Range;

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::board::{Board, Move, Verdict};
use super::playout::play_out;

/// 24 MB. A full tree stops growing, and playouts go on from its leaves.
const CAPACITY: usize = 1_200_000;
const MOST_MOVES: usize = 81;
/// Keeps a node's half points within `u32`.
const MOST_VISITS: u32 = 1 << 30;
const EXPLORATION: f32 = 0.45;
/// A new move starts as if it had this many playouts with its parent's average.
const IMAGINED_VISITS: f32 = 2.0;
/// A move with fewer visits is too much of a guess to show.
const LINE_VISITS: u32 = 10;
const ROOT: usize = 0;

/// A move. Its figures are for the side that makes it.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub mv: Move,
    pub proven: Option<Verdict>,
    /// Half points that steer the search until playouts outweigh them.
    head_start: i8,
    child_count: u8,
    first_child: u32,
    visits: u32,
    half_points: u32,
}

impl Node {
    fn children(&self) -> Range<usize> {
        let first = self.first_child as usize;
        first..first + usize::from(self.child_count)
    }

    /// The expected score. One draw is counted in, so that only a proof gives 0 or 1.
    pub fn score(&self) -> f64 {
        match self.proven {
            Some(verdict) => f64::from(verdict as u8) / 2.0,
            None => f64::from(self.half_points + 1) / f64::from(self.visits + 1) / 2.0,
        }
    }

    /// A score that can be relied on: the fewer the visits, the further below the average.
    fn trusted_score(&self) -> f64 {
        match self.proven {
            Some(Verdict::Loss) => f64::NEG_INFINITY,
            Some(_) => self.score(),
            None => self.score() - 1.0 / f64::from(self.visits + 1).sqrt(),
        }
    }
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
}

impl Tree {
    /// Starts again from a position that is not over.
    pub fn plant(&mut self, board: &Board, rng: &mut SmallRng) {
        self.nodes.clear();
        self.nodes.reserve_exact(CAPACITY);
        self.nodes.push(Node::default());
        self.expand(ROOT, board, rng);
    }

    /// Leaves the other first moves out of a tree that has not grown yet.
    pub fn keep_first_moves(&mut self, is_kept: impl Fn(Move) -> bool) {
        let moves = self.nodes.split_off(ROOT + 1);
        self.nodes
            .extend(moves.into_iter().filter(|node| is_kept(node.mv)));
        self.nodes[ROOT].child_count = (self.nodes.len() - 1) as u8;
        self.nodes[ROOT].proven = None;
        self.settle(ROOT);
    }

    pub fn has_first_move(&self, mv: Move) -> bool {
        let moves = &self.nodes[self.nodes[ROOT].children()];
        moves.iter().any(|node| node.mv == mv)
    }

    /// The result for the side to move, once it is proven.
    pub fn verdict(&self) -> Option<Verdict> {
        self.nodes[ROOT].proven.map(Verdict::for_opponent)
    }

    pub fn is_finished(&self) -> bool {
        self.verdict().is_some() || self.nodes[ROOT].visits >= MOST_VISITS
    }

    /// Adds one playout.
    pub fn grow(&mut self, board: &Board, rng: &mut SmallRng) {
        self.visit(ROOT, *board, rng);
    }

    /// Gives the playout's result for the side that moved to `board`.
    fn visit(&mut self, index: usize, board: Board, rng: &mut SmallRng) -> Verdict {
        if self.is_due_children(&self.nodes[index]) {
            self.expand(index, &board, rng);
        }
        let node = self.nodes[index];
        let verdict = match node.proven {
            Some(verdict) => verdict,
            None if node.child_count == 0 => play_out(board, rng).for_opponent(),
            None => {
                let child = self.select(&node);
                let reply = self.visit(child, board.after(self.nodes[child].mv), rng);
                if self.nodes[child].proven.is_some() {
                    self.settle(index);
                }
                reply.for_opponent()
            }
        };
        self.nodes[index].visits += 1;
        self.nodes[index].half_points += verdict as u32;
        verdict
    }

    /// A leaf needs more visits as the tree fills, so that the room lasts through a long search.
    fn is_due_children(&self, node: &Node) -> bool {
        node.child_count == 0
            && node.proven.is_none()
            && node.visits >= 2 << (self.nodes.len() * 6 / CAPACITY)
            && self.nodes.len() + MOST_MOVES <= CAPACITY
    }

    fn expand(&mut self, index: usize, board: &Board, rng: &mut SmallRng) {
        let first = self.nodes.len();
        self.nodes.extend(board.moves().map(|mv| {
            let after = board.after(mv);
            let (least, most) = after.bounds();
            Node {
                mv,
                proven: (least == most).then(|| least.for_opponent()),
                head_start: head_start(board, mv, &after),
                ..Node::default()
            }
        }));
        self.nodes[first..].shuffle(rng);
        self.nodes[index].first_child = first as u32;
        self.nodes[index].child_count = (self.nodes.len() - first) as u8;
        self.settle(index);
    }

    fn select(&self, parent: &Node) -> usize {
        let curiosity = EXPLORATION * ((parent.visits + 1) as f32).ln().sqrt();
        let imagined_points = IMAGINED_VISITS * (1.0 - parent.score() as f32);
        let (mut best, mut highest) = (parent.first_child as usize, f32::NEG_INFINITY);
        for (index, child) in parent.children().zip(&self.nodes[parent.children()]) {
            let promise = match child.proven {
                Some(Verdict::Loss) => continue,
                Some(verdict) => f32::from(verdict as u8) / 2.0,
                None => {
                    let share = 1.0 / (child.visits as f32 + IMAGINED_VISITS);
                    let points = (child.half_points as f32 + f32::from(child.head_start)) / 2.0;
                    (points + imagined_points) * share + curiosity * share.sqrt()
                }
            };
            if promise > highest {
                (best, highest) = (index, promise);
            }
        }
        best
    }

    /// Proves a node if one reply wins or every reply is proven.
    fn settle(&mut self, index: usize) {
        let replies = &self.nodes[self.nodes[index].children()];
        let best = replies.iter().filter_map(|reply| reply.proven).max();
        if best == Some(Verdict::Win) || replies.iter().all(|reply| reply.proven.is_some()) {
            self.nodes[index].proven = best.map(Verdict::for_opponent);
        }
    }

    /// The first moves, the most visited first.
    pub fn first_moves(&self) -> Vec<Node> {
        let mut moves = self.nodes[self.nodes[ROOT].children()].to_vec();
        moves.sort_by_key(|node| std::cmp::Reverse(node.visits));
        moves
    }

    /// Records what another search proved about a first move.
    pub fn prove(&mut self, mv: Move, verdict: Verdict) {
        let children = self.nodes[ROOT].children();
        for child in self.nodes[children].iter_mut().filter(|node| node.mv == mv) {
            child.proven = Some(verdict);
        }
        self.settle(ROOT);
    }

    /// Best play for both sides, as far as the tree has an opinion.
    pub fn best_line(&self) -> Vec<Node> {
        let best_reply = |node: &Node| {
            let replies = self.nodes[node.children()].iter().copied();
            // Of moves that all lose, the most visited was the hardest to refute.
            replies.max_by(|a, b| {
                let by_score = a.trusted_score().total_cmp(&b.trusted_score());
                by_score.then(a.visits.cmp(&b.visits))
            })
        };
        let next = |node: &Node| {
            best_reply(node).filter(|reply| match node.proven {
                Some(verdict) => reply.proven == Some(verdict.for_opponent()),
                None => reply.visits >= LINE_VISITS,
            })
        };
        std::iter::successors(best_reply(&self.nodes[ROOT]), next).collect()
    }
}

/// Winning a board is good and so is coming within one mark of it. Giving a free choice is bad.
fn head_start(before: &Board, mv: Move, after: &Board) -> i8 {
    let has = |set: u16, member: u8| (set >> member & 1) as i8;
    6 * has(before.captures(mv.board), mv.cell)
        + 3 * has(after.threatened() & !before.capturable(), mv.board)
        - 4 * has(after.closed(), mv.cell)
}
