//! Reviews of one game and of many.

use std::time::Duration;

use super::archive::with_query;
use super::{Call, Client, Error, read_body};
use crate::wire::{MistakeList, Review, ReviewCounts};

/// How long a call waits for reviews to end. It sets the pace of a progress bar, within the rate limit.
const WAIT: Duration = Duration::from_millis(500);

/// The games that pass a filter.
pub struct Selection<'a> {
    pub query: Vec<(&'a str, &'a str)>,
    /// An import's token, which is sent in place of the account's or the key.
    pub token: Option<&'a str>,
}

impl Client {
    /// Gives the review as it stands after a short wait, as [`Client::review`] does.
    pub fn start_review(&self, id: &str, force: bool) -> Result<Review, Error> {
        let path = format!("{}&force={force}", review_path(id));
        self.json(&Call {
            bearer: self.own_bearer(),
            ..Call::post(path, &[])
        })
    }

    pub fn review(&self, id: &str) -> Result<Review, Error> {
        self.json(&Call {
            bearer: self.own_bearer(),
            ..Call::get(review_path(id))
        })
    }

    /// The game's moves with their review, as the server words them.
    pub fn reviewed_score_sheet(&self, id: &str) -> Result<String, Error> {
        self.text(&Call {
            bearer: self.own_bearer(),
            ..Call::get(format!("/v1/games/{id}/moves?review=true&format=text"))
        })
    }

    pub fn start_reviews(&self, games: &Selection) -> Result<ReviewCounts, Error> {
        self.json(&Call {
            method: "POST",
            body: Some(&[]),
            ..self.about(games, "/v1/reviews", &[])
        })
    }

    /// After a short wait for the queued ones.
    pub fn count_reviews(&self, games: &Selection) -> Result<ReviewCounts, Error> {
        let wait_ms = WAIT.as_millis().to_string();
        self.json(&self.about(games, "/v1/reviews", &[("wait_ms", &wait_ms)]))
    }

    pub fn cancel_reviews(&self, games: &Selection) -> Result<(), Error> {
        let call = Call {
            method: "DELETE",
            ..self.about(games, "/v1/reviews", &[])
        };
        self.retrying(&call, || self.send(&call)).map(drop)
    }

    pub fn mistakes(&self, games: &Selection, cursor: Option<&str>) -> Result<MistakeList, Error> {
        let mut page = vec![("limit", "200")];
        page.extend(cursor.map(|cursor| ("cursor", cursor)));
        self.json(&self.about(games, "/v1/mistakes", &page))
    }

    /// As the server words them.
    pub fn insights(&self, games: &Selection) -> Result<String, Error> {
        self.text(&self.about(games, "/v1/insights", &[("format", "text")]))
    }

    fn about<'a>(&'a self, games: &Selection<'a>, path: &str, more: &[(&str, &str)]) -> Call<'a> {
        Call {
            bearer: games.token.or(self.own_bearer()),
            ..Call::get(with_query(path, &[&games.query, more].concat()))
        }
    }

    fn text(&self, call: &Call) -> Result<String, Error> {
        self.retrying(call, || {
            let (server, answer) = self.send(call)?;
            Ok(String::from_utf8_lossy(&read_body(&server, answer)?).into())
        })
    }
}

fn review_path(id: &str) -> String {
    format!("/v1/games/{id}/review?wait_ms={}", WAIT.as_millis())
}
