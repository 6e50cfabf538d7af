//! `plyboard export`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;

use super::{Archive, progress_bar, tokens};
use crate::domain::account::AccountName;
use crate::domain::game::ImportId;
use crate::domain::listed;
use crate::domain::rules::Kind;
use crate::formats::prose::{counted, printable};
use crate::terminal::kinds::{kind_names, side_names};
use crate::terminal::{Error, Starter};

/// A longer line is passed on in parts.
const PART_BYTES: u64 = 1 << 20;

#[derive(Args)]
#[command(after_help = "With no --server or --local, the server is http://127.0.0.1:8080.")]
pub struct Arguments {
    /// PGN holds chess games only [default: pgn if FILE ends in .pgn, else ndjson]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,

    /// Write here, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Add each game's finished review
    #[arg(long)]
    review: bool,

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

// The server checks the values, so that a later one's new kinds and reasons pass.
#[derive(Args)]
#[command(next_help_heading = "Filters")]
struct Filters {
    #[arg(long, help = listed(kind_names(), "or"))]
    kind: Option<String>,
    /// waiting, active or finished
    #[arg(long)]
    status: Option<String>,
    /// win, draw or none
    #[arg(long)]
    result: Option<String>,
    #[arg(long, value_name = "SIDE", help = listed(side_names(Kind::ALL.into_iter().rev()), "or"))]
    winner: Option<String>,
    /// How the game ended, such as checkmate
    #[arg(long)]
    reason: Option<String>,
    /// Ids with commas between; finds unlisted games too
    #[arg(long)]
    ids: Option<String>,
    /// May be repeated, and all must match
    #[arg(long, value_name = "NAME:VALUE")]
    tag: Vec<String>,
    /// The first day of play, such as 2026-03-01
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The last day of play
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// A whole name, in any letter case
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Any part of a name
    #[arg(long, value_name = "TEXT")]
    player_contains: Option<String>,
    /// The side that the player had
    #[arg(long, value_name = "SIDE")]
    player_side: Option<String>,
    /// win, loss or draw, for the player
    #[arg(long, value_name = "RESULT")]
    player_result: Option<String>,
    /// Words of a name, in any order and whatever their accents
    #[arg(long, value_name = "WORDS")]
    player_like: Option<String>,
    /// Words of the name of the player's opponent
    #[arg(long, value_name = "WORDS")]
    opponent: Option<String>,
    /// Words of the Event tag
    #[arg(long, value_name = "WORDS")]
    event: Option<String>,
    /// An opening's code such as B90, or a range such as B20-B99
    #[arg(long, value_name = "CODE")]
    eco: Option<String>,
    /// Words of an opening's name
    #[arg(long, value_name = "WORDS")]
    opening: Option<String>,
    /// A whole family of openings, such as "Indian Defense"
    #[arg(long, value_name = "NAME")]
    family: Option<String>,
    /// With --kind: games that reach this position
    #[arg(long, value_name = "POSITION")]
    position: Option<String>,
    /// For both players
    #[arg(long, value_name = "RATING")]
    min_rating: Option<String>,
    /// For both players
    #[arg(long, value_name = "RATING")]
    max_rating: Option<String>,
    /// An account's games, and no guest's of that name
    #[arg(long, value_name = "NAME")]
    account: Option<String>,
    /// A tournament's games
    #[arg(long, value_name = "ID")]
    tournament: Option<String>,
    /// The games that this import stored
    #[arg(long, value_name = "IMPORT")]
    import: Option<String>,
    /// played_on, or -played_on for the latest first
    #[arg(long, value_name = "ORDER", allow_hyphen_values = true)]
    sort: Option<String>,
}

impl Filters {
    fn is_of(&self, account: &str) -> bool {
        let wanted = self.account.as_deref().and_then(AccountName::parse);
        wanted.is_some() && wanted == AccountName::parse(account)
    }

    fn query(&self) -> Vec<(&str, &str)> {
        let single = [
            ("kind", &self.kind),
            ("status", &self.status),
            ("result", &self.result),
            ("winner", &self.winner),
            ("reason", &self.reason),
            ("ids", &self.ids),
            ("since", &self.since),
            ("until", &self.until),
            ("player", &self.player),
            ("player_contains", &self.player_contains),
            ("player_side", &self.player_side),
            ("player_result", &self.player_result),
            ("player_like", &self.player_like),
            ("opponent", &self.opponent),
            ("event", &self.event),
            ("eco", &self.eco),
            ("opening", &self.opening),
            ("family", &self.family),
            ("position", &self.position),
            ("min_rating", &self.min_rating),
            ("max_rating", &self.max_rating),
            ("account", &self.account),
            ("tournament", &self.tournament),
            ("import", &self.import),
            ("sort", &self.sort),
        ];
        (single.into_iter())
            .filter_map(|(name, value)| Some((name, value.as_deref()?)))
            .chain(self.tag.iter().map(|tag| ("tag", tag.as_str())))
            .collect()
    }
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
            "Any unlisted games were left out: they take the admin key as --key, or --ids."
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
