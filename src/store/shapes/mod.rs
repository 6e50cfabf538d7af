//! The stored form of every domain value. These shapes are the storage format: a change here needs
//! a migration, whatever happens to the domain's own types.

mod annotations;
mod cards;
mod checksums;
mod event;
mod log;
mod options;
mod performance;
pub mod postings;
mod seat;
mod setup;
mod state;
mod terms;
pub mod tournament;
pub mod webhook;

use caseless::Caseless;
use chrono::{Datelike, NaiveDate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

pub use cards::{read_cards, write_cards};
pub use checksums::Checksums;
pub use event::{EventColumns, main_line};
pub use log::{read_entry, write_entry};
pub use performance::{read_performance, write_performance};
pub use setup::{SetupColumns, read_header};
pub use state::{read_state, write_state};
pub use terms::{ChallengeDetails, terms_hash};

use crate::domain::account::AccountName;
use crate::domain::game::{Damaged, Header, ImportId, Name, State, TokenHash, TournamentId};
use crate::domain::rules::{Outcome, Side};
use crate::domain::words::Words;
use seat::SeatShape;

/// A hash that is the same in every release. Each part is hashed with its length.
pub fn hash64(parts: &[&str]) -> i64 {
    let [a, b, c, d, e, f, g, h, ..] = digest(parts);
    i64::from_be_bytes([a, b, c, d, e, f, g, h])
}

pub fn digest(parts: &[&str]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// A name without its letter case, folded here because the two databases do it differently.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    // Turkish has a dotted and a dotless i in each case; all four must meet for names to match.
    let plain: String = name.nfd().default_case_fold().nfc().collect();
    plain.replace("i\u{307}", "i").replace('ı', "i")
}

pub fn player_term(folded_name: &str) -> i64 {
    hash64(&["player", folded_name])
}

pub fn tag_term(name: &str, value: &str) -> i64 {
    hash64(&["tag", name, value])
}

/// The games in which an account has `side`, or either.
pub fn account_term(account: AccountName, side: Option<Side>) -> i64 {
    hash64(&[
        "account",
        &account.folded(),
        &side.map_or(0, side_number).to_string(),
    ])
}

pub fn tournament_term(id: TournamentId) -> i64 {
    hash64(&["tournament", id.as_str()])
}

pub fn import_term(id: ImportId) -> i64 {
    hash64(&["import", id.as_str()])
}

/// Equal for games with the same start, moves, result, players and year. It begins with the year,
/// so that a file's entries share pages.
pub fn likeness(header: &Header, state: &State, moves: &str) -> i64 {
    let [first, second] = state
        .seats
        .0
        .each_ref()
        .map(|seat| Words::sorted(seat.name.as_ref().map_or("", Name::as_str)));
    let (start, score) = (&header.start, state.outcome.map_or("*", Outcome::score));
    let rules = format!(
        "{} {} {}",
        start.kind().name(),
        start.variant(),
        start.key()
    );
    let hash = hash64(&[&rules, moves.trim_start(), score, &first, &second]);
    i64::from(header.played_on.map_or(0, |day| day.year())) << 48 | hash & ((1 << 48) - 1)
}

/// The likeness under which a game is stored. An unlisted game's is its owner's alone, so that no
/// number of them can hide another owner's copy from a lookup.
pub fn stored_likeness(likeness: i64, header: &Header) -> i64 {
    if header.unlisted {
        likeness ^ hash64(&["owner", &owner(header)]) & ((1 << 48) - 1)
    } else {
        likeness
    }
}

/// The account that imported a game, or else its import. Empty for a game that was played here.
fn owner(header: &Header) -> String {
    match (header.importer, header.import) {
        (Some(account), _) => format!("account {}", account.folded()),
        (None, import) => import.map(|id| id.as_str().into()).unwrap_or_default(),
    }
}

/// For a record whose own fingerprint is taken by a game that its importer may not see.
pub fn private_fingerprint(fingerprint: &str, header: &Header) -> String {
    format!("{fingerprint} {}", owner(header))
}

pub fn date_number(date: NaiveDate) -> i64 {
    i64::from(date.year()) * 10_000 + i64::from(date.month() * 100 + date.day())
}

fn to_json(shape: &impl Serialize) -> String {
    // These shapes have only string keys and plain values, which always serialise.
    serde_json::to_string(shape).unwrap_or_default()
}

fn from_json<T: DeserializeOwned>(what: &str, json: &str) -> Result<T, Damaged> {
    serde_json::from_str(json)
        .map_err(|error| Damaged(format!("its {what} is unreadable: {error}")))
}

fn bad(what: &str) -> Damaged {
    Damaged(format!("it has an impossible {what}"))
}

pub fn side_number(side: Side) -> i64 {
    side as i64 + 1
}

pub fn numbered_side(number: i64) -> Result<Side, Damaged> {
    Side::BOTH
        .into_iter()
        .find(|&side| side_number(side) == number)
        .ok_or_else(|| bad("side"))
}

fn read_token_hash(text: &str) -> Result<TokenHash, Damaged> {
    let bytes = hex::FromHex::from_hex(text).map_err(|_| bad("token hash"))?;
    Ok(TokenHash(bytes))
}

#[derive(Serialize, Deserialize)]
struct OutcomeShape {
    result: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    winner: Option<i64>,
    reason: String,
}

impl OutcomeShape {
    fn new(outcome: Outcome) -> OutcomeShape {
        OutcomeShape {
            result: outcome.result().into(),
            winner: outcome.winner().map(side_number),
            reason: outcome.reason().name().into(),
        }
    }

    fn read(self) -> Result<Outcome, Damaged> {
        let winner = self.winner.map(numbered_side).transpose()?;
        let outcome = self
            .reason
            .parse()
            .ok()
            .and_then(|why| Outcome::from_parts(&self.result, winner, why));
        outcome.ok_or_else(|| bad("outcome"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_fold_alike_in_any_letter_case_and_unicode_form() {
        let pairs = [
            ("ÉMILE", "e\u{301}mile"),
            ("STRASSE", "Straße"),
            ("ΟΔΟΣ", "οδος"),
            ("YILMAZ İpek", "Yılmaz ipek"),
        ];
        for (one, other) in pairs {
            assert_eq!(folded(one), folded(other));
        }
        assert_ne!(folded("Émile"), folded("Emile"));
    }

    #[test]
    fn a_term_depends_on_where_its_name_ends() {
        assert_ne!(tag_term("Round", "12"), tag_term("Round1", "2"));
    }
}
