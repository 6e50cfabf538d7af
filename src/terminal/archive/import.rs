//! `plyboard import`.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use indicatif::ProgressBar;

use super::entries::{Batch, Part, read_ahead};
use super::{Archive, progress_bar};
use crate::client::Client;
use crate::terminal::text::{games, printable};
use crate::terminal::{Error, Starter};

#[derive(Args)]
#[command(after_help = "With no --server or --local, the server is http://127.0.0.1:8080.")]
pub struct Arguments {
    /// PGN, or the NDJSON of an export; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Keep the games out of lists and exports
    #[arg(long)]
    unlisted: bool,

    /// Print each stored game as FILE:LINE: ID
    #[arg(long)]
    print_ids: bool,

    #[command(flatten)]
    archive: Archive,
}

struct Import<'a> {
    client: &'a Client,
    unlisted: bool,
    prints_ids: bool,
    progress: ProgressBar,
    new: u64,
    duplicates: u64,
    rejected: u64,
}

pub fn run(arguments: Arguments, starter: Starter) -> Result<ExitCode, Error> {
    let connection = arguments.archive.connect(starter)?;
    let mut import = Import {
        client: &connection.client,
        unlisted: arguments.unlisted,
        prints_ids: arguments.print_ids,
        progress: progress_bar(arguments.files.iter().map(|path| size(path)).sum()),
        new: 0,
        duplicates: 0,
        rejected: 0,
    };
    let mut all_were_read = true;
    for path in &arguments.files {
        match import.file(path) {
            Ok(()) => {}
            Err(unreadable @ Error::File { .. }) => {
                import.warn(&unreadable.to_string());
                all_were_read = false;
            }
            Err(error) if import.seen() == 0 => return Err(error),
            Err(error) => {
                import.sum_up();
                let advice = "the import stopped part-way, and is safe to run again";
                return Err(Error::Other(format!("{advice}: {error}")));
            }
        }
    }
    import.sum_up();
    Ok(if all_were_read && import.rejected == 0 {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// None for a stream, whose size is not known ahead.
fn size(path: &Path) -> Option<u64> {
    match fs::metadata(path) {
        _ if is_standard_input(path) => None,
        Ok(facts) => facts.is_file().then_some(facts.len()),
        Err(_) => Some(0),
    }
}

impl Import<'_> {
    fn file(&mut self, path: &Path) -> Result<(), Error> {
        let (path, source): (_, Box<dyn Read + Send>) = if is_standard_input(path) {
            (Path::new("stdin"), Box::new(io::stdin()))
        } else {
            (path, Box::new(File::open(path).map_err(Error::at(path))?))
        };
        let seen_before = self.seen();
        for part in read_ahead(self.progress.wrap_read(source)).map_err(Error::at(path))? {
            match part.map_err(Error::at(path))? {
                Part::Games(batch) => self.send(path, &batch)?,
                Part::Unsendable { line, cause } => self.reject(path, line, cause),
            }
        }
        if self.seen() == seen_before {
            let cause = io::Error::other("it holds no game, as PGN or as NDJSON");
            return Err(Error::at(path)(cause));
        }
        Ok(())
    }

    fn send(&mut self, path: &Path, batch: &Batch) -> Result<(), Error> {
        if batch.lines.is_empty() {
            return Ok(());
        }
        let report = self.client.import(&batch.body, self.unlisted)?;
        let miscounted =
            || Error::Other("the server's report does not match the games sent".into());
        if report.imported.len() + report.rejected.len() != batch.lines.len() {
            return Err(miscounted());
        }
        let line_of = |index: u64| {
            let line = batch.lines.get((index as usize).wrapping_sub(1));
            line.copied().ok_or_else(miscounted)
        };
        for game in report.imported {
            self.duplicates += u64::from(game.duplicate);
            self.new += u64::from(!game.duplicate);
            if self.prints_ids {
                let line = line_of(game.index)?;
                self.tell(&format!("{}:{line}: {}", path.display(), game.id));
            }
        }
        for game in report.rejected {
            let ply = game.ply.map(|ply| format!(", ply {ply}"));
            let cause = format!("{} ({}{})", game.detail, game.code, ply.unwrap_or_default());
            self.reject(path, line_of(game.index)?, &cause);
        }
        self.progress.set_message(games(self.seen()));
        Ok(())
    }

    fn seen(&self) -> u64 {
        self.new + self.duplicates + self.rejected
    }

    fn reject(&mut self, path: &Path, line: u64, cause: &str) {
        self.rejected += 1;
        self.warn(&format!("{}:{line}: {cause}", path.display()));
    }

    fn sum_up(&self) {
        self.progress.finish_and_clear();
        self.tell(&format!(
            "Imported {}; {} already stored; {} rejected.",
            games(self.new),
            self.duplicates,
            self.rejected
        ));
    }

    fn tell(&self, text: &str) {
        self.print(io::stdout(), text);
    }

    fn warn(&self, text: &str) {
        self.print(io::stderr(), text);
    }

    /// That nobody reads on is no reason to leave an import half done.
    fn print(&self, mut output: impl Write, text: &str) {
        let print = || drop(writeln!(output, "{}", printable(text)));
        self.progress.suspend(print);
    }
}
