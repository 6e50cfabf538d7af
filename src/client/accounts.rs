//! Signing in and out.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Call, Client, Error, read_json, to_json};
use crate::wire::{
    Account, AccountRequest, ChallengeList, DisplayNames, GameSummary, NewAccount, NewToken,
    TokenRequest,
};

/// Not `Debug`, because of the token.
#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    pub name: String,
    pub token: String,
}

/// What this terminal is called in the account's list of tokens.
pub fn token_label() -> String {
    let system = match std::env::consts::OS {
        "linux" => "Linux",
        "macos" => "macOS",
        "windows" => "Windows",
        other => other,
    };
    format!("Terminal on {system}")
}

impl Client {
    pub fn login(&self) -> Option<&Login> {
        self.0.login.get()
    }

    /// From now on it acts as this account.
    pub fn act_as(&self, login: Login) {
        drop(self.0.login.set(login));
    }

    /// The account's name, as far as it is known without asking. None for a guest.
    pub fn known_name(&self) -> Option<String> {
        let latest = self.0.latest_name.lock().clone();
        latest.or_else(|| Some(self.login()?.name.clone()))
    }

    /// The account's name, as the server has it now. None for a guest.
    pub fn own_name(&self) -> Result<Option<String>, Error> {
        if let Some(login) = self.login() {
            let name = self.whose(login.token.clone())?.name;
            *self.0.latest_name.lock() = Some(name);
        }
        Ok(self.known_name())
    }

    /// A seat's own token, or the account's in place of an empty one.
    pub(super) fn seat_bearer<'a>(&'a self, token: &'a str) -> Option<&'a str> {
        if token.is_empty() {
            return self.login().map(|login| login.token.as_str());
        }
        Some(token)
    }

    pub fn sign_up(&self, request: &AccountRequest) -> Result<Login, Error> {
        let body = to_json(request);
        let call = Call {
            bearer: self.0.key.as_deref(),
            repeatable: false,
            ..Call::post("/v1/accounts".into(), &body)
        };
        let NewAccount { account, token } = self.json(&call)?;
        Ok(Login {
            name: account.name,
            token,
        })
    }

    pub fn sign_in(&self, name: String, password: String) -> Result<Login, Error> {
        let body = to_json(&TokenRequest {
            name: Some(name),
            password: Some(password),
            label: Some(token_label()),
            ..TokenRequest::default()
        });
        let made: NewToken = self.json(&Call::post("/v1/tokens".into(), &body))?;
        self.whose(made.token)
    }

    pub fn whose(&self, token: String) -> Result<Login, Error> {
        let account: Account = self.json(&Call {
            bearer: Some(&token),
            ..Call::get("/v1/me".into())
        })?;
        Ok(Login {
            name: account.name,
            token,
        })
    }

    /// By account, for the players of a game. They only adorn it, so a failure gives none.
    pub fn display_names(&self, game: &GameSummary) -> IndexMap<String, String> {
        let accounts = Vec::from_iter(
            game.seats
                .values()
                .filter_map(|seat| seat.account.as_deref()),
        );
        if accounts.is_empty() {
            return IndexMap::new();
        }
        let path =
            super::archive::with_query("/v1/display-names", &[("accounts", &accounts.join(","))]);
        let found = self.send(&Call::get(path));
        let found = found.and_then(|(server, answer)| read_json::<DisplayNames>(&server, answer));
        found.map(|found| found.display_names).unwrap_or_default()
    }

    /// Cancels the account's challenges to anyone, which would start a game that nobody plays.
    pub fn stop_seeking(&self, login: &Login) -> Result<(), Error> {
        let name = self.whose(login.token.clone())?.name;
        let bearer = Some(login.token.as_str());
        let list: ChallengeList = self.json(&Call {
            bearer,
            ..Call::get("/v1/challenges".into())
        })?;
        let open = list.challenges.iter();
        for seek in open.filter(|challenge| challenge.from == name && challenge.to.is_none()) {
            let call = Call {
                bearer,
                ..Call::post(format!("/v1/challenges/{}/cancel", seek.id), b"")
            };
            match self.send(&call) {
                Err(error) if !error.has_code("challenge_closed") => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// It works whatever the token's scopes are.
    pub fn revoke(&self, token: &str) -> Result<(), Error> {
        // This tells a token that has ended already, which the next route's refusal would not.
        self.whose(token.into())?;
        self.send(&Call {
            method: "DELETE",
            bearer: Some(token),
            ..Call::get("/api/token".into())
        })
        .map(drop)
    }
}
