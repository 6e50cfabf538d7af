//! A child process that reads and writes lines. Its own threads do the blocking I/O, so no call here can wait for
//! ever.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::process_group::ProcessGroup;

/// Longer lines are dropped.
const MAX_LINE_BYTES: u64 = 16 * 1024;
const MAX_WAITING_LINES: usize = 64;
const TIME_TO_QUIT: Duration = Duration::from_millis(100);

pub struct Process {
    child: Child,
    /// None once it is closed.
    input: Option<Sender<String>>,
    output: Receiver<String>,
    _group: Option<ProcessGroup>,
}

impl Process {
    pub fn spawn(command: &mut Command) -> io::Result<Process> {
        let group = ProcessGroup::for_child(command);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, commands) = mpsc::channel::<String>();
        let (lines, output) = mpsc::sync_channel(MAX_WAITING_LINES);
        let process = Process {
            child,
            input: Some(input),
            output,
            _group: group,
        };
        let (mut stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        let named = |name: &str| thread::Builder::new().name(name.to_owned());
        named("child-write").spawn(move || {
            commands
                .iter()
                .try_for_each(|line| stdin.write_all(line.as_bytes()))
        })?;
        named("child-read").spawn(move || forward_lines(BufReader::new(stdout), &lines))?;
        Ok(process)
    }

    pub fn send(&self, command: &str) {
        // A child that has stopped listening shows itself when its answer is awaited.
        if let Some(input) = &self.input {
            let _ = input.send(format!("{command}\n"));
        }
    }

    pub fn receive(&self, deadline: Instant) -> Result<String, RecvTimeoutError> {
        // Checked first, or a child that never stops talking would never be late.
        let left = deadline.checked_duration_since(Instant::now());
        self.output
            .recv_timeout(left.ok_or(RecvTimeoutError::Timeout)?)
    }

    /// A line that it has printed already.
    pub fn unread(&self) -> Option<String> {
        self.output.try_recv().ok()
    }

    /// Its standard error, if that is piped.
    pub fn take_errors(&mut self) -> Option<ChildStderr> {
        self.child.stderr.take()
    }

    /// Closes its input, and waits up to `limit` for its output to end.
    pub fn close(&mut self, limit: Duration) {
        self.input = None;
        let deadline = Instant::now() + limit;
        while self.receive(deadline).is_ok() {}
    }

    /// How it ended, once its output has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        let deadline = Instant::now() + TIME_TO_QUIT;
        while self.is_running() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        self.child.try_wait().ok()?
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.close(TIME_TO_QUIT);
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
