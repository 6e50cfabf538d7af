//! Large answers, within a limit on the memory that they take together.

use std::collections::HashMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use actix_web::body::{BoxBody, SizedStream};
use actix_web::web::Bytes;
use futures_util::{Stream, stream};
use parking_lot::Mutex;
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;

use super::Result;
use crate::service::ServiceError;

const ROOM_BYTES: usize = 128 << 20;
/// An answer this small never waits for room.
const SMALL_BYTES: usize = 128 << 10;
/// Writing an answer takes this many times its size: the rows, the game, its wire shape and the text.
const WRITING_FACTOR: usize = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// The HTTP layer copies what it is given, so it is given this much at a time.
const PIECE_BYTES: usize = 64 << 10;
/// While others wait for room, a reader who takes no piece in this time is cut off.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const RIVALS: &str = "other large answers";

#[derive(Clone)]
pub struct Answers(Arc<Shared>);

struct Shared {
    room: Arc<Semaphore>,
    waiting: AtomicUsize,
    /// The answers that are being written or sent, by what they are of.
    in_use: Mutex<HashMap<String, Weak<OnceCell<Answer>>>>,
}

struct Answer {
    text: Vec<u8>,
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
            waiting: AtomicUsize::new(0),
            in_use: Mutex::default(),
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
            Some(name) if bytes > SMALL_BYTES => self.shared(name),
            _ => Arc::default(),
        };
        let written = answer.get_or_try_init(|| async {
            let mut room = self.room_for(bytes).await?;
            let mut text = write.await?;
            text.shrink_to_fit();
            if let Some(room) = &mut room {
                drop(room.split(room.num_permits().saturating_sub(text.len())));
            }
            Result::Ok(Answer { text, _room: room })
        });
        written.await?;
        Ok(Sending {
            answers: self.clone(),
            answer,
        })
    }

    /// For an answer whose size is not known ahead. It cannot wait, since it takes its memory already.
    pub fn keep(&self, text: Vec<u8>) -> Result<Sending> {
        let room = (text.len() > SMALL_BYTES).then(|| {
            self.0
                .room
                .clone()
                .try_acquire_many_owned(text.len() as u32)
        });
        let _room = room.transpose().map_err(|_| ServiceError::busy(RIVALS))?;
        Ok(Sending {
            answers: self.clone(),
            answer: Arc::new(Answer { text, _room }.into()),
        })
    }

    fn shared(&self, name: String) -> Arc<OnceCell<Answer>> {
        let mut in_use = self.0.in_use.lock();
        in_use
            .get(&name)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| {
                let answer = Arc::default();
                in_use.retain(|_, answer| answer.strong_count() > 0);
                in_use.insert(name, Arc::downgrade(&answer));
                answer
            })
    }

    async fn room_for(&self, bytes: usize) -> Result<Option<OwnedSemaphorePermit>> {
        if bytes <= SMALL_BYTES {
            return Ok(None);
        }
        let needed = bytes.saturating_mul(WRITING_FACTOR).min(ROOM_BYTES / 4 * 3);
        let _waiting = Waiting::new(&self.0.waiting);
        let room = self.0.room.clone().acquire_many_owned(needed as u32);
        match timeout(LONGEST_WAIT, room).await {
            Ok(Ok(room)) => Ok(Some(room)),
            _ => Err(ServiceError::busy(RIVALS).into()),
        }
    }
}

impl Sending {
    fn text(&self) -> &[u8] {
        self.answer.get().map_or(&[], |answer| &answer.text)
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
        for piece in self.text().chunks(PIECE_BYTES) {
            let place = loop {
                match timeout(LONGEST_PAUSE, sender.reserve()).await {
                    Ok(Ok(place)) => break place,
                    Err(_) if self.answers.0.waiting.load(Ordering::Relaxed) == 0 => {}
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
