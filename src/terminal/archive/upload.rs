//! Sends files of games to a server as one import, and prints what became of each game.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use indicatif::ProgressBar;

use super::batches::{Batch, Part, read_ahead};
use super::{progress_bar, tokens};
use crate::client::Client;
use crate::formats::prose::{counted, printable};
use crate::terminal::Error;
use crate::terminal::target::Target;
use crate::wire::{Omitted, PassedOver, Warning};

/// The most that a server takes as an import's name.
const NAME_CHARS: usize = 200;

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

#[derive(Default)]
pub struct Options {
    pub encoding: Option<&'static Encoding>,
    /// The query parameters that are set to `true`.
    pub switches: Vec<&'static str>,
    /// The import to add to. Without one, an import is made just before the first game is sent.
    pub id: Option<String>,
    /// The token or key that may change that import.
    pub bearer: Option<String>,
    pub prints_ids: bool,
    pub collects_ids: bool,
}

pub struct Upload<'a> {
    client: &'a Client,
    target: &'a Target,
    options: Options,
    name: String,
    /// Whether this run made the import.
    is_new: bool,
    /// Whether games were sent that the server has not reported on.
    is_unanswered: bool,
    /// The ids of the games so far, if they are collected.
    pub ids: Vec<String>,
    progress: ProgressBar,
    new: u64,
    duplicates: u64,
    /// How many of the duplicates replaced a stored game.
    replaced: u64,
    rejected: u64,
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The files' names, without the folders, which are nobody else's business.
pub fn name_of(files: &[PathBuf]) -> String {
    let names = files.iter().map(|path| match path.file_name() {
        Some(name) if !is_standard_input(path) => printable(&name.to_string_lossy()),
        _ => "stdin".into(),
    });
    let names = Vec::from_iter(names).join(", ");
    names.chars().take(NAME_CHARS).collect()
}

/// None for a stream, whose size is not known ahead.
fn size(path: &Path) -> Option<u64> {
    match fs::metadata(path) {
        _ if is_standard_input(path) => None,
        Ok(facts) => facts.is_file().then_some(facts.len()),
        Err(_) => Some(0),
    }
}

