//! The rows of a tournament's tables: its standings, pairings, byes and corrections.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Outcome, lists};

/// One entrant's row in the standings.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Standing {
    /// The entrant's place, from 1. Entrants who are equal in points and in every tie-break share a rank.
    pub rank: u32,
    /// The number that stands for the entrant in `pairings`. It is null until the start, when the entrants
    /// are numbered by rating and then by order of entry. A late entrant gets the next number.
    #[schema(required)]
    pub number: Option<u32>,
    /// The entrant's name.
    pub name: String,
    /// The entrant's account. It is null for the server's bot, and for someone who was entered by name.
    #[schema(required)]
    pub account: Option<String>,
    /// The level, if the entrant is the server's bot. Otherwise it is null.
    #[schema(required)]
    pub bot: Option<u8>,
    /// An account's rating at the time that it got its number. For someone who was entered by name, it is
    /// the rating that the organiser gave, or null.
    #[schema(required)]
    pub rating: Option<f64>,
    /// Whether the entrant has left the tournament, or has been removed.
    pub withdrawn: bool,
    /// Why the entrant is out, or null if they are not. It is `own` if they withdrew, `forfeits` after two
    /// forfeits in a row, and `removed` if the organiser withdrew them.
    #[schema(required, value_type = Option<lists::KnownWithdrawal>)]
    pub withdrawal: Option<String>,
    /// The entrant's score. A win is 1 point, and a draw is 0.5.
    pub points: f64,
    /// The entrant's value for each tie-break.
    pub tiebreaks: Tiebreaks,
}

/// An entrant's tie-breaks, counted over the rounds that are over. Only those that the tournament lists in
/// its own `tiebreaks` decide the rank.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Tiebreaks {
    /// The sum of the opponents' points, without the lowest.
    pub buchholz_cut_1: f64,
    /// The sum of the opponents' points.
    pub buchholz: f64,
    /// The sum of the points of the opponents that the entrant beat, plus half the points of those that
    /// they drew with.
    pub sonneborn_berger: f64,
    /// The number of rounds that brought a whole point, even by a bye or a forfeit.
    pub wins: u32,
    /// The points scored against the other entrants who are still tied. It is 0 if the tournament does not
    /// use this tie-break, or if it does not break the tie.
    pub direct_encounter: f64,
}

/// One board of one round: two entrants who meet, or one who has a bye.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Pairing {
    /// The round, from 1.
    pub round: u32,
    /// The board, counted from 1 in each round. Byes come last.
    pub board: u32,
    /// The id of the game. It is null over the board, for a bye, for a forfeit by an entrant who has
    /// withdrawn, and while the game is waiting for others to finish.
    #[schema(required)]
    pub game: Option<String>,
    /// The `number` of the entrant on each side. The keys are sides, such as `white`. A bye has only one.
    pub seats: IndexMap<String, u32>,
    /// How the game ended. It is null for a bye, and until the game is over.
    #[schema(required)]
    pub outcome: Option<Outcome>,
    /// The result that counts in the standings. It is null for a bye, until the game is over, and if the
    /// game was aborted because the tournament ended early.
    #[schema(required, value_type = Option<lists::BoardResult>)]
    pub result: Option<String>,
    /// The points that a bye gives. It is null for a pairing of two entrants.
    #[schema(required)]
    pub points: Option<f64>,
    /// True for a bye that was requested.
    pub requested: bool,
    /// Whether the pairing counts in the standings. It is false if the tournament ended early and left this
    /// round unfinished.
    pub counts: bool,
}

/// A bye that has been requested for a round that is not paired yet.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RequestedBye {
    /// The entrant's number. It is null before the start.
    #[schema(required)]
    pub number: Option<u32>,
    /// The entrant's name.
    pub name: String,
    /// The round that the entrant will miss.
    pub round: u32,
    /// The points that the entrant gets for that round: 0.5 or 0.
    pub points: f64,
}

/// A result that the organiser or an admin changed, or gave to a game in play. Entering the first result of
/// a game over the board is not a correction.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ResultCorrection {
    /// The round, from 1.
    pub round: u32,
    /// The board in that round, from 1.
    pub board: u32,
    /// The old result. It is null if the board had none.
    #[schema(required, value_type = Option<lists::BoardResult>)]
    pub from: Option<String>,
    /// The new result. It is null if the result was taken back.
    #[schema(required, value_type = Option<lists::BoardResult>)]
    pub to: Option<String>,
    /// The account that made the correction. It is null if the admin key was used.
    #[schema(required)]
    pub by: Option<String>,
    /// When the correction was made.
    #[schema(format = DateTime)]
    pub at: String,
}

/// The score of a match between two entrants, from the side of entrant number 1. Forfeits and games scored
/// `0-0` are left out.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MatchScore {
    /// How many games entrant 1 won.
    pub wins: u32,
    /// How many games were drawn.
    pub draws: u32,
    /// How many games entrant 1 lost.
    pub losses: u32,
    /// The pentanomial counts. Each opening is played twice, with the sides swapped. These five numbers
    /// count the pairs of games in which entrant 1 scored 0, 0.5, 1, 1.5 and 2 points.
    #[schema(min_items = 5, max_items = 5)]
    pub pairs: Vec<u32>,
    /// How much stronger entrant 1 is, in Elo points. It is null until both entrants have scored.
    #[schema(required)]
    pub elo: Option<f64>,
    /// The lower end of the 95% interval for `elo`. It is null if the games so far give no such bound.
    #[schema(required)]
    pub elo_low: Option<f64>,
    /// The upper end of that interval. It is null if the games so far give no such bound.
    #[schema(required)]
    pub elo_high: Option<f64>,
}
