//! Reads a Postgres URL as psql does. sqlx passes over what it does not know, so a parameter that asks
//! for more safety than it gives is refused here.

use std::collections::HashMap;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

use crate::domain::{excerpt, listed};

/// The parameters that sqlx reads rightly.
const READ: &str = "sslcert ssl-cert sslkey ssl-key statement-cache-capacity \
    host hostaddr port dbname user password application_name options";
/// Tuning that has no bearing on who is trusted, or on where games are stored.
const HARMLESS: &str = "connect_timeout keepalives keepalives_idle keepalives_interval keepalives_count \
    tcp_user_timeout client_encoding fallback_application_name load_balance_hosts sslcompression \
    gsslib gssdelegation krbsrvname";

/// Each parameter about safety, its variable in psql, and the values that can be honoured.
const CHECKED: [(&str, &str, &str); 17] = [
    (
        "sslmode",
        "PGSSLMODE",
        "disable allow prefer require verify-ca verify-full",
    ),
    ("ssl", "", "true false"),
    ("requiressl", "PGREQUIRESSL", "0 1"),
    (
        "target_session_attrs",
        "PGTARGETSESSIONATTRS",
        "any read-write primary",
    ),
    ("channel_binding", "PGCHANNELBINDING", "disable prefer"),
    ("gssencmode", "PGGSSENCMODE", "disable prefer"),
    ("sslcertmode", "PGSSLCERTMODE", "allow"),
    ("sslnegotiation", "PGSSLNEGOTIATION", "postgres"),
    ("sslsni", "PGSSLSNI", "1"),
    (
        "ssl_min_protocol_version",
        "PGSSLMINPROTOCOLVERSION",
        "TLSv1 TLSv1.1 TLSv1.2",
    ),
    (
        "ssl_max_protocol_version",
        "PGSSLMAXPROTOCOLVERSION",
        "TLSv1.3",
    ),
    ("require_auth", "PGREQUIREAUTH", ""),
    ("requirepeer", "PGREQUIREPEER", ""),
    ("sslcrl", "PGSSLCRL", ""),
    ("sslcrldir", "PGSSLCRLDIR", ""),
    ("sslpassword", "", ""),
    ("service", "PGSERVICE", ""),
];

#[derive(Clone)]
pub struct PostgresUrl {
    pub options: PgConnectOptions,
    /// A query that must give true on each new connection, from `target_session_attrs`.
    pub session_check: Option<&'static str>,
}

/// `variable` looks one up in the environment. No error quotes a value, which may be a secret.
pub fn read(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<PostgresUrl, String> {
    if url.contains('#') {
        return Err("write # as %23 in it".into());
    }
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let (address, mut for_sqlx) = without_empty_host(address);
    let parse = |url: &str| {
        url.parse::<PgConnectOptions>()
            .map_err(|error| error.to_string())
    };
    // Before any name is quoted: after a bare ? in a password, the rest of it would pass for one.
    parse(&address)?;

    let variables = CHECKED.iter().map(|&(name, variable, _)| (name, variable));
    let mut given = HashMap::new();
    for (name, source) in variables.chain([("sslrootcert", "PGSSLROOTCERT")]) {
        given.extend(variable(source).map(|value| (name.to_owned(), (value, source.to_owned()))));
    }
    for pair in query.split('&') {
        let Some((name, value)) = form_urlencoded::parse(pair.as_bytes()).next() else {
            continue;
        };
        let name = match &*name {
            "ssl-mode" => "sslmode",
            "ssl-root-cert" | "ssl-ca" => "sslrootcert",
            name => name,
        };
        let is_among = |names: &str| names.split(' ').any(|known| known == name);
        if is_among(READ) || name.starts_with("options[") {
            for_sqlx.push(pair.into());
        } else if is_among(HARMLESS) {
            tracing::warn!(parameter = name, "a parameter of DATABASE_URL is ignored");
        } else if name == "sslrootcert" || CHECKED.iter().any(|checked| checked.0 == name) {
            given.insert(name.into(), (value.into(), format!("its parameter {name}")));
        } else if query.contains('@') && !address.contains('@') {
            return Err("write ? as %3F in its password".into());
        } else {
            return Err(format!(
                "its parameter \"{}\" is not understood",
                excerpt(name)
            ));
        }
    }
    given.retain(|_, (value, _)| !value.is_empty());
    refuse_unsupported(&given)?;

    let value = |name: &str| given.get(name).map(|(value, _)| value.as_str());
    let options = parse(&format!("{address}?{}", for_sqlx.join("&")))?;
    // PgBouncer refuses extra_float_digits, and nothing here is a float.
    let options = with_tls(options, value)?
        .extra_float_digits(None)
        .application_name("plyboard");
    Ok(PostgresUrl {
        options: options.disable_statement_logging(),
        session_check: match value("target_session_attrs")
            .map(str::to_lowercase)
            .as_deref()
        {
            Some("read-write") => Some("SELECT current_setting('transaction_read_only') = 'off'"),
            Some("primary") => Some("SELECT NOT pg_is_in_recovery()"),
            _ => None,
        },
    })
}

/// sqlx takes no user or port beside an empty host, as in `postgres://user@/db`, so they become parameters.
fn without_empty_host(address: &str) -> (String, Vec<String>) {
    let (scheme, rest) = address.split_once("://").unwrap_or_default();
    let (authority, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (login, place) = authority.rsplit_once('@').unwrap_or(("", authority));
    let ("", port) = place.split_once(':').unwrap_or((place, "")) else {
        return (address.into(), Vec::new());
    };
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let parameters = [("user", user), ("password", password), ("port", port)]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name}={}", value.replace('+', "%2B").replace('&', "%26")));
    (format!("{scheme}:///{database}"), parameters.collect())
}

/// `given` has each parameter's value, and words for where it came from.
fn refuse_unsupported(given: &HashMap<String, (String, String)>) -> Result<(), String> {
    for (name, _, honoured) in CHECKED {
        let Some((value, source)) = given.get(name) else {
            continue;
        };
        if honoured.is_empty() {
            return Err(format!("{source} is not supported"));
        }
        if !honoured
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(value))
        {
            let choices = listed(honoured.split(' '), "or");
            return Err(format!("{source} is supported only as {choices}"));
        }
    }
    Ok(())
}

