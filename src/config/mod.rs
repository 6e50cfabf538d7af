//! The server's settings. Each is a flag, an environment variable and a line of `.env`, in that order.

mod env_file;
pub mod variables;

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use actix_web::http::Uri;
use clap::Args;
use ipnet::IpNet;
use thiserror::Error;
use tracing::level_filters::LevelFilter;

use crate::api::{Access, RateLimit};
use crate::domain::excerpt;
use crate::domain::game::TokenHash;

const DEFAULT_RATE_LIMIT: u32 = 300;
const DEFAULT_UCI_NODES: u64 = 1_000_000;

// Taken as text and checked in `Config::new`, so that an empty value means unset and no message quotes a secret.
#[derive(Args, Default)]
#[command(next_help_heading = "Server options")]
pub struct Settings {
    /// The database, as sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE [default:
    /// sqlite://plyboard.db]
    #[arg(long, env = "DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,

    /// The address and port to serve on. Port 0 picks a free port [default: 127.0.0.1:8080]
    #[arg(long, env = "PLYBOARD_LISTEN", value_name = "HOST:PORT")]
    pub listen: Option<String>,

    /// The address that people use, such as https://games.example.org. Setting it makes the server public
    ///
    /// A public server answers to any host name, and to web pages on any site. A private one answers only
    /// to IP addresses and local names, and refuses pages on other sites.
    #[arg(long, env = "PLYBOARD_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<String>,

    /// A key that can do all that an admin can. Use it for scripts, or if every admin is locked out
    ///
    /// Other users of this machine can read a flag, so give keys in the environment or in .env.
    #[arg(
        long,
        env = "PLYBOARD_ADMIN_KEY",
        value_name = "KEY",
        hide_env_values = true
    )]
    pub admin_key: Option<String>,

    /// A key that guests then need for costly calls, such as creating, listing or analysing games
    ///
    /// The costly calls are those that create, import, list, count, export, analyse or review games. An
    /// account token can make them too. Opening an account also needs this key, or an admin. Without this
    /// setting, anyone can do all of these.
    #[arg(
        long,
        env = "PLYBOARD_API_KEY",
        value_name = "KEY",
        hide_env_values = true
    )]
    pub api_key: Option<String>,

    /// If true, visitors must sign in to see anything, and only an admin or the API key can open accounts
    /// [default: false]
    #[arg(long, env = "PLYBOARD_MEMBERS_ONLY", value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub members_only: Option<String>,

    /// If false, players cannot write to each other, or give a reason for declining or cancelling a
    /// challenge [default: true]
    #[arg(long, env = "PLYBOARD_MESSAGES", value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub messages: Option<String>,

    /// How many costly calls one account or address may make in a minute. 0 means no limit [default: 300]
    ///
    /// By default, callers on loopback are exempt. If you set this, even to 300, it applies to them too.
    #[arg(long, env = "PLYBOARD_RATE_LIMIT", value_name = "CALLS")]
    pub rate_limit: Option<String>,

    /// The proxies whose X-Forwarded-For header is believed, such as 127.0.0.1,10.0.0.0/8 [default:
    /// loopback]
    ///
    /// Name your proxy if it runs on another machine, or all its clients count as one. Naming a proxy also
    /// makes the server public.
    #[arg(long, env = "PLYBOARD_TRUSTED_PROXIES", value_name = "LIST")]
    pub trusted_proxies: Option<String>,

    /// Private addresses or networks that webhooks may reach, such as 127.0.0.1,10.20.0.0/24
    ///
    /// Every account can then post to any port there. By default, webhooks reach only public addresses.
    #[arg(long, env = "PLYBOARD_WEBHOOK_NETWORKS", value_name = "LIST")]
    pub webhook_networks: Option<String>,

    /// A UCI engine to use for chess analysis and review in place of the built-in one, such as
    /// /usr/games/stockfish
    #[arg(long, env = "PLYBOARD_UCI_ENGINE", value_name = "PATH")]
    pub uci_engine: Option<String>,

    /// How many nodes the UCI engine searches for each position of a review [default: 1000000]
    #[arg(long, env = "PLYBOARD_UCI_NODES", value_name = "NODES")]
    pub uci_nodes: Option<String>,

    /// How much to log: off, error, warn, info or debug. At info, each request is one line [default: info]
    #[arg(long, env = "PLYBOARD_LOG", value_name = "LEVEL")]
    pub log: Option<String>,

    /// The format of the log: text or json [default: text]
    #[arg(long, env = "PLYBOARD_LOG_FORMAT", value_name = "FORMAT")]
    pub log_format: Option<String>,
}

/// Not `Debug`, because the database's URL may hold a password.
pub struct Config {
    pub database_url: String,
    pub listen: SocketAddr,
    pub access: Access,
    pub has_messages: bool,
    pub webhook_networks: Vec<IpNet>,
    pub uci_engine: Option<PathBuf>,
    pub uci_nodes: u64,
    pub log_level: LevelFilter,
    pub logs_json: bool,
}

#[derive(Debug, Error)]
#[error("{name} must be {expected}")]
pub struct BadSetting {
    name: &'static str,
    expected: String,
}

