//! Tournaments, and an arbiter's ruling.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::requests::{read_start, short_text};
use super::{ClockRequest, Options, Outcome, Terms, by_side, lists};
use crate::domain::excerpt;
use crate::domain::game::{self, Invalid, Level, Moment, THIRTY_DAYS_MS, within};
use crate::domain::rules::PerSide;
use crate::domain::tournament::{self, Format, Plan};
use crate::formats::json::strict;

const MOST_POSITIONS: usize = 10_000;
const MOST_AT_ONCE: i64 = 250;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Club night", "format": "swiss", "rounds": 5, "kind": "chess", "clock": {"initial_ms": 300000, "increment_ms": 3000}})))]
pub struct TournamentRequest {
    /// Its games have this as their `Event` tag.
    #[schema(min_length = 1, max_length = 100)]
    pub name: String,
    #[schema(value_type = lists::TournamentFormat)]
    pub format: String,
    #[schema(value_type = lists::KindName)]
    pub kind: String,
    /// Its `first_move_ms` is how long a game waits for a player who does not show up.
    #[serde(deserialize_with = "strict::object")]
    #[schema(value_type = ClockRequest)]
    pub clock: Option<ClockRequest>,
    /// For a Swiss.
    #[schema(minimum = 1, maximum = 40)]
    pub rounds: Option<i64>,
    /// For a round robin: how often each meets each. 1 by default.
    #[schema(minimum = 1, maximum = 20000)]
    pub cycles: Option<i64>,
    pub options: Option<Options>,
    /// Starting positions, taken in turn. A return game has the same one.
    #[schema(max_items = 10000)]
    pub positions: Option<Vec<String>>,
    /// A game against a built-in level is never rated.
    pub rated: Option<bool>,
    /// For the tournament and its games.
    pub unlisted: Option<bool>,
    /// Without it, the organiser starts it.
    #[schema(format = DateTime)]
    pub starts_at: Option<String>,
    /// The pause after each round.
    #[schema(minimum = 0, maximum = 2592000000u64)]
    pub round_gap_ms: Option<i64>,
    /// Whether each round after the first waits for the organiser.
    pub manual_rounds: Option<bool>,
    /// The most games in play. In a match of two with no pause between rounds, that many rounds are played at once.
    #[schema(minimum = 1, maximum = 250)]
    pub games_at_once: Option<i64>,
}

impl TournamentRequest {
    pub fn read(self) -> Result<Plan, Invalid> {
        let moment = |text: String| {
            let why = || {
                format!(
                    "The field starts_at takes a time such as 2030-01-31T19:30:00Z, not \"{}\".",
                    excerpt(&text)
                )
            };
            Moment::parse(text.trim()).ok_or_else(|| Invalid::Request(why()))
        };
        let start = read_start(&self.kind, self.options, None, None)?;
        let name = short_text("name", Some(&self.name), 100)?;
        let clock = self.clock.ok_or_else(|| {
            Invalid::Request("A tournament needs a clock, so that every game ends.".into())
        })?;
        let positions = self.positions.unwrap_or_default();
        if positions.len() > MOST_POSITIONS {
            return Err(Invalid::TooLarge(format!(
                "A tournament may have {MOST_POSITIONS} positions, not {}.",
                positions.len()
            )));
        }
        let at_once = self.games_at_once.map(|given| {
            within("games_at_once", given, 1..=MOST_AT_ONCE).map_err(Invalid::Options)
        });
        Ok(Plan {
            name: name.ok_or_else(|| Invalid::Request("A tournament needs a name.".into()))?,
            format: Format::new(&self.format, self.rounds, self.cycles)?,
            terms: game::Terms {
                kind: start.kind,
                options: start.options,
                position: None,
                time_control: Some(clock.read()?),
                rated: self.rated == Some(true),
                unlisted: self.unlisted == Some(true),
            },
            positions: positions.into(),
            starts_at: self.starts_at.map(moment).transpose()?,
            round_gap_ms: within(
                "round_gap_ms",
                self.round_gap_ms.unwrap_or(0),
                0..=THIRTY_DAYS_MS,
            )
            .map_err(Invalid::Options)?,
            manual_rounds: self.manual_rounds == Some(true),
            games_at_once: at_once.transpose()?.map(|most| most as u32),
        })
    }
}

