//! Lines that take material, and whether that is what makes the move played a mistake.

use super::exchange::value;
use super::material::{self, Trade};
use super::plies::{Ply, past_captures, plies_of, prior_of};
use super::tactics::{self, Pattern, Tactic};
use super::wording::{self, Gain};
use crate::domain::review::line::{Line, Point, Role};
use crate::domain::rules::chess::{Chess, Placed};

/// The least that a pawn which is really won moves an engine's score, in centipawns.
const SCORE_OF_A_PAWN: u32 = 70;

/// A line that comes out ahead, even counting what was taken just before it.
pub fn net_gain(line: &Line<Chess>, other: &Line<Chess>) -> Option<Point> {
    let whole = plies_of(line);
    let debt = prior_of(line, &whole).map_or(0, |prior| prior.gain());
    let plies = &whole[..material::settled(&whole, debt)?];
    let prior = prior_of(line, plies);
    let net = material::balance(plies) - prior.as_ref().map_or(0, Ply::gain);
    let trade = Trade::of(prior.as_ref(), plies);
    let mut tactics = tactics::find(prior.as_ref(), plies);
    // A piece that the player did take was not overlooked.
    let taken = mistake_of(other).and_then(|mistake| mistake.taken);
    tactics.retain(|tactic| match tactic.pattern {
        Pattern::Hanging(piece) => Some(piece) != taken,
        _ => true,
    });
    let is_taken_too =
        |&(_, piece): &(usize, Placed)| Some(piece) == taken && net <= value(piece.piece);
    if trade.won.iter().any(is_taken_too) {
        return None;
    }

    let is_beside_the_point = is_gained_anyway(line, plies, other)
        || (net == 1 && is_offered(&trade, plies))
        || (plies.len() > 3 && !is_borne_out(line, other, net));
    // A tactic is worth showing in any case, unless a pawn is all that it wins.
    if is_beside_the_point && (tactics.is_empty() || net == 1) {
        return None;
    }
    let gain = Gain {
        line,
        plies,
        trade,
        tactics: &tactics,
    };
    Some(Point {
        plies: plies.len(),
        themes: tactics::themes(&tactics, plies),
        predicate: gain.predicate(),
        summary: Some(gain.summary()),
    })
}

/// A tactic whose gain cannot be counted, because it only wins back what was lost, or the line
/// stops too soon. The engine's scores must show that it matters.
pub fn tactic_alone(line: &Line<Chess>, other: &Line<Chess>) -> Option<Point> {
    if !is_borne_out(line, other, 2) {
        return None;
    }
    let whole = plies_of(line);
    let pays = |tactic: &Tactic| match tactic.pattern {
        Pattern::Hanging(_) => false,
        Pattern::PinnedDefender(_) => true,
        _ => tactic
            .capture
            .is_none_or(|capture| whole[capture].net() > 0),
    };
    let first = tactics::find(None, &whole).into_iter().find(pays)?;
    let plies = &whole[..past_captures(&whole, first.capture.unwrap_or(first.ply) + 1)];
    Some(Point {
        plies: plies.len(),
        predicate: wording::describe(line, plies, &first),
        themes: tactics::themes(&[first], plies),
        summary: None,
    })
}

/// The opponent has just taken something, and the best move takes back.
pub fn missed_recapture(line: &Line<Chess>, other: &Line<Chess>) -> Option<Point> {
    let prior = Ply::of(line.prior.as_ref().filter(|_| line.role == Role::Best)?)?;
    let (plies, piece) = (plies_of(line), prior.landed);
    let takes_back = |ply: &Ply| ply.taken == Some(piece);
    let is_missed = prior.taken.is_some()
        && takes_back(plies.first()?)
        && !mistake_of(other).as_ref().is_some_and(takes_back);
    is_missed.then(|| Point {
        plies: past_captures(&plies, 1),
        themes: Vec::new(),
        predicate: format!(
            "misses the recapture {}, which takes the {piece}",
            line.first_move()
        ),
        summary: None,
    })
}

fn mistake_of(line: &Line<Chess>) -> Option<Ply<'_>> {
    Ply::of(line.mistake()?)
}

/// Whether the side that begins `line` takes as much in the `other` line, or the very same piece,
/// so that what it takes in `plies` is not the difference between the two moves.
fn is_gained_anyway(line: &Line<Chess>, plies: &[Ply], other: &Line<Chess>) -> bool {
    // Both lines are counted from the position before the mistake.
    let head_start = |line| mistake_of(line).map_or(0, |mistake| mistake.gain());
    let (here, others) = (material::balance(plies), plies_of(other));
    let there = head_start(other) - material::early_balance(&others);
    let same_capture = |reply: &Ply| plies.len() == 1 && reply.taken == plies[0].taken && here == 1;
    !others.is_empty()
        && (there >= here - head_start(line) || others.get(1).is_some_and(same_capture))
}

/// Whether the opponent chose to move all that is won to where it is taken.
fn is_offered(trade: &Trade, plies: &[Ply]) -> bool {
    let has_walked_in = |&(ply, piece): &(usize, Placed)| {
        (plies[..ply].iter()).any(|earlier| earlier.landed == piece && earlier.taken.is_none())
    };
    trade.won.iter().all(has_walked_in)
}

/// Whether the engine's scores differ by enough for `net` to be a gain and not a sacrifice.
fn is_borne_out(line: &Line<Chess>, other: &Line<Chess>, net: i32) -> bool {
    match (line.evaluation.centipawns, other.evaluation.centipawns) {
        (Some(here), Some(there)) => {
            here.abs_diff(there) >= SCORE_OF_A_PAWN * net.clamp(0, 3).unsigned_abs()
        }
        _ => true,
    }
}
