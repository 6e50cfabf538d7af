use serde_json::{Value, json};

use super::players::{name, seated, whole};
use super::terms::{clock_ms, days, initial_fen, perf, terms};
use super::{compat, with, without_nulls};
use crate::domain::account::AccountName;
use crate::domain::game::{Game, GameId, Moment, Offer, OfferKind, TournamentId};
use crate::domain::message::Message;
use crate::domain::profile::Profile;
use crate::domain::rules::{Kind, MoveText, Outcome, Reason, Side};

/// What Lichess gives as the time where there is no clock.
const ENDLESS_MS: i64 = i32::MAX as i64;

const ABORTED: (u8, &str) = (25, "aborted");

/// Lichess's number and name for it.
pub fn status(game: &Game) -> (u8, &'static str) {
    let Some(outcome) = game.state().outcome else {
        return if game.state().turn().is_some() {
            (20, "started")
        } else {
            (10, "created")
        };
    };
    match (outcome, outcome.reason()) {
        (Outcome::NoResult(_), Reason::Recorded) => (38, "unknownFinish"),
        (Outcome::NoResult(_), _) => ABORTED,
        (_, Reason::Checkmate) => (30, "mate"),
        (_, Reason::Stalemate) => (32, "stalemate"),
        (_, Reason::Timeout | Reason::TimeoutVsInsufficientMaterial) => (35, "outoftime"),
        (_, Reason::Forfeit) => (37, "noStart"),
        (Outcome::Draw(_), _) => (34, "draw"),
        (Outcome::Win(..), _) => (31, "resign"),
    }
}

pub fn is_aborted(game: &Game) -> bool {
    status(game) == ABORTED
}

pub fn winner(game: &Game) -> Option<&'static str> {
    Some(Kind::Chess.side_name(game.state().outcome?.winner()?))
}

fn left_ms(game: &Game, side: Side, now: Moment) -> Option<i64> {
    let clock = game.state().clock.as_ref()?;
    let running = clock.deadline.filter(|_| game.state().turn() == Some(side));
    // Before the clocks run, the deadline is that of the first move, which may be the nearer.
    Some(
        running
            .map_or(i64::MAX, |deadline| deadline.ms_since(now))
            .min(clock.remaining_ms[side])
            .max(0),
    )
}

pub fn game_state(game: &Game, now: Moment) -> Value {
    let increment = clock_ms(game.header().time_control).map_or(0, |(_, increment)| increment);
    let offers = |by, kind| (game.state().offer == Some(Offer { kind, by })).then_some(true);
    without_nulls(json!({
        "type": "gameState",
        "moves": Vec::from_iter(game.moves().map(MoveText::as_str)).join(" "),
        "wtime": left_ms(game, Side::One, now).unwrap_or(ENDLESS_MS),
        "btime": left_ms(game, Side::Two, now).unwrap_or(ENDLESS_MS),
        "winc": increment,
        "binc": increment,
        "status": status(game).1,
        "winner": winner(game),
        "wdraw": offers(Side::One, OfferKind::Draw),
        "bdraw": offers(Side::Two, OfferKind::Draw),
        "wtakeback": offers(Side::One, OfferKind::Takeback),
        "btakeback": offers(Side::Two, OfferKind::Takeback),
    }))
}

/// A `gameState` as it would be if the game were aborted there.
pub fn aborted(state: Value) -> Value {
    with(state, json!({"status": ABORTED.1}))
}

pub fn game_full(id: GameId, game: &Game, profiles: &[Profile], now: Moment) -> Value {
    let (header, seats) = (game.header(), &game.state().seats);
    let fields = json!({
        "type": "gameFull",
        "id": id.as_str(),
        "white": seated(&seats[Side::One], profiles),
        "black": seated(&seats[Side::Two], profiles),
        "createdAt": header.created_at.0,
        "initialFen": initial_fen(&header.start).unwrap_or("startpos".into()),
        "clock": clock_ms(header.time_control).map(|(initial, increment)| json!({"initial": initial, "increment": increment})),
        "daysPerTurn": days(header.time_control),
        "tournamentId": header.tournament.as_ref().map(TournamentId::as_str),
        "state": game_state(game, now),
    });
    with(terms(header), fields)
}

/// A message as the list of a game's chat has it.
pub fn chat_entry(game: &Game, message: &Message) -> Value {
    json!({"user": name(&game.state().seats[message.side]).as_str(), "text": message.text})
}

/// The same in the game's stream.
pub fn chat_line(game: &Game, message: &Message) -> Value {
    let sender = name(&game.state().seats[message.side]);
    json!({"type": "chatLine", "room": "player", "username": sender.as_str(), "text": message.text})
}

/// A game as one of its players is told of it.
pub fn own_game(
    id: GameId,
    game: &Game,
    account: AccountName,
    profiles: &[Profile],
    now: Moment,
) -> Value {
    let (header, state) = (game.header(), game.state());
    let side = state.seat_of(account.into()).unwrap_or(Side::One);
    let (rival, (number, status)) = (&state.seats[side.opponent()], status(game));
    let opponent = json!({"username": name(rival).as_str(), "ai": rival.bot().map(|level| level.get()), "ratingDiff": rival.rating_change.map(whole)});
    let source = match (header.tournament, rival.bot()) {
        (Some(_), _) => "arena",
        (None, Some(_)) => "ai",
        (None, None) => "friend",
    };
    let played = state.line.ply() as usize - game.setup().opening.len();
    let fields = json!({
        "id": id.as_str(),
        "gameId": id.as_str(),
        "fullId": id.as_str(),
        "color": Kind::Chess.side_name(side),
        "fen": state.line.position.text(),
        "lastMove": state.line.last_move.as_ref().map_or("", |last| &last.text),
        "hasMoved": played > usize::from(state.line.position.side_to_move() == side),
        "isMyTurn": state.turn() == Some(side),
        "secondsLeft": left_ms(game, side, now).map(|ms| ms / 1000),
        "opponent": with(seated(rival, profiles), opponent),
        "perf": perf(header),
        "source": source,
        "tournamentId": header.tournament.as_ref().map(TournamentId::as_str),
        "status": {"id": number, "name": status},
        "winner": winner(game),
        "ratingDiff": state.seats[side].rating_change.map(whole),
        "createdAt": header.created_at.0,
        "compat": compat(),
    });
    with(terms(header), fields)
}