impl Config {
    pub fn new(settings: Settings) -> Result<Config, BadSetting> {
        let listen = read(
            "PLYBOARD_LISTEN",
            &settings.listen,
            "an address and port such as 127.0.0.1:8080",
            resolve,
        )?;
        let public_url = read(
            "PLYBOARD_PUBLIC_URL",
            &settings.public_url,
            "an address with no path, such as https://games.example.org",
            origin,
        )?;
        let calls = read(
            "PLYBOARD_RATE_LIMIT",
            &settings.rate_limit,
            "a whole number from 0",
            |text| text.parse().ok(),
        )?;
        let proxies = read(
            "PLYBOARD_TRUSTED_PROXIES",
            &settings.trusted_proxies,
            "a list such as 127.0.0.1,10.0.0.0/8",
            networks,
        )?;
        let webhook_networks = read(
            "PLYBOARD_WEBHOOK_NETWORKS",
            &settings.webhook_networks,
            "a list such as 127.0.0.1,10.0.0.0/8",
            networks,
        )?;
        let uci_nodes = read(
            "PLYBOARD_UCI_NODES",
            &settings.uci_nodes,
            "a whole number from 1",
            |text| text.parse().ok(),
        )?;
        let level = read(
            "PLYBOARD_LOG",
            &settings.log,
            "off, error, warn, info or debug",
            |text| text.parse().ok(),
        )?;
        let logs_json = read(
            "PLYBOARD_LOG_FORMAT",
            &settings.log_format,
            "text or json",
            is_json,
        )?;
        let is_members_only = read(
            "PLYBOARD_MEMBERS_ONLY",
            &settings.members_only,
            "true or false",
            is_on,
        )?;
        let has_messages = read(
            "PLYBOARD_MESSAGES",
            &settings.messages,
            "true or false",
            is_on,
        )?;
        let per_minute = NonZeroU32::new(calls.unwrap_or(DEFAULT_RATE_LIMIT));
        Ok(Config {
            database_url: given(&settings.database_url)
                .unwrap_or(crate::store::DEFAULT_URL)
                .into(),
            listen: listen.unwrap_or(([127, 0, 0, 1], 8080).into()),
            access: Access {
                admin_key: read_key("PLYBOARD_ADMIN_KEY", &settings.admin_key)?,
                api_key: read_key("PLYBOARD_API_KEY", &settings.api_key)?,
                is_members_only: is_members_only.unwrap_or(false),
                rate_limit: per_minute.map(|per_minute| RateLimit {
                    per_minute,
                    spares_loopback: calls.is_none(),
                }),
                trusted_proxies: proxies.unwrap_or_default(),
                public_url,
            },
            has_messages: has_messages.unwrap_or(true),
            webhook_networks: webhook_networks.unwrap_or_default(),
            uci_engine: given(&settings.uci_engine).map(PathBuf::from),
            uci_nodes: uci_nodes.map_or(DEFAULT_UCI_NODES, NonZeroU64::get),
            log_level: level.unwrap_or(LevelFilter::INFO),
            logs_json: logs_json.unwrap_or(false),
        })
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    value
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

fn read<T>(
    name: &'static str,
    value: &Option<String>,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, BadSetting> {
    let refuse = |text| BadSetting {
        name,
        expected: format!("{expected}, not \"{}\"", excerpt(text)),
    };
    given(value)
        .map(|text| parse(text).ok_or_else(|| refuse(text)))
        .transpose()
}

fn read_key(name: &'static str, value: &Option<String>) -> Result<Option<TokenHash>, BadSetting> {
    match given(value) {
        Some(key) if !key.chars().all(|c| c.is_ascii() && !c.is_control()) => Err(BadSetting {
            name,
            expected: "printable ASCII, so that it can be sent in a header".into(),
        }),
        key => Ok(key.map(TokenHash::of)),
    }
}

fn is_on(switch: &str) -> Option<bool> {
    match switch.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn is_json(format: &str) -> Option<bool> {
    let is = |name| format.eq_ignore_ascii_case(name);
    (is("json") || is("text")).then_some(is("json"))
}

/// Of a name's addresses, IPv4 is the one that every client tries.
fn resolve(text: &str) -> Option<SocketAddr> {
    text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6)
}

/// The URL as `SCHEME://HOST[:PORT]`, if that is all there is to it.
fn origin(text: &str) -> Option<String> {
    let text = text.trim_end_matches('/').to_ascii_lowercase();
    let url: Uri = text.parse().ok()?;
    let scheme = url
        .scheme_str()
        .filter(|scheme| ["http", "https"].contains(scheme))?;
    let host = url.host().filter(|host| !host.is_empty())?;
    let port = url
        .port_u16()
        .map_or(String::new(), |port| format!(":{port}"));
    (text == format!("{scheme}://{host}{port}")).then_some(text)
}

fn networks(list: &str) -> Option<Vec<IpNet>> {
    let network = |text: &str| {
        text.parse()
            .ok()
            .or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
    };
    list.split([',', ' '])
        .filter(|text| !text.is_empty())
        .map(network)
        .collect()
}
