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
    #[arg(long, help = format!("Only games of this kind: {}", listed(kind_names(), "or")))]
    kind: Option<String>,
    /// Only games with this status: waiting, active or finished
    #[arg(long)]
    status: Option<String>,
    /// Only games with this result: win, draw or none
    #[arg(long)]
    result: Option<String>,
    #[arg(long, value_name = "SIDE", help = winner_help())]
    winner: Option<String>,
    /// Only games that ended for this reason, such as checkmate
    #[arg(long)]
    reason: Option<String>,
    /// Only the games with these ids, separated by commas, even if they are unlisted
    #[arg(long)]
    pub ids: Option<String>,
    /// Only games with this PGN tag, such as Round:5. If you repeat the flag, all must match
    #[arg(long, value_name = "NAME:VALUE")]
    tag: Vec<String>,
    /// Only games played on this day or later, such as 2026-03-01
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only games played on this day or earlier
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Only games of the player with this whole name, in any letter case
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Only games of a player whose name contains this text
    #[arg(long, value_name = "TEXT")]
    player_contains: Option<String>,
    /// Only games in which that player had this side, such as white
    #[arg(long, value_name = "SIDE")]
    player_side: Option<String>,
    /// Only games with this result for that player: win, loss or draw
    #[arg(long, value_name = "RESULT")]
    player_result: Option<String>,
    /// Only games of a player whose name has these words, whatever their order and accents
    #[arg(long, value_name = "WORDS")]
    player_like: Option<String>,
    /// Only games in which that player's opponent has these words in their name
    #[arg(long, value_name = "WORDS")]
    opponent: Option<String>,
    /// Only games whose Event tag has these words
    #[arg(long, value_name = "WORDS")]
    event: Option<String>,
    /// Only games whose opening has this code, such as B90, or is in this range, such as B20-B99
    #[arg(long, value_name = "CODE")]
    eco: Option<String>,
    /// Only games whose opening has these words in its name, such as najdorf
    #[arg(long, value_name = "WORDS")]
    opening: Option<String>,
    /// Only games in this family of openings, such as "Sicilian Defense"
    #[arg(long, value_name = "NAME")]
    family: Option<String>,
    /// Only finished games that reach this position, which in chess is a FEN. It needs --kind
    #[arg(long, value_name = "POSITION")]
    position: Option<String>,
    /// Only games in which both players had at least this rating
    #[arg(long, value_name = "RATING")]
    min_rating: Option<String>,
    /// Only games in which both players had at most this rating
    #[arg(long, value_name = "RATING")]
    max_rating: Option<String>,
    /// Only this account's games, and not those of a guest with the same name
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// Only the games of this tournament
    #[arg(long, value_name = "ID")]
    tournament: Option<String>,
    /// Only the games that this import stored
    #[arg(long, value_name = "IMPORT")]
    pub import: Option<String>,
    /// Only games that have a finished review (true), or that have none (false)
    #[arg(long, value_name = "BOOL")]
    pub reviewed: Option<String>,
}

fn winner_help() -> String {
    let sides = side_names(Kind::ALL.into_iter().rev());
    format!("Only games that this side won: {}", listed(sides, "or"))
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
