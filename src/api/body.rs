//! Reads request bodies within limits of size, time and total memory.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest};
use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};
use utoipa::PartialSchema;

use super::Result;
use super::error::ApiError;
use crate::service::ServiceError;
use crate::wire::{Code, slips};

/// A sender gets this long, and then a second more for each [`SLOWEST_BYTES_PER_S`] that it has sent.
const HEAD_START: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_S: usize = 32 * 1024;
/// A body this small is never turned away for want of memory, so moves go on during a flood of uploads.
const ALWAYS_ROOM_FOR: usize = 4096;

/// The allocator keeps outgrown buffers for a while. With doubling, those took more than the allowance itself.
const GROWTH: usize = 8;

#[derive(Clone, Copy)]
pub struct Limit {
    pub bytes: usize,
    pub in_words: &'static str,
    /// The values of `Content-Encoding` that the route can undo, and how to say so.
    codings: (&'static [&'static str], &'static str),
}

const JSON: Limit = Limit {
    bytes: 256 << 10,
    in_words: "A JSON body may take 256 KiB.",
    codings: (&["identity"], "uncompressed, with no Content-Encoding"),
};
const WITH_BOOK: Limit = Limit {
    bytes: 4 << 20,
    in_words: "A new tournament may take 4 MiB, with its positions.",
    ..JSON
};
pub const IMPORT: Limit = Limit {
    bytes: 64 << 20,
    in_words: "An import may take 64 MiB, unpacked; `plyboard import` splits larger files.",
    codings: (
        &["identity", "gzip", "x-gzip", "zstd"],
        "uncompressed, or as gzip or zstd",
    ),
};

/// The memory that all large bodies share.
#[derive(Clone)]
pub struct Allowance(Arc<Semaphore>);

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance(Arc::new(Semaphore::new(3 * IMPORT.bytes)))
    }
}

/// A body's share of the allowance, given back when dropped.
#[derive(Default)]
pub struct Share(Option<OwnedSemaphorePermit>);

impl Share {
    fn grow(&mut self, allowance: &Allowance, bytes: usize) -> Result<()> {
        let more = allowance.0.clone().try_acquire_many_owned(bytes as u32);
        let more = more.map_err(|_| ServiceError::busy("other uploads"))?;
        match &mut self.0 {
            Some(held) => held.merge(more),
            None => self.0 = Some(more),
        }
        Ok(())
    }
}

pub async fn read(
    allowance: &Allowance,
    request: &HttpRequest,
    mut payload: Payload,
    limit: Limit,
) -> Result<(Vec<u8>, Share)> {
    let too_large = || ApiError::new(Code::TooLarge, limit.in_words);
    let declared = request
        .headers()
        .get(CONTENT_LENGTH)
        .and_then(|value| value.to_str().ok()?.parse::<usize>().ok());
    if declared.is_some_and(|bytes| bytes > limit.bytes) {
        return Err(too_large());
    }
    let (codings, how) = limit.codings;
    if let Some(coding) = request.headers().get(CONTENT_ENCODING)
        && !codings
            .iter()
            .any(|known| coding.as_bytes().eq_ignore_ascii_case(known.as_bytes()))
    {
        return Err(ApiError::invalid(format_args!(
            "The body must be sent {how}."
        )));
    }
    let (began, mut body, mut share) = (Instant::now(), Vec::new(), Share::default());
    loop {
        let deadline =
            began + HEAD_START + Duration::from_secs((body.len() / SLOWEST_BYTES_PER_S) as u64);
        let next = timeout_at(deadline, payload.next())
            .await
            .map_err(|_| ApiError::invalid("The body came too slowly."))?;
        let Some(chunk) = next else {
            return Ok((body, share));
        };
        let chunk = chunk.map_err(|error| {
            ApiError::invalid(format_args!("The body did not arrive whole: {error}."))
        })?;
        let total = body.len() + chunk.len();
        if total > limit.bytes {
            return Err(too_large());
        }
        // The share pays for the buffer, and not just for what is in it.
        if total > body.capacity() {
            let capacity = (GROWTH * total)
                .min(declared.unwrap_or(limit.bytes))
                .max(total);
            if total > ALWAYS_ROOM_FOR {
                share.grow(allowance, capacity - body.capacity())?;
            }
            body.reserve_exact(capacity - body.len());
        }
        body.extend_from_slice(&chunk);
    }
}

/// A small body as text.
pub struct Text(pub String);

impl FromRequest for Text {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        Box::pin(text(request.clone(), payload.take(), JSON, |text| {
            Ok(Text(text.into()))
        }))
    }
}

/// A JSON body, whatever its `Content-Type` says. An empty one is `{}`.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned + PartialSchema + 'static> FromRequest for Body<T> {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        Box::pin(text(request.clone(), payload.take(), JSON, |text| {
            read_json(text).map(Body)
        }))
    }
}

/// The same with room for an opening book.
pub struct LargeBody<T>(pub T);

impl<T: DeserializeOwned + PartialSchema + 'static> FromRequest for LargeBody<T> {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        Box::pin(text(request.clone(), payload.take(), WITH_BOOK, |text| {
            read_json(text).map(LargeBody)
        }))
    }
}

fn read_json<T: DeserializeOwned + PartialSchema>(text: &str) -> Result<T> {
    Ok(slips::read(if text.trim().is_empty() {
        "{}"
    } else {
        text
    })?)
}

async fn text<T>(
    request: HttpRequest,
    payload: Payload,
    limit: Limit,
    parse: impl Fn(&str) -> Result<T>,
) -> actix_web::Result<T> {
    let allowance = Data::<Allowance>::extract(&request).await?;
    let (bytes, _share) = read(&allowance, &request, payload, limit).await?;
    Ok(parse(&decode(&bytes).ok_or_else(|| {
        ApiError::invalid("The body is not UTF-8 text.")
    })?)?)
}

/// UTF-8, or whatever a byte-order mark says.
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (encoding, mark_length) =
        encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark_length..])
}
