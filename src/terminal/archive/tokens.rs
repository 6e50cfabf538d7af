//! The tokens of the imports that were made from here.

use serde::{Deserialize, Serialize};

use crate::client::{Client, ServerUrl};
use crate::terminal::Error;
use crate::terminal::target::Target;

const LIST: &str = "imports";

/// Not `Debug`, because of the token.
#[derive(Serialize, Deserialize)]
struct Kept {
    id: String,
    /// None is the local server.
    server: Option<ServerUrl>,
    token: String,
}

pub fn keep(target: &Target, client: &Client, id: &str, token: &str) -> Result<(), Error> {
    let kept = Kept {
        id: id.into(),
        server: client.server().cloned(),
        token: token.into(),
    };
    target
        .data_folder()?
        .change_list(LIST, |all| all.push(kept))
}

/// A token goes only to the server that gave it.
pub fn find(target: &Target, client: &Client, id: &str) -> Result<Option<String>, Error> {
    let mut all = target.data_folder()?.list::<Kept>(LIST)?.into_iter();
    Ok(all
        .find(|kept| kept.id == id && kept.server.as_ref() == client.server())
        .map(|kept| kept.token))
}

pub fn forget(target: &Target, id: &str) -> Result<(), Error> {
    target
        .data_folder()?
        .change_list(LIST, |all: &mut Vec<Kept>| all.retain(|kept| kept.id != id))
}
