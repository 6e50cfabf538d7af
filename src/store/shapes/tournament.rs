//! The parts of a tournament that are stored as JSON, because no query filters by them.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::terms::TermsShape;
use super::{OutcomeShape, bad, from_json, to_json};
use crate::domain::account::{ANONYMOUS, AccountName};
use crate::domain::game::{Damaged, Level, Moment};
use crate::domain::rules::Outcome;
use crate::domain::tournament::{
    BoardResult, Correction, Entrant, Format, Plan, Player, Tournament, Withdrawal,
};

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
    /// Only in a plan from before the table `books`.
    #[serde(default, skip_serializing)]
    positions: Vec<String>,
    starts_at: Option<i64>,
    round_gap_ms: i64,
    manual_rounds: bool,
    games_at_once: Option<u32>,
    #[serde(default)]
    over_the_board: bool,
    /// Without these two, the format's usual ones hold.
    bye_score: Option<u32>,
    tiebreaks: Option<Vec<String>>,
}

pub fn write_plan(plan: &Plan) -> String {
    to_json(&PlanShape {
        name: plan.name.clone(),
        format: match plan.format {
            Format::RoundRobin { cycles } => FormatShape::RoundRobin { cycles },
            Format::Swiss { rounds } => FormatShape::Swiss { rounds },
        },
        terms: TermsShape::new(&plan.terms),
        positions: Vec::new(),
        starts_at: plan.starts_at.map(|at| at.0),
        round_gap_ms: plan.round_gap_ms,
        manual_rounds: plan.manual_rounds,
        games_at_once: plan.games_at_once,
        over_the_board: plan.over_the_board,
        bye_score: Some(plan.bye_score),
        tiebreaks: Some(plan.tiebreaks.iter().map(|one| one.name().into()).collect()),
    })
}

pub fn read_plan(json: &str) -> Result<Plan, Damaged> {
    let shape: PlanShape = from_json("plan", json)?;
    let format = match shape.format {
        FormatShape::RoundRobin { cycles } => Format::RoundRobin { cycles },
        FormatShape::Swiss { rounds } => Format::Swiss { rounds },
    };
    Ok(Plan {
        name: shape.name,
        format,
        terms: shape.terms.read()?,
        positions: shape.positions.into(),
        starts_at: shape.starts_at.map(Moment),
        round_gap_ms: shape.round_gap_ms,
        manual_rounds: shape.manual_rounds,
        games_at_once: shape.games_at_once,
        over_the_board: shape.over_the_board,
        bye_score: shape.bye_score.unwrap_or(format.usual_bye_score()),
        tiebreaks: match shape.tiebreaks {
            Some(names) => names
                .iter()
                .map(|name| named(name))
                .collect::<Result<_, _>>()?,
            None => format.usual_tiebreaks(),
        },
    })
}

fn named<T: FromStr>(name: &str) -> Result<T, Damaged> {
    name.parse().map_err(|_| bad("tournament"))
}

/// How an account's name begins wherever a tournament's progress has it. Quotes inside its other texts are escaped.
pub fn mention(name: &str) -> String {
    format!("{{\"name\":\"{name}\"")
}

/// The same as the author of a correction.
pub fn mention_as_author(name: &str) -> String {
    format!("\"by\":{}", mention(name))
}

/// An account or an erased one, in the form of a [`mention`].
#[derive(Serialize, Deserialize)]
struct AccountShape {
    name: String,
}

impl AccountShape {
    fn new(player: Player) -> AccountShape {
        let name = player.account().map(|account| account.to_string());
        AccountShape {
            name: name.unwrap_or(ANONYMOUS.into()),
        }
    }
}

fn read_account(name: &str) -> Result<Player, Damaged> {
    if name == ANONYMOUS {
        return Ok(Player::Anonymous);
    }
    let account = AccountName::parse(name).ok_or_else(|| bad("entrant"))?;
    Ok(Player::Account(account))
}

/// An account or a level has `name`, which comes first to make a [`mention`]. A guest has `guest` in its place,
/// so that renaming an account leaves a guest of the same name alone.
#[derive(Serialize, Deserialize)]
struct EntrantShape {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    withdrawn: bool,
    /// Without it, one who has withdrawn did so themselves.
    #[serde(skip_serializing_if = "Option::is_none")]
    withdrawal: Option<String>,
    /// Rounds and scores.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    byes: Vec<(u32, u32)>,
}

