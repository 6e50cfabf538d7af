//! Reads the addresses of servers and games, in the forms that people type or paste.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use crate::domain::game::GameId;

/// What a server's paths are added to. It has a scheme and no closing slash.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerUrl(String);

impl ServerUrl {
    pub fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }

    pub fn is_loopback(&self) -> bool {
        let uri = self.0.parse::<Uri>().unwrap_or_default();
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_own = |ip: IpAddr| ip.to_canonical().is_loopback() || ip.is_unspecified();
        host == "localhost" || host.ends_with(".localhost") || host.parse().is_ok_and(is_own)
    }

    /// The game on the server's web page.
    pub fn link_to(&self, id: &str) -> String {
        format!("{self}/#/games/{id}")
    }
}

impl FromStr for ServerUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<ServerUrl, &'static str> {
        const EXPECTED: &str = "a server is named like http://HOST:PORT or https://HOST";
        let (scheme, rest) = (text.trim().split_once("://")).unwrap_or(("http", text.trim()));
        let scheme = scheme.to_ascii_lowercase();
        let uri: Uri = format!("{scheme}://{rest}").parse().or(Err(EXPECTED))?;
        let (authority, host) = uri.authority().zip(uri.host()).ok_or(EXPECTED)?;
        let only_host_and_port = match uri.port() {
            Some(port) => authority.as_str() == format!("{host}:{port}"),
            None => authority.as_str() == host,
        };
        if !matches!(&*scheme, "http" | "https") || host.is_empty() || !only_host_and_port {
            return Err(EXPECTED);
        }
        let path = uri.path().trim_end_matches('/').trim_end_matches("/v1");
        let authority = authority.as_str().to_ascii_lowercase();
        Ok(ServerUrl(format!("{scheme}://{authority}{path}")))
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A game's id, its link on the web page or its URL in the API.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameLink {
    pub server: Option<ServerUrl>,
    pub id: GameId,
}

impl FromStr for GameLink {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<GameLink, &'static str> {
        // Mail and chat put these round a link.
        let text = text.trim().trim_matches(['<', '>', '"', '\'', '.', ',']);
        let parts = ["#/games/", "/v1/games/"].map(|middle| text.split_once(middle));
        let (server, rest) = match parts.into_iter().flatten().next() {
            Some((server, rest)) => (Some(server.parse()?), rest),
            None => (None, text),
        };
        let id = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let id = GameId::parse(&id.to_ascii_lowercase())
            .ok_or("a game is named by its link, or by its id of 16 or 20 letters and digits")?;
        Ok(GameLink { server, id })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_read_as_people_type_it() {
        for (typed, meant) in [
            ("localhost:8080", "http://localhost:8080"),
            (" HTTPS://Club.example/ ", "https://club.example"),
            ("https://club.example/v1/", "https://club.example"),
            ("https://club.example/Ply/#/", "https://club.example/Ply"),
            ("[::1]:80", "http://[::1]:80"),
        ] {
            assert_eq!(typed.parse::<ServerUrl>().unwrap().to_string(), meant);
        }
        for typed in ["", "ftp://a", "http://", "a b", "a:port", "http://me:pw@a"] {
            assert!(typed.parse::<ServerUrl>().is_err(), "{typed}");
        }
    }

    #[test]
    fn loopback_is_told_from_other_hosts() {
        let is_loopback = |text: &str| text.parse::<ServerUrl>().unwrap().is_loopback();
        let near = ["localhost", "127.0.0.2:1", "[::1]:1"];
        assert_eq!(near.map(is_loopback), [true; 3]);
        assert!(!is_loopback("localhost.example"));
    }

    #[test]
    fn a_game_is_read_from_its_id_or_either_link() {
        let server = Some("https://a.example/ply".parse().unwrap());
        for (typed, server) in [
            ("7GQ2M4XW9KD3T6VB", &None),
            ("<https://a.example/ply/#/games/7gq2m4xw9kd3t6vb>", &server),
            (
                "https://a.example/ply/v1/games/7gq2m4xw9kd3t6vb/pgn",
                &server,
            ),
        ] {
            let link: GameLink = typed.parse().unwrap();
            assert_eq!(link.id.as_str(), "7gq2m4xw9kd3t6vb");
            assert_eq!(&link.server, server);
        }
        assert!("https://a.example/#/games/".parse::<GameLink>().is_err());
    }
}
