//! Reads self-play's positions into the form that the fit works on.

use std::fs::File;
use std::io::{BufRead, BufReader};

use arrayvec::ArrayVec;
use cozy_chess::Board;
use plyboard::internals::domain::rules::chess::Chess;
use plyboard::internals::engine::chess::evaluation::network::{CENTIPAWNS, MIDDLEGAME, Viewpoint};
use plyboard::internals::engine::chess::evaluation::terms::{self, Tally, Term};
use plyboard::internals::engine::chess::evaluation::view::Pieces;
use plyboard::internals::engine::chess::evaluation::{self, endings};

use crate::Result;

/// The share of a target that comes from the scores to come, and how their weight fades each ply.
/// The result alone is too noisy: the network would learn the games by heart.
const HINDSIGHT: f32 = 0.7;
const FADE: f32 = 0.82;

/// Every pair is for the mover and then for the other side.
pub struct Sample {
    pub inputs: [ArrayVec<u16, 32>; 2],
    /// Each term that a side has, with its count.
    pub terms: [Box<[(u16, i16)]>; 2],
    /// The middlegame's share of the value.
    pub phase: f32,
    /// The part of a lead that counts.
    pub chances: [f32; 2],
    /// What the mover can expect, from 0 for a loss to 1 for a win.
    pub target: f32,
}

/// A side's terms and their counts.
#[derive(Default)]
struct Counts(ArrayVec<(u16, i16), 256>);

impl Tally for Counts {
    fn add(&mut self, Term(start): Term, index: usize, count: i32) {
        if count != 0 {
            self.0.push(((start + index) as u16, count as i16));
        }
    }
}

impl Sample {
    /// None for a position that the weights play no part in.
    fn new(board: &Board, for_white: f32) -> Option<Sample> {
        if endings::against_bare_king(board).is_some() {
            return None;
        }
        let (pieces, mover) = (Pieces::of(board), board.side_to_move());
        let inputs = |side| {
            let none = Pieces::default();
            let all = pieces.inputs_beyond(&none, Viewpoint::of(board, side));
            all.map(|input| input as u16).collect()
        };
        let chances =
            |side| endings::winning_chances(board, side) as f32 / endings::FULL_CHANCES as f32;
        let mut tallies = [Counts::default(), Counts::default()];
        terms::count(board, &mut tallies);
        Some(Sample {
            terms: [mover, !mover].map(|side| tallies[side as usize].0.as_slice().into()),
            inputs: [mover, !mover].map(inputs),
            phase: evaluation::phase(board) as f32 / MIDDLEGAME as f32,
            chances: [mover, !mover].map(chances),
            target: [for_white, 1.0 - for_white][mover as usize],
        })
    }
}

/// The curve that turns centipawns into win percent, in the network's units.
pub fn expected(output: f32) -> f32 {
    1.0 / (1.0 + (-output).exp())
}

/// A line of self-play. Both figures are white's expected score.
struct Scored {
    board: Board,
    ply: i32,
    score: f32,
    result: f32,
}

impl Scored {
    fn read(line: &str) -> Result<Scored> {
        let [fen, centipawns, result] = line.split(';').collect::<Vec<_>>()[..] else {
            return Err("Expected FEN;centipawns;result.".into());
        };
        let position = Chess::from_fen(fen, true)?;
        let board = position.board().clone();
        Ok(Scored {
            ply: 2 * position.fullmove_number() as i32 + board.side_to_move() as i32,
            board,
            score: expected(centipawns.parse::<f32>()? / CENTIPAWNS as f32),
            result: result.parse()?,
        })
    }
}

pub fn read(path: &str) -> Result<Vec<Sample>> {
    let file = File::open(path).map_err(|error| format!("{path}: {error}"))?;
    let (mut samples, mut game) = (Vec::new(), Vec::<Scored>::new());
    for (number, line) in (1..).zip(BufReader::new(file).lines()) {
        let scored = Scored::read(&line?).map_err(|error| format!("{path}:{number}: {error}"))?;
        if game.last().is_some_and(|last| last.ply >= scored.ply) {
            samples.extend(with_hindsight(&game));
            game.clear();
        }
        game.push(scored);
    }
    samples.extend(with_hindsight(&game));
    Ok(samples)
}

/// Aims each position at its own score and those that followed it, down to the result.
fn with_hindsight(game: &[Scored]) -> impl Iterator<Item = Sample> {
    let mut later = None;
    game.iter().rev().filter_map(move |scored| {
        let (ply, sequel) = later.unwrap_or((scored.ply + 1, scored.result));
        let sequel = scored.score + FADE.powi(ply - scored.ply) * (sequel - scored.score);
        later = Some((scored.ply, sequel));
        Sample::new(
            &scored.board,
            scored.score + HINDSIGHT * (sequel - scored.score),
        )
    })
}
