//! A tournament as it is sent.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Outcome, Terms, by_side, lists};
use crate::domain::account::ANONYMOUS;
use crate::domain::game::{Level, Moment};
use crate::domain::rules::PerSide;
use crate::domain::tournament::sheet::points;
use crate::domain::tournament::{self, BoardResult};

const MOST_POSITIONS_SHOWN: usize = 100;
const CORRECTIONS_IN_BRIEF: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tournament {
    /// Unguessable. Anyone who knows it may read the tournament and its games.
    pub id: String,
    /// It rises with each change.
    pub version: u32,
    pub name: String,
    #[schema(value_type = lists::KnownFormat)]
    pub format: String,
    #[schema(value_type = lists::TournamentStatus)]
    pub status: String,
    /// Why it ended before its last round.
    #[schema(required)]
    pub reason: Option<String>,
    /// Null for the admin key.
    #[schema(required)]
    pub organiser: Option<String>,
    #[serde(flatten)]
    pub terms: Terms,
    /// The last that was paired, and 0 before the start.
    pub round: u32,
    /// In all. In a round robin they follow from the entrants.
    pub rounds: u32,
    #[schema(required)]
    pub cycles: Option<u32>,
    /// Empty in a list and in a stream. With over 100, only the answer that creates it has them, and its `/positions`.
    pub positions: Vec<String>,
    pub position_count: usize,
    pub round_gap_ms: i64,
    pub manual_rounds: bool,
    #[schema(required)]
    pub games_at_once: Option<u32>,
    /// There is no clock and there are no games, and the organiser enters the results.
    pub over_the_board: bool,
    /// For the entrant who is left over in a round.
    pub bye_points: f64,
    /// In the order that they are applied.
    #[schema(value_type = Vec<lists::KnownTiebreak>)]
    pub tiebreaks: Vec<String>,
    #[schema(format = DateTime)]
    pub created_at: String,
    #[schema(required, format = DateTime)]
    pub starts_at: Option<String>,
    #[schema(required, format = DateTime)]
    pub started_at: Option<String>,
    /// During a pause between rounds.
    #[schema(required, format = DateTime)]
    pub next_round_at: Option<String>,
    #[schema(required, format = DateTime)]
    pub finished_at: Option<String>,
    /// The best first.
    pub standings: Vec<Standing>,
    /// By round and board. A list and a stream have only the present round's.
    pub pairings: Vec<Pairing>,
    /// Those that were requested for rounds which are not yet paired, by round.
    pub byes: Vec<RequestedBye>,
    /// The accounts that the organiser removed. They cannot join again by themselves.
    pub removed: Vec<String>,
    /// The oldest first. A list and a stream have only the last 20.
    pub corrections: Vec<ResultCorrection>,
    /// For a round robin of two.
    #[schema(required)]
    #[serde(rename = "match")]
    pub match_score: Option<MatchScore>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Standing {
    /// Those who are equal in points and tie-breaks share it.
    pub rank: u32,
    /// Given at the start, by rating and then by order of entry. A late entry gets the next.
    #[schema(required)]
    pub number: Option<u32>,
    pub name: String,
    #[schema(required)]
    pub account: Option<String>,
    /// The level of a built-in bot.
    #[schema(required)]
    pub bot: Option<u8>,
    /// An account's, when it got its number. For someone who was entered by name, what the organiser gave.
    #[schema(required)]
    pub rating: Option<f64>,
    pub withdrawn: bool,
    /// Why: by their `own` wish, after two `forfeits` in a row, or `removed` by the organiser.
    #[schema(required, value_type = Option<lists::KnownWithdrawal>)]
    pub withdrawal: Option<String>,
    pub points: f64,
    pub tiebreaks: Tiebreaks,
}

/// Of the rounds that are over. The tournament's `tiebreaks` say which of them are used.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tiebreaks {
    pub buchholz_cut_1: f64,
    pub buchholz: f64,
    pub sonneborn_berger: f64,
    /// With forfeits, and byes that score a whole point.
    pub wins: u32,
    /// Points against the others who were tied. It is 0 where that is not used, or set nobody apart.
    pub direct_encounter: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Pairing {
    pub round: u32,
    /// From 1 in each round. Byes come last.
    pub board: u32,
    /// Null over the board, for a bye, for a forfeit by one who has withdrawn, and while it waits for room.
    #[schema(required)]
    pub game: Option<String>,
    /// Entrants' numbers, by side. A bye has one.
    pub seats: IndexMap<String, u32>,
    /// Null for a bye, and until the game is over.
    #[schema(required)]
    pub outcome: Option<Outcome>,
    /// What it scores. `+/-`, `-/+` and `-/-` are for a game that was not played. Null for a bye, until
    /// the game is over, and if an early end aborted it.
    #[schema(required, value_type = Option<lists::BoardResult>)]
    pub result: Option<String>,
    /// A bye's.
    #[schema(required)]
    pub points: Option<f64>,
    /// Whether it is a bye that was requested.
    pub requested: bool,
    /// False in a round that an early end left unfinished.
    pub counts: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequestedBye {
    /// Null before the start.
    #[schema(required)]
    pub number: Option<u32>,
    pub name: String,
    pub round: u32,
    pub points: f64,
}

/// A result that was changed, or given to a game in play. The first result of a game over the board is none.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ResultCorrection {
    pub round: u32,
    pub board: u32,
    /// Null if the board had no result.
    #[schema(required, value_type = Option<lists::BoardResult>)]
    pub from: Option<String>,
    /// Null if the result was taken back.
    #[schema(required, value_type = Option<lists::BoardResult>)]
    pub to: Option<String>,
    /// The account that did it. Null for the admin key.
    #[schema(required)]
    pub by: Option<String>,
    #[schema(format = DateTime)]
    pub at: String,
}

/// The games that were played, as number 1 had them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MatchScore {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// Of the pairs of games with the same opening, how many gave number 1 no point, then 0.5, 1, 1.5 and 2.
    #[schema(min_items = 5, max_items = 5)]
    pub pairs: Vec<u32>,
    /// How much stronger number 1 is. Null while one side has every point.
    #[schema(required)]
    pub elo: Option<f64>,
    /// The ends of its 95% interval, which is counted by pairs. Null where the games give no bound.
    #[schema(required)]
    pub elo_low: Option<f64>,
    #[schema(required)]
    pub elo_high: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TournamentList {
    /// The newest first.
    pub tournaments: Vec<Tournament>,
    #[schema(required)]
    pub next_cursor: Option<String>,
}

impl Tournament {
    pub fn whole(
        tournament: &tournament::Tournament,
        standings: &[tournament::Standing],
    ) -> Tournament {
        Tournament {
            positions: match &*tournament.plan.positions {
                few if few.len() <= MOST_POSITIONS_SHOWN => few.to_vec(),
                _ => Vec::new(),
            },
            corrections: corrections(tournament, usize::MAX),
            ..Tournament::from_round(1, tournament, standings)
        }
    }

    /// Its size does not grow with the rounds.
    pub fn brief(
        tournament: &tournament::Tournament,
        standings: &[tournament::Standing],
    ) -> Tournament {
        Tournament::from_round(tournament.round, tournament, standings)
    }

    fn from_round(
        round: u32,
        tournament: &tournament::Tournament,
        standings: &[tournament::Standing],
    ) -> Tournament {
        let plan = &tournament.plan;
        let time = |at: Option<Moment>| at.map(|at| at.to_string());
        let standing = |&tournament::Standing {
                            rank,
                            entrant: index,
                            points,
                            tiebreaks,
                        }: &tournament::Standing| {
            let entrant = &tournament.entrants[index];
            Standing {
                rank,
                number: tournament.started_at.map(|_| number(index)),
                name: entrant.name.clone(),
                account: entrant.player.account().map(|account| account.to_string()),
                bot: entrant.player.bot().map(Level::get),
                rating: entrant.rating,
                withdrawn: entrant.has_withdrawn(),
                withdrawal: entrant.withdrawal.map(|why| why.name().into()),
                points,
                tiebreaks: Tiebreaks {
                    buchholz_cut_1: tiebreaks.buchholz_cut_1,
                    buchholz: tiebreaks.buchholz,
                    sonneborn_berger: tiebreaks.sonneborn_berger,
                    wins: tiebreaks.wins,
                    direct_encounter: tiebreaks.direct_encounter,
                },
            }
        };
        Tournament {
            id: tournament.id.to_string(),
            version: tournament.version,
            name: plan.name.clone(),
            format: plan.format.name().into(),
            status: tournament.status.name().into(),
            reason: tournament.reason.clone(),
            organiser: tournament.organiser.map(|account| account.to_string()),
            terms: (&plan.terms_of(0)).into(),
            round: tournament.round,
            rounds: tournament.rounds(),
            cycles: plan.format.cycles(),
            positions: Vec::new(),
            position_count: plan.positions.len(),
            round_gap_ms: plan.round_gap_ms,
            manual_rounds: plan.manual_rounds,
            games_at_once: plan.games_at_once,
            over_the_board: plan.over_the_board,
            bye_points: points(plan.bye_score),
            tiebreaks: plan.tiebreaks.iter().map(|one| one.name().into()).collect(),
            created_at: tournament.created_at.to_string(),
            starts_at: time(plan.starts_at),
            started_at: time(tournament.started_at),
            next_round_at: time(tournament.next_round_at),
            finished_at: time(tournament.finished_at),
            standings: standings.iter().map(standing).collect(),
            pairings: pairings(tournament, round),
            byes: byes(tournament),
            removed: Vec::from_iter(tournament.removed_accounts().map(|name| name.to_string())),
            corrections: corrections(tournament, CORRECTIONS_IN_BRIEF),
            match_score: tournament.match_score().map(Into::into),
        }
    }
}

fn number(index: usize) -> u32 {
    index as u32 + 1
}

fn result_name(result: BoardResult) -> String {
    result.name().into()
}

fn pairings(tournament: &tournament::Tournament, from_round: u32) -> Vec<Pairing> {
    let (kind, void) = (tournament.plan.terms.kind, tournament.void_rounds());
    let skipped = (tournament.pairings).partition_point(|pairing| pairing.round < from_round);
    let rounds = tournament.pairings[skipped..].chunk_by(|one, next| one.round == next.round);
    let pairing = |(pairing, board): (&tournament::Pairing, u32)| {
        let counts = !void.contains(&pairing.round);
        let numbers = [Some(number(pairing.first)), pairing.second.map(number)];
        let bye_score = || {
            if counts {
                tournament.bye(pairing).score()
            } else {
                0
            }
        };
        Pairing {
            round: pairing.round,
            board,
            game: pairing.game.map(|id| id.to_string()),
            seats: by_side(kind, PerSide(numbers)),
            outcome: pairing.outcome.map(|outcome| Outcome::new(kind, outcome)),
            result: pairing.result.map(result_name),
            points: pairing.second.is_none().then(|| points(bye_score())),
            requested: pairing.requested.is_some(),
            counts,
        }
    };
    let boards = rounds.flat_map(|round| round.iter().zip(1..));
    boards.map(pairing).collect()
}

fn byes(tournament: &tournament::Tournament) -> Vec<RequestedBye> {
    let mut byes = Vec::new();
    for (index, entrant) in tournament.entrants.iter().enumerate() {
        byes.extend(entrant.byes.iter().map(|(&round, &score)| RequestedBye {
            number: tournament.started_at.map(|_| number(index)),
            name: entrant.name.clone(),
            round,
            points: points(score),
        }));
    }
    byes.sort_by_key(|bye| bye.round);
    byes
}

/// The last `most`.
fn corrections(tournament: &tournament::Tournament, most: usize) -> Vec<ResultCorrection> {
    let all = &tournament.corrections;
    let author =
        |by: tournament::Player| by.account().map_or(ANONYMOUS.into(), |by| by.to_string());
    let told = |correction: &tournament::Correction| ResultCorrection {
        round: correction.round,
        board: correction.board,
        from: correction.from.map(result_name),
        to: correction.to.map(result_name),
        by: correction.by.map(author),
        at: correction.at.to_string(),
    };
    Vec::from_iter(all[all.len().saturating_sub(most)..].iter().map(told))
}

impl From<tournament::MatchScore> for MatchScore {
    fn from(score: tournament::MatchScore) -> MatchScore {
        let [elo_low, elo, elo_high] = score.elo();
        let [losses, draws, wins] = score.games;
        MatchScore {
            wins,
            draws,
            losses,
            pairs: score.pairs.into(),
            elo,
            elo_low,
            elo_high,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Book {
    /// In the order that they are played.
    pub positions: Vec<String>,
}
