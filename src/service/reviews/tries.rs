//! Judges another move in place of one that was played, as a review would.

use std::sync::Arc;
use std::time::Duration;

use super::Reviews;
use crate::domain::game::{GameError, RefusedPly};
use crate::domain::review::{Explanation, Judged, LineMove, Mistake, explain};
use crate::domain::rules::{MoveText, Position};
use crate::engine::review::{judge, lengthen};
use crate::engine::{Analysis, Budget, Engines};
use crate::runtime::Priority;
use crate::service::{Result, ServiceError, StoredGame, spawn_blocking_if_long};

/// The time allowed for each of the two searches. Together they stay within the longest analysis.
const LEAST_TIME: Duration = Duration::from_millis(300);
const MOST_TIME: Duration = Duration::from_millis(2500);

/// A legal move at one ply of a finished game.
pub struct Attempt {
    stored: Arc<StoredGame>,
    pub tried: LineMove,
    /// From the game's start, with the move that is tried as the last.
    pub moves: Vec<MoveText>,
    /// The position before the opponent's last move, and that move.
    previous: Option<(Position, MoveText)>,
    before: Position,
    after: Position,
}

impl Attempt {
    pub async fn new(stored: Arc<StoredGame>, ply: u64, typed: String) -> Result<Attempt> {
        if !stored.is_over() {
            return Err(ServiceError::Refused {
                error: GameError::NotFinished,
                version: stored.version(),
            });
        }
        spawn_blocking_if_long(stored.size(), move || Attempt::read(stored, ply, &typed)).await?
    }

    fn read(stored: Arc<StoredGame>, ply: u64, typed: &str) -> Result<Attempt> {
        let (game, last) = (&stored.game, stored.game.state().line.ply());
        let no_such_move = || ServiceError::NoSuchMove { ply, last };
        let number = u32::try_from(ply)
            .ok()
            .filter(|ply| (1..=last).contains(ply));
        let number = number.ok_or_else(no_such_move)?;
        let before = game.line_at(number - 1).ok_or_else(no_such_move)?.position;
        let (text, after) = before.play(typed).map_err(|error| RefusedPly {
            ply: number,
            error,
            position: Some(Box::new(before.clone())),
        })?;
        let notation = before.replay(&text).map_or(text, |(notation, _)| notation);
        let mut moves = Vec::from_iter(game.moves().copied().take(number as usize - 1));
        let previous =
            (moves.last()).and_then(|&mv| Some((game.line_at(number - 2)?.position, mv)));
        moves.push(text);
        Ok(Attempt {
            stored,
            tried: LineMove { text, notation },
            moves,
            previous,
            before,
            after,
        })
    }

    fn explain(&self, best: &Analysis, reply: &Analysis) -> Explanation {
        explain(&Mistake {
            position: &self.before,
            previous: self.previous.as_ref().map(|(from, mv)| (from, *mv)),
            played: self.tried.text,
            best_line: &best.line,
            reply_line: &reply.line,
            before: best.evaluation,
            after: reply.evaluation,
        })
    }
}

impl Reviews {
    /// Gives an explanation if the move has a label. Where the game's review has judged the same
    /// move, or called it the best, that stands.
    pub async fn judge(&self, attempt: Attempt) -> Result<(Judged, Option<Explanation>)> {
        let review = self.find(attempt.stored.clone()).await?;
        let review = review.filter(|review| review.is_explained);
        match review.and_then(|review| review.moves.into_iter().nth(attempt.moves.len() - 1)) {
            Some(mv) if mv.ply.text == attempt.tried.text => Ok((mv.judged, mv.explanation)),
            Some(mv) if mv.best.0 == attempt.tried.text => {
                let judged = Judged {
                    after: mv.judged.before,
                    was_best: true,
                    ..mv.judged
                };
                Ok((judged, None))
            }
            _ => self.judge_by_search(attempt).await,
        }
    }

    async fn judge_by_search(&self, attempt: Attempt) -> Result<(Judged, Option<Explanation>)> {
        let analyst = self.analyser.analyst(attempt.before.kind());
        let Budget { nodes, time, .. } = analyst.review_budget(attempt.before.kind());
        let time = time.clamp(LEAST_TIME, MOST_TIME);
        let work = move |engines: &mut Engines, stop| {
            let (start, moves) = (&attempt.stored.game.header().start, &attempt.moves[..]);
            let (earlier, budget) = (&moves[..moves.len() - 1], Budget { nodes, time, stop });
            let mut reply = analyst.analyse(engines, (start, moves), &attempt.after, &budget)?;
            let best = analyst.analyse(engines, (start, earlier), &attempt.before, &budget)?;
            let judged = judge(&attempt.before, attempt.tried.text, &best, &reply);
            if judged.label().is_some() && analyst.is_built_in() {
                lengthen(engines, &attempt.after, &mut reply, &budget);
            }
            Ok((
                judged,
                judged.label().map(|_| attempt.explain(&best, &reply)),
            ))
        };
        let searches = &self.analyser.searches;
        searches.run(Priority::Request, 2 * time, work).await?
    }
}
