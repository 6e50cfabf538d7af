//! How servers on one Postgres wake each other. A notice is only a hint, and may be lost.

use sqlx::postgres::{PgListener, PgPoolOptions};

use super::pool::{Address, in_time};
use super::{Db, Statement, Transaction};
use crate::store::Result;

const CHANNEL: &str = "plyboard";
/// Postgres refuses a payload of 8,000 bytes, and a topic is a word of at most 30.
const TOPICS_PER_NOTICE: usize = 250;

impl Transaction<'_> {
    /// Tells the other servers, when this transaction commits, that these topics changed.
    pub(in crate::store) async fn announce(&mut self, topics: &[&str]) -> Result<()> {
        if !self.db.is_postgres() {
            return Ok(());
        }
        for topics in topics.chunks(TOPICS_PER_NOTICE) {
            let payload = format!("{} {}", self.db.server, topics.join(" "));
            let notify = Statement::new("SELECT pg_notify(?, ?)");
            self.run(notify.bind(CHANNEL).bind(payload)).await?;
        }
        Ok(())
    }
}

pub struct Notices {
    listener: PgListener,
    server: String,
}

impl Db {
    /// None where no other server can share the database.
    pub async fn notices(&self) -> Result<Option<Notices>> {
        let Address::Postgres(options) = &self.readers.address else {
            return Ok(None);
        };
        let pool = PgPoolOptions::new().max_connections(1);
        let pool = pool.connect_lazy_with(*options.clone());
        let mut listener = in_time(PgListener::connect_with(&pool)).await?;
        listener.eager_reconnect(false);
        in_time(listener.listen(CHANNEL)).await?;
        Ok(Some(Notices {
            listener,
            server: self.server.to_string(),
        }))
    }
}

impl Notices {
    /// The next topics that another server changed; none once the connection is lost.
    pub async fn next(&mut self) -> Option<Vec<String>> {
        loop {
            let notice = self.listener.try_recv().await.ok()??;
            let mut words = notice.payload().split(' ');
            if words.next() != Some(&self.server) {
                return Some(words.map(String::from).collect());
            }
        }
    }
}
