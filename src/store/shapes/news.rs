use serde::{Deserialize, Serialize};

use super::{OutcomeShape, numbered_side, side_number, to_json};
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, Moment};
use crate::domain::news::{News, RatedResult};
use crate::domain::rules::Kind;

#[derive(Serialize, Deserialize)]
struct NewsShape<'a> {
    r#type: &'a str,
    subject: Option<&'a str>,
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_for_nobody")]
    accounts: [Option<&'a str>; 2],
    public: bool,
    /// The kind, and the winner.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<(&'a str, Option<i64>)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tournament: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<OutcomeShape>,
}

fn is_for_nobody(accounts: &[Option<&str>; 2]) -> bool {
    *accounts == [None; 2]
}

pub fn write_news(news: &News) -> String {
    to_json(&NewsShape {
        r#type: news.happening.into(),
        subject: news.subject.as_ref().map(GameId::as_str),
        version: news.version,
        follows: news.follows.as_ref().map(GameId::as_str),
        accounts: news
            .accounts
            .each_ref()
            .map(|account| account.as_ref().map(AccountName::as_str)),
        public: news.is_public,
        tournament: news.tournament.as_ref().map(GameId::as_str),
        outcome: news.outcome.map(OutcomeShape::new),
        result: news
            .result
            .map(|result| (result.kind.name(), result.winner.map(side_number))),
    })
}

pub fn read_news(json: &str, at: Moment) -> Option<News> {
    let shape: NewsShape = serde_json::from_str(json).ok()?;
    let result = |(kind, winner): (&str, Option<i64>)| {
        Some(RatedResult {
            kind: Kind::from_name(kind)?,
            winner: winner.map(numbered_side).transpose().ok()?,
        })
    };
    Some(News {
        at,
        happening: shape.r#type.parse().ok()?,
        subject: shape.subject.and_then(GameId::parse),
        version: shape.version,
        follows: shape.follows.and_then(GameId::parse),
        accounts: shape.accounts.map(|name| name.and_then(AccountName::parse)),
        is_public: shape.public,
        tournament: shape.tournament.and_then(GameId::parse),
        outcome: shape.outcome.and_then(|outcome| outcome.read().ok()),
        result: shape.result.and_then(result),
    })
}
