//! Logs go to standard error through a bounded buffer, so that a slow reader cannot stall a move.
//!
//! Not tracing-appender: it wakes a thread for every line, which costs about 15 µs more a request,
//! and it does not say in the log that lines were dropped.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use parking_lot::Mutex;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const FLUSH_EVERY: Duration = Duration::from_millis(20);
const LAST_FLUSH_TIMEOUT: Duration = Duration::from_millis(250);
/// Lines that would take the buffer past this are dropped, and counted.
const MAX_BUFFERED_BYTES: usize = 2 << 20;

static BUFFER: Mutex<(Vec<u8>, usize)> = Mutex::new((Vec::new(), 0));

struct Buffered;

impl Write for Buffered {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let (lines, dropped) = &mut *BUFFER.lock();
        if lines.len() + line.len() <= MAX_BUFFERED_BYTES {
            lines.extend_from_slice(line);
        } else {
            *dropped += 1;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start(level: LevelFilter, as_json: bool) {
    // Other crates stay quiet: the database driver would log parts of its URL.
    let ours = Targets::new().with_target("plyboard", level);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(|| Buffered)
        .with_target(false);
    let colours = io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let lines = if as_json {
        lines.json().flatten_event(true).boxed()
    } else {
        lines.with_ansi(colours).boxed()
    };
    let subscriber = tracing_subscriber::registry().with(ours).with(lines);
    if subscriber.try_init().is_ok() {
        std::thread::spawn(|| {
            loop {
                std::thread::sleep(FLUSH_EVERY);
                flush();
            }
        });
    }
}

/// Writes out what is left, unless standard error is stuck.
pub fn finish() {
    let (done, flushed) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        flush();
        done.send(())
    });
    let _ = flushed.recv_timeout(LAST_FLUSH_TIMEOUT);
}

fn flush() {
    let mut stderr = io::stderr().lock();
    let (lines, dropped) = std::mem::take(&mut *BUFFER.lock());
    // There is nowhere left to report that the log cannot be written.
    let _ = stderr.write_all(&lines);
    if dropped > 0 {
        tracing::warn!(
            dropped,
            "log lines were dropped because standard error is read too slowly"
        );
    }
}
