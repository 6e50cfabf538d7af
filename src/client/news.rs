//! An account's stream, across dropped connections.

use std::io::BufReader;
use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use super::follow::whole_line;
use super::retry::Backoff;
use super::{Call, Client, Error, header};
use crate::wire::News;

pub enum StreamEvent {
    /// A stream has opened. It is `afresh` unless it goes on where the last one ended.
    Connected {
        afresh: bool,
    },
    News(Box<News>),
    /// Nothing has happened for some seconds.
    Quiet,
    Lost(Error),
}

impl Client {
    /// Goes on until `tell` breaks, or the server refuses the stream for good.
    pub fn follow_account(
        &self,
        mut tell: impl FnMut(StreamEvent) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (mut seen, mut backoff) = (None, Backoff::default());
        loop {
            let Err(error) = self.listen(&mut seen, &mut backoff, &mut tell) else {
                return Ok(());
            };
            // The second is the answer of a database that has gone back to a backup.
            if (error.has_code("resume_too_old") || error.has_code("invalid_request"))
                && seen.take().is_some()
            {
                continue;
            }
            if !error.is_passing() {
                return Err(error);
            }
            let pause = backoff.pause_after(&error).min(Duration::from_secs(60));
            if tell(StreamEvent::Lost(error)).is_break() {
                return Ok(());
            }
            thread::sleep(pause);
        }
    }

    fn listen(
        &self,
        seen: &mut Option<i64>,
        backoff: &mut Backoff,
        tell: &mut impl FnMut(StreamEvent) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let query = seen
            .map(|id| format!("?after_version={id}"))
            .unwrap_or_default();
        let (server, answer) = self.send(&Call {
            bearer: self.own_bearer(),
            ..Call::get(format!("/v1/me/events{query}"))
        })?;
        let (mut event, mut id) = (
            StreamEvent::Connected {
                afresh: seen.is_none(),
            },
            header(&answer, "Last-Event-ID").and_then(|id| id.parse().ok()),
        );
        *backoff = Backoff::default();
        let mut stream = BufReader::new(answer.into_body().into_reader());
        loop {
            *seen = id.or(*seen);
            if tell(event).is_break() {
                return Ok(());
            }
            event = loop {
                let line =
                    whole_line(&mut stream).map_err(|cause| Error::silence(&server, cause))?;
                match String::from_utf8_lossy(&line).split_once(':') {
                    Some(("", _)) => break StreamEvent::Quiet,
                    Some(("id", number)) => id = number.trim().parse().ok(),
                    Some(("data", data)) => {
                        let unreadable = |_| {
                            Error::not_plyboard(&server, "it sent an event that cannot be read")
                        };
                        break StreamEvent::News(serde_json::from_str(data).map_err(unreadable)?);
                    }
                    _ => {}
                }
            };
        }
    }
}
