//! How servers on one Postgres wake each other. A notice is only a hint, and may be lost.

use std::time::Duration;

use sqlx::Executor;
use sqlx::postgres::{PgListener, PgPoolOptions};

use super::connection::{Address, CONNECT_TIMEOUT, PROBE_TIMEOUT, within};
use super::{Db, Statement, Transaction};
use crate::store::Result;

/// A connection that has been silenced looks like a quiet one, until it is asked.
const ASK_AFTER: Duration = Duration::from_millis(400);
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
        let Address::Postgres { url, .. } = &self.reader().address else {
            return Ok(None);
        };
        let pool = PgPoolOptions::new().max_connections(1);
        let pool = pool.connect_lazy_with(url.options.clone());
        let mut listener = within(CONNECT_TIMEOUT, PgListener::connect_with(&pool)).await?;
        listener.eager_reconnect(false);
        within(PROBE_TIMEOUT, listener.listen(CHANNEL)).await?;
        Ok(Some(Notices {
            listener,
            server: self.server.to_string(),
        }))
    }
}

impl Notices {
    /// The topics that another server has changed, if any, soon; none once the connection is lost.
    pub async fn next(&mut self) -> Option<Vec<String>> {
        let Ok(heard) = tokio::time::timeout(ASK_AFTER, self.listener.try_recv()).await else {
            let answer = within(PROBE_TIMEOUT, self.listener.execute("SELECT 1")).await;
            return answer.ok().map(|_| Vec::new());
        };
        let notice = heard.ok()??;
        let mut words = notice.payload().split(' ');
        let is_news = words.next() != Some(&self.server);
        Some(words.filter(|_| is_news).map(String::from).collect())
    }
}
