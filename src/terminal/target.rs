//! Which server a command talks to.

use std::path::PathBuf;

use clap::Args;

use super::Error;
use super::data_folder::DataFolder;
use super::local::{LocalServer, Starter};
use crate::client::{Client, ServerUrl};

// Taken as text, so that an empty variable means unset and no message quotes a key.
#[derive(Args)]
#[command(next_help_heading = "Server")]
pub struct Target {
    /// The server's address, such as https://games.example.org
    #[arg(long, env = "PLYBOARD_SERVER", value_name = "URL")]
    server: Option<String>,

    /// The server's API key, if it has one
    #[arg(long, env = "PLYBOARD_API_KEY", hide_env_values = true)]
    key: Option<String>,

    /// Use the games in the data folder, even if a server is named
    #[arg(long)]
    pub local: bool,

    /// Where local games and seat tokens are kept [default: ~/.local/share/plyboard]
    #[arg(long, env = "PLYBOARD_DATA_DIR", value_name = "FOLDER")]
    data_dir: Option<String>,
}

/// A client, and the local server for as long as it is needed.
pub struct Connection {
    pub client: Client,
    _local: Option<LocalServer>,
}

impl Target {
    pub fn server(&self) -> Result<Option<ServerUrl>, Error> {
        let named = given(&self.server).filter(|_| !self.local);
        (named.map(str::parse).transpose())
            .map_err(|expected| Error::Other(format!("--server is wrong: {expected}")))
    }

    pub fn data_folder(&self) -> Result<DataFolder, Error> {
        DataFolder::open(given(&self.data_dir).map(PathBuf::from))
    }

    /// What says where the games are kept, as a shell takes it, with a space before each flag.
    pub fn flags(&self) -> String {
        let is_flag = |_: &&str| std::env::var("PLYBOARD_DATA_DIR").ok() != self.data_dir;
        let folder = given(&self.data_dir)
            .filter(is_flag)
            .and_then(|path| shlex::try_quote(path).ok());
        let folder = folder.map(|path| format!(" --data-dir {path}"));
        folder.unwrap_or_default() + if self.local { " --local" } else { "" }
    }

    /// Fills in a server and a key where none was given.
    pub fn or(self, server: &str, key: Option<String>) -> Target {
        Target {
            server: Some(given(&self.server).unwrap_or(server).into()),
            key: given(&self.key).map(String::from).or(key),
            ..self
        }
    }

    /// None is the local server. The key goes to the server that was named with it and to no other,
    /// since a link can lead anywhere.
    pub fn connect(&self, to: Option<ServerUrl>, starter: Starter) -> Result<Connection, Error> {
        let Some(server) = to else {
            let (local, client) = LocalServer::new(self.data_folder()?, starter);
            return Ok(Connection {
                client,
                _local: Some(local),
            });
        };
        let is_named = self.server()?.as_ref() == Some(&server);
        let key = given(&self.key).filter(|_| is_named);
        if key.is_some_and(|key| !key.is_ascii() || key.contains(char::is_control)) {
            return Err(Error::Other("the key must be printable ASCII".into()));
        }
        Ok(Connection {
            client: Client::new(server, key.map(String::from)),
            _local: None,
        })
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    Some(value.as_deref()?.trim()).filter(|text| !text.is_empty())
}
