//! All SQL, written once for SQLite and Postgres: the database itself, then each thing stored.

#[macro_use]
mod db;
pub mod accounts;
pub mod admin_log;
pub mod authorization_codes;
mod books;
pub mod challenges;
mod copy;
mod error;
pub mod games;
pub mod heartbeat;
pub mod imports;
pub mod index;
pub mod jobs;
pub mod log;
pub mod messages;
pub mod presences;
pub mod ratings;
pub mod receipts;
pub mod renamings;
pub mod requester;
pub mod reviews;
pub mod setup_codes;
mod shapes;
pub mod sightings;
pub mod tokens;
pub mod tournaments;
pub mod webhooks;

pub use copy::{copy, open};
#[cfg(test)]
pub use db::testing;
pub use db::{
    Backup, Column, DEFAULT_URL, Db, Lane, Lock, Readers, Source, Transaction, copy_sqlite,
};
pub use error::{Constraint, OpenError, StoreError};
pub use shapes::{folded, hash64};

type Result<T, E = StoreError> = std::result::Result<T, E>;
