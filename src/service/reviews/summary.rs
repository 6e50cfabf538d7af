//! Turns the engine's findings about each position into a verdict on each move.

use crate::domain::game::Game;
use crate::domain::review::{Evaluation, Judged, Review, ReviewStatus, ReviewedMove, accuracy};
use crate::domain::rules::PerSide;
use crate::store::reviews::StoredReview;

pub fn summarise(game: &Game, review: StoredReview) -> Review {
    let mut position = game.header().start.clone();
    let mut moves = Vec::new();
    for (played, pair) in game.history().zip(review.findings.windows(2)) {
        let (ply, before, after) = (played.ply, pair[0].evaluation(), pair[1].evaluation());
        let is_drawn = |at: Evaluation| at.centipawns.is_none() && at.win_percent == 50.0;
        let holds_draw = is_drawn(before) && is_drawn(after);
        let rival = (pair[0].best_move).filter(|&best| best != ply.text && !holds_draw);
        let judged = Judged {
            side: ply.side,
            before,
            after,
            was_best: rival.is_none(),
        };
        let best = rival.and_then(|best| Some((best, position.replay(&best)?.0)));
        moves.push(ReviewedMove {
            ply,
            judged,
            best: best.unwrap_or((ply.text, ply.notation)),
        });
        position = played.position;
    }
    let judged: Vec<Judged> = moves.iter().map(|mv| mv.judged).collect();
    let accuracy = if review.status == ReviewStatus::Done {
        accuracy(&judged)
    } else {
        PerSide::default()
    };
    Review {
        kind: game.kind(),
        status: review.status,
        detail: review.detail,
        engine: review.engine,
        total_plies: game.state().line.ply(),
        moves,
        accuracy,
    }
}
