//! Sends an export page by page, and breaks off if it is not whole.

use std::io;
use std::time::Duration;

use actix_web::web::Bytes;
use futures_util::Stream;

use super::Result;
use super::answers::{self, Answers, Pieces, Sending};
use crate::domain::excerpt;
use crate::service::{Export, ExportPage, Writer};

pub const PGN: &str = "application/x-chess-pgn; charset=utf-8";
pub const NDJSON: &str = "application/x-ndjson";
const DAMAGED_GAMES_NAMED: usize = 100;

/// Writes a last entry that no reader will take for a game, for a client that ignores the broken connection.
pub type Warning = fn(&str) -> String;

pub fn pgn_warning(detail: &str) -> String {
    format!("[Event \"Incomplete export\"]\n\n{{ {detail}\n")
}

pub async fn start(
    export: Export,
    answers: Answers,
    writer: Writer,
    warning: Warning,
) -> Result<impl Stream<Item = io::Result<Bytes>>> {
    let mut download = Download {
        export,
        answers,
        writer,
        warning,
        damaged: Vec::new(),
        is_done: false,
    };
    // Until the first page is read, a failure can still be a proper problem.
    let first = download.next_page().await?;
    let (sender, body) = answers::pieces();
    actix_web::rt::spawn(async move {
        tokio::select! {
            () = download.send(first, &sender) => {}
            () = sender.closed() => {}
        }
    });
    Ok(body)
}

struct Download {
    export: Export,
    answers: Answers,
    writer: Writer,
    warning: Warning,
    damaged: Vec<String>,
    is_done: bool,
}

impl Download {
    async fn next_page(&mut self) -> Result<Option<Sending>> {
        if self.is_done {
            return Ok(None);
        }
        let Some(bytes) = self.export.next_size().await? else {
            return Ok(None);
        };
        let page = self.answers.write(None, bytes, async {
            let ExportPage {
                text,
                damaged,
                is_last,
            } = self.export.next_page(self.writer.clone()).await?;
            self.is_done = is_last;
            self.damaged.extend(damaged.iter().map(|id| excerpt(id)));
            self.damaged.truncate(DAMAGED_GAMES_NAMED);
            Ok(text.into_bytes())
        });
        page.await.map(Some)
    }

    async fn send(mut self, first: Option<Sending>, sender: &Pieces) {
        let mut next: Result<_> = Ok(first);
        let missing = loop {
            match next {
                Ok(Some(page)) => {
                    if !page.send(sender).await {
                        return;
                    }
                }
                Ok(None) if self.damaged.is_empty() => return drop(sender.send(None).await),
                Ok(None) => {
                    let ids = self.damaged.join(", ");
                    break format!(
                        "It has every game but those that are damaged in the database: {ids}."
                    );
                }
                Err(error) => {
                    tracing::error!(%error, "an export failed");
                    break error.public_detail().into();
                }
            }
            next = self.next_page().await;
        };
        let _ = sender
            .send(Some(
                (self.warning)(&format!("This export is incomplete. {missing}")).into(),
            ))
            .await;
        let _ = sender.reserve().await;
        // Breaking off drops what is still buffered, so the warning is given time to leave.
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}