/// With no field, it is about the caller's own account.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"bot": 3})))]
pub struct EntrantRequest {
    /// The admin key may enter any account, and the organiser withdraw any.
    pub account: Option<String>,
    /// A built-in level, for the organiser. It may be entered many times.
    #[schema(minimum = 1, maximum = 8)]
    pub bot: Option<i64>,
    /// For a withdrawal after the start: the entrant's number.
    #[schema(minimum = 1)]
    pub number: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"result": "draw"})))]
pub struct AdjudicationRequest {
    /// In a tournament, `none` gives neither side a point.
    #[schema(value_type = lists::GameResult)]
    pub result: String,
    /// For a win.
    #[schema(value_type = Option<lists::SideName>)]
    pub winner: Option<String>,
}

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
    /// Empty in a list and in a stream.
    pub positions: Vec<String>,
    pub round_gap_ms: i64,
    pub manual_rounds: bool,
    #[schema(required)]
    pub games_at_once: Option<u32>,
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
    /// An account's, when it got its number.
    #[schema(required)]
    pub rating: Option<f64>,
    pub withdrawn: bool,
    pub points: f64,
    pub tiebreaks: Tiebreaks,
}

/// Of the rounds that are over. A Swiss uses them in this order, and a round robin the last two.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tiebreaks {
    pub buchholz_cut_1: f64,
    pub buchholz: f64,
    pub sonneborn_berger: f64,
    /// With forfeits and a Swiss's bye.
    pub wins: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Pairing {
    pub round: u32,
    /// Null for a bye, for a forfeit by one who has withdrawn, and while it waits for room.
    #[schema(required)]
    pub game: Option<String>,
    /// Entrants' numbers, by side. A bye has one.
    pub seats: IndexMap<String, u32>,
    /// Null for a bye, and until the game is over.
    #[schema(required)]
    pub outcome: Option<Outcome>,
}

/// The games that were played, as number 1 had them.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MatchScore {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    /// How much stronger number 1 is. Null while one side has every point.
    #[schema(required)]
    pub elo: Option<f64>,
    /// The ends of its 95% interval. Null where the games give no bound.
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
            positions: tournament.plan.positions.to_vec(),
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
        let (plan, kind) = (&tournament.plan, tournament.plan.terms.kind);
        let (number, time) = (
            |index: usize| index as u32 + 1,
            |at: Option<Moment>| at.map(|at| at.to_string()),
        );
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
                withdrawn: entrant.has_withdrawn,
                points,
                tiebreaks: Tiebreaks {
                    buchholz_cut_1: tiebreaks.buchholz_cut_1,
                    buchholz: tiebreaks.buchholz,
                    sonneborn_berger: tiebreaks.sonneborn_berger,
                    wins: tiebreaks.wins,
                },
            }
        };
        let pairing = |pairing: &tournament::Pairing| Pairing {
            round: pairing.round,
            game: pairing.game.map(|id| id.to_string()),
            seats: by_side(
                kind,
                PerSide([Some(number(pairing.first)), pairing.second.map(number)]),
            ),
            outcome: pairing.outcome.map(|outcome| Outcome::new(kind, outcome)),
        };
        let skipped = tournament
            .pairings
            .partition_point(|pairing| pairing.round < round);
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
            round_gap_ms: plan.round_gap_ms,
            manual_rounds: plan.manual_rounds,
            games_at_once: plan.games_at_once,
            created_at: tournament.created_at.to_string(),
            starts_at: time(plan.starts_at),
            started_at: time(tournament.started_at),
            next_round_at: time(tournament.next_round_at),
            finished_at: time(tournament.finished_at),
            standings: standings.iter().map(standing).collect(),
            pairings: tournament.pairings[skipped..].iter().map(pairing).collect(),
            match_score: tournament.match_score().map(Into::into),
        }
    }
}

impl From<tournament::MatchScore> for MatchScore {
    fn from(score: tournament::MatchScore) -> MatchScore {
        let [elo_low, elo, elo_high] = score.elo();
        MatchScore {
            wins: score.wins,
            draws: score.draws,
            losses: score.losses,
            elo,
            elo_low,
            elo_high,
        }
    }
}