impl<'a> Upload<'a> {
    pub fn new(
        target: &'a Target,
        client: &'a Client,
        files: &[PathBuf],
        options: Options,
    ) -> Upload<'a> {
        Upload {
            client,
            target,
            options,
            name: name_of(files),
            is_new: false,
            is_unanswered: false,
            ids: Vec::new(),
            progress: progress_bar(files.iter().map(|path| size(path)).sum()),
            new: 0,
            duplicates: 0,
            replaced: 0,
            rejected: 0,
        }
    }

    /// Tells whether every game in every file is now stored.
    pub fn files(&mut self, files: &[PathBuf]) -> Result<bool, Error> {
        let mut all_were_read = true;
        for path in files {
            match self.file(path) {
                Ok(()) => {}
                Err(unreadable @ Error::File { .. }) => {
                    self.warn(&unreadable.to_string());
                    all_were_read = false;
                }
                Err(error) if self.seen() == 0 && !self.is_unanswered => {
                    self.discard_if_empty();
                    return Err(error);
                }
                Err(error) => {
                    self.sum_up();
                    let advice = "the import stopped part-way, and is safe to run again";
                    return Err(Error::Other(format!("{advice}: {error}")));
                }
            }
        }
        self.sum_up();
        self.discard_if_empty();
        Ok(all_were_read && self.rejected == 0)
    }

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
        for part in read_ahead(self.progress.wrap_read(source), self.options.encoding)
            .map_err(Error::at(path))?
        {
            match part.map_err(Error::at(path))? {
                Part::Member(member) => name = format!("{}/{member}", path.display()),
                Part::Unsendable { line, cause } => self.reject(&name, line, cause),
                Part::PassedOver(file) => {
                    let detail = PassedOver::from(file).detail;
                    self.warn(&format!("{}: warning: {detail}", path.display()));
                }
                Part::EncodingGuess { line, sentence } => self.warn(&format!(
                    "{name}:{line}: warning: {sentence} If that is wrong, undo the import and give --encoding. (encoding_guessed)"
                )),
                Part::Games(batch) => self.send(&name, &batch)?,
            }
        }
        if self.seen() == seen_before {
            let cause = io::Error::other("it holds no game, as PGN or as NDJSON");
            return Err(Error::at(path)(cause));
        }
        Ok(())
    }

    /// Makes the import and keeps its token, so that it can be undone whatever becomes of this run.
    fn start(&mut self) -> Result<(), Error> {
        let import = self.client.start_import(self.name.clone())?;
        self.options.bearer = match (self.client.login(), import.token) {
            (Some(login), _) => Some(login.token.clone()),
            (None, Some(token)) => {
                if let Err(error) = tokens::keep(self.target, self.client, &import.id, &token) {
                    let undo = format!("--undo {} --key {token}", import.id);
                    self.warn(&format!(
                        "warning: {error}; to undo this import, give {undo}"
                    ));
                }
                Some(token)
            }
            (None, None) => None,
        };
        (self.options.id, self.is_new) = (Some(import.id), true);
        Ok(())
    }

    /// An import that came to nothing would only clutter the list, so a failure here is not reported.
    /// One with only duplicates stays: it keeps those games from their first importer's undo.
    fn discard_if_empty(&self) {
        let (client, bearer) = (self.client, self.options.bearer.as_deref());
        if let Some(id) = self
            .options
            .id
            .as_deref()
            .filter(|_| self.is_new && self.new + self.duplicates == 0)
            && client
                .read_import(id, bearer)
                .is_ok_and(|import| import.games == 0)
            && client.undo_import(id, bearer).is_ok()
        {
            drop(tokens::forget(self.target, id));
        }
    }

    fn send(&mut self, file: &str, batch: &Batch) -> Result<(), Error> {
        if batch.lines.is_empty() {
            return Ok(());
        }
        if self.options.id.is_none() {
            self.start()?;
        }
        let query = [
            ("import", self.options.id.as_deref()),
            ("continues", batch.continues.then_some("true")),
        ];
        let mut query = Vec::from_iter(
            query
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        query.extend(self.options.switches.iter().map(|&name| (name, "true")));
        let send = |bearer| self.client.import(&batch.body, &query, bearer);
        // The key is tried first, since the admin key may replace more games than this import's owner may.
        let answer = match self
            .client
            .key()
            .filter(|_| self.options.switches.contains(&"replace"))
        {
            Some(key) => send(Some(key)).or_else(|_| send(self.options.bearer.as_deref())),
            None => send(self.options.bearer.as_deref()),
        };
        self.is_unanswered = (answer.as_ref())
            .is_err_and(|error| error.problem().is_none_or(|problem| problem.status >= 500));
        let report = answer?;
        let miscounted =
            || Error::Other("the server's report does not match the games sent".into());
        let omitted = report.omitted.imported + report.omitted.rejected;
        if report.imported.len() + report.rejected.len() + omitted as usize != batch.lines.len() {
            return Err(miscounted());
        }
        let line_of = |index: u64| {
            let line = batch.lines.get((index as usize).wrapping_sub(1));
            line.copied().ok_or_else(miscounted)
        };
        for game in report.imported {
            self.duplicates += u64::from(game.duplicate);
            self.replaced += u64::from(game.replaced);
            self.new += u64::from(!game.duplicate);
            let line = line_of(game.index)?;
            if self.options.collects_ids {
                self.ids.push(game.id.to_string());
            }
            if self.options.prints_ids {
                let mark = match (game.replaced, game.duplicate) {
                    (true, _) => " (replaced)",
                    (_, true) => " (duplicate)",
                    _ => "",
                };
                self.tell(&format!("{file}:{line}: {}{mark}", game.id));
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
                .strip_suffix(&game.location())
                .unwrap_or(&game.detail);
            game.fault_line = line + game.fault_line.saturating_sub(game.line);
            let ply = game
                .ply
                .map(|ply| format!(", ply {ply}"))
                .unwrap_or_default();
            let mut location = game.location();
            // The message begins with that line already.
            if location == format!(" (line {line})") {
                location.clear();
            }
            self.reject(file, line, &format!("{why}{location} ({}{ply})", game.code));
        }
        self.count_omitted(file, &report.omitted);
        self.progress.set_message(counted(self.seen(), "game"));
        Ok(())
    }

    fn count_omitted(&mut self, file: &str, omitted: &Omitted) {
        self.new += omitted.imported.saturating_sub(omitted.duplicates);
        self.duplicates += omitted.duplicates;
        self.rejected += omitted.rejected;
        if omitted.imported + omitted.rejected > 0 {
            let games = counted(omitted.imported + omitted.rejected, "more game");
            self.warn(&format!(
                "{file}: warning: the server's report had no room to list {games}"
            ));
        }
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
        if self.replaced > 0 {
            self.tell(&format!(
                "{} took the changes.",
                counted(self.replaced, "stored game")
            ));
        }
        if let Some(id) = self
            .options
            .id
            .as_ref()
            .filter(|_| self.new > 0 || self.is_unanswered)
        {
            let server = self.client.server().map(|url| format!(" --server {url}"));
            let (server, flags) = (server.unwrap_or_default(), self.target.flags());
            self.warn(&format!(
                "To undo this import: plyboard import --undo {id}{server}{flags}"
            ));
        }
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
