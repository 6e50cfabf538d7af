//! Sets up positions and new games.

use std::net::IpAddr;
use std::sync::Arc;

use super::{Games, StoredGame, fair_play, rulings};
use crate::domain::account::AccountName;
use crate::domain::game::{
    Game, GameId, GameRequest, Header, Invalid, Line, MAX_PLIES, Occupant, Ruling, Seat,
    SeatRequest, Setup, Start, TokenHash,
};
use crate::domain::rules::{MoveText, Outcome, PerSide, Position, PositionError, Side, StartError};
use crate::service::{Result, idempotency, spawn_blocking_if_long};
use crate::store::receipts::RequestKey;
use crate::store::requester::Requester;

/// A start with its moves played.
pub struct PlayedStart {
    pub start: Position,
    pub moves: Vec<MoveText>,
    pub line: Line,
    /// If the last position ends the game.
    pub outcome: Option<Outcome>,
}

impl PlayedStart {
    pub async fn play(request: Start) -> Result<PlayedStart> {
        PlayedStart::follow(request, false).await
    }

    /// The moves of a record may go on past an automatic draw.
    pub async fn follow(request: Start, is_record: bool) -> Result<PlayedStart> {
        let count = request.moves.len();
        if count > MAX_PLIES {
            return Err(Invalid::TooLarge(format!(
                "A list may have {MAX_PLIES} moves, not {count}."
            ))
            .into());
        }
        let start =
            request
                .options
                .start(request.kind, request.position.as_deref(), rand::random())?;
        let from = start.clone();
        let play = move || {
            if is_record {
                Line::recorded(from, request.moves.iter().map(String::as_str))
            } else {
                Line::played(from, &request.moves)
            }
        };
        let (line, moves) = spawn_blocking_if_long(count, play).await??;
        let outcome = match line.position.status().outcome() {
            None => rulings::proved(Ruling::on(line.position.clone())).await?,
            plain => plain,
        };
        Ok(PlayedStart {
            start,
            moves,
            line,
            outcome,
        })
    }

    /// The same, if a game can start from there.
    pub async fn playable(request: Start) -> Result<PlayedStart> {
        let opening = PlayedStart::play(request).await?;
        let Some(outcome) = opening
            .outcome
            .filter(|_| !has_one_move_left(&opening.line.position))
        else {
            return Ok(opening);
        };
        let reason = outcome.reason().name().replace('_', " ");
        let over = PositionError(format!(
            "A game cannot start from a position that is already over ({reason}). \
             To store a finished game, send it to POST /v1/import."
        ));
        Err(StartError::from(over).into())
    }
}

pub struct Created {
    pub stored: Arc<StoredGame>,
    /// Nothing else ever holds these: only their hashes are stored.
    pub tokens: PerSide<Option<String>>,
}

/// What lets a repeat of a request give the same game and the same tokens.
pub struct Repeatable<'a> {
    pub key: RequestKey,
    /// The caller's own token, since an account's key may be easy to guess. A guest's key is its secret.
    pub secret: &'a str,
}

impl Repeatable<'_> {
    /// It depends on the game, or an old opponent would get a seat whenever a forgotten key is used again.
    fn token(&self, id: GameId, side: Side) -> String {
        let salt = format!("{id} {} {}", side as u8, self.secret);
        self.key.token(&salt)
    }
}

/// The accounts in `request` must have been checked.
pub async fn create(
    games: &Games,
    request: GameRequest,
    creator: Option<AccountName>,
    address: Option<IpAddr>,
    repeatable: Option<Repeatable<'_>>,
) -> Result<Created> {
    let drawn_start = request.start.drawn();
    let PlayedStart { start, moves, .. } = PlayedStart::playable(request.start).await?;
    let is_bot = |seat: &SeatRequest| matches!(seat, SeatRequest::Bot(..));
    if request.seats.0.iter().any(is_bot) {
        fair_play::check_bot_game(games, creator, &start, &moves).await?;
    }
    let token_in = |id, side, chosen: Option<String>| match (chosen, &repeatable) {
        (Some(chosen), _) => chosen,
        (None, Some(repeatable)) => repeatable.token(id, side),
        (None, None) => new_token(),
    };
    let (id, mut tokens) = (new_id(), PerSide([None, None]));
    let seats = PerSide::from_fn(|side| match request.seats[side].clone() {
        SeatRequest::Person(name, chosen) => {
            let token = tokens[side].insert(token_in(id, side, chosen));
            Seat::new(name, Occupant::Person(TokenHash::of(token)))
        }
        SeatRequest::Account(account) => Seat::of_account(account, None),
        SeatRequest::Open => Seat::new(None, Occupant::Open),
        SeatRequest::Bot(level, name) => Seat::new(name, Occupant::Bot(level)),
    });
    let header = Header {
        time_control: request.time_control,
        unlisted: request.unlisted,
        tags: request.tags,
        drawn_start,
        ..Header::new(start, games.clock.now())
    };
    let game = spawn_blocking_if_long(moves.len(), || Game::new(Setup::new(header, seats, moves)))
        .await??;
    let owner = Requester::new(creator, address);
    let stored = match &repeatable {
        Some(Repeatable { key, .. }) => create_once(games, id, game, owner, key).await?,
        None => games.insert(id, game, owner).await?,
    };
    if stored.id != id {
        tokens = PerSide::from_fn(|side| {
            let SeatRequest::Person(_, chosen) = request.seats[side].clone() else {
                return None;
            };
            let token = token_in(stored.id, side, chosen);
            // A repeat by another of an account's tokens cannot work out the first one's seat tokens.
            let occupant = stored.game.state().seats[side].occupant;
            (Occupant::Person(TokenHash::of(&token)) == occupant).then_some(token)
        });
    }
    Ok(Created { stored, tokens })
}

/// Stores `game`, or gives the one that was stored under `key` before.
async fn create_once(
    games: &Games,
    id: GameId,
    game: Game,
    owner: Requester,
    key: &RequestKey,
) -> Result<Arc<StoredGame>> {
    let mut tx = games.transactions.begin().await?;
    let Some(earlier) = idempotency::claim(&mut tx, Some(key), id).await? else {
        let stored = tx.create(vec![(id, game)], owner).await?.remove(0);
        tx.commit().await?;
        return Ok(stored);
    };
    drop(tx);
    games.get(earlier).await
}

/// Such a position may be dead, but it is how a puzzle or a test sets up an ending.
fn has_one_move_left(position: &Position) -> bool {
    let is_over = |position: &Position| position.status().outcome().is_some();
    let ends_game = |mv: &MoveText| position.after(mv).is_some_and(|after| is_over(&after));
    !is_over(position) && position.legal_moves().iter().all(ends_game)
}

pub fn new_id() -> GameId {
    GameId::from_random_bits(rand::random())
}

pub fn new_token() -> String {
    format!("{:032x}", rand::random::<u128>())
}
