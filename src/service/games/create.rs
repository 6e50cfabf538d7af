//! Sets up positions and new games.

use std::sync::Arc;

use super::{Games, StoredGame, rulings};
use crate::domain::game::{
    Game, GameId, GameRequest, Header, Invalid, Line, MAX_PLIES, Occupant, RecordedMove, Ruling,
    Seat, SeatRequest, Setup, Start, TokenHash,
};
use crate::domain::rules::{MoveText, Outcome, PerSide, Position, PositionError, StartError};
use crate::service::{Result, off_thread};

/// A start with its moves played.
pub struct Opening {
    pub start: Position,
    pub moves: Vec<MoveText>,
    pub line: Line,
    /// If the last position ends the game.
    pub outcome: Option<Outcome>,
}

impl Opening {
    pub async fn play(request: Start) -> Result<Opening> {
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
        let (line, moves) = off_thread(count, move || Line::played(from, &request.moves)).await??;
        let outcome = match line.position.status().outcome() {
            None => rulings::proved(Ruling::on(line.position.clone())).await?,
            plain => plain,
        };
        Ok(Opening {
            start,
            moves,
            line,
            outcome,
        })
    }
}

pub struct Created {
    pub stored: Arc<StoredGame>,
    /// Nothing else ever holds these: only their hashes are stored.
    pub tokens: PerSide<Option<String>>,
}

pub async fn create(games: &Games, request: GameRequest) -> Result<Created> {
    let Opening {
        start,
        moves,
        line,
        outcome,
    } = Opening::play(request.start).await?;
    if let Some(outcome) = outcome.filter(|_| !has_one_move_left(&line.position)) {
        let reason = outcome.reason().name().replace('_', " ");
        let over = PositionError(format!(
            "A game cannot start from a position that is already over ({reason}). \
             To store a finished game, send it to POST /v1/import."
        ));
        return Err(StartError::from(over).into());
    }
    let mut tokens = PerSide([None, None]);
    let seats = PerSide::from_fn(|side| match request.seats[side].clone() {
        SeatRequest::Person(name) => Seat {
            name,
            occupant: Occupant::Person(TokenHash::of(tokens[side].insert(new_token()))),
        },
        SeatRequest::Open => Seat {
            name: None,
            occupant: Occupant::Open,
        },
        SeatRequest::Bot(level, name) => Seat {
            name,
            occupant: Occupant::Bot(level),
        },
    });
    let created_at = games.clock.now();
    let header = Header {
        start,
        time_control: request.time_control,
        unlisted: request.unlisted,
        tags: request.tags,
        comment: None,
        played_on: Some(created_at.date()),
        created_at,
        import: None,
    };
    let opening: Vec<_> = moves
        .into_iter()
        .map(|text| RecordedMove {
            text,
            ..RecordedMove::default()
        })
        .collect();
    let game = off_thread(opening.len(), || {
        Game::new(Setup {
            later_notes: Default::default(),
            header,
            seats,
            opening,
            ending: None,
        })
    })
    .await??;
    Ok(Created {
        stored: games.insert(new_id(), game).await?,
        tokens,
    })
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
