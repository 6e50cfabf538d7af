//! `plyboard backup`.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use tempfile::{Builder, NamedTempFile};

use super::{Error, say};
use crate::store::{self, Backup};

#[derive(Args)]
#[command(
    after_help = "For a Postgres database, this makes no backup. It prints the pg_dump command to run instead, and exits with code 1."
)]
pub struct Arguments {
    /// The file to write the backup to. Only you will be able to read it
    #[arg(value_name = "FILE")]
    file: PathBuf,

    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,

    /// The database to back up [default: sqlite://plyboard.db]
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let Arguments {
        file,
        force,
        database_url,
    } = arguments;
    let url = database_url
        .as_deref()
        .map(str::trim)
        .filter(|url| !url.is_empty());
    let backup = Backup::of(url.unwrap_or(store::DEFAULT_URL));
    match backup.map_err(|cause| Error::Other(format!("DATABASE_URL is not usable: {cause}")))? {
        Backup::Sqlite(source) => {
            let source = source.canonicalize().map_err(Error::at(&source))?;
            check_target(&source, &file, force)?;
            write(&source, &file, force)?;
            say([format!(
                "{} is a backup of {}.",
                file.display(),
                source.display()
            )])?;
            Ok(ExitCode::SUCCESS)
        }
        Backup::Postgres(url) => {
            let words = [
                "pg_dump",
                "--format=custom",
                "--file",
                &file.to_string_lossy(),
                &url,
            ]
            .map(String::from);
            let command = shlex::try_join(words.iter().map(String::as_str));
            let command = command.map_err(|error| Error::Other(error.to_string()))?;
            say([format!("(umask 077; {command})")])?;
            // A nightly script must not take this for a backup.
            Err(Error::Other(
                "no backup was made: for Postgres, run the command above. It asks for the password, \
                 or takes it from PGPASSWORD or ~/.pgpass".into(),
            ))
        }
    }
}

fn check_target(source: &Path, file: &Path, force: bool) -> Result<(), Error> {
    let refuse = |why: &str| Err(Error::at(file)(io::Error::other(why)));
    if file.is_dir() || file.file_name().is_none() {
        return refuse("it is a folder; name the file to write");
    }
    let folder = folder_of(file)
        .canonicalize()
        .map_err(Error::at(folder_of(file)))?;
    let real =
        (file.canonicalize()).unwrap_or_else(|_| folder.join(file.file_name().unwrap_or_default()));
    let is_beside = |ending: &str| {
        let mut name = source.as_os_str().to_owned();
        name.push(ending);
        real.as_os_str() == name
    };
    if ["", "-wal", "-shm", "-journal", ".lock"]
        .into_iter()
        .any(is_beside)
    {
        return refuse("it is one of the database's own files");
    }
    if !force && file.symlink_metadata().is_ok() {
        return refuse(EXISTS);
    }
    Ok(())
}

const EXISTS: &str = "it exists; choose another name, or replace it with --force";

/// The copy gets its name only once it is whole and on disk.
fn write(source: &Path, file: &Path, force: bool) -> Result<(), Error> {
    let (folder, failed) = (folder_of(file), Error::at(file));
    // A folder, so that SQLite's journal goes with it.
    let scratch = Builder::new()
        .prefix(".plyboard-backup-")
        .tempdir_in(folder);
    let scratch = scratch.map_err(&failed)?;
    let copy = NamedTempFile::new_in(&scratch).map_err(&failed)?;
    let target = copy.path().to_str();
    let target = target.ok_or_else(|| failed(io::Error::other("its path is not UTF-8")))?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let copied = runtime.block_on(async {
        tokio::select! {
            biased;
            Ok(()) = stop_signal() => Err("it was interrupted".to_owned()),
            copied = store::copy_sqlite(source, target) => copied,
        }
    });
    copied
        .map_err(|cause| Error::Other(format!("cannot back up {}: {cause}", source.display())))?;
    copy.as_file().sync_all().map_err(&failed)?;
    let named = if force {
        copy.persist(file)
    } else {
        copy.persist_noclobber(file)
    };
    named.map_err(|refused| match refused.error.kind() {
        ErrorKind::AlreadyExists => failed(io::Error::other(EXISTS)),
        _ => failed(refused.error),
    })?;
    if cfg!(unix) {
        File::open(folder)
            .and_then(|folder| folder.sync_all())
            .map_err(&failed)?;
    }
    Ok(())
}

fn folder_of(file: &Path) -> &Path {
    let parent = file
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

#[cfg(unix)]
async fn stop_signal() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        interrupted = tokio::signal::ctrl_c() => interrupted,
        _ = terminate.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn stop_signal() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}
