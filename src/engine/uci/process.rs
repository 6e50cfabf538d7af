//! A child process spoken to in lines. Threads do the blocking, so no call here waits unbounded.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

/// Longer lines are dropped.
const MAX_LINE_BYTES: u64 = 16 * 1024;
const MAX_WAITING_LINES: usize = 64;
const TIME_TO_QUIT: Duration = Duration::from_millis(100);

pub struct Process {
    child: Child,
    input: Sender<String>,
    output: Receiver<String>,
}

impl Process {
    pub fn spawn(path: &Path) -> io::Result<Process> {
        let mut child = Command::new(path)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, commands) = mpsc::channel::<String>();
        let (lines, output) = mpsc::sync_channel(MAX_WAITING_LINES);
        let process = Process {
            child,
            input,
            output,
        };
        let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let named = |name: &str| thread::Builder::new().name(name.to_owned());
        named("uci-write").spawn(move || {
            commands
                .iter()
                .try_for_each(|line| stdin.write_all(line.as_bytes()))
        })?;
        named("uci-read").spawn(move || forward_lines(BufReader::new(stdout), &lines))?;
        Ok(process)
    }

    pub fn send(&self, command: &str) {
        // A child that has stopped listening shows itself when its answer is awaited.
        let _ = self.input.send(format!("{command}\n"));
    }

    pub fn receive(&self, deadline: Instant) -> Result<String, RecvTimeoutError> {
        // Checked first, or a child that never stops talking would never be late.
        let left = deadline.checked_duration_since(Instant::now());
        self.output
            .recv_timeout(left.ok_or(RecvTimeoutError::Timeout)?)
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Asking first also reaches an engine behind a wrapper script, which a kill would miss.
        self.send("quit");
        let deadline = Instant::now() + TIME_TO_QUIT;
        while self.receive(deadline).is_ok() {}
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}

/// Ends when the child's output does, or when nobody is listening.
fn forward_lines(mut output: impl BufRead, lines: &SyncSender<String>) -> Option<()> {
    let mut is_overlong = false;
    loop {
        let mut bytes = Vec::new();
        output
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut bytes)
            .ok()?;
        let is_complete = *bytes.last()? == b'\n';
        if is_overlong || !is_complete {
            bytes.clear();
        }
        is_overlong = !is_complete;
        lines
            .send(String::from_utf8_lossy(&bytes).into_owned())
            .ok()?;
    }
}
