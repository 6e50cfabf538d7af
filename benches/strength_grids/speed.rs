//! How long searches take, over the positions of a few games.

use std::time::{Duration, Instant};

use plyboard::internals::domain::rules::Rules;
use plyboard::internals::engine::{Budget, Searcher};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::Fallible;
use crate::contest::{Bot, Game, Player};

const GAMES: usize = 2;
const LEVEL: u8 = 5;

pub fn report<S>(name: &str, start: &S::Position, review_nodes: u64) -> Fallible<()>
where
    S: Searcher<Position: Rules>,
{
    let positions = positions::<S>(start)?;
    let (review, proven) = median_times::<S>(&positions, &Budget::nodes(review_nodes));
    let (hurried, _) = median_times::<S>(&positions, &Budget::time(Duration::from_millis(1)));
    let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
    let longest =
        |times: &[Duration]| milliseconds(times.iter().copied().max().unwrap_or_default());
    println!(
        "{name}: {} positions, {proven} proven; a review takes {:.1} ms a position, at most {:.1}; a budget of 1 ms takes at most {:.1}",
        positions.len(),
        milliseconds(review.iter().sum()) / review.len() as f64,
        longest(&review),
        longest(&hurried),
    );
    Ok(())
}

fn positions<S: Searcher<Position: Rules>>(start: &S::Position) -> Fallible<Vec<S::Position>> {
    let (mut bot, mut rng) = (Bot::<S>::new(LEVEL, 1)?, SmallRng::seed_from_u64(1));
    let mut positions = vec![start.clone()];
    for _ in 0..GAMES {
        let mut game = Game::opening(start, &mut rng)?;
        while game.position.status().outcome().is_none() {
            positions.push(game.position.clone());
            game.play(&bot.choose(&game, rng.next_u64())?)?;
        }
    }
    Ok(positions)
}

/// Each position's median time of three runs, and how many positions the last run proved.
fn median_times<S: Searcher>(positions: &[S::Position], budget: &Budget) -> (Vec<Duration>, usize) {
    let (mut search, mut proven) = (S::default(), 0);
    let median = |position| {
        let mut runs = [(); 3].map(|()| {
            let began = Instant::now();
            let is_proven = search.analyse(position, budget).evaluation.proven.is_some();
            (began.elapsed(), is_proven)
        });
        proven += usize::from(runs[2].1);
        runs.sort();
        runs[1].0
    };
    (positions.iter().map(median).collect(), proven)
}
