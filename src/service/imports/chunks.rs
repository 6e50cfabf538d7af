//! Splits a file's games into chunks. The whole file is checked before any game is stored, without holding all of
//! it in memory.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use crate::service::Result;

const GAMES_PER_CHUNK: usize = 64;
pub const BYTES_PER_CHUNK: usize = 192 * 1024;
/// The check keeps about this much of what it cuts. The rest of a larger file is cut again.
const KEPT_BYTES: usize = 16 << 20;

pub struct Chunks<Text, Cut> {
    /// Ends with None if the file has more chunks than were kept.
    kept: Receiver<Option<Vec<Text>>>,
    cut: Arc<Cut>,
}

/// The check of the whole file, to be run on one thread, and its chunks, to be taken on another.
pub fn of<Text, Summary, Cut>(cut: Cut) -> (impl FnOnce() -> Result<Summary>, Chunks<Text, Cut>)
where
    Text: AsRef<str>,
    Cut: Fn(&mut dyn FnMut(Text) -> bool) -> Result<Summary>,
{
    let ((sender, kept), cut) = (mpsc::channel(), Arc::new(cut));
    let chunks = Chunks {
        kept,
        cut: cut.clone(),
    };
    let check = move || {
        let (mut room, mut is_all_kept) = (KEPT_BYTES, true);
        let summary = in_chunks(&*cut, |chunk| {
            is_all_kept = room > 0;
            room = room.saturating_sub(bytes(&chunk));
            !is_all_kept || sender.send(Some(chunk)).is_ok()
        })?;
        if !is_all_kept {
            // If nobody listens, the import has been given up.
            let _ = sender.send(None);
        }
        Ok(summary)
    };
    (check, chunks)
}

impl<Text, Summary, Cut> Chunks<Text, Cut>
where
    Text: AsRef<str>,
    Cut: Fn(&mut dyn FnMut(Text) -> bool) -> Result<Summary>,
{
    /// Hands over each chunk in order, for as long as `take` wants more.
    pub fn each(self, mut take: impl FnMut(Vec<Text>) -> bool) -> Result<()> {
        for (taken, chunk) in self.kept.into_iter().enumerate() {
            let Some(chunk) = chunk else {
                let mut seen = 0;
                let rest = in_chunks(&*self.cut, |chunk| {
                    seen += 1;
                    seen <= taken || take(chunk)
                });
                return rest.map(drop);
            };
            if !take(chunk) {
                break;
            }
        }
        Ok(())
    }
}

/// The memory that a chunk takes.
pub fn bytes<Text: AsRef<str>>(chunk: &[Text]) -> usize {
    size_of_val(chunk) + chunk.iter().map(|text| text.as_ref().len()).sum::<usize>()
}

fn in_chunks<Text: AsRef<str>, Summary>(
    cut: impl Fn(&mut dyn FnMut(Text) -> bool) -> Result<Summary>,
    mut send: impl FnMut(Vec<Text>) -> bool,
) -> Result<Summary> {
    let (mut chunk, mut bytes) = (Vec::new(), 0);
    let summary = cut(&mut |text| {
        if chunk.len() == GAMES_PER_CHUNK || bytes >= BYTES_PER_CHUNK {
            if !send(std::mem::take(&mut chunk)) {
                return false;
            }
            bytes = 0;
        }
        bytes += text.as_ref().len();
        chunk.push(text);
        true
    })?;
    send(chunk);
    Ok(summary)
}
