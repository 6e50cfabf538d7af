//! The user's own folder, for the local database and seat tokens.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::Write;
use std::path::{self, PathBuf};

use etcetera::BaseStrategy;

use super::Error;

#[derive(Clone)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    /// Creates it if need be.
    pub fn open(chosen: Option<PathBuf>) -> Result<DataFolder, Error> {
        let usual = || {
            Some(
                etcetera::choose_base_strategy()
                    .ok()?
                    .data_dir()
                    .join("plyboard"),
            )
        };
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
