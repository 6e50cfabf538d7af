//! Keeps the engine and the explorer from helping an account with its rated or tournament games in play.
//!
//! A game's present position is never answered for. Lines that pass through it, and positions one move
//! on, give away nearly as much. They are refused too, but not while the game is in a known opening,
//! since a great many unrelated games pass through those.

use std::collections::HashSet;
use std::iter::{once, successors};
use std::sync::Arc;

use super::{Games, StoredGame};
use crate::domain::account::AccountName;
use crate::domain::game::{Game, GameId, GameStatus};
use crate::domain::rules::{Kind, MoveText, Position, Side};
use crate::service::{Result, ServiceError, spawn_blocking_if_long};
use crate::store::games::{self, Filter, Listed, Moves};

/// A game is still in a known opening this many plies after the usual start or a named position.
const OPENING_GRACE_PLIES: u32 = 2;
/// Comparing with one game in play costs about what this many moves do.
const MOVES_PER_GAME: usize = 100;

/// A position without its counters, options and rights, which can be changed without changing the advice.
#[derive(Clone, PartialEq, Eq, Hash)]
struct BarePosition(Kind, Vec<String>, Side);

impl BarePosition {
    fn of(position: &Position) -> BarePosition {
        BarePosition(
            position.kind(),
            position.board_rows(),
            position.side_to_move(),
        )
    }
}

struct GameInPlay {
    id: GameId,
    position: Position,
    is_in_opening: bool,
}

impl GameInPlay {
    fn new(game: Listed) -> GameInPlay {
        let last_known_ply = match game.opening {
            Some(opening) => Some(opening.ply),
            None => is_usual_start(&game.header.start).then_some(0),
        };
        let line = game.state.line;
        GameInPlay {
            id: game.id,
            is_in_opening: last_known_ply
                .is_some_and(|known| line.ply() <= known + OPENING_GRACE_PLIES),
            position: line.position,
        }
    }

    /// Whether advice on a line with these `boards`, which ends at `last`, would help with this game.
    fn is_helped_by(&self, boards: &HashSet<BarePosition>, last: &BarePosition) -> bool {
        let present = BarePosition::of(&self.position);
        if self.is_in_opening {
            return present == *last;
        }
        let moves = self.position.legal_moves();
        let mut next = moves.iter().filter_map(|mv| self.position.after(mv));
        boards.contains(&present)
            || next.any(|position| boards.contains(&BarePosition::of(&position)))
    }
}

/// One caller's rated and tournament games in play. A guest has none.
#[derive(Default)]
pub struct FairPlay(Vec<GameInPlay>);

impl FairPlay {
    pub async fn of(games: &Games, account: Option<AccountName>) -> Result<FairPlay> {
        let mut in_play = Vec::new();
        let Some(account) = account else {
            return Ok(FairPlay(in_play));
        };
        let keys = games::competitive_in_play(&games.db, account).await?;
        for keys in keys.chunks(Filter::MAX_IDS) {
            let rows = games::listed(&games.db, keys, Moves::First).await?;
            let is_active = |game: &Listed| game.state.status() == GameStatus::Active;
            let read = move || Vec::from_iter(rows.read().filter(is_active).map(GameInPlay::new));
            in_play.extend(spawn_blocking_if_long(keys.len() * MOVES_PER_GAME, read).await?);
        }
        Ok(FairPlay(in_play))
    }

