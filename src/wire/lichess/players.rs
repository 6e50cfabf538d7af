use serde_json::{Map, Value, json};

use super::terms::{SPEEDS, time_control, variant};
use super::{with, without_nulls};
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, Header, Moment, Name, Occupant, Seat};
use crate::domain::profile::Profile;
use crate::domain::rules::Kind;
use crate::domain::scope::{Scope, Scopes};

/// Lichess's clients look for its names of the scopes, so those stand before ours.
pub fn token(account: AccountName, scopes: Scopes, expires_at: Option<Moment>) -> Value {
    let names = Vec::from_iter(scopes.lichess_names().chain(scopes.iter().map(Scope::name)));
    json!({
        "scopes": names.join(","),
        "userId": account.folded().as_str(),
        "expires": expires_at.map(|at| at.0),
    })
}

fn title(profile: &Profile) -> Option<&'static str> {
    profile.account.is_bot.then_some("BOT")
}

/// `playing` is the address of a game that the account is in.
pub fn user(profile: &Profile, playing: Option<String>) -> Value {
    let (account, rating) = (profile.account, profile.rating(Kind::Chess));
    let perf = json!({
        "games": rating.games,
        "rating": whole(rating.glicko.rating),
        "rd": whole(rating.glicko.deviation),
        "prog": 0,
        "prov": rating.is_provisional(),
    });
    let keys = SPEEDS.iter().map(|(speed, _)| *speed).chain(["chess960"]);
    without_nulls(json!({
        "id": account.name.folded().as_str(),
        "username": account.name.as_str(),
        "title": title(profile),
        "perfs": Map::from_iter(keys.map(|key| (key.into(), perf.clone()))),
        "createdAt": account.created_at.0,
        "playing": playing,
        "disabled": account.is_closed.then_some(true),
    }))
}

/// `shown` is a game of the account's to name: by its id or, `with_terms`, in full. A flag that is
/// false is left out, because BotLi only looks whether it is there.
pub fn user_status(
    profile: &Profile,
    is_playing: bool,
    shown: Option<(GameId, &Header)>,
    with_terms: bool,
) -> Value {
    let game = match shown {
        Some((id, header)) if with_terms => json!({"playing": {
            "id": id.as_str(),
            "clock": time_control(header.time_control)["show"],
            "variant": variant(&header.start)[0],
        }}),
        Some((id, _)) => json!({"playing": true, "playingId": id.as_str()}),
        None => json!({"playing": is_playing.then_some(true)}),
    };
    let mut status = with(player(profile), game);
    status["online"] = profile.is_online.then_some(true).into();
    without_nulls(status)
}

/// A side in a challenge or a game.
fn player(profile: &Profile) -> Value {
    let rating = profile.rating(Kind::Chess);
    let fields = json!({
        "title": title(profile),
        "rating": whole(rating.glicko.rating),
        "provisional": rating.is_provisional(),
        "online": profile.is_online,
    });
    with(named(profile.account.name), fields)
}

pub fn named(account: AccountName) -> Value {
    json!({"id": account.folded().as_str(), "name": account.as_str()})
}

pub fn known(account: AccountName, profiles: &[Profile]) -> Value {
    profiles
        .iter()
        .find(|profile| profile.account.name == account)
        .map_or_else(|| named(account), player)
}

pub fn seated(seat: &Seat, profiles: &[Profile]) -> Value {
    match seat.occupant {
        Occupant::Account(account) => with(
            known(account, profiles),
            json!({"rating": seat.rating.map(whole)}),
        ),
        Occupant::Bot(level) => json!({"aiLevel": level.get()}),
        _ => json!({"name": name(seat).as_str()}),
    }
}

/// A client finds its side by its name, so only an account's seat has one that an account could have.
pub fn name(seat: &Seat) -> Name {
    Name::restore(
        match (seat.occupant, seat.name.as_ref().map(Name::as_str)) {
            (Occupant::Account(account), _) => account.to_string(),
            (Occupant::Bot(level), _) => format!("Plyboard level {}", level.get()),
            (Occupant::Recorded, Some(name)) => format!("{name} (imported)"),
            (_, Some(name)) => format!("{name} (guest)"),
            (_, None) => "Anonymous".into(),
        },
    )
}

pub fn whole(rating: f64) -> i64 {
    rating.round() as i64
}
