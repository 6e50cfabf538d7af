//! Makes a Postgres database ready, or says what is wrong with its set-up.

use std::path::Path;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, Connection, Executor, PgConnection};
use tokio::time::timeout;

use super::connection::STATEMENT_TIMEOUT;
use super::migrations;
use crate::domain::excerpt;
use crate::store::OpenError;

/// It may have to wait for another server that is migrating.
const LONGEST_MIGRATION: Duration = Duration::from_secs(300);

/// The parameters that sqlx reads, apart from the authority's certificate.
const READ: &str = "sslmode ssl-mode sslcert ssl-cert sslkey ssl-key statement-cache-capacity \
    host hostaddr port dbname user password application_name options";
/// Parameters about encryption that psql has and sqlx has not.
const UNREAD: &str = "channel_binding gssencmode sslcertmode sslcompression sslcrl sslcrldir sslnegotiation \
    sslpassword sslsni ssl_min_protocol_version ssl_max_protocol_version";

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

pub async fn open(url: &str) -> Result<PgConnectOptions, OpenError> {
    let options = read_url(url)?;
    let name = options.get_database().unwrap_or(options.get_username());
    let (host, port) = (options.get_host(), options.get_port());
    let database = format!("the Postgres database {name} at {host}:{port}");
    let failed = OpenError::about(&database);
    let connected = timeout(STATEMENT_TIMEOUT, options.connect()).await;
    let connected = connected.map_err(|_| failed(&"it did not answer"))?;
    let first = connected.map_err(|error| failed(&explain(&error)))?;
    let prepared = timeout(LONGEST_MIGRATION, prepare(first, &database)).await;
    prepared.map_err(|_| failed(&"it did not finish its migration"))??;
    Ok(options)
}

async fn prepare(mut first: PgConnection, database: &str) -> Result<(), OpenError> {
    let failed = |error: sqlx::Error| OpenError::about(database)(&error);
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
    migrations::run(migrations::for_postgres(), &mut first, database).await?;
    if fsync == "off" {
        tracing::warn!("Postgres has fsync off, so a power cut can lose answered moves");
    }
    first.close().await.map_err(failed)
}

/// As psql reads it. A slip that would leave the connection open to view is refused.
fn read_url(url: &str) -> Result<PgConnectOptions, OpenError> {
    let options = url.parse::<PgConnectOptions>();
    let mut options = options.map_err(|error| OpenError::Url(error.to_string()))?;
    let mut authority = std::env::var("PGSSLROOTCERT").ok();
    let query = url.split_once('?').map_or("", |(_, query)| query);
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        let is_about_tls = ["ssl", "tls"]
            .iter()
            .any(|word| name.to_lowercase().contains(word))
            || ["require", "verify-ca", "verify-full"].contains(&&*value);
        match (&*name, &*value) {
            ("sslrootcert" | "ssl-root-cert" | "ssl-ca", path) => authority = Some(path.into()),
            ("ssl", "true") | ("requiressl", "1") => {
                if !matches!(
                    options.get_ssl_mode(),
                    PgSslMode::VerifyCa | PgSslMode::VerifyFull
                ) {
                    options = options.ssl_mode(PgSslMode::Require);
                }
            }
            _ if is_among(READ) || name.starts_with("options[") => {}
            _ if is_about_tls
                && !is_among(UNREAD)
                && !["false", "0", "disable"].contains(&&*value) =>
            {
                return Err(OpenError::Url(format!(
                    "its parameter \"{}\" is not understood; TLS is set by sslmode and sslrootcert",
                    excerpt(&name)
                )));
            }
            _ => tracing::warn!(parameter = &*name, "a parameter of DATABASE_URL is ignored"),
        }
    }
    match (options.get_ssl_mode(), authority) {
        (PgSslMode::Require, Some(path)) if Path::new(&path).exists() => {
            options = options.ssl_mode(PgSslMode::VerifyCa);
        }
        (PgSslMode::VerifyCa | PgSslMode::VerifyFull, _) | (_, None) => {}
        (_, Some(_)) => tracing::warn!(
            "sslrootcert is not used, and Postgres is not verified: set sslmode=verify-full"
        ),
    }
    // PgBouncer refuses extra_float_digits, and nothing here is a float.
    let options = options
        .extra_float_digits(None)
        .application_name("plyboard");
    Ok(options.disable_statement_logging())
}

fn explain(error: &sqlx::Error) -> String {
    let said = error.to_string();
    match OLD_CERTIFICATES
        .iter()
        .find(|(name, _)| said.contains(name))
    {
        Some((_, fault)) => format!(
            "its certificate {fault}; issue it again with the extensions \
             basicConstraints=CA:FALSE and subjectAltName=DNS:HOST"
        ),
        None => said,
    }
}
