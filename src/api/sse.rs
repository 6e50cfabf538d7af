//! What every stream of Server-Sent Events has in common.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use actix_web::http::header::CACHE_CONTROL;
use actix_web::web::Bytes;
use actix_web::{HttpRequest, HttpResponse};
use futures_util::{Stream, StreamExt};
use serde::Deserialize;
use utoipa::IntoParams;

use super::Result;
use super::answers::PIECE_BYTES;
use super::error::ApiError;
use super::params::{self, NO_LIMIT};
use super::request::header;

pub const QUIET_FOR: Duration = Duration::from_secs(10);
pub const KEEP_ALIVE: Bytes = Bytes::from_static(b": keep-alive\n\n");

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Resume {
    /// Resumes the stream after the event with this `id`. With -1, the stream begins with the first event.
    #[param(minimum = -1)]
    #[serde(default, deserialize_with = "params::number::<_, -1, NO_LIMIT>")]
    after_version: Option<i64>,
}

/// Documents the header that [`Resume::seen`] reads.
#[derive(IntoParams)]
#[into_params(parameter_in = Header, names("Last-Event-ID"))]
#[expect(dead_code, reason = "the field only documents")]
pub struct LastEventId(
    /// The `id` of the last event that you got. It works like `after_version`, and wins if you send both.
    Option<String>,
);

impl Resume {
    /// The header comes first, since a browser that reconnects sends it with the old address.
    pub fn seen(&self, request: &HttpRequest) -> Result<Option<i64>> {
        let id = header(request, "Last-Event-ID")?.filter(|id| !id.is_empty());
        let id = id.map(str::parse).transpose();
        let id = id.map_err(|_| {
            ApiError::invalid(
                "The Last-Event-ID header must be an event's id, which is a whole number.",
            )
        })?;
        Ok(id.or(self.after_version))
    }
}

const END: &[u8] = b"\n\n";

fn head(id: Option<String>) -> String {
    id.map(|id| format!("id: {id}\n")).unwrap_or_default() + "data: "
}

pub fn frame(id: Option<String>, data: &[u8]) -> Bytes {
    [head(id).as_bytes(), data, END].concat().into()
}

/// A frame that many streams send. A large one goes in pieces, so that a reader who takes nothing holds no copy of it.
pub fn shared_frame(id: Option<String>, data: Arc<[u8]>) -> Vec<Bytes> {
    if data.len() <= PIECE_BYTES {
        return vec![frame(id, &data)];
    }
    let data = Bytes::from_owner(data);
    let pieces = data.chunks(PIECE_BYTES).map(|piece| data.slice_ref(piece));
    let pieces = [head(id).into()].into_iter().chain(pieces);
    pieces.chain([Bytes::from_static(END)]).collect()
}

pub fn streamed(
    content_type: &'static str,
    pieces: impl Stream<Item = Bytes> + 'static,
) -> HttpResponse {
    breakable(content_type, pieces.map(Ok))
}

/// An error breaks the connection off, which a client can tell from the end of the stream.
pub fn breakable(
    content_type: &'static str,
    pieces: impl Stream<Item = io::Result<Bytes>> + 'static,
) -> HttpResponse {
    HttpResponse::Ok()
        .content_type(content_type)
        .insert_header((CACHE_CONTROL, "no-store"))
        .insert_header(("X-Accel-Buffering", "no"))
        .streaming(pieces)
}
