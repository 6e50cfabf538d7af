//! Makes a Postgres database ready, or says what is wrong with its set-up.

use std::time::Duration;

use sqlx::{Connection, Executor, PgConnection};
use tokio::time::timeout;

use super::connection::{STATEMENT_TIMEOUT, connect_postgres};
use super::migrations;
use super::postgres_url::{self, PostgresUrl};
use crate::store::OpenError;
use crate::store::error::message_of;

/// It may have to wait for another server that is migrating.
const LONGEST_MIGRATION: Duration = Duration::from_secs(300);

/// The tables and views of the schema that ours go into, apart from those of extensions such as PostGIS.
const TABLES: &str = "SELECT relname::text FROM pg_class t JOIN pg_namespace s ON s.oid = relnamespace \
    WHERE nspname = current_schema() AND relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT EXISTS \
    (SELECT 1 FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = t.oid AND deptype = 'e') ORDER BY 1";

/// Certificates that OpenSSL takes and rustls does not, by the name of its error.
const OLD_CERTIFICATES: [(&str, &str); 2] = [
    (
        "UnsupportedCertVersion",
        "is of X.509 version 1, and version 3 is needed",
    ),
    (
        "CaUsedAsEndEntity",
        "is marked as an authority (CA:TRUE), so it cannot be verified as a server's",
    ),
];

pub async fn open(url: &str) -> Result<PostgresUrl, OpenError> {
    let url = postgres_url::read(url, |name| std::env::var(name).ok());
    let url = url.map_err(|cause| OpenError::about("the Postgres database")(&cause))?;
    let options = &url.options;
    let name = options.get_database().unwrap_or(options.get_username());
    let socket = options.get_socket().and_then(|folder| folder.to_str());
    let (host, port) = (socket.unwrap_or(options.get_host()), options.get_port());
    let database = format!("the Postgres database {name} at {host}:{port}");
    let failed = OpenError::about(&database);
    let connected = timeout(STATEMENT_TIMEOUT, connect_postgres(&url)).await;
    let connected = connected.map_err(|_| failed(&"it did not answer"))?;
    let first = connected.map_err(|error| failed(&explain(&error)))?;
    let prepared = timeout(LONGEST_MIGRATION, prepare(first, &database)).await;
    prepared.map_err(|_| failed(&"it did not finish its migration"))??;
    Ok(url)
}

async fn prepare(mut first: PgConnection, database: &str) -> Result<(), OpenError> {
    let failed = |error: sqlx::Error| OpenError::about(database)(&message_of(&error));
    let isolation = "SET default_transaction_isolation = 'read committed'";
    first.execute(isolation).await.map_err(failed)?;
    let settings =
        sqlx::query_as("SELECT current_setting('server_encoding'), current_setting('fsync')");
    let (encoding, fsync): (String, String) =
        settings.fetch_one(&mut first).await.map_err(failed)?;
    // SQL_ASCII stores any bytes as they come.
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        let cause = format!(
            "its encoding is {encoding}, which cannot hold every name; create it with ENCODING 'UTF8'"
        );
        // One that has games already must still open.
        if migrations::applied(&mut first).await.is_empty() {
            return Err(OpenError::about(database)(&cause));
        }
        tracing::warn!("{database}: {cause}");
    }
    let tables = sqlx::query_scalar(TABLES).fetch_all(&mut first).await;
    let tables = tables.map_err(failed)?;
    migrations::run(migrations::for_postgres(), &mut first, &tables, database).await?;
    if fsync == "off" {
        tracing::warn!("Postgres has fsync off, so a power cut can lose answered moves");
    }
    first.close().await.map_err(failed)
}

fn explain(error: &sqlx::Error) -> String {
    let said = message_of(error);
    match OLD_CERTIFICATES
        .iter()
        .find(|(name, _)| said.contains(name))
    {
        Some((_, fault)) => format!(
            "its certificate {fault}; issue it again with the extensions \
             basicConstraints=CA:FALSE and subjectAltName=DNS:HOST"
        ),
        None if said.contains("not valid for name") => format!(
            "{said}; connect by a name that the certificate has, and give the address as hostaddr"
        ),
        None => said,
    }
}
