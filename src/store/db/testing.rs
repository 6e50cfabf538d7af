//! Empty databases for unit tests.

use std::sync::Arc;

use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tempfile::TempDir;

use super::Db;

/// The database lasts as long as its folder.
pub async fn sqlite() -> (Arc<Db>, TempDir) {
    let folder = TempDir::new().unwrap();
    let url = format!("sqlite://{}/test.db", folder.path().display());
    (Db::open(&url).await.unwrap(), folder)
}

/// SQLite, and Postgres too if `PLYBOARD_TEST_POSTGRES` names a throw-away server.
pub async fn databases() -> Vec<(Arc<Db>, Option<TempDir>)> {
    let (db, folder) = sqlite().await;
    let mut all = vec![(db, Some(folder))];
    if let Ok(url) = std::env::var("PLYBOARD_TEST_POSTGRES") {
        let name = format!("plyboard_test_{:016x}", rand::random::<u64>());
        let mut admin = PgConnection::connect(&url).await.unwrap();
        let create = AssertSqlSafe(format!("CREATE DATABASE {name}"));
        admin.execute(create).await.unwrap();
        let separator = if url.contains('?') { '&' } else { '?' };
        let db = Db::open(&format!("{url}{separator}dbname={name}")).await;
        all.push((db.unwrap(), None));
    }
    all
}
