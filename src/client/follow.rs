//! A game's events, across dropped connections.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use ureq::http::StatusCode;

use super::retry::Backoff;
use super::{Call, Client, Error};
use crate::wire::Event;

const MAX_LINE_BYTES: u64 = 16 << 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub enum News {
    Event(Box<Event>),
    /// Each is told when it comes to be so.
    Connected(bool),
}

struct Follower<F> {
    version: u32,
    is_connected: bool,
    backoff: Backoff,
    tell: F,
}

impl Client {
    /// Tells of each event after `version`, once and in order, until the game ends or `tell` breaks.
    /// A seat's `token` gets a place however many spectators the server has.
    pub fn follow(
        &self,
        id: &str,
        token: Option<&str>,
        version: u32,
        tell: impl FnMut(News) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut follower = Follower {
            version,
            is_connected: true,
            backoff: Backoff::default(),
            tell,
        };
        let bearer = token.and_then(|token| self.seat_bearer(token));
        loop {
            let error = match follower.listen(self, id, bearer) {
                Err(error) if error.is_passing() => error,
                done => return done,
            };
            let pause = follower.backoff.pause_after(&error);
            // A break that is mended at once is not worth a word.
            if pause > Duration::from_millis(200) && follower.set_connected(false).is_break() {
                return Ok(());
            }
            thread::sleep(pause.min(LONGEST_PAUSE));
        }
    }
}

impl<F: FnMut(News) -> ControlFlow<()>> Follower<F> {
    fn listen(&mut self, client: &Client, id: &str, bearer: Option<&str>) -> Result<(), Error> {
        let path = format!("/v1/games/{id}/events?after_version={}", self.version);
        let (server, answer) = client.send(&Call {
            bearer,
            ..Call::get(path)
        })?;
        if self.set_connected(true).is_break() || answer.status() == StatusCode::NO_CONTENT {
            return Ok(());
        }
        self.backoff = Backoff::default();
        let mut stream = BufReader::new(answer.into_body().into_reader());
        loop {
            let line = whole_line(&mut stream).map_err(|cause| Error::silence(&server, cause))?;
            let Some(data) = line.strip_prefix(b"data:") else {
                continue;
            };
            let event: Box<Event> = serde_json::from_slice(data).map_err(|_| {
                Error::not_plyboard(&server, "it sent an event that cannot be read")
            })?;
            self.version = event.version;
            let is_last = event.game.summary.view.outcome.is_some();
            if (self.tell)(News::Event(event)).is_break() || is_last {
                return Ok(());
            }
        }
    }

    fn set_connected(&mut self, is_connected: bool) -> ControlFlow<()> {
        if std::mem::replace(&mut self.is_connected, is_connected) == is_connected {
            return ControlFlow::Continue(());
        }
        (self.tell)(News::Connected(is_connected))
    }
}

pub(super) fn whole_line(stream: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    stream.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    if line.ends_with(b"\n") {
        Ok(line)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
