//! The calls that import and export many games at once.

use std::io::Read;
use std::time::Duration;

use ureq::http::StatusCode;

use super::{Call, Client, Error, random_hex, read_json, to_json};
use crate::wire::{ImportList, ImportReport, ImportRequest, ImportSummary, UndoReport};

/// An import queues behind others, and an export may search long for its next game.
const ARCHIVE_SILENCE: Duration = Duration::from_secs(300);

pub struct Export<R> {
    pub stream: R,
    pub lacks_unlisted: bool,
}

impl Client {
    /// An empty import, which is the account's if one is signed in.
    pub fn start_import(&self, name: String) -> Result<ImportSummary, Error> {
        let body = to_json(&ImportRequest { name: Some(name) });
        self.json(&Call {
            bearer: self.own_bearer(),
            idempotency_key: Some(random_hex()),
            ..Call::post("/v1/imports".into(), &body)
        })
    }

    pub fn read_import(&self, id: &str, bearer: Option<&str>) -> Result<ImportSummary, Error> {
        self.json(&Call {
            bearer,
            ..Call::get(format!("/v1/imports/{id}"))
        })
    }

    /// The first of `token`, the account's token and the key that may act for the import.
    pub fn import_bearer<'a>(
        &'a self,
        id: &str,
        token: Option<&'a str>,
    ) -> Result<Option<&'a str>, Error> {
        let account = self.login().map(|login| login.token.as_str());
        let mut bearers = Vec::from_iter([token, account, self.key()].into_iter().flatten());
        // The last needs no trial: the call that it is wanted for reports a refusal.
        let last = bearers.pop();
        for bearer in bearers {
            match self.read_import(id, Some(bearer)) {
                Err(error) if error.has_code("unauthorized") || error.has_code("forbidden") => {}
                read => return read.map(|_| Some(bearer)),
            }
        }
        Ok(last)
    }

    /// Those of the account that is signed in, newest first.
    pub fn own_imports(&self) -> Result<Vec<ImportSummary>, Error> {
        let (mut imports, mut cursor) = (Vec::new(), None::<String>);
        let name = self.own_name()?;
        while let Some(login) = self.login() {
            let mut query = vec![("limit", "100")];
            query.extend(cursor.as_deref().map(|cursor| ("cursor", cursor)));
            let page: ImportList = self.json(&Call {
                bearer: Some(&login.token),
                ..Call::get(with_query("/v1/imports", &query))
            })?;
            // An admin is given everyone's.
            let is_own = |import: &ImportSummary| import.account == name;
            imports.extend(page.imports.into_iter().filter(is_own));
            cursor = page.next_cursor;
            if cursor.is_none() {
                break;
            }
        }
        Ok(imports)
    }

    /// Stores the games at most once, however often they have to be sent.
    pub fn import(
        &self,
        games: &[u8],
        query: &[(&str, &str)],
        bearer: Option<&str>,
    ) -> Result<ImportReport, Error> {
        self.json(&Call {
            bearer,
            idempotency_key: Some(random_hex()),
            longest_silence: ARCHIVE_SILENCE,
            ..Call::post(with_query("/v1/import", query), games)
        })
    }

    /// Gives the number of games that stay, because another owner's import holds them too.
    pub fn undo_import(&self, id: &str, bearer: Option<&str>) -> Result<usize, Error> {
        let call = Call {
            method: "DELETE",
            bearer,
            longest_silence: ARCHIVE_SILENCE,
            ..Call::get(format!("/v1/imports/{id}"))
        };
        let (server, answer) = self.retrying(&call, || self.send(&call))?;
        match answer.status() {
            StatusCode::NO_CONTENT => Ok(0),
            _ => read_json(&server, answer).map(|report: UndoReport| report.kept),
        }
    }

    /// Reading it fails, and does not just end, if the stream is cut short. A `token` is sent in place of the key.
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

pub(super) fn with_query(path: &str, query: &[(&str, &str)]) -> String {
    let mut text = form_urlencoded::Serializer::new(String::new());
    format!("{path}?{}", text.extend_pairs(query).finish())
}
