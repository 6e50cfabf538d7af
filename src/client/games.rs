//! Starting, reading and playing a game.

use super::{Call, Client, Error, random_hex, to_json};
use crate::wire::{
    ClaimRequest, CreateRequest, Game, JoinRequest, MoveList, MoveRequest, SeatedGame, View,
};

/// What a seat can do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Move(String),
    Resign,
    Abort,
    /// With the move that brings the draw about, if it is not there yet.
    Claim(Option<String>),
    /// These three name the offer: `draw` or `takeback`.
    Offer(&'static str),
    Accept(String),
    Decline(String),
}

impl Action {
    fn route_and_body(self) -> (String, Vec<u8>) {
        match self {
            Action::Move(text) => ("moves".into(), to_json(&MoveRequest { text })),
            Action::Resign => ("resign".into(), Vec::new()),
            Action::Abort => ("abort".into(), Vec::new()),
            Action::Claim(text) => ("draw/claim".into(), to_json(&ClaimRequest { text })),
            Action::Offer(offer) => (format!("{offer}/offer"), Vec::new()),
            Action::Accept(offer) => (format!("{offer}/accept"), Vec::new()),
            Action::Decline(offer) => (format!("{offer}/decline"), Vec::new()),
        }
    }
}

impl Client {
    pub fn create(&self, request: &CreateRequest) -> Result<SeatedGame, Error> {
        // With tokens of our own, a guest's repeat gets the same game.
        let mut request = request.clone();
        for seat in request
            .seats
            .iter_mut()
            .flat_map(|seats| seats.values_mut().flatten())
        {
            if seat.open != Some(true) && seat.bot.is_none() && seat.account.is_none() {
                seat.token.get_or_insert_with(random_hex);
            }
        }
        self.json(&Call {
            bearer: self.own_bearer(),
            idempotency_key: Some(random_hex()),
            ..Call::post("/v1/games".into(), &to_json(&request))
        })
    }

    pub fn join(
        &self,
        id: &str,
        side: Option<String>,
        name: Option<String>,
    ) -> Result<SeatedGame, Error> {
        // With a token of our own, a guest's repeat gets the same seat.
        let (name, token) = match self.login() {
            Some(_) => (None, None),
            None => (name, Some(random_hex() + &random_hex())),
        };
        let body = to_json(&JoinRequest { side, name, token });
        self.json(&Call {
            bearer: self.seat_bearer(""),
            idempotency_key: Some(random_hex()),
            ..Call::post(format!("/v1/games/{id}/join"), &body)
        })
    }

    pub fn game(&self, id: &str) -> Result<Game, Error> {
        self.json(&Call::get(format!("/v1/games/{id}")))
    }

    pub fn moves(&self, id: &str) -> Result<MoveList, Error> {
        self.json(&Call::get(format!("/v1/games/{id}/moves")))
    }

    pub fn position(&self, id: &str, ply: u32) -> Result<View, Error> {
        self.json(&Call::get(format!("/v1/games/{id}/positions/{ply}")))
    }

    /// Acts at most once, and only on the game as it was at `version`. An empty `token` stands for the account's.
    pub fn act(&self, id: &str, version: u32, token: &str, action: Action) -> Result<Game, Error> {
        let (route, body) = action.route_and_body();
        let path = format!("/v1/games/{id}/{route}?expected_version={version}");
        self.json(&Call {
            bearer: self.seat_bearer(token),
            idempotency_key: Some(random_hex()),
            ..Call::post(path, &body)
        })
    }
}
