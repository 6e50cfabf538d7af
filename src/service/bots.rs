//! Plays the seats that bots hold.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::games::play::{Intent, change};
use super::hub::{Topic, Watch};
use super::jobs::{self, BotTurn, PlayBotGame, PlayBotTurn, is_between_bots};
use super::{Games, Result, ServiceError, StoredGame};
use crate::domain::game::{Action, Command, Game, Line, Moment, OfferKind, Pace};
use crate::domain::review::{Evaluation, Proof};
use crate::domain::rules::{Position, Side};
use crate::engine::{Analysis, Budget, Engines};
use crate::runtime::{Priority, Runtime, SearchPool};

/// A bot that is this far behind stands worse; a smaller gap may be only the first player's edge.
const WORSE_BELOW_PERCENT: f64 = 35.0;
const TIME_TO_WEIGH_A_DRAW: Duration = Duration::from_millis(150);
/// What a bot searches for when its time went on waiting for a thread.
const HURRIED_SEARCH: Duration = Duration::from_millis(4);
/// Enough to find a legal move and see a capture, however many bots are waiting.
const SHORTEST_SEARCH: Duration = Duration::from_micros(200);
/// On the slow side, to tell a short search from a long one.
const NANOSECONDS_PER_NODE: u64 = 2000;

struct Bots {
    games: Arc<Games>,
    searches: SearchPool,
    /// Thousands of games between bots can start at once. They are loaded in turn, which leaves the
    /// database's connections to the players.
    loading: Mutex<()>,
}

pub fn start(runtime: &Runtime, games: Arc<Games>) {
    let searches = runtime.searches.clone();
    let bots = Arc::new(Bots {
        games,
        searches,
        loading: Mutex::default(),
    });
    jobs::register(runtime, &bots, Bots::play_a_person);
    jobs::register(runtime, &bots, Bots::play_each_other);
}

impl Bots {
    async fn play_each_other(self: Arc<Self>, PlayBotGame(id): PlayBotGame) -> Result<()> {
        let watch = self.games.hub().watch(Topic::Game(id));
        let turn = self.loading.lock().await;
        self.games.load(id).await?;
        // Giving a game its time back is a write, and those are best made together.
        drop(turn);
        self.play(watch, self.games.get(id).await?).await
    }

    async fn play_a_person(self: Arc<Self>, PlayBotTurn(id): PlayBotTurn) -> Result<()> {
        let watch = self.games.hub().watch(Topic::Game(id));
        self.play(watch, self.games.get(id).await?).await
    }

    /// Acts until no bot has anything to do in this game.
    async fn play(&self, mut watch: Watch, mut stored: Arc<StoredGame>) -> Result<()> {
        // Kept across offers, so that making them does not eat the bot's clock.
        let mut plan: Option<(Line, Action)> = None;
        while let Some(turn) = BotTurn::of(&stored.game) {
            let line = &stored.game.state().line;
            let action = match (turn.offer, &plan) {
                (Some(OfferKind::Takeback), _) => Action::Accept(OfferKind::Takeback),
                (Some(OfferKind::Draw), _) => self.weigh_draw(&stored.game, turn).await?,
                (None, Some((planned_for, action))) if planned_for == line => action.clone(),
                (None, _) => {
                    let overtaken = watch.until_game(|latest| {
                        latest.version() > stored.version() && overtakes(latest, line)
                    });
                    tokio::select! {
                        action = self.choose_move(&stored.game, turn) => plan = Some((line.clone(), action?)),
                        latest = overtaken => drop(latest.ok_or_else(ServiceError::stopping)?),
                    }
                    stored = self.games.get(stored.id).await?;
                    continue;
                }
            };
            stored = self.act(&stored, turn.side, action).await?;
        }
        Ok(())
    }

    /// Acts on exactly this version or not at all, and gives the game as it then stands.
    async fn act(
        &self,
        stored: &StoredGame,
        side: Side,
        action: Action,
    ) -> Result<Arc<StoredGame>> {
        let command = Command::Act {
            side,
            action,
            expected_version: None,
        };
        let acted = change(&self.games, stored.id, |latest| {
            if latest.version() != stored.version() {
                return Ok(Intent::Done(latest.version()));
            }
            Ok(Intent::Do(command.clone(), None))
        });
        acted.await
    }

