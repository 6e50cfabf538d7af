//! How a game is put into words. They quote users and servers, so they are not yet printable.

use super::board::Board;
use super::table::{Played, Table};
use crate::client::ServerUrl;
use crate::domain::game::Moment;
use crate::domain::rules::Kind;
use crate::terminal::text::capitalised;
use crate::wire::{Event, GameSummary, Outcome, ViewSummary};

pub const OFFLINE: &str = "The connection is lost. Trying again…";

pub fn title(table: &Table) -> String {
    let options = &table.game.summary.options.0.choices;
    let (size, length) = (
        options.get("size").as_i64(),
        options.get("win_length").as_i64(),
    );
    match (table.kind, size, length) {
        (Kind::TicTacToe, Some(size @ 4..), Some(length)) => {
            format!("Tic-tac-toe {size}×{size}, {length} in a row")
        }
        (Kind::Chess, ..) if options.get("chess960") == true => "Chess960".into(),
        (kind, ..) => kind.facts().title.into(),
    }
}

/// Who sits there, if there is more to say than the side.
pub fn occupant(table: &Table, side: &str) -> Option<String> {
    let seat = table.seat(side)?;
    let is_you = table.own_side() == Some(side);
    (seat.name.clone())
        .or_else(|| seat.bot.map(|level| format!("Bot {level}")))
        .or_else(|| seat.open.then(|| "open seat".into()))
        .or_else(|| is_you.then(|| "you".into()))
}

pub fn players(table: &Table) -> String {
    let player = |side| match occupant(table, side) {
        Some(who) => format!("{} ({who})", capitalised(side)),
        None => capitalised(side),
    };
    table.sides().map(player).join(" against ")
}

pub fn result(outcome: &Outcome) -> String {
    let how = match outcome.reason.as_str() {
        "aborted" => return "The game was aborted.".into(),
        "recorded" => String::new(),
        "line" => " with a line".into(),
        "board_full" => " with a full board".into(),
        "most_boards" => " with the most boards".into(),
        "timeout" => " on time".into(),
        "timeout_vs_insufficient_material" => " on time, with too little left to win".into(),
        "fifty_moves" => " by the fifty-move rule".into(),
        "seventy_five_moves" => " by the seventy-five-move rule".into(),
        reason => format!(" by {}", reason.replace('_', " ")),
    };
    match (&outcome.winner, outcome.result.as_str()) {
        (Some(side), _) => format!("{} wins{how}.", capitalised(side)),
        (None, "draw") => format!("The game is drawn{how}."),
        (None, _) => "The game has no result.".into(),
    }
}

/// How the game stands, in a sentence.
pub fn standing(table: &Table) -> String {
    let view = table.view();
    let side = match (&view.outcome, &view.turn) {
        (Some(outcome), _) => return result(outcome),
        (None, None) => return "Waiting for a player to join.".into(),
        (None, Some(side)) => capitalised(side),
    };
    let board = Board::new(table.kind, view);
    match (table.kind, board.forced_block()) {
        (Kind::Chess, _) if board.is_check() => format!("{side} to move, in check."),
        (Kind::Ultimate, Some(block)) => format!("{side} to move in the {} board.", block.name()),
        (Kind::Ultimate, None) => format!("{side} to move in any open board."),
        _ => format!("{side} to move."),
    }
}

/// The open offer or the draw that can be claimed. Each face says how to answer or claim.
pub fn question(table: &Table, how_to_answer: &str, how_to_claim: &str) -> Option<String> {
    if let Some(offer) = table.offer() {
        let said = offered(&offer.by, &offer.kind);
        return Some(match table.offer_to_us() {
            Some(_) => format!("{said} {how_to_answer}"),
            None => said,
        });
    }
    let reason = table.claimable_draw()?.replace('_', " ");
    Some(format!("A draw can be claimed ({reason}). {how_to_claim}"))
}

fn offered(side: &str, offer: &str) -> String {
    match offer {
        "takeback" => format!("{} asks to take a move back.", capitalised(side)),
        _ => format!("{} offers a {offer}.", capitalised(side)),
    }
}

