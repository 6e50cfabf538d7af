//! A tournament as it is sent.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::tournament_rows::{
    MatchScore, Pairing, RequestedBye, ResultCorrection, Standing, Tiebreaks,
};
use super::{Outcome, Terms, by_side, lists};
use crate::domain::account::ANONYMOUS;
use crate::domain::game::{Level, Moment};
use crate::domain::rules::PerSide;
use crate::domain::tournament::sheet::points;
use crate::domain::tournament::{self, BoardResult};

const MOST_POSITIONS_SHOWN: usize = 100;
const CORRECTIONS_IN_BRIEF: usize = 20;

/// A round robin or a Swiss, with its standings and pairings.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tournament {
    /// The tournament's id. It cannot be guessed, and anyone who knows it can read the tournament and its
    /// games.
    pub id: String,
    /// A number that rises with each change to the tournament.
    pub version: u32,
    /// The tournament's name.
    pub name: String,
    /// How the entrants are paired.
    #[schema(value_type = lists::KnownFormat)]
    pub format: String,
    /// `open` before the start, then `running`, and at last `finished` or `cancelled`.
    #[schema(value_type = lists::TournamentStatus)]
    pub status: String,
    /// Why the tournament ended before its last round. Otherwise it is null.
    #[schema(required)]
    pub reason: Option<String>,
    /// The name of the organiser's account. It is null if the admin key created the tournament.
    #[schema(required)]
    pub organiser: Option<String>,
    #[serde(flatten)]
    pub terms: Terms,
    /// The latest round that has been paired. It is 0 before the start.
    pub round: u32,
    /// The number of rounds in all. In a round robin, it follows from `cycles` and the number of entrants.
    pub rounds: u32,
    /// How many times each pair of entrants meets in a round robin. It is null in a Swiss.
    #[schema(required)]
    pub cycles: Option<u32>,
    /// The starting positions that the games use in turn. This is empty in a list and in an event. If there
    /// are over 100, it is also empty in every answer but the first, and
    /// `GET /v1/tournaments/{id}/positions` gives them.
    pub positions: Vec<String>,
    /// How many starting positions there are. It is 0 if the games begin from the usual start.
    pub position_count: usize,
    /// The pause after each round.
    pub round_gap_ms: i64,
    /// Whether each round after the first waits until the organiser calls `next-round`.
    pub manual_rounds: bool,
    /// The most games that may be in play at one time. It is null if the organiser set no limit.
    #[schema(required)]
    pub games_at_once: Option<u32>,
    /// Whether people play on real boards, and the organiser enters the results. There is then no clock,
    /// and there are no games on the server.
    pub over_the_board: bool,
    /// The points for the entrant who is left without an opponent in a round.
    pub bye_points: f64,
    /// The tie-breaks, in the order that they are applied.
    #[schema(value_type = Vec<lists::KnownTiebreak>)]
    pub tiebreaks: Vec<String>,
    /// When the tournament was created.
    #[schema(format = DateTime)]
    pub created_at: String,
    /// When the tournament is set to start by itself. It is null if the organiser starts it.
    #[schema(required, format = DateTime)]
    pub starts_at: Option<String>,
    /// When the tournament started. It is null until then.
    #[schema(required, format = DateTime)]
    pub started_at: Option<String>,
    /// When the next round starts. It is null except during a pause between rounds.
    #[schema(required, format = DateTime)]
    pub next_round_at: Option<String>,
    /// When the tournament finished or was cancelled. It is null until then.
    #[schema(required, format = DateTime)]
    pub finished_at: Option<String>,
    /// The entrants, the leader first.
    pub standings: Vec<Standing>,
    /// The pairings, ordered by round and board. In a list and in an event, only the current round's are
    /// included.
    pub pairings: Vec<Pairing>,
    /// The byes that have been requested for rounds that are not paired yet, ordered by round.
    pub byes: Vec<RequestedBye>,
    /// The names of the accounts that the organiser has removed. They cannot join again by themselves.
    pub removed: Vec<String>,
    /// The results that have been corrected, the oldest first. In a list and in an event, only the last 20
    /// are included.
    pub corrections: Vec<ResultCorrection>,
    /// The score of the match, if the tournament is a round robin of two entrants. Otherwise it is null.
    #[schema(required)]
    #[serde(rename = "match")]
    pub match_score: Option<MatchScore>,
}

/// A page of tournaments.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TournamentList {
    /// The tournaments, the newest first.
    pub tournaments: Vec<Tournament>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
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

/// A tournament's starting positions.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Book {
    /// The positions, in the order that the games use them.
    pub positions: Vec<String>,
}
