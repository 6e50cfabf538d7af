//! What an account can do before it has a game.

use super::{say, words};
use crate::client::Client;
use crate::domain::account::names_account;
use crate::terminal::Error;
use crate::wire::words::{challenge as in_words, heading};
use crate::wire::{Challenge, ChallengeRequest, Game, GameSummary};

/// A seek is renewed for as long as we wait, so that one left behind by Ctrl-C soon goes.
const SEEK_LASTS_MS: i64 = 20_000;

pub fn challenge(client: &Client, mut request: ChallengeRequest) -> Result<Game, Error> {
    request.expires_in_ms = request.to.is_none().then_some(SEEK_LASTS_MS);
    let mut challenge = client.challenge(&request)?;
    if challenge.status == "open" {
        say([match &challenge.to {
            Some(name) => {
                format!("Waiting for {name} to answer. If you leave, the challenge stays open.")
            }
            None => "Waiting for an opponent.".into(),
        }])?;
    }
    loop {
        challenge = match challenge.status.as_str() {
            "accepted" => return Ok(client.game(&challenge.id)?),
            "open" => client.answer_to(&challenge.id)?,
            "expired" if request.to.is_none() => client.challenge(&request)?,
            status => {
                let reason = challenge.reason.map(|reason| format!(": {reason}"));
                return Err(Error::Other(format!(
                    "the challenge is {status}{}",
                    reason.unwrap_or_default()
                )));
            }
        };
    }
}

/// `wanted` is a challenge's id, or its challenger's name.
pub fn accept(client: &Client, wanted: Option<&str>) -> Result<Game, Error> {
    let fits = |challenge: &&Challenge| match wanted.map(str::trim) {
        Some(wanted) => challenge.id == wanted || names_account(wanted, &challenge.from),
        None => challenge.to.is_some(),
    };
    let open = client.challenges()?;
    let found = open
        .iter()
        .filter(|challenge| !is_own(client, challenge))
        .find(fits);
    let found = found.ok_or_else(|| {
        Error::Other(
            "there is no such challenge; `plyboard play --list` shows those there are".into(),
        )
    })?;
    Ok(client.accept(&found.id)?)
}

fn is_own(client: &Client, challenge: &Challenge) -> bool {
    client
        .known_name()
        .is_some_and(|name| name == challenge.from)
}

/// The account's unfinished games. Those in which it is to move come first.
pub fn unfinished(client: &Client) -> Result<Vec<GameSummary>, Error> {
    let mut games = client.own_games("status=active&limit=200")?;
    games.sort_by_key(|game| game.view.turn.as_ref() != client.own_side(game));
    games.extend(client.own_games("status=waiting&limit=200")?);
    Ok(games)
}

pub fn listing(client: &Client) -> Result<Vec<String>, Error> {
    let game = |game: GameSummary| {
        let is_to_move = game.view.turn.as_ref() == client.own_side(&game);
        let standing = if is_to_move {
            "Your move.".into()
        } else {
            words::standing(&game.view)
        };
        format!(
            "{}  {} {standing}",
            words::link_or_id(client.server(), &game.id),
            heading(&game)
        )
    };
    let challenge = |challenge: Challenge| {
        let advice = if is_own(client, &challenge) {
            String::new()
        } else {
            format!(" To accept: plyboard play --accept {}", challenge.id)
        };
        in_words(&challenge) + &advice
    };
    let games = [
        unfinished(client)?,
        client.own_games("status=finished&limit=10")?,
    ]
    .concat();
    Ok(games
        .into_iter()
        .map(game)
        .chain(client.challenges()?.into_iter().map(challenge))
        .collect())
}
