use std::io;
use std::path::{Path, PathBuf};

use thiserror::Error;

use crate::client;
use crate::formats::prose::printable;

/// Each message is one line that is safe to print.
#[derive(Debug, Error)]
pub enum Error {
    #[error("{}", printable(&explained(.0)))]
    Client(#[from] client::Error),
    #[error("{}: {cause}", printable(&.path.to_string_lossy()))]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{}", printable(.0))]
    Other(String),
}

impl Error {
    pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::File {
            path: path.into(),
            cause,
        }
    }

    pub(super) fn is_closed_pipe(&self) -> bool {
        matches!(self, Error::Output(cause) if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}

fn explained(error: &client::Error) -> String {
    let said = error.to_string();
    match error.has_code("unauthorized") {
        true if said.contains("key") => {
            "the server wants its API key: give --server with the right --key or PLYBOARD_API_KEY"
                .into()
        }
        true if said.contains("account") => format!("{said} Sign in with `plyboard login`."),
        _ => said,
    }
}
