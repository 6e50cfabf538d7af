//! Counts the material that a line wins, at the point where the captures stop.

use cozy_chess::{Board, Piece, Square};

use super::exchange::{exchange, net_of, value};
use super::plies::{Ply, capture_of};
use crate::domain::rules::chess::Placed;

/// A gain that takes more plies than this is not clearly the result of the first move.
const HORIZON: usize = 11;
const HORIZON_FOR_A_PAWN: usize = 6;
/// A gain must last this many plies. Further on, an engine's line is about other things.
const LOOK_AHEAD: usize = 6;

/// What the side to move can net at once, the most first, with one figure for each square.
fn threats(board: &Board) -> Vec<i32> {
    let mut best = [0; Square::NUM];
    board.generate_moves(|mut moves| {
        if moves.piece != Piece::Pawn {
            moves.to &= board.colors(!board.side_to_move());
        }
        for mv in moves {
            best[mv.to as usize] = net_of(board, mv).max(best[mv.to as usize]);
        }
        false
    });
    let mut threats = Vec::from_iter(best.into_iter().filter(|&net| net > 0));
    threats.sort_unstable_by(|a, b| b.cmp(a));
    threats
}

/// The material that the side which begins `plies` has gained by their end.
pub fn balance(plies: &[Ply]) -> i32 {
    let signs = [1, -1].into_iter().cycle();
    (plies.iter().zip(signs).map(|(ply, sign)| sign * ply.gain())).sum()
}

/// How much of its material the side which begins `plies` stands to lose when they end. None if
/// it is in check, since anything may follow.
fn at_risk(plies: &[Ply]) -> Option<i32> {
    let board = plies.last()?.after;
    // When it is to move itself, it can save one piece but not two.
    let (threats, saved) = match plies.len() % 2 {
        1 => (threats(board), 0),
        _ => (threats(&board.null_move()?), 1),
    };
    Some(threats.get(saved).copied().unwrap_or(0))
}

/// The balance at each calm moment in the few plies from `from` on. If there is none, it is the
/// next one, or that at the end of the line once its last exchange is played out.
fn calm_balances(plies: &[Ply], from: usize) -> Vec<i32> {
    let mut balances = Vec::new();
    for (index, next) in plies.iter().enumerate().skip(from) {
        if index > from + LOOK_AHEAD && !balances.is_empty() {
            return balances;
        }
        if next.gain() == 0 && !next.is_check() && next.before.checkers().is_empty() {
            balances.push(balance(&plies[..index]));
        }
    }
    let recapture = match plies.last() {
        Some(last) if plies.len().is_multiple_of(2) => exchange(last.after, last.landed.square),
        _ => 0,
    };
    balances.push(balance(plies) + recapture - at_risk(plies).unwrap_or(0));
    balances
}

/// The balance after the first few moves of a line, as nearly as it can be told.
pub fn early_balance(plies: &[Ply]) -> i32 {
    calm_balances(plies, HORIZON_FOR_A_PAWN)[0]
}

/// The number of plies after which the side that begins them has taken more than `debt`, which is
/// what it had just lost, and keeps it. A later gain is preferred only if it is much larger.
pub fn settled(plies: &[Ply], debt: i32) -> Option<usize> {
    let mut found: Option<(usize, i32)> = None;
    for length in 1..=plies.len() {
        let taken = &plies[..length];
        let net = balance(taken) - debt;
        let is_news = net >= found.map_or(1, |(_, earlier)| (2 * earlier).max(earlier + 2));
        if is_news && is_direct(taken, net) && is_kept(plies, length, net) {
            found = Some((length, net));
        }
    }
    found.map(|(length, _)| length)
}

/// Whether `plies` are short and forcing enough for their `net` gain to be the first move's doing.
/// A pawn takes many quiet moves to promote, so there is no limit then.
fn is_direct(plies: &[Ply], net: i32) -> bool {
    let own = || plies.iter().step_by(2);
    let quiet = own()
        .filter(|ply| ply.gain() == 0 && !ply.is_check())
        .count();
    match net {
        ..=1 => plies.len() <= HORIZON_FOR_A_PAWN && quiet <= 1,
        _ => (plies.len() <= HORIZON && quiet <= 2) || own().any(|ply| ply.promotion().is_some()),
    }
}

/// Whether the `net` gain of the first `length` plies is safe. Nothing can be taken back on the last
/// square, all of it is there when the play calms down, and at least half of it stays.
fn is_kept(plies: &[Ply], length: usize, net: i32) -> bool {
    let (taken, last) = (&plies[..length], &plies[length - 1]);
    let is_small = |loss: i32| 2 * loss <= net;
    let (gained, later) = (balance(taken), calm_balances(plies, length));
    let is_retaken = |next: &Ply| next.takes_on(last.landed.square);
    !plies.get(length).is_some_and(is_retaken)
        && (length.is_multiple_of(2) || last.net() == last.gain())
        && at_risk(taken).is_some_and(is_small)
        && later[0] >= gained
        && later.iter().all(|&then| is_small(gained - then))
}

/// What changes hands in a line, without the pieces that are traded evenly.
#[derive(Default)]
pub struct Trade {
    /// Each on the square where it is taken, with the number of the ply that takes it.
    pub won: Vec<(usize, Placed)>,
    pub lost: Vec<Placed>,
    /// The plies in which a pawn becomes a piece that stays on the board.
    pub promotions: Vec<usize>,
    pub opponent_promotes: bool,
}

impl Trade {
    /// `prior` is the opponent's move before the line, if what it took is to count.
    pub fn of(prior: Option<&Ply>, plies: &[Ply]) -> Trade {
        let mut trade = Trade::default();
        let mut taken = Vec::from_iter(plies.iter().map(|ply| ply.taken));
        // Each move comes with the number of the ply that follows it.
        let moves = (prior.map(|ply| (0, ply)).into_iter()).chain((1..).zip(plies));
        for (next, ply) in moves.filter(|(_, ply)| ply.promotion().is_some()) {
            // A new piece that is taken has cost its side only the pawn.
            match capture_of(plies, next, ply.landed.square).and_then(|at| taken[at].as_mut()) {
                Some(piece) => piece.piece = Piece::Pawn,
                None if next % 2 == 1 => trade.promotions.push(next - 1),
                None => trade.opponent_promotes = true,
            }
        }
        let own = taken.iter().enumerate().step_by(2);
        trade.won = own
            .filter_map(|(index, &piece)| Some((index, piece?)))
            .collect();
        let theirs = (1..).zip(&taken).skip(1).step_by(2);
        let first = prior.map(|ply| (0, &ply.taken));
        for (next, &lost) in first.into_iter().chain(theirs) {
            let Some(lost) = lost else { continue };
            // Its match is the capture next to it on the same square, or else a piece of its type.
            let distance = |&(ply, won): &(usize, Placed)| {
                let is_recapture = won.square == lost.square && (ply == next || ply + 2 == next);
                (!is_recapture, won.piece != lost.piece)
            };
            let equal = (trade.won.iter().enumerate())
                .filter(|(_, (_, won))| value(won.piece) == value(lost.piece))
                .min_by_key(|(_, won)| distance(won));
            match equal {
                Some((index, _)) => _ = trade.won.remove(index),
                None => trade.lost.push(lost),
            }
        }
        trade
    }
}
