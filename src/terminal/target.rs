//! Which server a command talks to.

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::Error;
use super::data_folder::DataFolder;
use super::local::{LocalServer, Starter};
use crate::client::{Client, Login, ServerUrl};

/// Where `plyboard` serves unless it is told otherwise.
pub const USUAL_SERVER: &str = "http://127.0.0.1:8080";
const LOGINS: &str = "logins";

#[derive(Serialize, Deserialize)]
pub struct SavedLogin {
    pub server: ServerUrl,
    #[serde(flatten)]
    pub login: Login,
}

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

    /// The account token to use [default: the one that `plyboard login` saved for the server]
    #[arg(long, env = "PLYBOARD_TOKEN", hide_env_values = true)]
    token: Option<String>,

    /// Use the local games in the data folder, even if a server is named
    #[arg(long)]
    pub local: bool,

    /// The folder that holds your local games and your tokens [default: ~/.local/share/plyboard]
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

    /// The server that is named, or else the one that was signed in to last.
    pub fn home(&self) -> Result<Option<ServerUrl>, Error> {
        match self.server()? {
            None if !self.local => Ok(self.logins()?.pop().map(|saved| saved.server)),
            named => Ok(named),
        }
    }

    /// The same for a command that needs an account. Such a command hides `--local` in its help.
    pub fn home_of_account(&self) -> Result<Option<ServerUrl>, Error> {
        if self.local {
            let why = "this command needs an account on a server; leave out --local";
            return Err(Error::Other(why.into()));
        }
        self.home()
    }

    /// The latest comes last.
    pub fn logins(&self) -> Result<Vec<SavedLogin>, Error> {
        // An export needs no data folder, and must go on working where there can be none.
        DataFolder::find(given(&self.data_dir).map(PathBuf::from))
            .map_or(Ok(Vec::new()), |folder| folder.list(LOGINS))
    }

    pub fn save_login(&self, server: &ServerUrl, login: Option<Login>) -> Result<(), Error> {
        self.data_folder()?
            .change_list(LOGINS, |all: &mut Vec<SavedLogin>| {
                all.retain(|saved| saved.server != *server);
                all.extend(login.map(|login| SavedLogin {
                    server: server.clone(),
                    login,
                }));
            })
    }

    /// The token that was given for `server`.
    pub fn token_for(&self, server: &ServerUrl) -> Result<Option<String>, Error> {
        self.secret_for(server, &self.token, "token")
    }

    fn secret_for(
        &self,
        server: &ServerUrl,
        secret: &Option<String>,
        what: &str,
    ) -> Result<Option<String>, Error> {
        match given(secret) {
            _ if self.server()?.as_ref() != Some(server) => Ok(None),
            Some(secret) if !secret.is_ascii() || secret.contains(char::is_control) => {
                Err(Error::Other(format!("the {what} must be printable ASCII")))
            }
            secret => Ok(secret.map(String::from)),
        }
    }

    /// A client that is not signed in.
    pub fn guest(&self, server: &ServerUrl) -> Result<Client, Error> {
        Ok(Client::new(
            server.clone(),
            self.secret_for(server, &self.key, "key")?,
        ))
    }

    /// A client that is signed in, if that can be.
    pub fn client(&self, server: &ServerUrl) -> Result<Client, Error> {
        let client = self.guest(server)?;
        let login = match self.token_for(server)? {
            Some(token) => Some(client.whose(token)?),
            None => self
                .logins()?
                .into_iter()
                .find(|saved| saved.server == *server)
                .map(|saved| saved.login),
        };
        if let Some(login) = login {
            client.act_as(login);
        }
        Ok(client)
    }

    /// None is the local server. A key or token goes to the server that was named with it and to no other,
    /// since a link can lead anywhere.
    pub fn connect(&self, to: Option<ServerUrl>, starter: Starter) -> Result<Connection, Error> {
        let Some(server) = to else {
            let (local, client) = LocalServer::new(self.data_folder()?, starter)?;
            return Ok(Connection {
                client,
                _local: Some(local),
            });
        };
        Ok(Connection {
            client: self.client(&server)?,
            _local: None,
        })
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    Some(value.as_deref()?.trim()).filter(|text| !text.is_empty())
}
