//! A game in the standard's export format.

use std::borrow::Cow;
use std::fmt::Write;

use super::flow::{self, EXPORT_WIDTH, Flow};
use super::score::{self, Score};
use super::tags::{self, meant};
use super::{comment, date, start, variation};
use crate::domain::game::{Game, GameId, ID_TAG, Name, Pace, PlayedMove, Seat};
use crate::domain::review::{Evaluation, Label};
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{MoveText, Position, Rules, Side};

/// What a review says of one move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remark {
    /// Of the position after the move.
    pub evaluation: Evaluation,
    pub label: Option<Label>,
    pub best_notation: Option<MoveText>,
}

/// Appends a game of chess and a blank line. PGN cannot hold the other kinds, which add nothing.
pub fn write(out: &mut String, id: GameId, game: &Game, review: Option<&[Remark]>) {
    let Position::Chess(start) = &game.header().start else {
        return;
    };
    write_tags(out, game, start);
    tags::push_pair(out, ID_TAG, id.as_str());
    out.push('\n');
    write_moves(out, game, start, review.unwrap_or_default());
    out.push('\n');
}

const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

/// The roster, the game's other tags in their order, and then whichever derived tags it lacks.
fn write_tags(out: &mut String, game: &Game, start: &Chess) {
    let own = &game.header().tags;
    let derived = derived_tags(game, start);
    let value = |name| {
        let found = derived.iter().find(|(derived, _)| *derived == name);
        found.map(|(_, value)| value.as_ref())
    };
    for name in ROSTER {
        tags::push_pair(out, name, value(name).or(own.get(name)).unwrap_or("?"));
    }
    for (name, as_it_came) in own.iter() {
        if !ROSTER.contains(&name) && name != ID_TAG {
            tags::push_pair(out, name, value(name).unwrap_or(as_it_came));
        }
    }
    for (name, value) in &derived {
        if !ROSTER.contains(name) && own.get(name).is_none() {
            tags::push_pair(out, name, value);
        }
    }
}

/// The tags that the game calls for, less those that its own tags already give in agreement with it.
fn derived_tags(game: &Game, start: &Chess) -> Vec<(&'static str, Cow<'static, str>)> {
    let (header, state) = (game.header(), game.state());
    let own = |name| header.tags.get(name);
    let mut derived = vec![("Result", Score::of(state.outcome).marker().into())];

    if own("Date").map(date::read) != Some(header.played_on) {
        let day = header
            .played_on
            .map(|day| day.to_string().replace('-', "."));
        derived.push(("Date", day.map_or("????.??.??".into(), Cow::Owned)));
    }
    for (name, seat) in ["White", "Black"].into_iter().zip(&state.seats.0) {
        if own(name).map(meant) != Some(seat.name.as_ref().map(Name::as_str)) {
            derived.push((name, player(seat)));
        }
    }

    let chess960 = start.is_chess960();
    let fen = start.position_text();
    let is_set_up = chess960 || fen != start::USUAL_FEN;
    let gives_start = |text: &str| {
        text.is_ascii()
            && Chess::from_fen(text, chess960).is_ok_and(|read| read.position_text() == fen)
    };
    if own("FEN").map_or(is_set_up, |text| !gives_start(text)) {
        derived.push(("FEN", fen.into()));
    }
    if is_set_up {
        derived.push(("SetUp", "1".into()));
    }

    // A record from PGN has said all that it had to say about its end.
    if own("Result").is_none() && own("Termination").is_none() {
        derived.extend(score::termination(state.outcome).map(|how| ("Termination", how.into())));
    }
    if let Some(control) = header.time_control.filter(|_| own("TimeControl").is_none()) {
        derived.push(("TimeControl", time_control(control.pace).into()));
    }
    if own("Variant").map_or(chess960, |name| !start::is_common_name(name, chess960)) {
        let name = if chess960 { "Chess960" } else { "Standard" };
        derived.push(("Variant", name.into()));
    }
    derived
}

fn player(seat: &Seat) -> Cow<'static, str> {
    match (&seat.name, seat.bot()) {
        (Some(name), _) => name.as_str().to_owned().into(),
        (None, Some(level)) => format!("Plyboard level {}", level.get()).into(),
        (None, None) => "?".into(),
    }
}

