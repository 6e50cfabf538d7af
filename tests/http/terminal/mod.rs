//! `plyboard play`, `import` and `export`, run as a user runs them.

mod archive;
mod backup;
mod bot;
mod bot_processes;
mod copy;
mod faults;
mod installing;
mod local;
mod logout;
mod members;
mod messages;
mod online;
mod plain;
mod review;
mod screen;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use tempfile::{NamedTempFile, TempDir};

use crate::harness::{binary, eventually};

/// Someone with a working folder and a data folder of their own.
struct User(TempDir);

/// A run of the program, killed on drop.
struct Run {
    child: Child,
    out: NamedTempFile,
    err: NamedTempFile,
}

#[derive(Debug)]
struct Ended {
    code: Option<i32>,
    out: String,
    err: String,
}

impl User {
    fn new() -> User {
        User(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Arguments are split at spaces, and then `~` stands for a space.
    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = binary(self.0.path());
        command.args(arguments.split(' ').map(|word| word.replace('~', " ")));
        command.env("PLYBOARD_DATA_DIR", self.path("data"));
        command
    }

    fn start(&self, arguments: &str) -> Run {
        Run::new(self.command(arguments))
    }

    #[track_caller]
    fn run(&self, arguments: &str, input: &str) -> Ended {
        let mut run = self.start(arguments);
        run.send(input);
        run.end()
    }

    /// Asserts that the program fails with one line and nothing else, and gives the line.
    #[track_caller]
    fn is_refused(&self, arguments: &str) -> String {
        let Ended { code, out, err } = self.run(arguments, "");
        assert_eq!(
            (code, &*out, err.lines().count()),
            (Some(1), "", 1),
            "{err}"
        );
        err
    }
}

impl Run {
    fn new(mut command: std::process::Command) -> Run {
        let [out, err] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let sink = |file: &NamedTempFile| File::create(file.path()).unwrap();
        command.stdin(Stdio::piped());
        let child = command.stdout(sink(&out)).stderr(sink(&err)).spawn();
        Run {
            child: child.unwrap(),
            out,
            err,
        }
    }

    fn send(&mut self, input: impl AsRef<[u8]>) {
        // It may have ended without reading, which the test then sees.
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(input.as_ref()).ok();
    }

    fn output(&self) -> String {
        fs::read_to_string(self.out.path()).unwrap()
    }

    #[track_caller]
    fn shows(&self, text: &str) -> String {
        eventually(text, || {
            Some(self.output()).filter(|out| out.contains(text))
        })
    }

    /// Closes its input and waits.
    #[track_caller]
    fn end(mut self) -> Ended {
        drop(self.child.stdin.take());
        self.ends_by_itself()
    }

    #[track_caller]
    fn ends_by_itself(mut self) -> Ended {
        let status = eventually("the program to end", || self.child.try_wait().unwrap());
        Ended {
            code: status.code(),
            out: self.output(),
            err: fs::read_to_string(self.err.path()).unwrap(),
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            let err = fs::read_to_string(self.err.path()).unwrap_or_default();
            eprintln!("the program said:\n{}\n{err}", self.output());
        }
    }
}

impl Ended {
    /// Asserts success, and that these were printed in this order.
    #[track_caller]
    fn said(&self, texts: &[&str]) -> &Ended {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        assert_in_order(&self.out, texts);
        self
    }

    /// The id or link in the parting advice.
    fn game(&self) -> &str {
        self.out.split_whitespace().last().unwrap()
    }
}

#[track_caller]
fn assert_in_order(whole: &str, texts: &[&str]) {
    let mut rest = whole;
    for text in texts {
        match rest.split_once(text) {
            Some((_, after)) => rest = after,
            None => panic!("{text:?} is missing or out of order in:\n{whole}"),
        }
    }
}

#[track_caller]
fn assert_harmless(text: &str) {
    let is_obeyed = |letter: char| (letter.is_control() && letter != '\n') || letter == '\u{202e}';
    assert!(!text.contains(is_obeyed), "{text:?}");
}

fn lines(words: &str) -> String {
    words.replace(' ', "\n").replace('~', " ") + "\n"
}
