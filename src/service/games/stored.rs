use rpds::ListSync;

use crate::domain::game::{Damaged, Event, Game, GameId};
use crate::domain::rules::Side;
use crate::store::StoreError;
use crate::store::games::{
    GameKey, GameRows, Receipt, StoredEvent, StoredVersion, WRITTEN_MOVE_BYTES,
};

/// A game as of one stored version. Cloning costs the same however long it is.
#[derive(Clone, Debug)]
pub struct StoredGame {
    pub id: GameId,
    pub key: GameKey,
    /// Without its moves' annotations, unless they were asked for.
    pub game: Game,
    pub annotation_bytes: usize,
    /// None at version 0.
    pub last_event: Option<Event>,
    receipts: ListSync<(Option<Side>, Receipt, u32)>,
}

impl StoredGame {
    /// `game` must be at version 0.
    pub(super) fn new(id: GameId, key: GameKey, game: Game) -> StoredGame {
        StoredGame {
            id,
            key,
            game,
            annotation_bytes: 0,
            last_event: None,
            receipts: ListSync::default(),
        }
    }

    /// The game as of version `until`, or as it stands if that is earlier.
    pub fn replay(rows: GameRows, until: u32) -> Result<StoredGame, StoreError> {
        let id = GameId::parse(&rows.id).ok_or_else(|| Damaged("its id is malformed".into()))?;
        let (key, annotation_bytes) = (rows.key, rows.annotation_bytes());
        let (setup, events) = rows.read(until)?;
        let mut stored = StoredGame::new(id, key, Game::new(setup)?);
        stored.annotation_bytes = annotation_bytes;
        for event in events {
            stored.apply(event)?;
        }
        Ok(stored)
    }

    pub fn version(&self) -> u32 {
        self.game.version()
    }

    /// The work of replaying it, as a number of moves.
    pub fn size(&self) -> usize {
        self.game.setup().opening.len() + self.version() as usize
    }

    /// About how long its moves are when written out.
    pub fn written_bytes(&self) -> usize {
        self.game.state().line.ply() as usize * WRITTEN_MOVE_BYTES + self.annotation_bytes
    }

    /// Tells the game from its own export, deleted and imported again under the same id.
    pub fn etag(&self) -> String {
        format!("\"{:x}-{}\"", self.key.0, self.version())
    }

    /// Whether the store has just this version.
    pub(super) fn is_at(&self, latest: &StoredVersion) -> bool {
        let changed_at = self.game.state().updated_at;
        (latest.game_key, latest.version) == (self.key, self.version())
            && latest.changed_at.is_none_or(|at| at == changed_at)
    }

    pub fn is_over(&self) -> bool {
        self.game.state().outcome.is_some()
    }

    pub(in crate::service) fn apply(
        &mut self,
        StoredEvent { event, receipt }: StoredEvent,
    ) -> Result<(), Damaged> {
        self.game.apply(&event)?;
        if let Some(receipt) = receipt {
            self.receipts
                .push_front_mut((event.change.side(), receipt, self.version()));
        }
        self.last_event = Some(event);
        Ok(())
    }

    /// The receipt that `side`, or with none an arbiter, has under `key`, and the version that its request made.
    pub(super) fn receipt(&self, side: Option<Side>, key: &str) -> Option<(&Receipt, u32)> {
        let mut receipts = self.receipts.iter();
        let found = receipts.find(|(by, receipt, _)| *by == side && receipt.key == key);
        found.map(|(_, receipt, version)| (receipt, *version))
    }
}
