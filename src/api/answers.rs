//! Large answers, within a limit on the memory that they take together.
//!
//! Every route's answer passes through [`Answers::keep_in_budget`]. A route that knows ahead that its answer is
//! large calls [`Answers::write`], and then waits for room in place of being refused.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::body::{BodySize, BoxBody, MessageBody, SizedStream};
use actix_web::dev::ServiceResponse;
use actix_web::web::Bytes;
use futures_util::{Stream, stream};
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;

use super::Result;
use crate::runtime::InUse;
use crate::service::ServiceError;

const ROOM_BYTES: usize = 128 << 20;
/// For answers that are written already, and so cannot queue behind the others.
const SPARE_BYTES: usize = 32 << 20;
/// An answer this small never waits for room.
const SMALL_BYTES: usize = 128 << 10;
/// Writing an answer takes this many times its size: the rows, the game, its wire shape and the text.
const WRITING_FACTOR: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// The HTTP layer copies what it is given, so it is given this much at a time.
pub const PIECE_BYTES: usize = 32 << 10;
/// While others lack room, a reader who takes no piece in this time is cut off.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const RIVALS: &str = "other large answers";

#[derive(Clone)]
pub struct Answers(Arc<Shared>);

struct Shared {
    room: Arc<Semaphore>,
    spare: Arc<Semaphore>,
    waiting: AtomicUsize,
    /// So far.
    refused: AtomicUsize,
    /// The answers that are being written or sent, by what they are of.
    in_use: InUse<String, OnceCell<Answer>>,
}

struct Answer {
    text: Bytes,
    _room: Option<OwnedSemaphorePermit>,
}

/// An answer on its way to one reader.
pub struct Sending {
    answers: Answers,
    answer: Arc<OnceCell<Answer>>,
}

impl Default for Answers {
    fn default() -> Answers {
        Answers(Arc::new(Shared {
            room: Arc::new(Semaphore::new(ROOM_BYTES)),
            spare: Arc::new(Semaphore::new(SPARE_BYTES)),
            waiting: AtomicUsize::new(0),
            refused: AtomicUsize::new(0),
            in_use: InUse::default(),
        }))
    }
}

impl Answers {
    /// Runs `write` once there is room for about `bytes`. Readers who give the same `name` at the
    /// same time share one answer.
    pub async fn write(
        &self,
        name: Option<String>,
        bytes: usize,
        write: impl Future<Output = Result<Vec<u8>>>,
    ) -> Result<Sending> {
        let answer = match name {
            Some(name) if bytes > SMALL_BYTES => self.0.in_use.get(name),
            _ => Arc::default(),
        };
        let written = answer.get_or_try_init(|| async {
            let mut room = None;
            if bytes > SMALL_BYTES {
                room = Some(
                    self.wait_for_room(bytes.saturating_mul(WRITING_FACTOR))
                        .await?,
                );
            }
            let mut text = write.await?;
            text.shrink_to_fit();
            // It gives back what it did not need, or makes up for too low a guess.
            let mut room = room.and_then(|mut room| room.split(capped(text.len())));
            if room.is_none() && text.len() > SMALL_BYTES {
                room = Some(match self.free_room(text.len()) {
                    Some(room) => room,
                    None => self.wait_for_room(text.len()).await?,
                });
            }
            Result::Ok(Answer {
                text: text.into(),
                _room: room,
            })
        });
        written.await?;
        Ok(Sending {
            answers: self.clone(),
            answer,
        })
    }

    pub fn keep_in_budget(&self, response: ServiceResponse) -> ServiceResponse {
        let size = response.response().body().size();
        if !matches!(size, BodySize::Sized(bytes) if bytes > SMALL_BYTES as u64) {
            return response;
        }
        let (request, response) = response.into_parts();
        let (head, body) = response.into_parts();
        let response = match body.try_into_bytes().map(|text| self.keep(text)) {
            Ok(Ok(sending)) => head.set_body(sending.into_body()),
            Ok(Err(refusal)) => HttpResponse::from_error(refusal),
            // It is sent in pieces, and has its room already.
            Err(body) => head.set_body(body),
        };
        ServiceResponse::new(request, response)
    }

