//! How servers on one Postgres wake each other. A notice is only a hint, and may be lost.

use sqlx::postgres::PgListener;

use super::{Pool, Statement, Store, StoreError, Writer, patiently};
use crate::domain::game::GameId;

const CHANNEL: &str = "plyboard";
/// Postgres refuses a payload of 8,000 bytes, and the sender's number takes up to 20.
const IDS_PER_NOTICE: usize = 7900 / (GameId::LONGEST + 1);

impl Writer {
    /// Tells the other servers, when this transaction commits, that these games changed.
    pub(super) async fn announce(
        &mut self,
        ids: impl Iterator<Item = GameId>,
    ) -> Result<(), StoreError> {
        if !self.is_postgres() {
            return Ok(());
        }
        for ids in ids.collect::<Vec<_>>().chunks(IDS_PER_NOTICE) {
            let payload = ids
                .iter()
                .fold(self.origin.to_string(), |text, id| text + " " + id.as_str());
            self.run(
                Statement::new("SELECT pg_notify(?, ?)")
                    .bind(CHANNEL)
                    .bind(payload),
            )
            .await?;
        }
        Ok(())
    }
}

pub struct Notices {
    listener: PgListener,
    origin: String,
}

impl Store {
    /// None where no other server can share the database.
    pub async fn notices(&self) -> Result<Option<Notices>, StoreError> {
        let Pool::Postgres(pool) = &self.pool else {
            return Ok(None);
        };
        let mut listener = patiently(PgListener::connect_with(pool)).await?;
        listener.eager_reconnect(false);
        patiently(listener.listen(CHANNEL)).await?;
        Ok(Some(Notices {
            listener,
            origin: self.origin.to_string(),
        }))
    }
}

impl Notices {
    /// The next games that another server changed; none once the connection is lost.
    pub async fn next(&mut self) -> Option<Vec<GameId>> {
        loop {
            let notice = self.listener.try_recv().await.ok()??;
            let mut words = notice.payload().split(' ');
            if words.next() != Some(&self.origin) {
                return Some(words.filter_map(GameId::parse).collect());
            }
        }
    }
}
