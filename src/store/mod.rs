//! All SQL, written once for SQLite and Postgres: the database itself, then each thing stored.

#[macro_use]
mod db;
mod error;
pub mod games;
pub mod heartbeat;
pub mod jobs;
pub mod reviews;
mod shapes;

#[cfg(test)]
pub use db::testing;
pub use db::{Db, Lane, Readers, Transaction};
pub use error::{Constraint, OpenError, StoreError};
pub use shapes::hash64;

type Result<T, E = StoreError> = std::result::Result<T, E>;