    async fn choose_move(
        &self,
        game: &Game,
        BotTurn { side, level, .. }: BotTurn,
    ) -> Result<Action> {
        let can_claim = game.state().claimable_draw.is_some();
        let play = move |engines: &mut Engines, position: &Position, budget: &Budget| {
            engines.play(position, level, budget, rand::random())
        };
        let found = self
            .search_in_time(game, Engines::budget(game.kind(), level), play)
            .await?;
        if can_claim && found.evaluation.win_percent_of(side) <= 50.0 {
            return Ok(Action::ClaimDraw(None));
        }
        let chosen = found
            .line
            .first()
            .ok_or_else(|| ServiceError::Internal("its search found no move".into()))?;
        Ok(Action::Move(chosen.to_string()))
    }

    async fn weigh_draw(&self, game: &Game, BotTurn { side, .. }: BotTurn) -> Result<Action> {
        let found = self
            .search_in_time(game, Budget::time(TIME_TO_WEIGH_A_DRAW), Engines::analyse)
            .await?;
        Ok(if takes_draw(found.evaluation, side) {
            Action::Accept(OfferKind::Draw)
        } else {
            Action::Decline(OfferKind::Draw)
        })
    }

    /// Searches within `usual` and within what the clock affords, the wait for a thread included.
    /// The more bots are waiting, the less each thinks.
    async fn search_in_time(
        &self,
        game: &Game,
        usual: Budget,
        search: impl Fn(&mut Engines, &Position, &Budget) -> Analysis + Copy + Send + 'static,
    ) -> Result<Analysis> {
        let (asked, allowed) = (Instant::now(), affordable(game, self.games.clock.now()));
        let nodes_take = Duration::from_nanos(usual.nodes.saturating_mul(NANOSECONDS_PER_NODE));
        let run = |priority| {
            let (position, usual) = (game.state().line.position.clone(), usual.clone());
            let (searches, expected) = (
                self.searches.clone(),
                nodes_take.min(usual.time).min(allowed),
            );
            self.searches.run(priority, expected, move |engines, stop| {
                let left = allowed.saturating_sub(asked.elapsed()).max(HURRIED_SEARCH);
                let time = left
                    .min(usual.time)
                    .mul_f64(searches.share(priority))
                    .max(SHORTEST_SEARCH);
                search(
                    engines,
                    &position,
                    &Budget {
                        time,
                        stop,
                        ..usual
                    },
                )
            })
        };
        let priority = if is_between_bots(game) {
            Priority::Spare
        } else {
            Priority::Live
        };
        // A search that starts at once may overrun a little, and must not be thrown away for that.
        let longest = allowed.saturating_add(allowed / 4 + 2 * HURRIED_SEARCH);
        Ok(match tokio::time::timeout(longest, run(priority)).await {
            Ok(found) => found?,
            Err(_) => run(Priority::Hurried).await?,
        })
    }
}

fn takes_draw(evaluation: Evaluation, side: Side) -> bool {
    evaluation.proven == Some(Proof::Draw) || evaluation.win_percent_of(side) < WORSE_BELOW_PERCENT
}

/// Whether a search of `line` has become pointless.
fn overtakes(latest: &StoredGame, line: &Line) -> bool {
    let state = latest.game.state();
    state.outcome.is_some()
        || state.line != *line
        || state
            .offer
            .is_some_and(|offer| offer.kind == OfferKind::Takeback)
}

/// What the side to move can spend on this move and still finish the game.
fn affordable(game: &Game, now: Moment) -> Duration {
    /// For storing the move.
    const MARGIN_MS: i64 = 50;
    const MOVES_TO_COME: i64 = 40;
    let (Some(deadline), Some(control)) = (game.deadline(), game.header().time_control) else {
        return Duration::MAX;
    };
    let left_ms = deadline.ms_since(now) - MARGIN_MS;
    let share_ms = match control.pace {
        Pace::Increment { increment_ms, .. } => left_ms / MOVES_TO_COME + increment_ms / 2,
        Pace::PerMove { .. } => left_ms,
    };
    Duration::from_millis(share_ms.min(left_ms / 2).max(1).unsigned_abs())
}
