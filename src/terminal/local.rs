//! The server that runs inside the terminal program.
//!
//! A SQLite file has one server, so the first process hosts it and the others use it. When the host
//! leaves, the next to make a request takes over. Other users of the machine can reach its port, so it
//! has an API key, which is kept in the data folder.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Error;
use super::data_folder::DataFolder;
use crate::client::{Client, ServerUrl};

const DATABASE: &str = "games.db";
const URL_FILE: &str = "server.url";
const KEY_FILE: &str = "server.key";
/// Held for as long as a process is the host.
const HOST_LOCK: &str = "host.lock";
/// Held while finding or becoming the host, so that nobody reads the URL of the one before.
const SEARCH_LOCK: &str = "search.lock";

/// Starts a server on a free loopback port, with this SQLite file and API key.
pub type Starter = fn(&Path, &str) -> Result<Started, String>;

pub struct Started {
    pub url: String,
    /// Stops when it is dropped.
    pub _server: Box<dyn Send>,
}

enum Role {
    Guest,
    /// The server is dropped before the lock.
    Host {
        started: Started,
        _lock: File,
    },
    Gone,
}

/// Dropping it stops the server, if this process hosts it, whatever clients are left.
pub struct LocalServer(Arc<Mutex<Role>>);

impl LocalServer {
    pub fn new(folder: DataFolder, starter: Starter) -> Result<(LocalServer, Client), Error> {
        let role = Arc::new(Mutex::new(Role::Guest));
        let (server, key) = (LocalServer(role.clone()), api_key(&folder)?);
        let own_key = key.clone();
        let locate = move || {
            let url = find(&mut role.lock(), &folder, starter, &key);
            Ok(url
                .map_err(|error| error.to_string())?
                .parse::<ServerUrl>()?)
        };
        Ok((server, Client::local(Box::new(locate), own_key)))
    }
}

impl Drop for LocalServer {
    fn drop(&mut self) {
        *self.0.lock() = Role::Gone;
    }
}

fn api_key(folder: &DataFolder) -> Result<String, Error> {
    let _only_writer = folder.lock(SEARCH_LOCK)?;
    match fs::read_to_string(folder.path(KEY_FILE)) {
        Ok(key) if !key.trim().is_empty() => Ok(key.trim().into()),
        _ => {
            let key = hex::encode(rand::random::<[u8; 32]>());
            folder.replace(KEY_FILE, key.as_bytes()).map(|()| key)
        }
    }
}

fn find(
    role: &mut Role,
    folder: &DataFolder,
    starter: Starter,
    key: &str,
) -> Result<String, Error> {
    match role {
        Role::Host { started, .. } => return Ok(started.url.clone()),
        Role::Gone => return Err(Error::Other("the program is closing".into())),
        Role::Guest => {}
    }
    let _searching = folder.lock(SEARCH_LOCK)?;
    let lock = folder.private_file(HOST_LOCK)?;
    match lock.try_lock() {
        Ok(()) => {
            let started = starter(&folder.path(DATABASE), key).map_err(Error::Other)?;
            let url = started.url.clone();
            folder.replace(URL_FILE, url.as_bytes())?;
            *role = Role::Host {
                started,
                _lock: lock,
            };
            Ok(url)
        }
        Err(TryLockError::WouldBlock) => {
            let path = folder.path(URL_FILE);
            fs::read_to_string(&path).map_err(Error::at(&path))
        }
        Err(TryLockError::Error(cause)) => Err(Error::at(&folder.path(HOST_LOCK))(cause)),
    }
}
