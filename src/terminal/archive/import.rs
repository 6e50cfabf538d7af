//! `plyboard import`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use encoding_rs::Encoding;

use super::upload::{Options, Upload, name_of};
use super::{Archive, earlier, tokens};
use crate::client::Client;
use crate::domain::game::ImportId;
use crate::terminal::target::Target;
use crate::terminal::{Error, Starter};

#[derive(Args)]
#[command(after_help = "With no --server or --local, the server is http://127.0.0.1:8080.")]
pub struct Arguments {
    /// The files to import, as PGN or the NDJSON of an export. They may be .gz, .zst, .bz2 or .zip. Give -
    /// to read standard input
    #[arg(required_unless_present_any = ["undo", "list"], value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Keep the games out of public lists and exports
    #[arg(long)]
    unlisted: bool,

    /// The encoding of any text that is not UTF-8, such as windows-1251 [default: guessed for each file]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,

    /// Print each game's id as FILE:LINE: ID, and mark the duplicates
    #[arg(long)]
    print_ids: bool,

    /// Count a game as a duplicate if a stored game has the same moves, result, players and year
    #[arg(long)]
    merge: bool,

    /// If an exported game comes back with other names, tags or annotations, update the stored game. This
    /// needs --into or the admin key
    #[arg(long)]
    replace: bool,

    /// Add the games to the earlier import with this id, and act as its owner
    #[arg(long, value_name = "IMPORT", value_parser = import_id)]
    into: Option<ImportId>,

    /// Delete the games that the earlier import with this id stored
    #[arg(long, value_name = "IMPORT", value_parser = import_id, conflicts_with = "files")]
    undo: Option<ImportId>,

    /// List your earlier imports with their ids: your account's, and those that you made here as a guest
    #[arg(long, conflicts_with_all = ["files", "undo", "into"])]
    list: bool,

    #[command(flatten)]
    archive: Archive,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("there is no such encoding")
}

fn import_id(text: &str) -> Result<ImportId, &'static str> {
    ImportId::parse(text).ok_or("an import's id has 16 letters and digits")
}

pub fn run(arguments: Arguments, starter: Starter) -> Result<ExitCode, Error> {
    let (target, connection) = arguments.archive.connect(starter)?;
    let client = &connection.client;
    if arguments.list {
        return earlier::list(&target, client).map(|()| ExitCode::SUCCESS);
    }
    if let Some(id) = arguments.undo {
        return earlier::undo(&target, client, id).map(|()| ExitCode::SUCCESS);
    }
    let id = arguments.into.map(|id| id.as_str().to_owned());
    let mut bearer = None;
    if let Some(id) = &id {
        let token = tokens::find(&target, client, id)?;
        bearer = client
            .import_bearer(id, token.as_deref())?
            .map(String::from);
    }
    let switches = [
        ("unlisted", arguments.unlisted),
        ("merge", arguments.merge),
        ("replace", arguments.replace),
    ];
    let options = Options {
        encoding: arguments.encoding,
        switches: switches
            .into_iter()
            .filter_map(|(name, is_on)| is_on.then_some(name))
            .collect(),
        id,
        bearer,
        prints_ids: arguments.print_ids,
        collects_ids: false,
    };
    let mut upload = Upload::new(&target, client, &arguments.files, options);
    Ok(if upload.files(&arguments.files)? {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

pub(super) struct Stored {
    /// Also those of the games that were there already.
    pub ids: Vec<String>,
    pub is_whole: bool,
}

/// Imports files for another command.
pub(super) fn store(
    target: &Target,
    client: &Client,
    files: &[PathBuf],
    is_unlisted: bool,
) -> Result<Stored, Error> {
    let mut options = Options {
        switches: Vec::from_iter(is_unlisted.then_some("unlisted")),
        collects_ids: true,
        ..Options::default()
    };
    // Unlisted games are duplicates only for their owner, so a guest goes on with the files' earlier import.
    if is_unlisted && client.login().is_none() {
        let name = name_of(files);
        let saved = tokens::on_server(&target.data_folder()?, client.server())?;
        let earlier = saved.into_iter().rev().find(|saved| {
            let earlier = client.read_import(&saved.id, Some(&saved.token));
            earlier.is_ok_and(|earlier| earlier.name.as_ref() == Some(&name))
        });
        (options.id, options.bearer) = earlier.map(|saved| (saved.id, saved.token)).unzip();
    }
    let mut upload = Upload::new(target, client, files, options);
    Ok(Stored {
        is_whole: upload.files(files)?,
        ids: upload.ids,
    })
}
