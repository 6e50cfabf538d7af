//! Games in and out in bulk.

use std::io::Read;
use std::time::Duration;

use super::{Call, Client, Error};
use crate::domain::game::ImportId;
use crate::wire::ImportReport;

/// An import queues behind others, and an export may search long for its next game.
const ARCHIVE_SILENCE: Duration = Duration::from_secs(300);

pub struct Export<R> {
    pub stream: R,
    pub lacks_unlisted: bool,
}

impl Client {
    /// Here and below, an import's `token` is sent in place of the key.
    pub fn import(
        &self,
        games: &[u8],
        query: &[(&str, &str)],
        token: Option<&str>,
    ) -> Result<ImportReport, Error> {
        self.json(&Call {
            bearer: token.or(self.0.key.as_deref().or(self.own_bearer())),
            longest_silence: ARCHIVE_SILENCE,
            ..Call::post(with_query("/v1/import", query), games)
        })
    }

    pub fn undo_import(&self, id: ImportId, token: Option<&str>) -> Result<(), Error> {
        let call = Call {
            method: "DELETE",
            bearer: token.or(self.0.key.as_deref().or(self.own_bearer())),
            longest_silence: ARCHIVE_SILENCE,
            ..Call::get(format!("/v1/imports/{}", id.as_str()))
        };
        self.retrying(&call, || self.send(&call)).map(drop)
    }

    /// Reading it fails, and does not just end, if the stream is cut short.
    pub fn export(
        &self,
        query: &[(&str, &str)],
        token: Option<&str>,
    ) -> Result<Export<impl Read + use<>>, Error> {
        // The server must know who looks up a position, to refuse help with that account's game in play.
        let is_by_position = query.iter().any(|&(name, _)| name == "position");
        let key = self.0.key.as_deref().filter(|_| !is_by_position);
        let call = Call {
            bearer: token.or(key).or(self.own_bearer()),
            longest_silence: ARCHIVE_SILENCE,
            ..Call::get(with_query("/v1/export", query))
        };
        let (server, answer) = self.retrying(&call, || self.send(&call))?;
        match answer.body().mime_type() {
            Some("application/x-ndjson" | "application/x-chess-pgn") => {
                let unlisted = answer.headers().get("unlisted-games");
                Ok(Export {
                    lacks_unlisted: unlisted.is_some_and(|games| games == "left-out"),
                    stream: answer.into_body().into_reader(),
                })
            }
            _ => Err(Error::not_plyboard(&server, "its answer is not an export")),
        }
    }
}

fn with_query(path: &str, query: &[(&str, &str)]) -> String {
    let mut text = form_urlencoded::Serializer::new(String::new());
    format!("{path}?{}", text.extend_pairs(query).finish())
}
