//! A game as it is exported, in PGN or JSON.

use serde_json::{Value, json};

use super::games::{status, winner};
use super::players::{name, named, seated, whole};
use super::terms::{clock_ms, days, initial_fen, perf, speed, variant};
use super::{with, without_nulls};
use crate::domain::game::{Game, GameId};
use crate::domain::review::{Evaluation, Label, Review, ReviewedMove};
use crate::domain::rules::Side;
use crate::formats::pgn::{Remark, Selection};
use crate::formats::prose::capitalised;

/// What an exported game has beside its players and result.
#[derive(Clone, Copy)]
pub struct Parts {
    /// Those that PGN and JSON have in common.
    pub common: Selection,
    /// The review's verdicts and better moves, in PGN.
    pub literate: bool,
    pub accuracy: bool,
    pub last_fen: bool,
    pub pgn_in_json: bool,
}

impl Parts {
    pub fn needs_review(self) -> bool {
        self.common.evals || self.literate || self.accuracy
    }
}

/// `review` is a finished one.
pub fn pgn(id: GameId, game: &Game, review: Option<Review>, parts: Parts) -> String {
    let mut remarks = review.map(Remark::all).unwrap_or_default();
    for remark in &mut remarks {
        remark.label = remark.label.filter(|_| parts.literate);
    }
    let (mut text, game) = (String::new(), game.renamed(|seat| Some(name(seat))));
    parts.common.write(&mut text, id, &game, &remarks);
    text
}

/// `review` is a finished one.
pub fn exported(id: GameId, game: &Game, review: Option<Review>, parts: Parts) -> Value {
    let (header, state, common) = (game.header(), game.state(), parts.common);
    let player = |side: Side| {
        let seat = &state.seats[side];
        let who = match seat.account() {
            Some(account) => without_nulls(
                json!({"user": named(account), "rating": seat.rating.map(whole), "ratingDiff": seat.rating_change.map(whole)}),
            ),
            None => seated(seat, &[]),
        };
        let review = review.as_ref().filter(|_| common.evals || parts.accuracy);
        let summary = review.map(|review| summary(review, side, parts.accuracy));
        with(who, json!({"analysis": summary}))
    };
    let (moves, clocks): (Vec<_>, Vec<_>) = game
        .history()
        .map(|mv| {
            (
                mv.ply.notation.to_string(),
                mv.remaining_ms.map(|ms| ms / 10),
            )
        })
        .unzip();
    let seconds = |(initial, increment): (i64, i64)| json!({"initial": initial / 1000, "increment": increment / 1000, "totalTime": (initial + 40 * increment) / 1000});
    without_nulls(json!({
        "id": id.as_str(),
        "rated": header.rated,
        "variant": variant(&header.start)[0],
        "speed": speed(header.time_control),
        "perf": perf(header),
        "createdAt": header.created_at.0,
        "lastMoveAt": state.finished_at.unwrap_or(state.updated_at).0,
        "status": status(game).1,
        "players": {"white": player(Side::One), "black": player(Side::Two)},
        "winner": winner(game),
        "initialFen": initial_fen(&header.start),
        "clock": clock_ms(header.time_control).map(seconds),
        "daysPerTurn": days(header.time_control),
        "arenaTour": header.tournament.map(|id| json!({"id": id.as_str(), "name": header.tags.get("Event")})),
        "moves": common.moves.then(|| moves.join(" ")),
        "clocks": Option::<Vec<_>>::from_iter(clocks).filter(|clocks| common.clocks && (state.clock.is_some() || !clocks.is_empty())),
        "opening": game.opening().filter(|_| common.opening).map(crate::wire::Opening::from),
        "lastFen": parts.last_fen.then(|| state.line.position.text()),
        "analysis": review.as_ref().filter(|_| common.evals).map(|review| Value::from_iter(review.moves.iter().filter_map(analysed))),
        "pgn": parts.pgn_in_json.then(|| pgn(id, game, review, parts)),
    }))
}

/// None for the move that mates, which Lichess leaves out.
fn analysed(mv: &ReviewedMove) -> Option<Value> {
    let ReviewedMove { judged, best, .. } = mv;
    if judged.after.mate_in == Some(0) {
        return None;
    }
    let figures = json!({"eval": judged.after.centipawns, "mate": judged.after.mate_in});
    let verdict = judged.label().map(|label| {
        let (name, (best, notation)) = (capitalised(label.into()), best);
        let comment = format!("{name}. {} was best.", notation.as_str());
        let line = Vec::from_iter(mv.best_notations().iter().map(ToString::to_string));
        json!({"best": best.as_str(), "variation": line.join(" "), "judgment": {"name": name, "comment": comment}})
    });
    Some(with(without_nulls(figures), verdict.into()))
}

fn summary(review: &Review, side: Side, with_accuracy: bool) -> Value {
    let judged = review.moves.iter().map(|mv| &mv.judged);
    let own = Vec::from_iter(judged.filter(|mv| mv.side == side));
    let count = |label| own.iter().filter(|mv| mv.label() == Some(label)).count();
    let lost = own
        .iter()
        .map(|mv| (lead(&mv.before, side) - lead(&mv.after, side)).max(0));
    without_nulls(json!({
        "inaccuracy": count(Label::Inaccuracy),
        "mistake": count(Label::Mistake),
        "blunder": count(Label::Blunder),
        "acpl": whole(f64::from(lost.sum::<i32>()) / own.len().max(1) as f64),
        "accuracy": review.accuracy[side].filter(|_| with_accuracy).map(whole),
    }))
}

/// In centipawns, where a mate and any larger lead count as ten pawns.
fn lead(evaluation: &Evaluation, side: Side) -> i32 {
    const MOST: i32 = 1000;
    let whites = match evaluation.centipawns {
        Some(centipawns) => centipawns.clamp(-MOST, MOST),
        None if evaluation.win_percent > 50.0 => MOST,
        None => -MOST,
    };
    if side == Side::One { whites } else { -whites }
}
