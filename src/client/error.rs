use std::io;
use std::time::Duration;

use thiserror::Error;
use ureq::http::StatusCode;

use super::ServerUrl;
use crate::wire::Problem;

/// The messages quote the server, so they are not safe to print as they are.
#[derive(Debug, Error)]
pub enum Error {
    #[error("{}", .problem.detail)]
    Refused {
        problem: Box<Problem>,
        retry_after: Option<Duration>,
    },
    #[error("cannot reach the server at {server}: {}", in_words(.cause))]
    Silence {
        server: ServerUrl,
        cause: Box<ureq::Error>,
    },
    #[error("the server at {server} is unavailable: {status}")]
    Unavailable {
        server: ServerUrl,
        status: StatusCode,
        retry_after: Option<Duration>,
    },
    #[error("{server} does not answer as a Plyboard server does: {how}")]
    NotPlyboard { server: ServerUrl, how: String },
    #[error("cannot start the local server: {0}")]
    NoLocalServer(String),
}

impl Error {
    pub(super) fn silence(server: &ServerUrl, cause: impl Into<ureq::Error>) -> Error {
        Error::Silence {
            server: server.clone(),
            cause: Box::new(cause.into()),
        }
    }

    pub(super) fn not_plyboard(server: &ServerUrl, how: impl Into<String>) -> Error {
        Error::NotPlyboard {
            server: server.clone(),
            how: how.into(),
        }
    }

    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Error::Refused { problem, .. } => Some(problem),
            _ => None,
        }
    }

    pub fn has_code(&self, code: &str) -> bool {
        self.problem().is_some_and(|problem| &*problem.code == code)
    }

    /// Whether the same call may well succeed later.
    pub fn is_passing(&self) -> bool {
        match self {
            Error::Refused { problem, .. } => matches!(problem.status, 429 | 503),
            Error::Silence { .. } | Error::Unavailable { .. } => true,
            Error::NotPlyboard { .. } | Error::NoLocalServer(_) => false,
        }
    }

    pub(super) fn may_have_acted(&self) -> bool {
        match self {
            Error::Refused { problem, .. } => problem.status >= 500,
            Error::Silence { cause, .. } => !is_refused_connection(cause),
            Error::Unavailable { status, .. } => status.is_server_error(),
            Error::NotPlyboard { .. } | Error::NoLocalServer(_) => false,
        }
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Error::Refused { retry_after, .. } | Error::Unavailable { retry_after, .. } => {
                *retry_after
            }
            _ => None,
        }
    }
}

fn is_refused_connection(cause: &ureq::Error) -> bool {
    matches!(cause, ureq::Error::Io(cause) if cause.kind() == io::ErrorKind::ConnectionRefused)
}

fn in_words(cause: &ureq::Error) -> String {
    match cause {
        _ if is_refused_connection(cause) => "nothing is listening there".into(),
        ureq::Error::Timeout(_) => "it does not answer".into(),
        _ if cause.to_string().contains("UnknownIssuer") => {
            "its certificate is from an authority that this system does not trust; \
             install that authority's certificate, or name its file in SSL_CERT_FILE"
                .into()
        }
        ureq::Error::Io(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
