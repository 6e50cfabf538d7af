//! A game in words, for answers in plain text and for the terminal. Names are not yet printable.

use serde_json::Value;

use super::{Challenge, GameSummary, Offer, Options, Outcome, Seat, Terms, ViewSummary};
use crate::domain::rules::ultimate::SmallBoard;
use crate::domain::rules::{Kind, MoveText};
use crate::formats::prose::capitalised;

pub fn title(game: &GameSummary) -> String {
    kind_title(&game.view.kind, &game.options)
}

fn kind_title(kind: &str, options: &Options) -> String {
    let option = |name| options.0.choices.get(name);
    match (option("size").as_i64(), option("win_length").as_i64()) {
        (Some(size @ 4..), Some(length)) => {
            let exactly = if option("exact_length") == true {
                "exactly "
            } else {
                ""
            };
            format!("Tic-tac-toe {size}×{size}, {exactly}{length} in a row")
        }
        _ if option("chess960") == true => "Chess960".into(),
        _ => Kind::from_name(kind)
            .map_or("A game", |kind| kind.facts().title)
            .into(),
    }
}

/// Who sits there, if there is more to say than the side.
pub fn occupant(seat: &Seat) -> Option<String> {
    let account = seat.account.as_ref().map(|name| {
        let rating = seat.rating.map(|rating| format!(", {rating:.0}"));
        let change = seat
            .rating_change
            .map(|change| format!(" {:+}", change.round() as i64));
        format!(
            "@{name}{}{}",
            rating.unwrap_or_default(),
            change.unwrap_or_default()
        )
    });
    // An account has an @ before its name, which a guest could type too.
    let guest = |name: &String| {
        if name.starts_with('@') {
            format!("guest {name}")
        } else {
            name.clone()
        }
    };
    (account.or_else(|| seat.name.as_ref().map(guest)))
        .or_else(|| seat.bot.map(|level| format!("Bot {level}")))
        .or_else(|| seat.open.then(|| "open seat".into()))
}

pub fn players(game: &GameSummary, occupant: impl Fn(&str, &Seat) -> Option<String>) -> String {
    let player = |(side, seat): (&String, _)| match occupant(side, seat) {
        Some(who) => format!("{} ({who})", capitalised(side)),
        None => capitalised(side),
    };
    Vec::from_iter(game.seats.iter().map(player)).join(" against ")
}

pub fn heading(game: &GameSummary) -> String {
    let players = players(game, |_, seat| occupant(seat));
    format!("{}: {players}.", title(game))
}

pub fn challenge(challenge: &Challenge) -> String {
    let Terms {
        kind,
        options,
        clock,
        rated,
        ..
    } = &challenge.terms;
    let minutes = |ms: i64| ms as f64 / 60_000.0;
    let pace = clock.as_ref().map(|clock| match clock.per_move_ms {
        Some(ms) => format!("{} a move", self::clock(ms)),
        None => format!(
            "{}+{}",
            minutes(clock.initial_ms.unwrap_or(0)),
            clock.increment_ms.unwrap_or(0) as f64 / 1000.0
        ),
    });
    let side = (challenge.side != "random")
        .then(|| format!("{} plays {}", challenge.from, challenge.side));
    let start = challenge
        .position
        .as_ref()
        .map(|position| format!("from {position}"));
    let terms = [
        Some(kind_title(kind, options)),
        pace,
        rated.then(|| "rated".into()),
        side,
        start,
    ];
    let to = challenge.to.as_deref().unwrap_or("anyone");
    format!(
        "{} challenges {to}: {}.",
        challenge.from,
        Vec::from_iter(terms.into_iter().flatten()).join(", ")
    )
}

pub fn result(outcome: &Outcome) -> String {
    let how = match outcome.reason.as_str() {
        "aborted" => return "The game was aborted.".into(),
        "recorded" => String::new(),
        "line" => " with a line".into(),
        "board_full" => " with a full board".into(),
        "most_boards" => " with the most boards".into(),
        "timeout" => " on time".into(),
        "timeout_vs_insufficient_material" => ": time ran out, but mate was impossible".into(),
        "resignation_vs_insufficient_material" => {
            ": a side resigned, but mate was impossible".into()
        }
        "dead_position" => ": neither side can mate".into(),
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
pub fn standing(view: &ViewSummary) -> String {
    let side = match (&view.outcome, &view.turn) {
        (Some(outcome), _) => return result(outcome),
        (None, None) => return "Waiting for a player to join.".into(),
        (None, Some(side)) => capitalised(side),
    };
    let detail = |name| view.details.get(name);
    match detail("active_board").as_str().and_then(SmallBoard::named) {
        Some(board) => format!("{side} to move in the {board} board."),
        None if detail("boards").is_array() => format!("{side} to move in any open board."),
        None if detail("check") == true => format!("{side} to move, in check."),
        None => format!("{side} to move."),
    }
}

/// Ultimate's closed boards, a line for each way that they closed.
pub fn closed_boards(view: &ViewSummary) -> Vec<String> {
    let rows = view.details.get("boards").as_array().into_iter().flatten();
    let owners: String = rows.filter_map(Value::as_str).collect();
    let line = |(owner, label)| {
        let owned = SmallBoard::all()
            .zip(owners.chars())
            .filter(|&(_, mark)| mark == owner);
        let names = Vec::from_iter(owned.map(|(board, _)| board.to_string())).join(", ");
        (!names.is_empty()).then(|| format!("{label}: {names}"))
    };
    let ways = [('x', "Won by X"), ('o', "Won by O"), ('d', "Drawn")];
    ways.into_iter().filter_map(line).collect()
}

pub fn offered(offer: &Offer) -> String {
    match offer.kind.as_str() {
        "takeback" => format!("{} asks to take a move back.", capitalised(&offer.by)),
        kind => format!("{} offers a {kind}.", capitalised(&offer.by)),
    }
}

pub fn claimable(reason: &str) -> String {
    format!("A draw can be claimed ({}).", reason.replace('_', " "))
}

/// A game's moves as on a score sheet: a number, and a move for each side where there is one.
pub fn score_sheet<'a, T>(game: &GameSummary, moves: &'a [T]) -> Vec<(usize, [Option<&'a T>; 2])> {
    // Only a FEN has six fields.
    let fen: Option<[&str; 6]> = Vec::from_iter(game.start_position.split(' '))
        .try_into()
        .ok();
    let first_number = fen.and_then(|fen| fen[5].parse::<u32>().ok()).unwrap_or(1);
    let gap = fen
        .filter(|fen| fen[1] == "b" && !moves.is_empty())
        .map(|_| None);
    let cells = Vec::from_iter(gap.into_iter().chain(moves.iter().map(Some)));
    let rows = (cells.chunks(2)).map(|pair| [pair[0], pair.get(1).copied().flatten()]);
    (first_number as usize..).zip(rows).collect()
}

/// The rows of the [`score_sheet`], such as "1. e4 e5".
pub fn numbered(game: &GameSummary, notations: &[MoveText]) -> Vec<String> {
    let row = |(number, [one, two]): (usize, [Option<&MoveText>; 2])| {
        let reply = two.map(|two| format!(" {two}")).unwrap_or_default();
        format!("{number}. {}{reply}", one.map_or("...", MoveText::as_str))
    };
    score_sheet(game, notations).into_iter().map(row).collect()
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
pub fn first_move_within(ms: i64) -> String {
    format!("First move within {}.", clock(ms))
}
