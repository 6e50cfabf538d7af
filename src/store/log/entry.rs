//! What the change log records, and which entries a change of a game or a tournament makes.

use crate::domain::account::AccountName;
use crate::domain::challenge::Challenge;
use crate::domain::game::{ChallengeId, Change, Game, GameId, GameStatus, TournamentId, WebhookId};
use crate::domain::rating::{Origin, RatedResult};
use crate::domain::rules::{Kind, Outcome, PerSide};
use crate::domain::tournament::Tournament;
use crate::store::games::GameKey;

/// A game as of one version.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GameVersion {
    pub id: GameId,
    pub version: u32,
    pub is_listed: bool,
    pub tournament: Option<TournamentId>,
}

pub type Players = PerSide<Option<AccountName>>;

/// A result that an organiser entered or corrected, as the ratings are to take it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResultChange {
    pub origin: Origin,
    pub kind: Kind,
    pub players: Players,
    /// None if it no longer counts.
    pub result: Option<RatedResult>,
    pub is_listed: bool,
}

/// A move makes no entry, unless it ends its game or changes the name of its opening.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    GameCreated {
        game: GameVersion,
        rematch_of: Option<GameId>,
    },
    RematchOffered {
        game: GameVersion,
        to: AccountName,
    },
    /// An offer was declined or withdrawn, or it expired.
    RematchCalledOff {
        game: GameVersion,
        players: Players,
    },
    GameStarted {
        game: GameVersion,
        players: Players,
    },
    /// It carries the result, so that deleting the game cannot undo that.
    GameFinished {
        game: GameVersion,
        players: Players,
        /// Set if it counts for the ratings.
        rated: Option<RatedResult>,
        /// Set if it is a tournament's.
        outcome: Option<Outcome>,
        /// Whether it is a tournament's, and a side never moved.
        is_unplayed: bool,
    },
    /// A finished game has another outcome.
    GameCorrected {
        game: GameVersion,
        players: Players,
    },
    ResultChanged(ResultChange),
    /// A game was deleted before it had finished.
    GameAbandoned(GameId),
    /// Games of one block that a search would now judge differently, each with its new version.
    GamesChanged(Vec<(GameKey, u32)>),
    Challenge {
        id: ChallengeId,
        is_open: bool,
        from: AccountName,
        to: Option<AccountName>,
        is_public: bool,
    },
    /// An entry, a withdrawal or a new stage, for those who follow the tournament.
    TournamentChanged {
        id: TournamentId,
        is_listed: bool,
    },
    /// The same for one or two of the accounts that it concerns.
    TournamentNotice {
        id: TournamentId,
        accounts: [Option<AccountName>; 2],
    },
    /// It does not hold the text, so that removing the message leaves no copy.
    Message {
        game: GameId,
        number: u32,
        /// None if the other seat is no account's, or has muted the game.
        to: Option<AccountName>,
    },
    /// A message of this game was removed, or a seat muted or unmuted it.
    MessagesChanged(GameId),
    TokensRevoked(AccountName),
    /// An account was renamed or erased, also in earlier entries. It does not say which.
    NamesChanged,
    /// Reviews that have left the queue, or may have: they are done, failed or cancelled.
    ReviewsEnded(Vec<GameId>),
    /// Its owner has changed or removed it.
    WebhookChanged(WebhookId),
}

impl Entry {
    /// The accounts that it is for.
    pub fn accounts(&self) -> [Option<AccountName>; 2] {
        match *self {
            Entry::RematchCalledOff { players, .. }
            | Entry::GameStarted { players, .. }
            | Entry::GameFinished { players, .. }
            | Entry::GameCorrected { players, .. }
            | Entry::ResultChanged(ResultChange { players, .. }) => players.0,
            Entry::RematchOffered { to, .. } | Entry::TokensRevoked(to) => [Some(to), None],
            Entry::Challenge { from, to, .. } => [Some(from), to],
            Entry::TournamentNotice { accounts, .. } => accounts,
            Entry::Message { to, .. } => [to, None],
            Entry::GameCreated { .. }
            | Entry::GameAbandoned(_)
            | Entry::GamesChanged(_)
            | Entry::MessagesChanged(_)
            | Entry::NamesChanged
            | Entry::ReviewsEnded(_)
            | Entry::WebhookChanged(_)
            | Entry::TournamentChanged { .. } => [None; 2],
        }
    }

