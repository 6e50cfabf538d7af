//! Challenges, rematches, and an account's games.

use super::{Call, Client, Error, random_hex, to_json};
use crate::wire::{
    CallOffRequest, Challenge, ChallengeList, ChallengeRequest, Game, GameList, GameSummary,
    Rematch, RematchOffer,
};

/// Well inside the silence after which a connection is taken for dead.
const WAIT: &str = "wait_ms=20000";

impl Client {
    pub fn challenge(&self, request: &ChallengeRequest) -> Result<Challenge, Error> {
        self.json(&Call {
            bearer: self.own_bearer(),
            idempotency_key: Some(random_hex()),
            ..Call::post("/v1/challenges".into(), &to_json(request))
        })
    }

    /// The challenge once it is settled, or after a while.
    pub fn answer_to(&self, id: &str) -> Result<Challenge, Error> {
        self.json(&Call {
            bearer: self.own_bearer(),
            ..Call::get(format!("/v1/challenges/{id}?{WAIT}"))
        })
    }

    pub fn challenges(&self) -> Result<Vec<Challenge>, Error> {
        let list: ChallengeList = self.json(&Call {
            bearer: self.own_bearer(),
            ..Call::get("/v1/challenges".into())
        })?;
        Ok(list.challenges)
    }

    pub fn accept(&self, id: &str) -> Result<Game, Error> {
        let call = Call {
            bearer: self.own_bearer(),
            ..Call::post(format!("/v1/challenges/{id}/accept"), b"")
        };
        // A repeat after a lost answer finds the challenge closed, and the game ours.
        self.json(&call).or_else(|error| {
            if error.has_code("challenge_closed")
                && let Ok(game) = self.game(id)
                && self.own_side(&game.summary).is_some()
            {
                return Ok(game);
            }
            Err(error)
        })
    }

    /// `verb` is `decline` or `cancel`.
    pub fn call_off(&self, id: &str, verb: &str, reason: Option<&str>) -> Result<Challenge, Error> {
        let body = to_json(&CallOffRequest {
            reason: reason.map(String::from),
        });
        let answer = self.json(&Call {
            bearer: self.own_bearer(),
            ..Call::post(format!("/v1/challenges/{id}/{verb}"), &body)
        });
        match answer {
            // A server that has no messages takes no reason.
            Err(error) if reason.is_some() && error.has_code("forbidden") => {
                self.call_off(id, verb, None)
            }
            answer => answer,
        }
    }

    /// The side that the account holds.
    pub fn own_side<'a>(&self, game: &'a GameSummary) -> Option<&'a String> {
        let side_of = |name: String| {
            let mut seats = game.seats.iter();
            let own = seats.find(|(_, seat)| seat.account.as_ref() == Some(&name));
            own.map(|(side, _)| side)
        };
        let has_account = game.seats.values().any(|seat| seat.account.is_some());
        match side_of(self.known_name()?) {
            None if has_account => side_of(self.own_name().ok()??),
            side => side,
        }
    }

    /// The account's latest games that pass `filter`, which is a query.
    pub fn own_games(&self, filter: &str) -> Result<Vec<GameSummary>, Error> {
        let name = self.own_name()?.unwrap_or_default();
        let path = format!("/v1/games?account={name}&{filter}");
        let list: GameList = self.json(&Call {
            bearer: self.own_bearer(),
            ..Call::get(path)
        })?;
        Ok(list.games.into_iter().map(|listed| listed.game).collect())
    }

    pub fn rematch(&self, id: &str, token: &str) -> Result<Rematch, Error> {
        self.json(&Call {
            bearer: self.seat_bearer(token),
            idempotency_key: Some(random_hex()),
            ..Call::post(format!("/v1/games/{id}/rematch"), b"")
        })
    }

    /// The latest offer, once it is past revision `seen` or after a while. It is `not_found` if there is none by then.
    pub fn offered_rematch(&self, id: &str, seen: u32) -> Result<RematchOffer, Error> {
        let call = Call::get(format!("/v1/games/{id}/rematch?after={seen}&{WAIT}"));
        self.json(&call).map(|next: Rematch| next.rematch)
    }
}
