//! Self-play. A line of its output is `FEN;centipawns;result`, both figures for white, in
//! the order of play.

use std::fs::File;
use std::io::{BufWriter, Write};

use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::domain::rules::{Rules, Side};
use plyboard::internals::engine::chess::ChessSearch;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::Result;

const MAX_PLIES: usize = 240;
/// A lead of so many centipawns, held for [`DECISIVE_PLIES`], ends the game.
const DECISIVE_LEAD: i32 = 800;
const DECISIVE_PLIES: usize = 4;
/// So many plies without a capture or a pawn move end it as a draw.
const AIMLESS_PLIES: u32 = 40;

pub fn play(games: u64, nodes: u64, seed: u64, path: &str) -> Result<()> {
    let mut file = BufWriter::new(File::create(path).map_err(|error| format!("{path}: {error}"))?);
    let mut random = Random::seed_from_u64(seed);
    let mut search = ChessSearch::default();
    let mut written = 0;
    for _ in 0..games {
        let (positions, winner) = play_one(&mut search, opening(&mut random)?, nodes)?;
        let result = winner.map_or(0.5, |side| f32::from(side == Side::One));
        written += positions.len();
        for scored in positions {
            writeln!(file, "{scored};{result}")?;
        }
    }
    file.flush()?;
    println!("{written} positions from {games} games");
    Ok(())
}

/// A few random moves, which also bring the uneven material that even games lack.
fn opening(random: &mut Random) -> Result<Chess> {
    let mut position = if random.random_ratio(1, 8) {
        Chess::chess960(random.random())
    } else {
        Chess::standard()
    };
    for _ in 0..random.random_range(4..=9) {
        if let Some(&mv) = position.legal_moves().choose(random) {
            position = position.play(mv)?;
        }
    }
    Ok(position)
}

/// The calm positions with their scores, and the winner.
fn play_one(
    search: &mut ChessSearch,
    mut position: Chess,
    nodes: u64,
) -> Result<(Vec<String>, Option<Side>)> {
    let mut calm = Vec::new();
    let mut lopsided_plies = 0;
    for _ in 0..MAX_PLIES {
        if let Some(outcome) = position.status().outcome() {
            return Ok((calm, outcome.winner()));
        }
        if position.claimable_draw().is_some() || position.halfmove_clock() >= AIMLESS_PLIES {
            break;
        }
        let analysis = search.glance(&position, nodes);
        let centipawns = analysis.evaluation.centipawns;
        let is_lopsided = centipawns.is_none_or(|score| score.abs() >= DECISIVE_LEAD);
        lopsided_plies = if is_lopsided { lopsided_plies + 1 } else { 0 };
        if lopsided_plies >= DECISIVE_PLIES {
            let white_leads = analysis.evaluation.win_percent > 50.0;
            return Ok((calm, Some(if white_leads { Side::One } else { Side::Two })));
        }
        let mv = position.read_move(&analysis.line[0])?;
        let is_calm = !position.is_check() && !position.notation(mv).contains(['x', '=']);
        if let Some(centipawns) = centipawns.filter(|_| is_calm) {
            calm.push(format!("{};{centipawns}", position.position_text()));
        }
        position = position.play(mv)?;
    }
    Ok((calm, None))
}