impl EntrantShape {
    fn new(entrant: &Entrant) -> EntrantShape {
        let is_guest = entrant.player == Player::Guest;
        EntrantShape {
            name: (!is_guest).then(|| entrant.name.clone()),
            guest: is_guest.then(|| entrant.name.clone()),
            level: entrant.player.bot().map(Level::get),
            rating: entrant.rating,
            withdrawn: entrant.has_withdrawn(),
            withdrawal: entrant.withdrawal.map(|why| why.name().into()),
            byes: entrant.byes.clone().into_iter().collect(),
        }
    }

    fn read(self) -> Result<Entrant, Damaged> {
        let (player, name) = match (self.name, self.guest, self.level) {
            (None, Some(name), None) => (Player::Guest, name),
            (Some(name), None, None) => (read_account(&name)?, name),
            (Some(name), None, Some(level)) => {
                let level = Level::new(level.into()).map_err(|_| bad("entrant"))?;
                (Player::Bot(level), name)
            }
            _ => return Err(bad("entrant")),
        };
        let withdrawal = self.withdrawal.as_deref().map(named).transpose()?;
        Ok(Entrant {
            player,
            name,
            rating: self.rating,
            withdrawal: withdrawal.or(self.withdrawn.then_some(Withdrawal::Own)),
            byes: self.byes.into_iter().collect(),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct CorrectionShape {
    round: u32,
    board: u32,
    from: Option<String>,
    to: Option<String>,
    by: Option<AccountShape>,
    at: i64,
}

impl CorrectionShape {
    fn new(correction: &Correction) -> CorrectionShape {
        let name = |result: BoardResult| result.name().into();
        CorrectionShape {
            round: correction.round,
            board: correction.board,
            from: correction.from.map(name),
            to: correction.to.map(name),
            by: correction.by.map(AccountShape::new),
            at: correction.at.0,
        }
    }

    fn read(self) -> Result<Correction, Damaged> {
        Ok(Correction {
            round: self.round,
            board: self.board,
            from: self.from.as_deref().map(named).transpose()?,
            to: self.to.as_deref().map(named).transpose()?,
            by: self.by.map(|by| read_account(&by.name)).transpose()?,
            at: Moment(self.at),
        })
    }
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
    #[serde(default)]
    removed: Vec<AccountShape>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    barred: Vec<AccountShape>,
    #[serde(default)]
    corrections: Vec<CorrectionShape>,
    #[serde(default)]
    swaps_last_rounds: bool,
}

fn write_accounts(accounts: &[AccountName]) -> Vec<AccountShape> {
    let players = accounts.iter().copied().map(Player::Account);
    players.map(AccountShape::new).collect()
}

/// Leaves out the accounts that have been erased.
fn read_accounts(shapes: &[AccountShape]) -> Vec<AccountName> {
    let account = |shape: &AccountShape| read_account(&shape.name).ok()?.account();
    shapes.iter().filter_map(account).collect()
}

pub fn write_progress(tournament: &Tournament) -> String {
    to_json(&ProgressShape {
        seed: tournament.seed,
        reason: tournament.reason.clone(),
        round: tournament.round,
        entrants: tournament.entrants.iter().map(EntrantShape::new).collect(),
        removed: write_accounts(&tournament.removed_early),
        barred: write_accounts(&tournament.barred),
        corrections: tournament
            .corrections
            .iter()
            .map(CorrectionShape::new)
            .collect(),
        swaps_last_rounds: tournament.swaps_last_rounds,
        started_at: tournament.started_at.map(|at| at.0),
        next_round_at: tournament.next_round_at.map(|at| at.0),
        finished_at: tournament.finished_at.map(|at| at.0),
    })
}

/// The `rest` with what the JSON holds.
pub fn read_progress(json: &str, rest: Tournament) -> Result<Tournament, Damaged> {
    let shape: ProgressShape = from_json("progress", json)?;
    let corrections = shape.corrections.into_iter().map(CorrectionShape::read);
    Ok(Tournament {
        seed: shape.seed,
        reason: shape.reason,
        round: shape.round,
        entrants: shape
            .entrants
            .into_iter()
            .map(EntrantShape::read)
            .collect::<Result<_, _>>()?,
        removed_early: read_accounts(&shape.removed),
        barred: read_accounts(&shape.barred),
        corrections: corrections.collect::<Result<_, _>>()?,
        swaps_last_rounds: shape.swaps_last_rounds,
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

pub fn write_book(positions: &[String]) -> String {
    to_json(&positions)
}

pub fn read_book(json: &str) -> Result<Vec<String>, Damaged> {
    from_json("book", json)
}