/// `table` is as it was before the event. Offers and endings show in how the game then stands.
pub fn event(table: &Table, event: &Event) -> Option<String> {
    let (game, side) = (&event.game.summary, event.side.as_deref().unwrap_or(""));
    let who = capitalised(side);
    Some(match event.kind.as_str() {
        "moved" => format!("{who} plays {}.", game.view.last_move.as_ref()?.notation),
        "joined" => match &game.seats.get(side)?.name {
            Some(name) => format!("{name} has joined as {who}."),
            None => format!("{who} has joined."),
        },
        "declined" => match table.offer()? {
            offer if offer.by == side => format!("{who} withdraws the offer."),
            offer => format!("{who} declines the {}.", offer.kind),
        },
        "took_back" => "The move is taken back.".into(),
        "clock_adjusted" => "The time that the server was down is given back.".into(),
        _ => return None,
    })
}

/// Which earlier position this is.
pub fn past(table: &Table, view: &ViewSummary) -> String {
    let place = format!("Ply {} of {}", view.ply, table.view().ply);
    match &view.last_move {
        Some(last) => format!(
            "{place}: {} played {}.",
            capitalised(&last.side),
            last.notation
        ),
        None => format!("{place}: the start."),
    }
}

pub fn comment(table: &Table, ply: u32) -> Option<&str> {
    match ply.checked_sub(1) {
        Some(index) => table.history.get(index as usize)?.comment.as_deref(),
        None => table.game.summary.comment.as_deref(),
    }
}

pub fn tags(game: &GameSummary) -> Option<String> {
    let shown = ["Event", "Site", "Date", "Round"].into_iter();
    let known = (shown.filter_map(|name| game.tags.get(name)))
        .filter(|value| !value.trim_matches(['?', '.', '-', ' ']).is_empty());
    Some(Vec::from_iter(known.cloned()).join(", ")).filter(|text| !text.is_empty())
}

/// The moves as on a score sheet: a number, and a move for each side where there is one.
pub fn score_sheet(table: &Table) -> Vec<(usize, [Option<&Played>; 2])> {
    let is_chess = table.kind == Kind::Chess;
    let opens_with_black = (table.history.first()).is_some_and(|mv| mv.made.side == "black");
    let fen_number = table.game.summary.start_position.split(' ').nth(5);
    let first_number = fen_number
        .filter(|_| is_chess)
        .and_then(|n| n.parse::<u32>().ok());
    let gap = opens_with_black.then_some(None);
    let cells = Vec::from_iter(gap.into_iter().chain(table.history.iter().map(Some)));
    let rows = (cells.chunks(2)).map(|pair| [pair[0], pair.get(1).copied().flatten()]);
    (first_number.unwrap_or(1) as usize..).zip(rows).collect()
}

pub fn clock(ms: i64) -> String {
    let seconds = ms / 1000;
    match (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60) {
        _ if seconds < 10 => format!("0:{seconds:02}.{}", ms / 100 % 10),
        (0, 0, minutes) => format!("{minutes}:{:02}", seconds % 60),
        (0, hours, minutes) => format!("{hours}:{minutes:02}:{:02}", seconds % 60),
        (days, hours, _) => format!("{days}d {hours}h"),
    }
}

/// Until both have moved, the clocks stand and a late move aborts the game.
pub fn first_move_limit(table: &Table, now: Moment) -> Option<String> {
    let ms = table.ms_to_deadline(now)?;
    (!table.both_have_moved()).then(|| format!("First move within {}.", clock(ms)))
}

pub fn link_or_id(server: Option<&ServerUrl>, id: &str) -> String {
    server.map_or_else(|| id.into(), |server| server.link_to(id))
}

pub fn invitation(table: &Table) -> Vec<String> {
    let id = &table.game.summary.id;
    match &table.server {
        _ if !table.is_waiting() => Vec::new(),
        Some(server) => vec![
            "Send this link. It works in a browser, and after `plyboard play`:".into(),
            server.link_to(id),
        ],
        None => vec![
            "In another terminal, run:".into(),
            format!("plyboard play {id}"),
        ],
    }
}

pub fn farewell(table: &Table) -> Option<String> {
    let name = link_or_id(table.server.as_ref(), &table.game.summary.id);
    let advice = match table.is_finished() {
        _ if table.tokens.is_empty() => return None,
        true => "To step through the game: plyboard play --watch",
        false => "To go on with the game: plyboard play --resume",
    };
    Some(format!("{advice} {name}"))
}
