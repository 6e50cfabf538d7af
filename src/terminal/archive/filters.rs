//! The list's filters, as flags.

use clap::Args;

use crate::domain::account::AccountName;
use crate::domain::listed;
use crate::domain::rules::Kind;
use crate::terminal::kinds::{kind_names, side_names};

// The server checks the values, so that a later one's new kinds and reasons pass.
#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    #[arg(long, help = listed(kind_names(), "or"))]
    kind: Option<String>,
    /// waiting, active or finished
    #[arg(long)]
    status: Option<String>,
    /// win, draw or none
    #[arg(long)]
    result: Option<String>,
    #[arg(long, value_name = "SIDE", help = listed(side_names(Kind::ALL.into_iter().rev()), "or"))]
    winner: Option<String>,
    /// How the game ended, such as checkmate
    #[arg(long)]
    reason: Option<String>,
    /// Ids with commas between; finds unlisted games too
    #[arg(long)]
    pub ids: Option<String>,
    /// May be repeated, and all must match
    #[arg(long, value_name = "NAME:VALUE")]
    tag: Vec<String>,
    /// The first day of play, such as 2026-03-01
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The last day of play
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// A whole name, in any letter case
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Any part of a name
    #[arg(long, value_name = "TEXT")]
    player_contains: Option<String>,
    /// The side that the player had
    #[arg(long, value_name = "SIDE")]
    player_side: Option<String>,
    /// win, loss or draw, for the player
    #[arg(long, value_name = "RESULT")]
    player_result: Option<String>,
    /// Words of a name, in any order and whatever their accents
    #[arg(long, value_name = "WORDS")]
    player_like: Option<String>,
    /// Words of the name of the player's opponent
    #[arg(long, value_name = "WORDS")]
    opponent: Option<String>,
    /// Words of the Event tag
    #[arg(long, value_name = "WORDS")]
    event: Option<String>,
    /// An opening's code such as B90, or a range such as B20-B99
    #[arg(long, value_name = "CODE")]
    eco: Option<String>,
    /// Words of an opening's name
    #[arg(long, value_name = "WORDS")]
    opening: Option<String>,
    /// A whole family of openings, such as "Indian Defense"
    #[arg(long, value_name = "NAME")]
    family: Option<String>,
    /// With --kind: games that reach this position
    #[arg(long, value_name = "POSITION")]
    position: Option<String>,
    /// For both players
    #[arg(long, value_name = "RATING")]
    min_rating: Option<String>,
    /// For both players
    #[arg(long, value_name = "RATING")]
    max_rating: Option<String>,
    /// An account's games, and no guest's of that name
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// A tournament's games
    #[arg(long, value_name = "ID")]
    tournament: Option<String>,
    /// The games that this import stored
    #[arg(long, value_name = "IMPORT")]
    pub import: Option<String>,
    /// true or false: whether the game has a finished review
    #[arg(long, value_name = "BOOL")]
    pub reviewed: Option<String>,
}

impl Filters {
    pub fn is_of(&self, account: &str) -> bool {
        let wanted = self.account.as_deref().and_then(AccountName::parse);
        wanted.is_some() && wanted == AccountName::parse(account)
    }

    pub fn has_player(&self) -> bool {
        let names = [
            &self.player,
            &self.player_contains,
            &self.player_like,
            &self.account,
        ];
        names.iter().any(|name| name.is_some())
    }

    pub fn query(&self) -> Vec<(&str, &str)> {
        let single = [
            ("kind", &self.kind),
            ("status", &self.status),
            ("result", &self.result),
            ("winner", &self.winner),
            ("reason", &self.reason),
            ("ids", &self.ids),
            ("since", &self.since),
            ("until", &self.until),
            ("player", &self.player),
            ("player_contains", &self.player_contains),
            ("player_side", &self.player_side),
            ("player_result", &self.player_result),
            ("player_like", &self.player_like),
            ("opponent", &self.opponent),
            ("event", &self.event),
            ("eco", &self.eco),
            ("opening", &self.opening),
            ("family", &self.family),
            ("position", &self.position),
            ("min_rating", &self.min_rating),
            ("max_rating", &self.max_rating),
            ("account", &self.account),
            ("tournament", &self.tournament),
            ("import", &self.import),
            ("reviewed", &self.reviewed),
        ];
        (single.into_iter())
            .filter_map(|(name, value)| Some((name, value.as_deref()?)))
            .chain(self.tag.iter().map(|tag| ("tag", tag.as_str())))
            .collect()
    }
}