    /// Fails if the caller may have no advice on the position after `moves`, which are in their stored spelling.
    pub async fn check_line(self, start: &Position, moves: &[MoveText]) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let work = moves.len() + self.0.len() * MOVES_PER_GAME;
        let (start, moves) = (start.clone(), moves.to_vec());
        spawn_blocking_if_long(work, move || {
            let mut moves = moves.iter();
            self.check(successors(Some(start), |at| at.after(moves.next()?)))
        })
        .await?
    }

    /// Fails if the caller may not see this game's review.
    pub async fn check_review(self, stored: Arc<StoredGame>) -> Result<()> {
        let work = stored.size() + self.0.len() * MOVES_PER_GAME;
        spawn_blocking_if_long(work, move || self.check_game(&stored.game)).await?
    }

    /// Fails if the caller may not see this game's review, or have advice on either side of the last of `moves`.
    pub async fn check_try(self, stored: Arc<StoredGame>, moves: Vec<MoveText>) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let work = 3 * (stored.size() + self.0.len() * MOVES_PER_GAME);
        spawn_blocking_if_long(work, move || {
            let (start, mut later) = (stored.game.header().start.clone(), moves.iter());
            let line = Vec::from_iter(successors(Some(start), |at| at.after(later.next()?)));
            self.check(line.iter().take(moves.len()).cloned())?;
            self.check(line.into_iter())?;
            self.check_game(&stored.game)
        })
        .await?
    }

    /// [`FairPlay::check_review`], on the calling thread.
    pub fn check_game(&self, game: &Game) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let later = game.history().map(|played| played.position);
        self.check(once(game.header().start.clone()).chain(later))
    }

    fn check(&self, line: impl Iterator<Item = Position>) -> Result<()> {
        let boards = Vec::from_iter(line.map(|position| BarePosition::of(&position)));
        let Some(last) = boards.last().cloned() else {
            return Ok(());
        };
        let boards = HashSet::from_iter(boards);
        let mut same_kind = self.0.iter().filter(|game| game.position.kind() == last.0);
        refuse(same_kind.find(|game| game.is_helped_by(&boards, &last)))
    }
}

fn refuse(helped: Option<&GameInPlay>) -> Result<()> {
    helped.map_or(Ok(()), |game| Err(ServiceError::GameInPlay(game.id)))
}

fn is_usual_start(position: &Position) -> bool {
    let usual = position.options().start(position.kind(), None, 0);
    usual.is_ok_and(|usual| BarePosition::of(&usual) == BarePosition::of(position))
}

/// Fails if a bot's first move in a game that is set up so would be advice to its creator.
pub(super) async fn check_bot_game(
    games: &Games,
    creator: Option<AccountName>,
    start: &Position,
    moves: &[MoveText],
) -> Result<()> {
    if moves.is_empty() && is_usual_start(start) {
        return Ok(());
    }
    let fair_play = FairPlay::of(games, creator).await?;
    fair_play.check_line(start, moves).await
}

/// Whether a bot answers moves here that could be copied from another game. A tournament's game
/// against a bot must itself be played, so no move in it is ever held back.
fn is_casual_against_bot(game: &Game) -> bool {
    game.header().tournament.is_none()
        && game.state().seats.0.iter().any(|seat| seat.bot().is_some())
}

/// By the cache alone, so that a move between people costs no query.
pub(super) fn may_be_against_bot(games: &Games, id: GameId) -> bool {
    let cached = games.cache().get(id);
    cached.is_none_or(|cached| is_casual_against_bot(&cached.game.game))
}

/// Fails if the move would have a bot reply in the position of one of the mover's games in play.
/// Whatever else is wrong with the move is left to the game.
pub(super) async fn check_move(
    games: &Games,
    id: GameId,
    account: AccountName,
    typed: &str,
) -> Result<()> {
    let mut in_play = FairPlay::of(games, Some(account)).await?.0;
    in_play.retain(|game| !game.is_in_opening);
    if in_play.is_empty() {
        return Ok(());
    }
    let stored = games.load(id).await?;
    let state = stored.game.state();
    let is_to_move = state
        .turn()
        .is_some_and(|side| state.seats[side].account() == Some(account));
    match state.line.position.play(typed) {
        Ok((_, after)) if is_to_move && is_casual_against_bot(&stored.game) => {
            let after = BarePosition::of(&after);
            refuse(
                in_play
                    .iter()
                    .find(|game| BarePosition::of(&game.position) == after),
            )
        }
        _ => Ok(()),
    }
}
