//! The server that runs inside the terminal program.
//!
//! A SQLite file has one server, so the first process hosts it and the others use it. When the host
//! leaves, the next to make a request takes over.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Error;
use super::data_folder::DataFolder;
use crate::client::{Client, ServerUrl};

const DATABASE: &str = "games.db";
const URL_FILE: &str = "server.url";
/// Held for as long as a process is the host.
const HOST_LOCK: &str = "host.lock";
/// Held while finding or becoming the host, so that nobody reads the URL of the one before.
const SEARCH_LOCK: &str = "search.lock";

/// Starts a server on a free loopback port, with this SQLite file.
pub type Starter = fn(&Path) -> Result<Started, String>;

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
    pub fn new(folder: DataFolder, starter: Starter) -> (LocalServer, Client) {
        let role = Arc::new(Mutex::new(Role::Guest));
        let server = LocalServer(role.clone());
        let locate = move || {
            let url = find(&mut role.lock(), &folder, starter).map_err(|error| error.to_string());
            Ok(url?.parse::<ServerUrl>()?)
        };
        (server, Client::local(Box::new(locate)))
    }
}

impl Drop for LocalServer {
    fn drop(&mut self) {
        *self.0.lock() = Role::Gone;
    }
}

fn find(role: &mut Role, folder: &DataFolder, starter: Starter) -> Result<String, Error> {
    match role {
        Role::Host { started, .. } => return Ok(started.url.clone()),
        Role::Gone => return Err(Error::Other("the program is closing".into())),
        Role::Guest => {}
    }
    let _searching = folder.lock(SEARCH_LOCK)?;
    let lock = folder.private_file(HOST_LOCK)?;
    match lock.try_lock() {
        Ok(()) => {
            let started = starter(&folder.path(DATABASE)).map_err(Error::Other)?;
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
