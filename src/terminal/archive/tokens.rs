//! The tokens of the imports that were made from here as a guest. An account's token acts for its own.

use serde::{Deserialize, Serialize};

use crate::client::{Client, ServerUrl};
use crate::terminal::Error;
use crate::terminal::data_folder::DataFolder;
use crate::terminal::target::Target;

const LIST: &str = "imports";

/// Not `Debug`, because of the token.
#[derive(Serialize, Deserialize)]
pub struct SavedToken {
    pub id: String,
    /// None is the local server.
    server: Option<ServerUrl>,
    pub token: String,
}

pub fn keep(target: &Target, client: &Client, id: &str, token: &str) -> Result<(), Error> {
    let saved = SavedToken {
        id: id.into(),
        server: client.server().cloned(),
        token: token.into(),
    };
    target
        .data_folder()?
        .change_list(LIST, |all| all.push(saved))
}

/// The oldest comes first. A token goes only to the server that gave it.
pub fn on_server(
    folder: &DataFolder,
    server: Option<&ServerUrl>,
) -> Result<Vec<SavedToken>, Error> {
    let mut all = folder.list::<SavedToken>(LIST)?;
    all.retain(|saved| saved.server.as_ref() == server);
    Ok(all)
}

pub fn find(target: &Target, client: &Client, id: &str) -> Result<Option<String>, Error> {
    let mut all = on_server(&target.data_folder()?, client.server())?.into_iter();
    Ok(all.find(|saved| saved.id == id).map(|saved| saved.token))
}

pub fn forget(target: &Target, id: &str) -> Result<(), Error> {
    target
        .data_folder()?
        .change_list(LIST, |all: &mut Vec<SavedToken>| {
            all.retain(|saved| saved.id != id)
        })
}

pub fn forget_server(folder: &DataFolder, server: &ServerUrl) -> Result<(), Error> {
    folder.change_list(LIST, |all: &mut Vec<SavedToken>| {
        all.retain(|saved| saved.server.as_ref() != Some(server));
    })
}
