//! `plyboard copy`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Args;

use super::Error;
use crate::formats::prose::counted;
use crate::store;

#[derive(Args)]
#[command(
    after_help = "Give each database as sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE. Stop every server that uses them first."
)]
pub struct Arguments {
    /// The database to copy. If it is from an earlier release, it is upgraded first
    #[arg(value_name = "SOURCE")]
    from: String,

    /// The database to copy into, which must be empty. A missing SQLite file is created
    #[arg(value_name = "TARGET")]
    to: String,
}

pub fn run(Arguments { from, to }: Arguments) -> Result<ExitCode, Error> {
    // Opening it would create it, and an empty copy would pass for a good one.
    let file = from
        .strip_prefix("sqlite:")
        .map(|rest| rest.strip_prefix("//").unwrap_or(rest));
    if let Some(file) = file
        .and_then(|file| file.split('?').next())
        .filter(|file| !file.contains('%'))
    {
        std::fs::metadata(file).map_err(Error::at(Path::new(file)))?;
    }
    let open = async |url: &str, role| {
        let without_setting = |error: String| {
            error
                .replace(" (DATABASE_URL)", "")
                .replace("DATABASE_URL", "it")
        };
        store::open(url).await.map_err(|error| {
            Error::Other(format!(
                "the {role}: {}",
                without_setting(error.to_string())
            ))
        })
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let (from, to) = (open(&from, "source").await?, open(&to, "target").await?);
        // That nobody reads on is no reason to leave a copy half done.
        let report =
            |table: &str, rows| drop(writeln!(io::stdout(), "{table}: {}", counted(rows, "row")));
        let copied = store::copy(&from, &to, report).await;
        from.close().await;
        to.close().await;
        copied.map_err(|error| Error::Other(error.to_string()))
    })?;
    writeln!(io::stdout(), "The copy is whole, and reads back the same.")?;
    Ok(ExitCode::SUCCESS)
}
