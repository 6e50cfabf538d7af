//! Games between two players, and the score of a match.

use std::fmt;
use std::time::{Duration, Instant};

use plyboard::internals::domain::game::Level;
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::domain::rules::{MoveText, Rules, Side};
use plyboard::internals::engine::chess::ChessSearch;
use plyboard::internals::engine::{Analysis, Budget, Searcher};

use crate::Result;

const LONGEST_MATCH: Duration = Duration::from_secs(40 * 60);
const OPENING_PLIES: usize = 6;
/// An opening is fair if white's win percent is this close to even.
const FAIR_MARGIN: f64 = 10.0;

/// A game from the standard start.
#[derive(Clone)]
pub struct Game {
    pub position: Chess,
    pub moves: Vec<MoveText>,
}

impl Game {
    pub fn new() -> Game {
        Game {
            position: Chess::standard(),
            moves: Vec::new(),
        }
    }

    pub fn play(&mut self, mv: MoveText) -> Result<()> {
        self.position = self.position.play(self.position.read_move(&mv)?)?;
        self.moves.push(mv);
        Ok(())
    }

    /// A draw that can be claimed is claimed.
    pub fn is_over(&self) -> bool {
        self.position.status().outcome().is_some() || self.position.claimable_draw().is_some()
    }

    /// Lets white and black move until the game is over or has `plies` moves.
    pub fn play_on(&mut self, players: [&mut Player; 2], seed: u64, plies: usize) -> Result<()> {
        while !self.is_over() && self.moves.len() < plies {
            let analysis = players[self.moves.len() % 2](self, seed)?;
            self.play(*analysis.line.first().ok_or("A player found no move.")?)?;
        }
        Ok(())
    }
}

/// Answers a game, given a seed.
pub type Player = Box<dyn FnMut(&Game, u64) -> Result<Analysis>>;

/// A bot with its level's budget divided by `divisor`.
pub fn bot(level: u8, divisor: u32) -> Result<Player> {
    let full = ChessSearch::budget(Level::new(level.into())?);
    bot_with(
        level,
        Budget::new(full.nodes / u64::from(divisor), full.time / divisor),
    )
}

pub fn bot_with(level: u8, budget: Budget) -> Result<Player> {
    let level = Level::new(level.into())?;
    let mut search = ChessSearch::default();
    Ok(Box::new(move |game, seed| {
        Ok(search.play(&game.position, level, &budget, seed))
    }))
}

/// The first player's results, with one entry in `pairs` for each opening.
#[derive(Default)]
pub struct Score {
    wins: u32,
    draws: u32,
    losses: u32,
    pairs: Vec<f64>,
}

impl Score {
    pub fn percent(&self) -> f64 {
        self.pairs.iter().sum::<f64>() / self.pairs.len() as f64
    }

    /// Half of the 95% interval. The two games of an opening are not independent, so pairs count.
    fn margin(&self) -> f64 {
        let (count, mean) = (self.pairs.len() as f64, self.percent());
        let squares: f64 = self.pairs.iter().map(|pair| (pair - mean).powi(2)).sum();
        1.96 * (squares / (count - 1.0).max(1.0) / count).sqrt()
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Score {
            wins,
            draws,
            losses,
            ..
        } = self;
        let (percent, margin, games) = (self.percent(), self.margin(), wins + draws + losses);
        write!(
            f,
            "{percent:.1}% ± {margin:.1} in {games} games (+{wins} ={draws} -{losses})"
        )
    }
}

/// Plays each opening with both colours, and every game to its end.
pub fn play_match(first: &mut Player, second: &mut Player, games: u64) -> Result<Score> {
    let (started, mut score) = (Instant::now(), Score::default());
    for (seed, opening) in (0..).zip(openings(games.div_ceil(2))?) {
        let mut pair = 0.0;
        for side in Side::BOTH {
            let players = match side {
                Side::One => [&mut *first, &mut *second],
                Side::Two => [&mut *second, &mut *first],
            };
            let mut game = opening.clone();
            game.play_on(players, seed, usize::MAX)?;
            let (tally, points) = match game
                .position
                .status()
                .outcome()
                .and_then(|end| end.winner())
            {
                None => (&mut score.draws, 25.0),
                Some(winner) if winner == side => (&mut score.wins, 50.0),
                Some(_) => (&mut score.losses, 0.0),
            };
            *tally += 1;
            pair += points;
        }
        score.pairs.push(pair);
        if started.elapsed() >= LONGEST_MATCH {
            break;
        }
    }
    Ok(score)
}

/// Different and fair starts, from the play of a middling level.
fn openings(count: u64) -> Result<Vec<Game>> {
    let (mut white, mut black, mut judge) = (bot(4, 1)?, bot(4, 1)?, ChessSearch::default());
    let mut found: Vec<Game> = Vec::new();
    let mut seed = 0;
    while (found.len() as u64) < count {
        seed += 1;
        let mut game = Game::new();
        game.play_on([&mut white, &mut black], seed, OPENING_PLIES)?;
        let standing = judge
            .analyse(&game.position, &Budget::nodes(20_000))
            .evaluation;
        let is_new = found
            .iter()
            .all(|other| other.position.board() != game.position.board());
        if is_new && (standing.win_percent - 50.0).abs() <= FAIR_MARGIN {
            found.push(game);
        }
    }
    Ok(found)
}