    /// It cannot wait, since the answer takes its memory already.
    fn keep(&self, text: Bytes) -> Result<Sending> {
        let _room = self.free_room(text.len());
        if _room.is_none() {
            self.0.refused.fetch_add(1, Ordering::Relaxed);
            return Err(ServiceError::busy(RIVALS).into());
        }
        Ok(Sending {
            answers: self.clone(),
            answer: Arc::new(Answer { text, _room }.into()),
        })
    }

    fn free_room(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let take = |room: &Arc<Semaphore>| {
            room.clone()
                .try_acquire_many_owned(capped(bytes) as u32)
                .ok()
        };
        take(&self.0.room).or_else(|| take(&self.0.spare))
    }

    async fn wait_for_room(&self, bytes: usize) -> Result<OwnedSemaphorePermit> {
        let _waiting = Waiting::new(&self.0.waiting);
        let room = self.0.room.clone().acquire_many_owned(capped(bytes) as u32);
        match timeout(LONGEST_WAIT, room).await {
            Ok(Ok(room)) => Ok(room),
            _ => Err(ServiceError::busy(RIVALS).into()),
        }
    }
}

/// Even the largest answer can get room, and leaves some for others.
fn capped(bytes: usize) -> usize {
    bytes.min(ROOM_BYTES / 4 * 3)
}

impl Sending {
    fn text(&self) -> &[u8] {
        self.answer.get().map_or(&[], |answer| &answer.text[..])
    }

    pub fn into_body(self) -> BoxBody {
        match self.text().len() {
            ..=PIECE_BYTES => BoxBody::new(self.text().to_vec()),
            length => {
                let (sender, body) = pieces();
                actix_web::rt::spawn(async move {
                    if self.send(&sender).await {
                        let _ = sender.send(None).await;
                    }
                });
                BoxBody::new(SizedStream::new(length as u64, body))
            }
        }
    }

    /// Tells whether the reader took it all. A body is not polled while its reader rests, so this
    /// must run in a task of its own.
    pub async fn send(self, sender: &Pieces) -> bool {
        let Shared {
            waiting, refused, ..
        } = &*self.answers.0;
        for piece in self.text().chunks(PIECE_BYTES) {
            let place = loop {
                let refused_before = refused.load(Ordering::Relaxed);
                let is_needed = || {
                    waiting.load(Ordering::Relaxed) > 0
                        || refused.load(Ordering::Relaxed) != refused_before
                };
                match timeout(LONGEST_PAUSE, sender.reserve()).await {
                    Ok(Ok(place)) => break place,
                    Err(_) if !is_needed() => {}
                    _ => return false,
                }
            };
            place.send(Some(Bytes::copy_from_slice(piece)));
        }
        true
    }
}

/// Takes a body's pieces, and then `None` if it is whole.
pub type Pieces = mpsc::Sender<Option<Bytes>>;

/// A body that breaks off if its sender goes before it has said that it is whole.
pub fn pieces() -> (Pieces, impl Stream<Item = io::Result<Bytes>>) {
    let (sender, mut receiver) = mpsc::channel::<Option<Bytes>>(1);
    let body = stream::poll_fn(move |context| {
        receiver.poll_recv(context).map(|piece| match piece {
            Some(piece) => piece.map(Ok),
            None => Some(Err(io::Error::other("the answer is incomplete"))),
        })
    });
    (sender, body)
}

struct Waiting<'a>(&'a AtomicUsize);

impl Waiting<'_> {
    fn new(count: &AtomicUsize) -> Waiting<'_> {
        count.fetch_add(1, Ordering::Relaxed);
        Waiting(count)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
