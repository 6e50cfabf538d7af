//! A game's current state, stored so that lists never replay.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{OutcomeShape, SeatShape, bad, from_json, numbered_side, side_number, to_json};
use crate::domain::game::{Clock, Damaged, Header, Line, Moment, Offer, Ply, State};
use crate::domain::rules::{MoveText, PerSide};

#[derive(Serialize, Deserialize)]
struct StateShape {
    seats: [SeatShape; 2],
    position: String,
    /// Ply, side, move and notation.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_move: Option<(u32, i64, MoveText, MoveText)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    claimable_draw: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<OutcomeShape>,
    /// Its kind and the side that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    offer: Option<(String, i64)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remaining_ms: Option<[i64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deadline: Option<i64>,
    updated_at: i64,
    /// Only where an edit has come since.
    #[serde(skip_serializing_if = "Option::is_none")]
    finished_at: Option<i64>,
}

pub fn write_state(state: &State) -> String {
    to_json(&StateShape {
        seats: state.seats.0.each_ref().map(SeatShape::public),
        position: state.line.position.text(),
        last_move: state
            .line
            .last_move
            .map(|ply| (ply.number, side_number(ply.side), ply.text, ply.notation)),
        claimable_draw: state.claimable_draw.map(|reason| reason.name().into()),
        outcome: state.outcome.map(OutcomeShape::new),
        offer: state
            .offer
            .map(|offer| (offer.kind.name().into(), side_number(offer.by))),
        remaining_ms: state.clock.as_ref().map(|clock| clock.remaining_ms.0),
        deadline: state
            .clock
            .as_ref()
            .and_then(|clock| Some(clock.deadline?.0)),
        updated_at: state.updated_at.0,
        finished_at: state
            .finished_at
            .filter(|&at| at != state.updated_at)
            .map(|at| at.0),
    })
}

/// The result is for showing only: it has no tokens and no repetition history to judge by.
pub fn read_state(json: &str, version: u32, header: &Header) -> Result<State, Damaged> {
    let shape: StateShape = from_json("state", json)?;
    let position = header
        .start
        .restore(&shape.position)
        .ok_or_else(|| bad("position"))?;
    let last_move = shape.last_move.map(|(number, side, text, notation)| {
        numbered_side(side).map(|side| Ply {
            number,
            side,
            text,
            notation,
        })
    });
    let offer = shape.offer.map(|(kind, by)| {
        Ok(Offer {
            kind: kind.parse().map_err(|_| bad("offer"))?,
            by: numbered_side(by)?,
        })
    });
    let updated_at = Moment(shape.updated_at);
    Ok(State {
        version,
        seats: Arc::new(SeatShape::read_both(shape.seats)?),
        line: Line {
            position,
            last_move: last_move.transpose()?,
        },
        claimable_draw: shape.claimable_draw.and_then(|name| name.parse().ok()),
        finished_at: shape
            .outcome
            .is_some()
            .then_some(shape.finished_at.map_or(updated_at, Moment)),
        outcome: shape.outcome.map(OutcomeShape::read).transpose()?,
        offer: offer.transpose()?,
        clock: shape.remaining_ms.map(|remaining_ms| Clock {
            remaining_ms: PerSide(remaining_ms),
            deadline: shape.deadline.map(Moment),
            credited_until: updated_at,
        }),
        updated_at,
    })
}
