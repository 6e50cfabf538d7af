//! Webhooks: which events each one gets, how far its deliveries have come, and when a failed one is retried.

use std::collections::HashMap;

use super::account::AccountName;
use super::game::{GameId, Moment, WebhookId};
use super::rules::Side;

const FIRST_PAUSE_MS: i64 = 1000;
const LONGEST_PAUSE_MS: i64 = 60 * 60 * 1000;
/// With the pauses between them, these take about a day. They are counted and not timed, so that
/// the server's own downtime does not count against a receiver.
const MOST_FAILURES: u32 = 36;
const GONE: u16 = 410;

/// The one type of event that is not in the change log.
const YOUR_TURN: &str = "your_turn";

pub fn has_turns(types: &[String]) -> bool {
    types.iter().any(|name| name == YOUR_TURN)
}

/// Not `Debug`, because of its secret.
#[derive(Clone)]
pub struct Webhook {
    pub id: WebhookId,
    pub owner: Owner,
    pub secret: String,
    pub created_at: Moment,
    pub url: String,
    /// Of the events that it is sent, as the account's stream names them.
    pub types: Vec<String>,
    pub revision: i64,
    pub progress: Progress,
}

/// The token that made a webhook, and its account, as they now stand.
#[derive(Clone)]
pub struct Owner {
    pub account: AccountName,
    pub token_id: String,
    pub token_label: Option<String>,
    pub is_suspended: bool,
    pub is_being_renamed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The last entry of the change log that has been dealt with.
    pub log: i64,
    /// The games in play. It is empty unless turns are wanted.
    pub games: HashMap<GameId, GameCursor>,
    /// In a row.
    pub failures: u32,
    pub retry_at: Option<Moment>,
    pub last_attempt: Option<Attempt>,
    /// None while the webhook is switched on.
    pub disabled_reason: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct GameCursor {
    /// The account's.
    pub side: Side,
    /// The first version that has not been dealt with.
    pub next: u32,
}

/// One try at delivering an event.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub event_id: String,
    pub event_type: String,
    pub at: Moment,
    /// The receiver's, if it answered.
    pub status: Option<u16>,
    /// A sentence. None if the event was delivered.
    pub error: Option<String>,
}

impl Progress {
    /// After a failure, this either sets the time of the next attempt or switches the webhook off.
    pub fn record(&mut self, attempt: Attempt, now: Moment) {
        self.failures = attempt.error.as_ref().map_or(0, |_| self.failures + 1);
        self.retry_at = None;
        match &attempt.error {
            None => {}
            Some(_) if attempt.status == Some(GONE) => {
                self.disabled_reason = Some("The receiver answered 410 Gone.".into());
            }
            Some(error) if self.failures >= MOST_FAILURES => {
                let why = format!("{MOST_FAILURES} attempts in a row failed. {error}");
                self.disabled_reason = Some(why);
            }
            Some(_) => {
                let pause_ms = FIRST_PAUSE_MS << (self.failures - 1);
                self.retry_at = Some(now.plus_ms(pause_ms.min(LONGEST_PAUSE_MS)));
            }
        }
        self.last_attempt = Some(attempt);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answered(status: u16) -> Attempt {
        Attempt {
            event_id: "msg_1".into(),
            event_type: YOUR_TURN.into(),
            at: Moment(0),
            status: Some(status),
            error: (status != 200).then(|| format!("It answered {status}.")),
        }
    }

    #[test]
    fn pauses_double_up_to_an_hour_and_a_day_of_failures_switches_a_webhook_off() {
        let (mut progress, mut pauses_s) = (Progress::default(), Vec::new());
        while progress.disabled_reason.is_none() {
            progress.record(answered(500), Moment(0));
            pauses_s.extend(progress.retry_at.map(|at| at.0 / 1000));
        }
        assert_eq!(pauses_s[..4], [1, 2, 4, 8]);
        assert_eq!(pauses_s[11..14], [2048, 3600, 3600]);
        assert_eq!(pauses_s.iter().sum::<i64>() / 3600, 24);
        assert!(progress.disabled_reason.unwrap().contains("answered 500"));
    }

    #[test]
    fn a_success_makes_the_next_pause_short_again() {
        let mut progress = Progress::default();
        for status in [500, 500, 200, 500] {
            progress.record(answered(status), Moment(0));
        }
        assert_eq!(progress.retry_at, Some(Moment(1000)));
    }
}
