//! Turns the engine's findings about each position into a verdict on each move.

use crate::domain::game::Game;
use crate::domain::review::{
    Evaluation, Judged, Mistake, Review, ReviewStatus, ReviewedMove, accuracy, explain,
};
use crate::domain::rules::PerSide;
use crate::store::reviews::StoredReview;

pub fn summarise(game: &Game, review: StoredReview) -> Review {
    let mut position = game.header().start.clone();
    let (mut moves, mut previous) = (Vec::new(), None);
    let is_explained = !review.predates_explanations();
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
        let explanation = judged.label().filter(|_| is_explained).map(|_| {
            explain(&Mistake {
                position: &position,
                previous: previous.as_ref().map(|(from, mv)| (from, *mv)),
                played: ply.text,
                best_line: &pair[0].line(),
                reply_line: &pair[1].line(),
                before,
                after,
            })
        });
        moves.push(ReviewedMove {
            explanation,
            ply,
            judged,
            best: best.unwrap_or((ply.text, ply.notation)),
        });
        previous = Some((std::mem::replace(&mut position, played.position), ply.text));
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
        is_explained,
        total_plies: game.state().line.ply(),
        moves,
        accuracy,
    }
}
