//! Messages between a game's two seats. An empty `token` stands for the account's.

use serde_json::Value;

use super::{Call, Client, Error, random_hex, to_json};
use crate::wire::{MessageList, MessageRequest};

/// Below the silence after which a connection counts as dead.
const WAIT_MS: u32 = 25_000;

impl Client {
    pub fn has_messages(&self) -> Result<bool, Error> {
        let server: Value = self.json(&Call::get("/v1/kinds".into()))?;
        Ok(server["features"]["messages"] == true)
    }

    /// All of them at once, or those `after` a number once there is a change or the wait is over.
    pub fn messages(
        &self,
        id: &str,
        token: &str,
        after: Option<u32>,
    ) -> Result<MessageList, Error> {
        let query = after.map(|after| format!("?after={after}&wait_ms={WAIT_MS}"));
        let query = query.unwrap_or_default();
        self.json(&Call {
            bearer: self.seat_bearer(token),
            ..Call::get(format!("/v1/games/{id}/messages{query}"))
        })
    }

    /// Sends it at most once. The rate limit is not waited out, since the words would be stale by then.
    pub fn send_message(&self, id: &str, token: &str, text: String) -> Result<(), Error> {
        let body = to_json(&MessageRequest { text });
        let call = Call {
            bearer: self.seat_bearer(token),
            idempotency_key: Some(random_hex()),
            ..Call::post(format!("/v1/games/{id}/messages"), &body)
        };
        self.retrying(&call, || match self.send(&call) {
            Err(error) if error.has_code("rate_limited") => Ok(Err(error)),
            sent => sent.map(|_| Ok(())),
        })?
    }

    pub fn remove_message(&self, id: &str, token: &str, number: u32) -> Result<(), Error> {
        self.change("DELETE", format!("/v1/games/{id}/messages/{number}"), token)
    }

    pub fn set_muted(&self, id: &str, token: &str, is_muted: bool) -> Result<(), Error> {
        let method = if is_muted { "PUT" } else { "DELETE" };
        self.change(method, format!("/v1/games/{id}/mute"), token)
    }

    fn change(&self, method: &'static str, path: String, token: &str) -> Result<(), Error> {
        let call = Call {
            method,
            bearer: self.seat_bearer(token),
            ..Call::post(path, &[])
        };
        self.retrying(&call, || self.send(&call)).map(drop)
    }
}
