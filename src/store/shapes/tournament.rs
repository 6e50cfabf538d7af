//! What no query asks of a tournament.

use serde::{Deserialize, Serialize};

use super::terms::TermsShape;
use super::{OutcomeShape, bad, from_json, to_json};
use crate::domain::account::{ANONYMOUS, AccountName};
use crate::domain::game::{Damaged, Level, Moment};
use crate::domain::rules::Outcome;
use crate::domain::tournament::{Entrant, Format, Plan, Player, Tournament};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum FormatShape {
    RoundRobin { cycles: u32 },
    Swiss { rounds: u32 },
}

#[derive(Serialize, Deserialize)]
struct PlanShape {
    name: String,
    format: FormatShape,
    terms: TermsShape,
    positions: Vec<String>,
    starts_at: Option<i64>,
    round_gap_ms: i64,
    manual_rounds: bool,
    games_at_once: Option<u32>,
}

pub fn write_plan(plan: &Plan) -> String {
    to_json(&PlanShape {
        name: plan.name.clone(),
        format: match plan.format {
            Format::RoundRobin { cycles } => FormatShape::RoundRobin { cycles },
            Format::Swiss { rounds } => FormatShape::Swiss { rounds },
        },
        terms: TermsShape::new(&plan.terms),
        positions: plan.positions.to_vec(),
        starts_at: plan.starts_at.map(|at| at.0),
        round_gap_ms: plan.round_gap_ms,
        manual_rounds: plan.manual_rounds,
        games_at_once: plan.games_at_once,
    })
}

pub fn read_plan(json: &str) -> Result<Plan, Damaged> {
    let shape: PlanShape = from_json("plan", json)?;
    Ok(Plan {
        name: shape.name,
        format: match shape.format {
            FormatShape::RoundRobin { cycles } => Format::RoundRobin { cycles },
            FormatShape::Swiss { rounds } => Format::Swiss { rounds },
        },
        terms: shape.terms.read()?,
        positions: shape.positions.into(),
        starts_at: shape.starts_at.map(Moment),
        round_gap_ms: shape.round_gap_ms,
        manual_rounds: shape.manual_rounds,
        games_at_once: shape.games_at_once,
    })
}

/// An account unless it has a `level`, or the name of the anonymous. A renaming finds `name` as the first field.
#[derive(Serialize, Deserialize)]
struct EntrantShape {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    withdrawn: bool,
}

#[derive(Serialize, Deserialize)]
struct ProgressShape {
    #[serde(rename = "dice")]
    seed: u32,
    reason: Option<String>,
    round: u32,
    entrants: Vec<EntrantShape>,
    started_at: Option<i64>,
    next_round_at: Option<i64>,
    finished_at: Option<i64>,
}

pub fn write_progress(tournament: &Tournament) -> String {
    let entrant = |entrant: &Entrant| EntrantShape {
        name: entrant.name.clone(),
        level: entrant.player.bot().map(Level::get),
        rating: entrant.rating,
        withdrawn: entrant.has_withdrawn,
    };
    to_json(&ProgressShape {
        seed: tournament.seed,
        reason: tournament.reason.clone(),
        round: tournament.round,
        entrants: tournament.entrants.iter().map(entrant).collect(),
        started_at: tournament.started_at.map(|at| at.0),
        next_round_at: tournament.next_round_at.map(|at| at.0),
        finished_at: tournament.finished_at.map(|at| at.0),
    })
}

/// The `rest` with what the JSON holds.
pub fn read_progress(json: &str, rest: Tournament) -> Result<Tournament, Damaged> {
    let shape: ProgressShape = from_json("progress", json)?;
    let entrant = |shape: EntrantShape| {
        let player = match shape.level {
            Some(level) => Level::new(level.into()).ok().map(Player::Bot),
            None if shape.name == ANONYMOUS => Some(Player::Anonymous),
            None => AccountName::parse(&shape.name).map(Player::Account),
        };
        Ok(Entrant {
            player: player.ok_or_else(|| bad("entrant"))?,
            name: shape.name,
            rating: shape.rating,
            has_withdrawn: shape.withdrawn,
        })
    };
    Ok(Tournament {
        seed: shape.seed,
        reason: shape.reason,
        round: shape.round,
        entrants: shape
            .entrants
            .into_iter()
            .map(entrant)
            .collect::<Result<_, _>>()?,
        started_at: shape.started_at.map(Moment),
        next_round_at: shape.next_round_at.map(Moment),
        finished_at: shape.finished_at.map(Moment),
        ..rest
    })
}

pub fn write_outcome(outcome: &Outcome) -> String {
    to_json(&OutcomeShape::new(*outcome))
}

pub fn read_outcome(json: &str) -> Result<Outcome, Damaged> {
    from_json::<OutcomeShape>("outcome", json)?.read()
}
