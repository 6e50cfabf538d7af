//! `plyboard import`.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use encoding_rs::Encoding;
use indicatif::ProgressBar;

use super::entries::{Batch, Part, read_ahead};
use super::{Archive, progress_bar};
use crate::client::Client;
use crate::formats::prose::{counted, printable};
use crate::terminal::{Error, Starter};
use crate::wire::Warning;

#[derive(Args)]
#[command(after_help = "With no --server or --local, the server is http://127.0.0.1:8080.")]
pub struct Arguments {
    /// PGN, or the NDJSON of an export, also as .gz, .zst, .bz2 or .zip; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Keep the games out of lists and exports
    #[arg(long)]
    unlisted: bool,

    /// The files' encoding, such as windows-1251 [default: detected for each game]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,

    /// Print each stored game as FILE:LINE: ID
    #[arg(long)]
    print_ids: bool,

    #[command(flatten)]
    archive: Archive,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("there is no such encoding")
}

/// Standard input, which cannot go back to the list at the end of a zip archive.
struct Pipe;

impl Read for Pipe {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(into)
    }
}

impl Seek for Pipe {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::Error::other("a zip archive must be given by its name"))
    }
}

struct Import<'a> {
    client: &'a Client,
    encoding: Option<&'static Encoding>,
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
        encoding: arguments.encoding,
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
        if is_standard_input(path) {
            return self.read(Path::new("stdin"), Pipe);
        }
        self.read(path, File::open(path).map_err(Error::at(path))?)
    }

    fn read(
        &mut self,
        path: &Path,
        source: impl Read + Seek + Send + 'static,
    ) -> Result<(), Error> {
        let (seen_before, mut name) = (self.seen(), path.display().to_string());
        let mut guesses = Vec::new();
        for part in
            read_ahead(self.progress.wrap_read(source), self.encoding).map_err(Error::at(path))?
        {
            match part.map_err(Error::at(path))? {
                Part::Member(member) => name = format!("{}/{member}", path.display()),
                Part::Unsendable { line, cause } => self.reject(&name, line, cause),
                Part::Games(batch) => {
                    let guess = batch
                        .encoding
                        .filter(|guess| batch.is_encoding_guessed && !guesses.contains(guess));
                    if let Some((guess, line)) = guess.zip(batch.lines.first()) {
                        let (encoding, advice) =
                            (guess.name(), "if names look wrong, use --encoding");
                        self.warn(&format!(
                            "{name}:{line}: warning: read as {encoding}; {advice}"
                        ));
                        guesses.push(guess);
                    }
                    self.send(&name, &batch)?;
                }
            }
        }
        if self.seen() == seen_before {
            let cause = io::Error::other("it holds no game, as PGN or as NDJSON");
            return Err(Error::at(path)(cause));
        }
        Ok(())
    }

    fn send(&mut self, file: &str, batch: &Batch) -> Result<(), Error> {
        if batch.lines.is_empty() {
            return Ok(());
        }
        let query = [
            ("unlisted", self.unlisted.then_some("true")),
            ("continues", batch.continues.then_some("true")),
            ("encoding", batch.encoding.map(Encoding::name)),
        ];
        let query = Vec::from_iter(
            query
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        let report = self.client.import(&batch.body, &query)?;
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
            let line = line_of(game.index)?;
            if self.prints_ids {
                self.tell(&format!("{file}:{line}: {}", game.id));
            }
            for Warning { code, detail } in game.warnings {
                self.warn(&format!("{file}:{line}: warning: {detail} ({code})"));
            }
        }
        for mut game in report.rejected {
            // The server counted the lines of the request, and not of the file.
            let line = line_of(game.index)?;
            let why = game
                .detail
                .strip_suffix(&game.place())
                .unwrap_or(&game.detail);
            game.fault_line = line + game.fault_line.saturating_sub(game.line);
            let ply = game
                .ply
                .map(|ply| format!(", ply {ply}"))
                .unwrap_or_default();
            self.reject(
                file,
                line,
                &format!("{why}{} ({}{ply})", game.place(), game.code),
            );
        }
        self.progress.set_message(counted(self.seen(), "game"));
        Ok(())
    }

    fn seen(&self) -> u64 {
        self.new + self.duplicates + self.rejected
    }

    fn reject(&mut self, file: &str, line: u64, cause: &str) {
        self.rejected += 1;
        self.warn(&format!("{file}:{line}: {cause}"));
    }

    fn sum_up(&self) {
        self.progress.finish_and_clear();
        self.tell(&format!(
            "Imported {}; {} already stored; {} rejected.",
            counted(self.new, "game"),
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
