//! A match: random openings, each played with both colours.

use std::fmt;
use std::time::{Duration, Instant};

use plyboard::internals::domain::game::Level;
use plyboard::internals::domain::rules::{MoveText, Rules, Side, Status};
use plyboard::internals::engine::{Budget, Searcher};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::Fallible;

const OPENING_MOVES: usize = 2;
const TIME_LIMIT: Duration = Duration::from_secs(40 * 60);

#[derive(Clone)]
pub struct Game<R> {
    pub position: R,
    pub moves: Vec<MoveText>,
}

impl<R: Rules> Game<R> {
    pub fn new(position: R) -> Game<R> {
        Game {
            position,
            moves: Vec::new(),
        }
    }

    pub fn play(&mut self, text: &str) -> Fallible<()> {
        let mv = self.position.read_move(text)?;
        self.moves.push(self.position.move_text(mv));
        self.position = self.position.play(mv)?;
        Ok(())
    }

    pub fn opening(start: &R, rng: &mut SmallRng) -> Fallible<Game<R>> {
        let mut game = Game::new(start.clone());
        for _ in 0..OPENING_MOVES {
            let moves = game.position.legal_moves();
            let mv = moves.choose(rng).ok_or("The opening ended the game.")?;
            game.play(&game.position.move_text(*mv))?;
        }
        Ok(game)
    }
}

pub trait Player<R> {
    fn choose(&mut self, game: &Game<R>, seed: u64) -> Fallible<String>;

    /// Fails if this player has rules of its own, and they judge the position differently.
    fn check(&mut self, _game: &Game<R>) -> Fallible<()> {
        Ok(())
    }
}

pub struct Bot<S> {
    search: S,
    level: Level,
    budget: Budget,
}

impl<S: Searcher> Bot<S> {
    /// A bot with its level's budget divided by `divisor`.
    pub fn new(level: u8, divisor: u32) -> Fallible<Bot<S>> {
        let level = Level::new(level.into())?;
        let full = S::budget(level);
        Ok(Bot {
            search: S::default(),
            level,
            budget: Budget::new(full.nodes / u64::from(divisor), full.time / divisor),
        })
    }
}

impl<S: Searcher> Player<S::Position> for Bot<S> {
    fn choose(&mut self, game: &Game<S::Position>, seed: u64) -> Fallible<String> {
        let found = self
            .search
            .play(&game.position, self.level, &self.budget, seed);
        Ok(found
            .line
            .first()
            .ok_or("The bot has no move.")?
            .to_string())
    }
}

/// The first player's results.
#[derive(Default)]
pub struct Tally {
    wins: u32,
    draws: u32,
    losses: u32,
}

impl Tally {
    fn games(&self) -> u32 {
        self.wins + self.draws + self.losses
    }

    pub fn percent(&self) -> f64 {
        f64::from(100 * self.wins + 50 * self.draws) / f64::from(self.games())
    }

    /// Wilson's 95% interval, which holds near 100% too. Draws make it a little too wide.
    fn interval(&self) -> (f64, f64) {
        let score = self.percent() / 100.0;
        let doubt = 1.96_f64.powi(2) / f64::from(self.games());
        let margin = (doubt * score * (1.0 - score) + doubt * doubt / 4.0).sqrt();
        let end = |offset: f64| 100.0 * (score + doubt / 2.0 + offset) / (1.0 + doubt);
        (end(-margin), end(margin))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally {
            wins,
            draws,
            losses,
        } = self;
        let (percent, (low, high)) = (self.percent(), self.interval());
        write!(
            f,
            "+{wins} ={draws} -{losses}, {percent:.1}% (95% interval {low:.1} to {high:.1})"
        )
    }
}

pub fn contest<R: Rules>(
    start: &R,
    games: u32,
    first: &mut impl Player<R>,
    second: &mut impl Player<R>,
) -> Fallible<Tally> {
    let (mut tally, mut rng, began) =
        (Tally::default(), SmallRng::seed_from_u64(1), Instant::now());
    while tally.games() < games && began.elapsed() < TIME_LIMIT {
        let opening = Game::opening(start, &mut rng)?;
        for first_side in Side::BOTH {
            let mut game = opening.clone();
            let outcome = loop {
                second.check(&game)?;
                let mv = match game.position.status() {
                    Status::Over(outcome) => break outcome,
                    Status::ToMove(side) if side == first_side => {
                        first.choose(&game, rng.next_u64())
                    }
                    Status::ToMove(_) => second.choose(&game, rng.next_u64()),
                };
                game.play(&mv?)?;
            };
            match outcome.winner() {
                Some(side) if side == first_side => tally.wins += 1,
                Some(_) => tally.losses += 1,
                None => tally.draws += 1,
            }
        }
    }
    Ok(tally)
}
