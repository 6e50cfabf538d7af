//! The flags that describe a new game, and the request that they make.

use clap::{ArgGroup, Args, value_parser};

use crate::domain::rules::{Kind, Side};
use crate::terminal::Error;
use crate::terminal::terms::TermFlags;
use crate::wire::{ChallengeRequest, CreateRequest, SeatRequest};

const USUAL_BOT: i64 = 3;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "A new game")]
#[command(group = ArgGroup::new("opponent").args(["bot", "two_players", "invite", "challenge", "seek"]))]
pub struct NewGame {
    /// Play the computer at this level, from 1 (the weakest) to 8. With no server, the default opponent is
    /// level 3
    #[arg(long, value_name = "LEVEL", value_parser = value_parser!(i64).range(1..=8))]
    bot: Option<i64>,

    /// Play both sides at this keyboard
    #[arg(long)]
    two_players: bool,

    /// Leave the other seat open, and print a link to send to a friend. This is the default if you name a
    /// server
    #[arg(long)]
    invite: bool,

    /// Challenge this account, and wait for its answer. You must be signed in
    #[arg(long, value_name = "NAME")]
    challenge: Option<String>,

    /// Play the first account that wants a game on the same terms. You must be signed in
    #[arg(long)]
    seek: bool,

    /// Make the game of --challenge or --seek rated. It needs a clock
    #[arg(long)]
    rated: bool,

    /// Show the game in the server's list, where anyone can find it
    #[arg(long)]
    listed: bool,

    #[command(flatten)]
    terms: TermFlags,
}

impl NewGame {
    pub fn is_challenge(&self) -> bool {
        self.seek || self.challenge.is_some()
    }

    /// `own` is the user's seat.
    pub fn request(
        &self,
        kind: Kind,
        side: Option<&str>,
        own: SeatRequest,
        is_online: bool,
    ) -> Result<CreateRequest, Error> {
        if self.rated {
            return Err(Error::Other(
                "a rated game comes from --challenge or --seek".into(),
            ));
        }
        let side = chosen_side(kind, side)?;
        let invites = self.invite || (is_online && self.bot.is_none() && !self.two_players);
        let other = SeatRequest {
            open: Some(invites),
            bot: (!invites && !self.two_players).then(|| self.bot.unwrap_or(USUAL_BOT)),
            ..SeatRequest::default()
        };
        let seats = [(side, own), (side.opponent(), other)]
            .map(|(side, seat)| (kind.side_name(side).into(), Some(seat)));
        Ok(CreateRequest {
            kind: kind.name().into(),
            options: Some(self.terms.options.0.clone().into()),
            position: self.terms.position.clone(),
            seats: Some(seats.into()),
            clock: self.terms.clock(),
            unlisted: Some(is_online && !self.listed),
            ..CreateRequest::default()
        })
    }

    pub fn challenge(&self, kind: Kind, side: Option<String>) -> ChallengeRequest {
        ChallengeRequest {
            to: self.challenge.clone(),
            side,
            rated: Some(self.rated),
            ..self.terms.challenge(kind)
        }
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
