//! Shares connections. This is not sqlx's pool, which pings a released connection with no time limit
//! and makes every waiting request carry tens of kilobytes.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::connection::{Address, Connection, PROBE_TIMEOUT};
use super::statement::{Done, Statement};
use crate::store::{Result, StoreError};

#[derive(Clone, Copy)]
pub struct Limits {
    pub connections: u32,
    /// For a connection.
    pub longest_wait: Duration,
    pub statement_timeout: Duration,
}

pub struct Pool {
    pub address: Address,
    limits: Limits,
    /// One for each connection, given out in order of arrival.
    permits: Arc<Semaphore>,
    idle: Mutex<Vec<Connection>>,
}

impl Pool {
    pub fn new(address: &Address, limits: Limits) -> Arc<Pool> {
        Arc::new(Pool {
            address: address.clone(),
            limits,
            permits: Arc::new(Semaphore::new(limits.connections as usize)),
            idle: Mutex::default(),
        })
    }

    /// Takes a connection and runs `first` on it, which must be safe to repeat.
    pub async fn lease(self: &Arc<Self>, first: Statement) -> Result<(Lease, Done)> {
        let permit = self.permits.clone().acquire_owned();
        let Ok(Ok(permit)) = timeout(self.limits.longest_wait, permit).await else {
            return Err(StoreError::TOO_BUSY);
        };
        let mut lease = Lease {
            pool: self.clone(),
            connection: self.idle.lock().pop(),
            is_running: false,
            is_in_transaction: false,
            permit: Some(permit),
        };
        // An idle Postgres connection may have been cut or silenced, and then so have the others.
        if matches!(lease.connection, Some(Connection::Postgres(_))) {
            match lease.run_within(first.clone(), PROBE_TIMEOUT).await {
                Err(error) if error.is_unreachable() => self.idle.lock().clear(),
                done => return done.map(|done| (lease, done)),
            }
        }
        if lease.connection.is_none() {
            lease.connection = Some(Connection::open(&self.address).await?);
        }
        lease.run(first).await.map(|done| (lease, done))
    }

    /// Waits for the connections that are in use, and lets none out for as long as the guard lives.
    pub async fn pause(&self) -> Option<SemaphorePermit<'_>> {
        self.permits
            .acquire_many(self.limits.connections)
            .await
            .ok()
    }

    pub async fn close(&self) {
        let _paused = self.pause().await;
        self.permits.close();
        let idle = std::mem::take(&mut *self.idle.lock());
        for connection in idle {
            connection.close().await;
        }
    }
}

/// A connection in use. It goes back to its pool when dropped, rolled back first if need be.
pub struct Lease {
    pool: Arc<Pool>,
    /// None once it is lost.
    connection: Option<Connection>,
    is_running: bool,
    pub is_in_transaction: bool,
    permit: Option<OwnedSemaphorePermit>,
}

impl Lease {
    pub async fn run(&mut self, statement: Statement) -> Result<Done> {
        let limit = self.pool.limits.statement_timeout;
        self.run_within(statement, limit).await
    }

    async fn run_within(&mut self, statement: Statement, limit: Duration) -> Result<Done> {
        let connection = self.connection.as_mut().ok_or(StoreError::UNREACHABLE)?;
        self.is_running = true;
        let done = connection.run(statement, limit).await;
        self.is_running = false;
        // A statement that timed out may still go through, and would then block every later one.
        if let Err(StoreError::Unavailable(_)) = done {
            self.connection = None;
        }
        done
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else {
            return;
        };
        // Closing a connection rolls back too, and on SQLite it stops a statement that was abandoned.
        let is_stopped = self.is_running && matches!(connection, Connection::Sqlite { .. });
        if !self.is_running && !self.is_in_transaction {
            self.pool.idle.lock().push(connection);
        } else if let (false, Ok(runtime)) = (is_stopped, Handle::try_current()) {
            let (pool, permit) = (self.pool.clone(), self.permit.take());
            runtime.spawn(async move {
                let rollback = connection.run(Statement::new("ROLLBACK"), PROBE_TIMEOUT);
                if rollback.await.is_ok() {
                    pool.idle.lock().push(connection);
                }
                drop(permit);
            });
        }
    }
}
