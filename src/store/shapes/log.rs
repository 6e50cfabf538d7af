use serde::{Deserialize, Serialize};

use super::{OutcomeShape, numbered_side, side_number, to_json};
use crate::domain::account::AccountName;
use crate::domain::game::{ChallengeId, GameId, TournamentId, WebhookId};
use crate::domain::rating::{Origin, RatedResult};
use crate::domain::rules::{Kind, PerSide};
use crate::store::games::GameKey;
use crate::store::log::{Entry, GameVersion, ResultChange};

/// Each type of entry uses the fields that it needs.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct EntryShape<'a> {
    r#type: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<&'a str>,
    /// A game's. For a challenge it is 0 while that is open, and then 1. For a message it is its number.
    /// For a result over the board it is the round.
    #[serde(skip_serializing_if = "is_default")]
    version: u32,
    /// The game that this one is the rematch of.
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    accounts: [Option<&'a str>; 2],
    #[serde(skip_serializing_if = "is_default")]
    public: bool,
    /// The kind, and the winner.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<(&'a str, Option<i64>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tournament: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<OutcomeShape>,
    /// The game was not played, or the result no longer counts for the ratings.
    #[serde(skip_serializing_if = "is_default")]
    unplayed: bool,
    /// Keys and versions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    games: Vec<(i64, u32)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ids: Vec<&'a str>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<'a> EntryShape<'a> {
    fn new(r#type: &'a str, subject: Option<&'a str>) -> EntryShape<'a> {
        EntryShape {
            r#type,
            subject,
            ..EntryShape::default()
        }
    }

    fn of_game(r#type: &'a str, game: &'a GameVersion) -> EntryShape<'a> {
        EntryShape {
            version: game.version,
            public: game.is_listed,
            tournament: game.tournament.as_ref().map(TournamentId::as_str),
            ..EntryShape::new(r#type, Some(game.id.as_str()))
        }
    }
}

pub fn write_entry(entry: &Entry) -> String {
    let shape = match entry {
        Entry::GameCreated { game, rematch_of } => EntryShape {
            follows: rematch_of.as_ref().map(GameId::as_str),
            ..EntryShape::of_game("game_created", game)
        },
        Entry::RematchOffered { game, .. } => EntryShape::of_game("rematch_offered", game),
        Entry::RematchCalledOff { game, .. } => EntryShape::of_game("rematch_called_off", game),
        Entry::GameStarted { game, .. } => EntryShape::of_game("game_started", game),
        Entry::GameFinished {
            game,
            rated,
            outcome,
            is_unplayed,
            ..
        } => EntryShape {
            unplayed: *is_unplayed,
            result: rated.map(|rated| (rated.kind.name(), rated.winner.map(side_number))),
            outcome: outcome.map(OutcomeShape::new),
            ..EntryShape::of_game("game_finished", game)
        },
        Entry::GameCorrected { game, .. } => EntryShape::of_game("game_corrected", game),
        Entry::ResultChanged(change) => {
            let (subject, round) = match &change.origin {
                Origin::Game(id) => (id.as_str(), 0),
                Origin::Round(id, round) => (id.as_str(), *round),
            };
            let winner = change.result.and_then(|result| result.winner);
            EntryShape {
                version: round,
                public: change.is_listed,
                result: Some((change.kind.name(), winner.map(side_number))),
                unplayed: change.result.is_none(),
                ..EntryShape::new("result_changed", Some(subject))
            }
        }
        Entry::GameAbandoned(id) => EntryShape::new("game_abandoned", Some(id.as_str())),
        Entry::GamesChanged(games) => EntryShape {
            games: games
                .iter()
                .map(|&(key, version)| (key.0, version))
                .collect(),
            ..EntryShape::new("games_changed", None)
        },
        Entry::Challenge {
            id,
            is_open,
            is_public,
            ..
        } => EntryShape {
            version: u32::from(!is_open),
            public: *is_public,
            ..EntryShape::new("challenge", Some(id.as_str()))
        },
        Entry::TournamentChanged { id, is_listed } => EntryShape {
            public: *is_listed,
            tournament: Some(id.as_str()),
            ..EntryShape::new("tournament", Some(id.as_str()))
        },
        Entry::TournamentNotice { id, .. } => EntryShape::new("tournament", Some(id.as_str())),
        Entry::Message { game, number, .. } => EntryShape {
            version: *number,
            ..EntryShape::new("message", Some(game.as_str()))
        },
        Entry::MessagesChanged(game) => EntryShape::new("messages_changed", Some(game.as_str())),
        Entry::TokensRevoked(_) => EntryShape::new("tokens_revoked", None),
        Entry::NamesChanged => EntryShape::new("names_changed", None),
        Entry::WebhookChanged(id) => EntryShape::new("webhook_changed", Some(id.as_str())),
        Entry::ReviewsEnded(ids) => EntryShape {
            ids: ids.iter().map(GameId::as_str).collect(),
            ..EntryShape::new("reviews_ended", None)
        },
    };
    let accounts = entry.accounts();
    let accounts = accounts
        .each_ref()
        .map(|account| account.as_ref().map(AccountName::as_str));
    to_json(&EntryShape { accounts, ..shape })
}

/// None if it is damaged.
pub fn read_entry(json: &str) -> Option<Entry> {
    let shape: EntryShape = serde_json::from_str(json).ok()?;
    let (subject, is_public) = (shape.subject.and_then(GameId::parse), shape.public);
    let tournament = shape.tournament.and_then(TournamentId::parse);
    let accounts = shape.accounts.map(|name| name.and_then(AccountName::parse));
    let game = subject.map(|id| GameVersion {
        id,
        version: shape.version,
        is_listed: is_public,
        tournament,
    });
    let rated = |(kind, winner): (&str, Option<i64>)| {
        Some(RatedResult {
            kind: Kind::from_name(kind)?,
            winner: winner.map(numbered_side).transpose().ok()?,
        })
    };
    Some(match shape.r#type {
        "game_created" => Entry::GameCreated {
            game: game?,
            rematch_of: shape.follows.and_then(GameId::parse),
        },
        "rematch_offered" => Entry::RematchOffered {
            game: game?,
            to: accounts[0].or(accounts[1])?,
        },
        "rematch_called_off" => Entry::RematchCalledOff {
            game: game?,
            players: PerSide(accounts),
        },
        "game_started" => Entry::GameStarted {
            game: game?,
            players: PerSide(accounts),
        },
        "game_finished" => Entry::GameFinished {
            game: game?,
            players: PerSide(accounts),
            rated: shape.result.and_then(rated),
            outcome: shape.outcome.and_then(|outcome| outcome.read().ok()),
            is_unplayed: shape.unplayed,
        },
        "game_corrected" => Entry::GameCorrected {
            game: game?,
            players: PerSide(accounts),
        },
        "result_changed" => {
            let result = shape.result.and_then(rated)?;
            Entry::ResultChanged(ResultChange {
                origin: match shape.version {
                    0 => Origin::Game(subject?),
                    round => Origin::Round(TournamentId(subject?), round),
                },
                kind: result.kind,
                players: PerSide(accounts),
                result: (!shape.unplayed).then_some(result),
                is_listed: is_public,
            })
        }
        "game_abandoned" => Entry::GameAbandoned(subject?),
        "games_changed" => Entry::GamesChanged(
            shape
                .games
                .iter()
                .map(|&(key, version)| (GameKey(key), version))
                .collect(),
        ),
        "challenge" => Entry::Challenge {
            id: ChallengeId(subject?),
            is_open: shape.version == 0,
            from: accounts[0]?,
            to: accounts[1],
            is_public,
        },
        "tournament" => match tournament {
            Some(id) => Entry::TournamentChanged {
                id,
                is_listed: is_public,
            },
            None => Entry::TournamentNotice {
                id: TournamentId(subject?),
                accounts,
            },
        },
        "message" => Entry::Message {
            game: subject?,
            number: shape.version,
            to: accounts[0],
        },
        "messages_changed" => Entry::MessagesChanged(subject?),
        "tokens_revoked" => Entry::TokensRevoked(accounts[0]?),
        "names_changed" => Entry::NamesChanged,
        "webhook_changed" => Entry::WebhookChanged(WebhookId(subject?)),
        "reviews_ended" => {
            Entry::ReviewsEnded(shape.ids.into_iter().filter_map(GameId::parse).collect())
        }
        _ => return None,
    })
}
