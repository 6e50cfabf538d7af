use std::path::Path;
use std::time::Duration;

use plyboard::internals::domain::game::Level;
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::engine::Budget;
use plyboard::internals::engine::uci::UciEngine;

use crate::Result;
use crate::arena::{Player, bot, bot_with, play_match};

const MOVE_TIME: Duration = Duration::from_millis(100);
const STOCKFISH_TARGET: f64 = 50.0;
const LEVEL_TARGET: f64 = 65.0;

pub fn against_stockfish(path: &Path, games: u64, elo: u64) -> Result<bool> {
    let options = [("UCI_LimitStrength", "true"), ("UCI_Elo", &elo.to_string())];
    let mut engine = UciEngine::with_options(path, &options)?;
    let name = engine.name().to_owned();
    let budget = Budget::time(MOVE_TIME);
    let mut ours = bot_with(*Level::RANGE.end(), budget.clone())?;
    let mut theirs: Player =
        Box::new(move |game, _| Ok(engine.analyse(&Chess::standard(), &game.moves, &budget)?));
    let score = play_match(&mut ours, &mut theirs, games)?;
    println!("against {name} at UCI_Elo {elo}: {score}; target {STOCKFISH_TARGET}%");
    Ok(score.percent() >= STOCKFISH_TARGET)
}

pub fn between_levels(games: u64) -> Result<bool> {
    let mut met = true;
    for level in Level::RANGE.skip(1) {
        let below = level - 1;
        let score = play_match(&mut bot(level, 20)?, &mut bot(below, 20)?, games)?;
        println!("level {level} against {below}: {score}; target {LEVEL_TARGET}%");
        met &= score.percent() >= LEVEL_TARGET;
    }
    Ok(met)
}
