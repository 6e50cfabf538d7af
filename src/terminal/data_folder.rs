//! The user's own folder, for the local database and the tokens of accounts, seats and imports.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{self, PathBuf};

use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Error;

#[derive(Clone)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    /// None unless it exists.
    pub fn find(chosen: Option<PathBuf>) -> Option<DataFolder> {
        chosen
            .or_else(usual)
            .filter(|folder| folder.is_dir())
            .map(DataFolder)
    }

    /// Creates it if need be.
    pub fn open(chosen: Option<PathBuf>) -> Result<DataFolder, Error> {
        let folder = chosen.or_else(usual).ok_or_else(|| {
            Error::Other("there is no home folder; name a folder with --data-dir".into())
        })?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        (builder.recursive(true).create(&folder))
            .and_then(|()| path::absolute(&folder))
            .map(DataFolder)
            .map_err(Error::at(&folder))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Opens or creates a file that only the user can read.
    pub fn private_file(&self, name: &str) -> Result<File, Error> {
        let (mut options, path) = (OpenOptions::new(), self.path(name));
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let opened = options.create(true).write(true).truncate(false).open(&path);
        opened.map_err(Error::at(&path))
    }

    /// Waits for other processes to let go, and keeps them out until the file is dropped.
    pub fn lock(&self, name: &str) -> Result<File, Error> {
        let file = self.private_file(name)?;
        file.lock().map_err(Error::at(&self.path(name)))?;
        Ok(file)
    }

    /// The list in `NAME.json`; empty if there is no such file.
    pub fn list<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>, Error> {
        let path = self.path(&format!("{name}.json"));
        match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| {
                let line = error.line();
                let cause = format!("it is damaged at line {line}; mend it or move it away");
                Error::at(&path)(io::Error::other(cause))
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Error::at(&path)(error)),
        }
    }

    pub fn change_list<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        change: impl FnOnce(&mut Vec<T>),
    ) -> Result<(), Error> {
        let _only_writer = self.lock(&format!("{name}.lock"))?;
        let mut all = self.list(name)?;
        change(&mut all);
        let json = serde_json::to_vec_pretty(&all).map_err(io::Error::from)?;
        self.replace(&format!("{name}.json"), &json)
    }

    /// A reader or a crash finds the old contents or the new. The caller keeps other writers out.
    pub fn replace(&self, name: &str, contents: &[u8]) -> Result<(), Error> {
        let (draft, path) = (format!("{name}.new"), self.path(name));
        let mut file = self.private_file(&draft)?;
        (file.set_len(0))
            .and_then(|()| file.write_all(contents))
            .and_then(|()| file.sync_all())
            .and_then(|()| fs::rename(self.path(&draft), &path))
            .map_err(Error::at(&path))
    }
}

fn usual() -> Option<PathBuf> {
    Some(
        etcetera::choose_base_strategy()
            .ok()?
            .data_dir()
            .join("plyboard"),
    )
}