fn with_tls<'a>(
    options: PgConnectOptions,
    value: impl Fn(&str) -> Option<&'a str>,
) -> Result<PgConnectOptions, String> {
    let asked = value("sslmode").map(str::parse::<PgSslMode>).transpose();
    let asked = asked.map_err(|error| error.to_string())?;
    let is_required = value("ssl").is_some_and(|ssl| ssl.eq_ignore_ascii_case("true"))
        || value("requiressl") == Some("1");
    let authority = value("sslrootcert");
    let is_socket = options.get_socket().is_some() || options.get_host().starts_with('/');
    let mode = match (asked, authority) {
        // Postgres offers no TLS on a Unix socket, and psql asks for none.
        _ if is_socket => PgSslMode::Disable,
        (Some(PgSslMode::Disable), Some("system")) => {
            return Err("sslrootcert=system cannot be used with sslmode=disable".into());
        }
        (Some(PgSslMode::Disable), _) if !is_required => PgSslMode::Disable,
        // sqlx trusts the public authorities beside the one that is named. Anybody can get a
        // certificate from those, so checking the authority without the host's name proves nothing.
        (Some(PgSslMode::VerifyCa | PgSslMode::VerifyFull), _) | (_, Some(_)) => {
            PgSslMode::VerifyFull
        }
        _ if is_required => PgSslMode::Require,
        (asked, None) => asked.unwrap_or_default(),
    };
    let options = options.ssl_mode(mode);
    Ok(match authority {
        None | Some("system") => options.ssl_root_cert_from_pem(Vec::new()),
        Some(pem) if pem.trim_start().starts_with("-----BEGIN") => {
            options.ssl_root_cert_from_pem(pem.into())
        }
        Some(path) => options.ssl_root_cert(path),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(query: &str, variables: &[(&str, &str)]) -> Result<PostgresUrl, String> {
        let variables: HashMap<&str, &str> = variables.iter().copied().collect();
        let variable = |name: &str| variables.get(name).map(|&value| value.into());
        read(&format!("postgres://ada@db/games?{query}"), variable)
    }

    #[test]
    fn tls_is_never_weaker_than_was_asked() {
        for (query, variables, mode) in [
            ("", &[][..], "Prefer"),
            ("channel_binding=prefer&connect_timeout=5", &[], "Prefer"),
            ("ssl=true", &[], "Require"),
            ("", &[("PGREQUIRESSL", "1")], "Require"),
            ("sslmode=require", &[("PGSSLMODE", "disable")], "Require"),
            ("sslmode=verify-ca", &[], "VerifyFull"),
            ("sslrootcert=system", &[], "VerifyFull"),
            ("", &[("PGSSLROOTCERT", "system")], "VerifyFull"),
            ("sslmode=require&sslrootcert=missing.crt", &[], "VerifyFull"),
            ("sslmode=disable", &[("PGSSLROOTCERT", "ca.crt")], "Disable"),
            ("sslmode=require&host=/run/postgresql", &[], "Disable"),
        ] {
            let read = with(query, variables).unwrap().options.get_ssl_mode();
            assert_eq!(format!("{read:?}"), mode, "{query} {variables:?}");
        }
    }

    #[test]
    fn an_empty_host_keeps_the_user_and_the_port() {
        let url = "postgres://a+b%40c:pw@:5433/games?host=/run/postgresql";
        let options = read(url, |_| None).unwrap().options;
        assert_eq!(options.get_username(), "a+b@c");
        assert_eq!(options.get_port(), 5433);
        assert_eq!(options.get_database(), Some("games"));
        assert_eq!(options.get_socket(), Some(&"/run/postgresql".into()));
    }

    #[test]
    fn a_refusal_shows_no_part_of_a_password() {
        for url in [
            "postgres://ada:a?hush@db/games",
            "postgres://ada:12?hush=1@db/games",
            "postgres://ada@db/games?password=a#hush",
            "postgres://ada@db/games?sslpassword=hush",
        ] {
            assert!(
                !read(url, |_| None).err().unwrap().contains("hush"),
                "{url}"
            );
        }
    }
}
