//! The flags that describe a new game, and the request that they make.

use clap::{ArgGroup, Args, value_parser};

use crate::domain::rules::{Kind, Side};
use crate::terminal::Error;
use crate::terminal::kinds::OptionFlags;
use crate::wire::{ClockRequest, CreateRequest, GameSummary, SeatRequest};

const USUAL_BOT: i64 = 3;
const SECOND_MS: f64 = 1000.0;
const MINUTE_MS: f64 = 60.0 * SECOND_MS;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "A new game")]
#[command(group = ArgGroup::new("opponent").args(["bot", "two_players", "invite"]))]
pub struct NewGame {
    /// Play the computer, from 1 to 8 [the default without a server, at 3]
    #[arg(long, value_name = "LEVEL", value_parser = value_parser!(i64).range(1..=8))]
    bot: Option<i64>,

    /// Two players at this keyboard
    #[arg(long)]
    two_players: bool,

    /// Leave the other seat open for a friend [the default with a server]
    #[arg(long)]
    invite: bool,

    /// Show the game in the server's list, where anyone can find it
    #[arg(long)]
    listed: bool,

    /// Minutes each, plus seconds a move: 5+3, 10, 90s+1
    #[arg(long, value_name = "TIME", value_parser = time_and_increment)]
    clock: Option<(i64, i64)>,

    /// Time for each move: 30s, 5m, 12h, 3d
    #[arg(long, value_name = "TIME", conflicts_with = "clock")]
    #[arg(value_parser = |text: &str| milliseconds(text, SECOND_MS))]
    per_move: Option<i64>,

    /// Where to start: FEN, or rows and the side to move as in "x.o/.x./... o"
    #[arg(long, visible_alias = "fen")]
    position: Option<String>,

    #[command(flatten)]
    options: OptionFlags,
}

impl NewGame {
    pub fn request(
        &self,
        kind: Kind,
        side: Option<&str>,
        name: Option<String>,
        is_online: bool,
    ) -> Result<CreateRequest, Error> {
        let side = chosen_side(kind, side)?;
        let invites = self.invite || (is_online && self.bot.is_none() && !self.two_players);
        let own = SeatRequest {
            name,
            ..SeatRequest::default()
        };
        let other = SeatRequest {
            name: None,
            open: Some(invites),
            bot: (!invites && !self.two_players).then(|| self.bot.unwrap_or(USUAL_BOT)),
        };
        let seats = [(side, own), (side.opponent(), other)]
            .map(|(side, seat)| (kind.side_name(side).into(), Some(seat)));
        Ok(CreateRequest {
            kind: kind.name().into(),
            options: Some(self.options.0.clone().into()),
            position: self.position.clone(),
            seats: Some(seats.into()),
            clock: (self.clock.is_some() || self.per_move.is_some()).then(|| ClockRequest {
                initial_ms: self.clock.map(|(initial, _)| initial),
                increment_ms: self.clock.map(|(_, increment)| increment),
                per_move_ms: self.per_move,
                first_move_ms: None,
            }),
            unlisted: Some(is_online && !self.listed),
            ..CreateRequest::default()
        })
    }
}

/// A game like `game`. Another person's seat is left open.
pub fn like(game: &GameSummary, is_ours: impl Fn(&str) -> bool) -> CreateRequest {
    let seats = game.seats.iter().map(|(side, seat)| {
        let request = SeatRequest {
            name: seat.name.clone().filter(|_| is_ours(side)),
            open: Some(!is_ours(side) && seat.bot.is_none()),
            bot: seat.bot.map(i64::from),
        };
        (side.clone(), Some(request))
    });
    CreateRequest {
        kind: game.view.kind.clone(),
        options: Some(game.options.clone()),
        position: Some(game.start_position.clone()),
        seats: Some(seats.collect()),
        clock: game.clock.as_ref().map(|clock| ClockRequest {
            initial_ms: clock.initial_ms,
            increment_ms: clock.increment_ms,
            per_move_ms: clock.per_move_ms,
            first_move_ms: Some(clock.first_move_ms),
        }),
        unlisted: Some(game.unlisted),
        ..CreateRequest::default()
    }
}

fn chosen_side(kind: Kind, name: Option<&str>) -> Result<Side, Error> {
    match name {
        None => Ok(Side::One),
        Some("random") => Ok(Side::BOTH[rand::random_range(0..2)]),
        Some(name) => kind.side_named(name).ok_or_else(|| {
            let [one, two] = kind.side_names();
            Error::Other(format!("--side must be {one}, {two} or random here"))
        }),
    }
}

fn time_and_increment(text: &str) -> Result<(i64, i64), &'static str> {
    let (initial, increment) = text.split_once(['+', '|']).unwrap_or((text, "0"));
    let initial_ms = milliseconds(initial, MINUTE_MS)?;
    Ok((initial_ms, milliseconds(increment, SECOND_MS)?))
}

/// The server checks the range.
fn milliseconds(text: &str, usual_unit_ms: f64) -> Result<i64, &'static str> {
    const EXPECTED: &str = "a time is a number, with s, m, h or d after it if you like";
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit_ms = match unit {
        "" => usual_unit_ms,
        "ms" => 1.0,
        "s" | "sec" => SECOND_MS,
        "m" | "min" => MINUTE_MS,
        "h" => 60.0 * MINUTE_MS,
        "d" => 24.0 * 60.0 * MINUTE_MS,
        _ => return Err(EXPECTED),
    };
    let number = number.trim().parse().ok().filter(|n: &f64| *n >= 0.0);
    Ok((number.ok_or(EXPECTED)? * unit_ms).round() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_is_minutes_plus_seconds_unless_it_has_units() {
        for (typed, meant) in [
            ("5+3", (300_000, 3000)),
            ("10", (600_000, 0)),
            ("0.5 + 0.2", (30_000, 200)),
            ("90S|1m", (90_000, 60_000)),
        ] {
            assert_eq!(time_and_increment(typed), Ok(meant));
        }
        for typed in ["", "5+", "-1", "nan", "5 weeks", "1+2+3"] {
            assert!(time_and_increment(typed).is_err(), "{typed}");
        }
    }
}
