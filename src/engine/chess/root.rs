//! Iterative deepening: searches the root's moves ever deeper, and keeps the best so far.

use cozy_chess::{Board, Move};

use super::exchange;
use super::history::Arrival;
use super::pruning::{self, Outlook};
use super::score::{self, INFINITE};
use super::search::{Search, Trial};

pub const MAX_DEPTH: i32 = 60;
const FIRST_WINDOW: i32 = 25;
/// Beyond this, scores swing too far for a narrow window to pay.
const WIDEST_WINDOW: i32 = 1500;

/// A move at the root.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub mv: Move,
    /// Centipawns added when moves are compared. It never outweighs a mate.
    pub favour: i32,
}

/// The chosen move and the play expected after it.
pub struct Choice {
    pub line: Vec<Move>,
    /// Without the move's favour.
    pub score: i32,
}

/// Where deepening ends, if the budget lasts.
#[derive(Clone, Copy)]
pub struct Reach {
    pub depth: i32,
    /// No further iteration begins after so many nodes.
    pub nodes: u64,
}

impl Reach {
    pub const FULL: Reach = Reach {
        depth: MAX_DEPTH,
        nodes: u64::MAX,
    };
}

pub fn deepen(
    search: &mut Search,
    board: &Board,
    mut candidates: Vec<Candidate>,
    reach: Reach,
) -> Choice {
    let mut choice = Choice {
        line: candidates.iter().take(1).map(|first| first.mv).collect(),
        score: search.estimate(board),
    };
    for depth in 1..=reach.depth {
        search.begin_iteration(board, depth);
        let favour = candidates.first().map_or(0, |first| first.favour);
        let expected = score::shifted(choice.score, favour);
        let is_steady = depth >= 4 && expected.abs() < WIDEST_WINDOW;
        let mut margins = [if is_steady {
            FIRST_WINDOW
        } else {
            WIDEST_WINDOW
        }; 2];
        // A move that has beaten the window is confirmed less deeply.
        let mut relief = 0;
        loop {
            let [alpha, beta] = [(-1, margins[0]), (1, margins[1])].map(|(sign, margin)| {
                if margin < WIDEST_WINDOW {
                    expected + sign * margin
                } else {
                    sign * INFINITE
                }
            });
            let best = compare(
                search,
                board,
                &mut candidates,
                (alpha, beta),
                depth - relief,
                &mut choice,
            );
            if search.meter.is_spent() {
                return choice;
            } else if best <= alpha && alpha > -INFINITE {
                relief = 0;
                margins[0] = 3 * margins[0].max((expected - best) / 2);
            } else if best >= beta {
                relief = if score::is_mate(best) {
                    0
                } else {
                    (relief + 1).min(depth / 4)
                };
                margins[1] = 3 * margins[1].max((best - expected) / 2);
            } else {
                break;
            }
        }
        // The extra depth gives a shorter mate, hidden by reductions, its chance to show.
        let is_settled =
            score::plies_to_mate(choice.score).is_some_and(|plies| depth >= 2 * plies + 2);
        if is_settled || search.meter.nodes() >= reach.nodes {
            break;
        }
    }
    choice
}

/// Searches every candidate once. One that beats the window's floor goes to the front and becomes
/// the `choice`, even if the budget ends before the rest are seen.
fn compare(
    search: &mut Search,
    board: &Board,
    candidates: &mut [Candidate],
    (mut alpha, beta): (i32, i32),
    depth: i32,
    choice: &mut Choice,
) -> i32 {
    let mut best = -INFINITE;
    let mut lost = None;
    for index in 0..candidates.len() {
        let Candidate { mv, favour } = candidates[index];
        let mut child = board.clone();
        child.play_unchecked(mv);
        let window = (
            score::shifted(alpha, -favour),
            score::shifted(beta, -favour),
        );
        let is_late = index >= 3 && child.checkers().is_empty() && exchange::is_quiet(board, mv);
        let trial = Trial {
            depth: depth - 1,
            outlook: Outlook::Principal,
            reduction: (index > 0)
                .then_some(i32::from(is_late) * pruning::root_reduction(depth, index)),
        };
        let score = search.try_move(&child, Arrival::of(board, mv), window, trial);
        if search.meter.is_spent() {
            return best;
        }
        let favoured = score::shifted(score, favour);
        best = best.max(favoured);
        if favoured > alpha {
            alpha = favoured;
            candidates[..=index].rotate_right(1);
            let mut found = Choice {
                line: [&[mv], search.replies()].concat(),
                score,
            };
            // A move that beats the window comes without its replies, so the earlier ones stay.
            if favoured >= beta && !score::is_mate(score) && choice.line.starts_with(&found.line) {
                found.line.clone_from(&choice.line);
            }
            // Being mated is not proven until every other move has failed too.
            if score::is_loss(score) {
                lost = Some(found);
            } else {
                (*choice, lost) = (found, None);
            }
            if favoured >= beta {
                break;
            }
        }
    }
    if let Some(lost) = lost {
        *choice = lost;
    }
    best
}