    /// The tournament whose stream has it.
    pub fn tournament(&self) -> Option<TournamentId> {
        match *self {
            Entry::GameCreated { game, .. }
            | Entry::GameStarted { game, .. }
            | Entry::GameCorrected { game, .. }
            | Entry::GameFinished { game, .. } => game.tournament,
            Entry::TournamentChanged { id, .. } => Some(id),
            _ => None,
        }
    }

    pub fn of_challenge(challenge: &Challenge) -> Entry {
        Entry::Challenge {
            id: challenge.id,
            is_open: challenge.is_open(),
            from: challenge.from,
            to: challenge.to,
            is_public: challenge.is_public(),
        }
    }

    /// Every entrant hears of a new stage or plan. Of an entry, a withdrawal, a bye or a result that the organiser
    /// entered, only those that it concerns do.
    pub fn of_tournament(before: Option<&Tournament>, after: &Tournament) -> Vec<Entry> {
        let mut accounts = Vec::from_iter(after.accounts());
        if let Some(before) = before.filter(|before| before.stage() == after.stage()) {
            let is_revised = before.revision != after.revision;
            if !is_revised && before.entrants == after.entrants {
                return Vec::new();
            }
            if !after.plan.differs_from(&before.plan) {
                accounts = after.accounts_affected_since(before);
            }
        }
        accounts.extend(
            after
                .organiser
                .filter(|organiser| !accounts.contains(organiser)),
        );
        let (id, is_listed) = (after.id, !after.plan.terms.unlisted);
        let notices = accounts.chunks(2).map(|pair| Entry::TournamentNotice {
            id,
            accounts: [pair.first().copied(), pair.get(1).copied()],
        });
        notices
            .chain([Entry::TournamentChanged { id, is_listed }])
            .collect()
    }

    /// The entries of a game that is new, or else had a status before its `last` change.
    /// One that nobody could hear of is left out.
    pub fn of_game(id: GameId, last: Option<(GameStatus, &Change)>, after: &Game) -> Vec<Entry> {
        let (header, state) = (after.header(), after.state());
        let mut entries = Vec::new();
        let is_corrected = matches!(last, Some((_, Change::Corrected { .. })));
        if !is_corrected && last.is_some_and(|(status, _)| status == state.status()) {
            return entries;
        }
        let game = GameVersion {
            id,
            version: state.version,
            is_listed: !header.unlisted,
            tournament: header.tournament,
        };
        let is_followed = game.is_listed || game.tournament.is_some();
        let rematch_of = header.rematch_of;
        if last.is_none() && (is_followed || rematch_of.is_some()) {
            entries.push(Entry::GameCreated { game, rematch_of });
        }
        let players = PerSide::from_fn(|side| state.seats[side].account());
        if !is_followed && players.0 == [None; 2] {
            return entries;
        }
        if after.rematch_status().is_called_off() && players.0 != [None; 2] {
            entries.push(Entry::RematchCalledOff { game, players });
        }
        entries.extend(match state.status() {
            GameStatus::Waiting => {
                let asked = state.seats.0.iter().find(|seat| seat.is_reserved);
                let to = asked.and_then(|seat| seat.account());
                to.map(|to| Entry::RematchOffered { game, to })
            }
            GameStatus::Active => Some(Entry::GameStarted { game, players }),
            GameStatus::Finished if is_corrected => Some(Entry::GameCorrected { game, players }),
            GameStatus::Finished => Some(Entry::GameFinished {
                game,
                players,
                rated: last.and_then(|(_, ending)| RatedResult::of(after, ending)),
                outcome: header.tournament.and(state.outcome),
                is_unplayed: after.is_in_tournament() && !after.both_have_moved(),
            }),
        });
        entries
    }
}
