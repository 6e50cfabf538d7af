//! A game's tags, in a form that other programs read.

use std::borrow::Cow;

use chrono::Datelike;

use super::repairs::Repairs;
use super::score::{self, Score};
use super::tags::{self, meant};
use super::{comment, date, start};
use crate::domain::game::{Game, ID_TAG, Name, Pace, Seat, Tags, UNLISTED_TAG};
use crate::domain::rules::Rules;
use crate::domain::rules::chess::Chess;

const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

const ACCOUNT_TAGS: [[&str; 3]; 2] = [
    ["WhiteAccount", "WhiteElo", "WhiteRatingDiff"],
    ["BlackAccount", "BlackElo", "BlackRatingDiff"],
];

/// The roster, the game's other tags in their order, and then whichever derived tags it lacks.
pub fn write_tags(out: &mut String, game: &Game, start: &Chess) {
    let own = &game.header().tags;
    let derived = derived_tags(game, start);
    let value = |name| {
        let found = derived.iter().find(|(derived, _)| *derived == name);
        found.map(|(_, value)| value.as_ref())
    };
    for name in ROSTER {
        tags::push_pair(out, name, value(name).or(own.get(name)).unwrap_or("?"));
    }
    let mut renamed = Vec::new();
    for (name, as_it_came) in own.iter() {
        if !ROSTER.contains(&name) && ![ID_TAG, UNLISTED_TAG].contains(&name) {
            let value = value(name).unwrap_or(as_it_came);
            tags::push_pair(out, &standard_name(name, own, &mut renamed), value);
        }
    }
    for (name, value) in &derived {
        if !ROSTER.contains(name) && own.get(name).is_none() {
            tags::push_pair(out, name, value);
        }
    }
}

/// The standard allows only letters, digits and `_`. `renamed` keeps the new names apart.
fn standard_name<'a>(name: &'a str, own: &Tags, renamed: &mut Vec<String>) -> Cow<'a, str> {
    let is_odd = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    if !name.contains(is_odd) {
        return name.into();
    }
    let mut plain = name.replace(is_odd, "_");
    if own.get(&plain).is_some() || renamed.contains(&plain) {
        plain = format!("{plain}_{}", renamed.len() + 2);
    }
    renamed.push(plain.clone());
    plain.into()
}

/// The tags that the game calls for, less those that its own tags already give in agreement with it.
fn derived_tags(game: &Game, start: &Chess) -> Vec<(&'static str, Cow<'static, str>)> {
    let (header, state) = (game.header(), game.state());
    let own = |name| header.tags.get(name);
    let mut derived = vec![("Result", Score::of(state.outcome).marker().into())];

    // A date in words may say more than the day that was read from it, so only its year must agree.
    let gives_day = |text: &str| match (date::read(text, &mut Repairs::default()), header.played_on)
    {
        (Some(read), Some(day)) if text.contains(char::is_alphabetic) => read.year() == day.year(),
        (read, day) => read == day,
    };
    if !own("Date").is_some_and(gives_day) {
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

    for ([account, rating, change], seat) in ACCOUNT_TAGS.into_iter().zip(&state.seats.0) {
        // A guest's own tag must not pass for an account's.
        let guest = own(account)
            .filter(|_| !game.is_imported())
            .map(|_| "?".into());
        let values = [
            (
                account,
                seat.account().map(|name| name.to_string()).or(guest),
            ),
            (rating, seat.rating.map(|figure| format!("{figure:.0}"))),
            (
                change,
                seat.rating_change
                    .map(|figure| format!("{:+}", figure.round() as i64)),
            ),
        ];
        derived.extend(
            values
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?.into()))),
        );
    }

    let chess960 = start.is_chess960();
    let fen = start.position_text();
    let is_set_up = chess960 || fen != start::USUAL_FEN;
    if is_set_up || own("FEN").is_some() {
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
        (None, Some(level)) => level.name().into(),
        (None, None) => "?".into(),
    }
}

/// The standard has only whole seconds, but engine testers' tools write and read `60+0.5`.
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
