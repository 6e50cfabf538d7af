//! `plyboard export`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;

use super::filters::Filters;
use super::{Archive, progress_bar, tokens};
use crate::domain::game::ImportId;
use crate::formats::prose::{counted, printable};
use crate::terminal::{Error, Starter};

/// A longer line is passed on in parts.
const PART_BYTES: u64 = 1 << 20;

#[derive(Args)]
#[command(after_help = "With no --server or --local, the server is http://127.0.0.1:8080.")]
pub struct Arguments {
    /// The file format. PGN can hold only chess games [default: pgn if FILE ends in .pgn, and otherwise
    /// ndjson]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Include each game's finished review
    #[arg(long)]
    review: bool,

    /// Sort by the day of play: played_on has the earliest first, and -played_on the latest [default: the
    /// order in which they were stored]
    #[arg(long, value_name = "ORDER", allow_hyphen_values = true)]
    sort: Option<String>,

    #[command(flatten)]
    filters: Filters,

    #[command(flatten)]
    archive: Archive,
}

#[derive(Clone, Copy, ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Format {
    Ndjson,
    Pgn,
}

impl Format {
    fn of_file(path: Option<&Path>) -> Format {
        match path.and_then(Path::extension) {
            Some(ending) if ending.eq_ignore_ascii_case("pgn") => Format::Pgn,
            _ => Format::Ndjson,
        }
    }

    fn game_opening(self) -> &'static [u8] {
        match self {
            Format::Ndjson => b"{",
            Format::Pgn => b"[Event ",
        }
    }

    /// An ending that any reader of the format stumbles on.
    fn broken_ending(self) -> &'static [u8] {
        match self {
            Format::Ndjson => b"\nThis export is incomplete.\n",
            Format::Pgn => b"\n\n[Event \"Incomplete export\"]\n\n{ This export is incomplete.\n",
        }
    }
}

pub fn run(arguments: Arguments, starter: Starter) -> Result<ExitCode, Error> {
    let output = arguments.output.filter(|path| path.as_os_str() != "-");
    let format = (arguments.format).unwrap_or_else(|| Format::of_file(output.as_deref()));
    let mut query = arguments.filters.query();
    query.extend(arguments.sort.as_deref().map(|order| ("sort", order)));
    query.push(("format", format.into()));
    query.extend(arguments.review.then_some(("review", "true")));
    let (target, connection) = arguments.archive.connect(starter)?;
    let import = arguments.filters.import.as_deref();
    let token = import.and_then(|id| tokens::find(&target, &connection.client, id).ok()?);
    let client = &connection.client;
    // The API key would leave out the unlisted games of the user's own import or account.
    let bearer = match (
        import.filter(|id| ImportId::parse(id).is_some()),
        client.login(),
    ) {
        (Some(id), _) => client.import_bearer(id, token.as_deref()).ok().flatten(),
        (None, Some(login)) if arguments.filters.is_of(&login.name) => Some(login.token.as_str()),
        _ => None,
    };
    let export = client.export(&query, bearer.filter(|&own| Some(own) != client.key()))?;
    let download = Download {
        stream: export.stream,
        format,
        to_terminal: output.is_none() && io::stdout().is_terminal(),
    };
    let count = match &output {
        Some(path) => download.save(path)?,
        None => download.copy_to(io::stdout().lock())?,
    };
    writeln!(io::stderr(), "Exported {}.", counted(count, "game"))?;
    if export.lacks_unlisted {
        writeln!(
            io::stderr(),
            "Any unlisted games were left out. To get them, name them with --ids, or give the server's admin key as --key if it has one."
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

struct Download<R> {
    stream: R,
    format: Format,
    to_terminal: bool,
}

impl<R: Read> Download<R> {
    /// The file gets its name only once it is whole, so an earlier export outlives a failed one.
    fn save(self, path: &Path) -> Result<u64, Error> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|facts| !facts.is_file()) {
            return self.copy_to(File::create(path).map_err(Error::at(path))?);
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let draft = path.with_added_extension("incomplete");
        let file = File::create(&draft).map_err(Error::at(&path))?;
        if let Some(facts) = existing {
            (file.set_permissions(facts.permissions())).map_err(Error::at(&draft))?;
        }
        let count = self.copy_to(&file).map_err(|error| {
            Error::Other(format!("{error}; what came is in {}", draft.display()))
        })?;
        (file.sync_all())
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(Error::at(&path))?;
        Ok(count)
    }

    /// Gives the number of games.
    fn copy_to(self, output: impl Write) -> Result<u64, Error> {
        let progress = if self.to_terminal {
            ProgressBar::hidden()
        } else {
            progress_bar(None)
        };
        let mut stream = BufReader::with_capacity(64 << 10, progress.wrap_read(self.stream));
        let mut output = BufWriter::with_capacity(64 << 10, output);
        let (mut count, mut part, mut opens_a_line) = (0, Vec::new(), true);
        loop {
            part.clear();
            match (&mut stream).take(PART_BYTES).read_until(b'\n', &mut part) {
                Ok(0) => return Ok(output.flush().map(|()| count)?),
                Ok(_) => {}
                Err(cause) => {
                    output.write_all(self.format.broken_ending())?;
                    output.flush()?;
                    return Err(Error::Other(format!("the export is incomplete: {cause}")));
                }
            }
            if opens_a_line && part.starts_with(self.format.game_opening()) {
                count += 1;
                if count % 500 == 1 {
                    progress.set_message(counted(count, "game"));
                }
            }
            opens_a_line = part.ends_with(b"\n");
            if self.to_terminal {
                let text = printable(String::from_utf8_lossy(&part).trim_end_matches('\n'));
                part = (text + if opens_a_line { "\n" } else { "" }).into();
            }
            output.write_all(&part)?;
        }
    }
}
