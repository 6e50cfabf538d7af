//! Sentences that only the terminal shows. They quote users and servers, so they must be made printable before they
//! are shown.

use super::table::Table;
use crate::client::ServerUrl;
use crate::domain::game::Moment;
use crate::formats::prose::capitalised;
pub use crate::wire::words::{
    clock, closed_boards, numbered, result, score_sheet, standing, title,
};
use crate::wire::{Event, GameSummary, RematchOffer, Seat, ViewSummary, words};

pub const OFFLINE: &str = "The connection is lost. Trying again…";
pub const NO_MESSAGES: &str = "There are no messages in this game. They need a seat, an opponent other than the built-in bot, and a server that has them on.";
pub const MUTED: &str = "This game is muted. Type unmute to undo that.";

/// Who sits there, if there is more to say than the side.
pub fn occupant(table: &Table, side: &str) -> Option<String> {
    let is_you = table.own_side() == Some(side);
    seated(table, table.seat(side)?).or_else(|| is_you.then(|| "you".into()))
}

/// The account comes first, so that a narrow screen cuts off only the display name.
fn seated(table: &Table, seat: &Seat) -> Option<String> {
    let occupant = words::occupant(seat)?;
    let account = seat.account.as_ref();
    Some(
        match account.and_then(|account| table.display_names.get(account)) {
            Some(display_name) => format!("{occupant} “{display_name}”"),
            None => occupant,
        },
    )
}

pub fn players(table: &Table) -> String {
    words::players(&table.game.summary, |side, _| occupant(table, side))
}

/// The open offer or the draw that can be claimed. Each face says how to answer or claim.
pub fn question(table: &Table, how_to_answer: &str, how_to_claim: &str) -> Option<String> {
    if let Some(offer) = table.offer() {
        let said = words::offered(offer);
        return Some(match table.offer_to_us() {
            Some(_) => format!("{said} {how_to_answer}"),
            None => said,
        });
    }
    Some(format!(
        "{} {how_to_claim}",
        words::claimable(table.claimable_draw()?)
    ))
}

/// `table` is as it was before the event. Offers and endings show in how the game then stands.
pub fn event(table: &Table, event: &Event) -> Option<String> {
    let (game, side) = (&event.game.summary, event.side.as_deref().unwrap_or(""));
    let who = capitalised(side);
    Some(match event.kind.as_str() {
        "moved" => format!("{who} plays {}.", game.view.last_move.as_ref()?.notation),
        "joined" => match seated(table, game.seats.get(side)?) {
            Some(name) => format!("{name} has joined as {who}."),
            None => format!("{who} has joined."),
        },
        "declined" => match table.offer()? {
            offer if offer.by == side => format!("{who} withdraws the offer."),
            offer => format!("{who} declines the {}.", offer.kind),
        },
        "took_back" => "The move is taken back.".into(),
        "clock_adjusted" => "The time that the server was down is given back.".into(),
        "time_added" => {
            let added = event.added.as_ref()?;
            let giver = if side.is_empty() { "The arbiter" } else { &who };
            let (taker, time) = (capitalised(&added.side), words::clock(added.ms));
            format!("{giver} adds {time} to {taker}'s clock.")
        }
        _ => return None,
    })
}

/// What the opponent has done about a rematch of the game at `table`, or of the one that it was to follow.
pub fn rematch(table: &Table, offer: &RematchOffer) -> Option<String> {
    let is_swapped = offer.of == table.game.summary.id;
    let is_own = (offer.by.as_deref()? == table.own_side()?) != is_swapped;
    let said = match (offer.status.as_str(), is_own) {
        ("offered", false) => "Your opponent offers a rematch.",
        ("withdrawn", false) => "Your opponent has withdrawn the offer of a rematch.",
        ("declined", true) => "Your opponent has declined the rematch.",
        _ => return None,
    };
    Some(said.into())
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

/// What the review has against the move at `ply`.
pub fn verdict(table: &Table, ply: u32) -> Option<String> {
    let mv = table.mistake_at(ply)?;
    let brief = || format!("{} was better.", mv.best_notation);
    let why = mv.explanation.clone().unwrap_or_else(brief);
    Some(format!("{}. {why}", capitalised(mv.label.as_ref()?)))
}

pub fn review_progress(table: &Table) -> String {
    let done = table
        .review
        .as_ref()
        .map_or(0, |review| review.analysed_plies);
    format!("Reviewing the game: {done} of {} plies…", table.view().ply)
}

pub fn accuracy(table: &Table) -> Option<String> {
    let sides = table.review.as_ref()?.accuracy.iter();
    let sides = sides
        .filter_map(|(side, figure)| Some(format!("{} {:.0}%", capitalised(side), (*figure)?)));
    let sides = Vec::from_iter(sides);
    (!sides.is_empty()).then(|| format!("Accuracy: {}.", sides.join(", ")))
}

pub fn tags(game: &GameSummary) -> Option<String> {
    let shown = ["Event", "Site", "Date", "Round"].into_iter();
    let known = (shown.filter_map(|name| game.tags.get(name)))
        .filter(|value| !value.trim_matches(['?', '.', '-', ' ']).is_empty());
    let text = Vec::from_iter(known.cloned()).join(", ");
    (!text.is_empty()).then_some(text)
}

pub fn first_move_limit(table: &Table, now: Moment) -> Option<String> {
    let ms = table.ms_to_deadline(now)?;
    (!table.both_have_moved()).then(|| words::first_move_within(ms))
}

pub fn link_or_id(server: Option<&ServerUrl>, id: &str) -> String {
    server.map_or_else(|| id.into(), |server| server.link_to(id))
}

/// `flags` are those that a later command must repeat to find the game.
pub fn invitation(table: &Table, flags: &str) -> Vec<String> {
    let id = &table.game.summary.id;
    match &table.server {
        _ if !table.is_waiting() => Vec::new(),
        _ if table.game.summary.seats.values().any(|seat| seat.reserved) => {
            vec!["Both sides must agree to the rematch.".into()]
        }
        Some(server) => vec![
            "Send this link. It works in a browser, and after `plyboard play`:".into(),
            server.link_to(id),
        ],
        None => vec![
            "In another terminal, run:".into(),
            format!("plyboard play {id}{flags}"),
        ],
    }
}

pub fn farewell(table: &Table, flags: &str) -> Option<String> {
    if table.tokens.is_empty() {
        return None;
    }
    let name = link_or_id(table.server.as_ref(), &table.game.summary.id);
    let advice = if table.is_finished() {
        "To step through the game: plyboard play --watch"
    } else {
        "To go on with the game: plyboard play --resume"
    };
    Some(format!("{advice} {name}{flags}"))
}
