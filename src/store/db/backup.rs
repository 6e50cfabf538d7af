//! Backs up a database that a server may be using.

use std::path::{Path, PathBuf};

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use super::postgres_url;
use crate::store::error::message_of;

pub enum Backup {
    Sqlite(PathBuf),
    /// That is `pg_dump`'s job. It holds the database's URL without its password.
    Postgres(String),
}

impl Backup {
    /// No error quotes the URL, which may hold a password.
    pub fn of(url: &str) -> Result<Backup, String> {
        match url.split_once(':') {
            Some(("sqlite", _)) => {
                let options = url.parse::<SqliteConnectOptions>();
                let options = options.map_err(|error| error.to_string())?;
                Ok(Backup::Sqlite(options.get_filename().into()))
            }
            Some(("postgres" | "postgresql", _)) => {
                postgres_url::read(url, |name| std::env::var(name).ok())?;
                Ok(Backup::Postgres(for_pg_dump(url)))
            }
            _ => Err("it must begin with sqlite:// or postgres://".into()),
        }
    }
}

/// Fills the empty file `target` from one read transaction. It takes no lock that a server needs, and migrates nothing.
pub async fn copy_sqlite(source: &Path, target: &str) -> Result<(), String> {
    let options = SqliteConnectOptions::new().filename(source).read_only(true);
    let said = |error: sqlx::Error| message_of(&error);
    let mut connection = options.connect().await.map_err(said)?;
    let ours = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = 'game_counter'");
    if ours
        .fetch_optional(&mut connection)
        .await
        .map_err(said)?
        .is_none()
    {
        return Err("it is no database of Plyboard's".into());
    }
    let copy = sqlx::query("VACUUM INTO ?").bind(target);
    copy.execute(&mut connection).await.map_err(said)?;
    connection.close().await.map_err(said)
}

/// Without its password, and with the parameters that only our driver knows left out or spelled as for psql.
fn for_pg_dump(url: &str) -> String {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let (scheme, rest) = address.split_once("://").unwrap_or_default();
    let mut shown = match rest.rsplit_once('@') {
        Some((login, place)) => {
            let user = login.split_once(':').map_or(login, |(user, _)| user);
            format!("{scheme}://{user}@{place}")
        }
        None => address.to_owned(),
    };
    let mut joint = '?';
    for pair in query.split('&') {
        let Some((name, _)) = form_urlencoded::parse(pair.as_bytes()).next() else {
            continue;
        };
        let name = match &*name {
            "password" | "sslpassword" | "statement-cache-capacity" => continue,
            "ssl-ca" => "sslrootcert".into(),
            name => name.replace('-', ""),
        };
        let (_, value) = pair.split_once('=').unwrap_or_default();
        shown += &format!("{joint}{name}={value}");
        joint = '&';
    }
    shown
}
