//! Opens the database that a URL names.

use std::sync::Arc;
use std::time::Duration;

use super::connection::{Address, STATEMENT_TIMEOUT};
use super::pool::{Limits, Pool};
use super::{Db, Readers, postgres, sqlite};
use crate::store::OpenError;

pub const DEFAULT_URL: &str = "sqlite://plyboard.db";

const READERS: Limits = Limits {
    connections: 3,
    longest_wait: Duration::from_secs(2),
    statement_timeout: STATEMENT_TIMEOUT,
};
const CLOCK_READER: Limits = Limits {
    connections: 1,
    ..READERS
};
/// They may have to pause for as long as one of them takes.
const SEARCHERS: Limits = Limits {
    longest_wait: STATEMENT_TIMEOUT,
    ..READERS
};
/// After a start or a renaming, every webhook reads its row at once.
const WEBHOOK_READERS: Limits = Limits {
    connections: 2,
    ..SEARCHERS
};
/// The writer ahead may itself be waiting 2 s for SQLite's lock.
const WRITER: Limits = Limits {
    connections: 1,
    longest_wait: Duration::from_secs(3),
    statement_timeout: STATEMENT_TIMEOUT,
};
/// Its statements are small and wait for no row, so a slow one means that the connection is lost.
const LIVE_WRITER: Limits = Limits {
    statement_timeout: Duration::from_millis(2500),
    ..WRITER
};

impl Db {
    pub async fn open(url: &str) -> Result<Arc<Db>, OpenError> {
        let server = rand::random_range(1..i64::MAX);
        let (reading, writers, checkpoints, lock) = match url.split_once(':') {
            Some(("sqlite", _)) => {
                let file = sqlite::open(url).await?;
                let writer = Pool::new(&Address::Sqlite(file.writing.into()), WRITER);
                let writers = std::array::from_fn(|_| writer.clone());
                let reading = Address::Sqlite(file.reading.into());
                (reading, writers, Some(file.checkpoints), Some(file.lock))
            }
            Some(("postgres" | "postgresql", _)) => {
                let url = postgres::open(url).await?.into();
                let address = Address::Postgres { url, server };
                let lanes = [LIVE_WRITER, LIVE_WRITER, WRITER];
                let writers = lanes.map(|limits| Pool::new(&address, limits));
                (address, writers, None, None)
            }
            _ => return Err(OpenError::Url("it begins with neither".into())),
        };
        Ok(Arc::new(Db {
            readers: [READERS, CLOCK_READER, SEARCHERS, WEBHOOK_READERS]
                .map(|limits| Pool::new(&reading, limits)),
            reading: Readers::General,
            writers,
            server,
            disk_was_full: Arc::default(),
            checkpoints: checkpoints.map(Arc::new),
            _lock: lock.map(Arc::new),
        }))
    }
}