fn time_control(pace: Pace) -> String {
    let seconds = |ms: i64| {
        let mut text = (ms / 1000).to_string();
        comment::push_fraction(&mut text, ms);
        text
    };
    match pace {
        Pace::Increment {
            initial_ms,
            increment_ms,
        } => format!("{}+{}", seconds(initial_ms), seconds(increment_ms)),
        Pace::PerMove { per_move_ms } => format!("1/{}", seconds(per_move_ms)),
    }
}

fn write_moves(out: &mut String, game: &Game, start: &Chess, review: &[Remark]) {
    let mut flow = Flow::new(out, EXPORT_WIDTH);
    flow.comment(game.header().comment.as_deref().unwrap_or_default());
    let (mut number, mut interrupted) = (start.fullmove_number(), true);
    let mut scratch = String::new();
    for (index, played) in game.history().enumerate() {
        let side = played.ply.side;
        if side == Side::One || interrupted {
            flow.word(move_number(&mut scratch, number, side));
        }
        flow.word(&played.ply.notation);

        let remark = review.get(index);
        write_nags(&mut flow, &played, remark);
        interrupted = write_comment(&mut flow, &mut scratch, &played, remark);
        if let Some(better) = remark.and_then(|remark| better_move(remark, &played)) {
            let number = move_number(&mut scratch, number, side);
            variation::write(&mut flow, &format!("{number} {better}"));
            interrupted = true;
        }
        for stored in played.note.iter().flat_map(|note| &note.variations) {
            interrupted |= variation::write(&mut flow, stored);
        }
        number += u32::from(side == Side::Two);
    }
    flow.word(Score::of(game.state().outcome).marker());
    flow.end_line();
}

fn move_number(scratch: &mut String, number: u32, side: Side) -> &str {
    scratch.clear();
    let dots = if side == Side::One { "." } else { "..." };
    let _ = write!(scratch, "{number}{dots}");
    scratch
}

/// An annotator's own verdict on the move, `$1` to `$6`, is not doubled by the review's.
fn write_nags(flow: &mut Flow, played: &PlayedMove, remark: Option<&Remark>) {
    let own = played.note.map_or(&[][..], |note| &note.nags);
    let verdict = remark
        .and_then(|remark| remark.label)
        .filter(|_| !own.iter().any(|nag| (1..=6).contains(nag)))
        .map(|label| match label {
            Label::Inaccuracy => 6,
            Label::Mistake => 2,
            Label::Blunder => 4,
        });
    for nag in verdict.iter().chain(own) {
        flow.word(&format!("${nag}"));
    }
}

/// Writes the commands and then the words. False if there are neither.
fn write_comment(
    flow: &mut Flow,
    text: &mut String,
    played: &PlayedMove,
    remark: Option<&Remark>,
) -> bool {
    let own = played.note.and_then(|note| note.comment.as_deref());
    let mut own = own.unwrap_or_default().to_owned();
    text.clear();
    if let Some(eval) = remark.and_then(|remark| eval(remark.evaluation)) {
        let _ = write!(text, "[%eval {eval}]");
        if let Some(((), around)) = comment::command(&own, "eval", |_| Some(())) {
            own = around.join(" ");
        }
    }
    // A time that came as a comment's text goes where it would after an import.
    let (remaining_ms, own) = match played.remaining_ms {
        None => comment::without_clock(&own),
        known => (known, own),
    };
    if let Some(ms) = remaining_ms {
        text.extend((!text.is_empty()).then_some(' '));
        comment::push_clock(text, ms);
    }
    if !flow::fits_in_braces(&own) {
        // Programs look for commands only in braces.
        flow.comment(text);
        text.clear();
    }
    comment::append(text, &own);
    flow.comment(text);
    !text.is_empty()
}

/// In pawns, or `#n` for a mate; none once the mate is on the board.
fn eval(evaluation: Evaluation) -> Option<String> {
    match (evaluation.mate_in, evaluation.centipawns) {
        (Some(0), _) | (None, None) => None,
        (Some(moves), _) => Some(format!("#{moves}")),
        (None, Some(centipawns)) => Some(format!("{:.2}", f64::from(centipawns) / 100.0)),
    }
}

fn better_move(remark: &Remark, played: &PlayedMove) -> Option<MoveText> {
    remark
        .label
        .and(remark.best_notation)
        .filter(|best| *best != played.ply.notation)
}
