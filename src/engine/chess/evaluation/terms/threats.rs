//! What one side attacks, or is about to.

use cozy_chess::{Board, Color, Piece, Square, get_between_rays, get_bishop_rays, get_rook_rays};

use super::geometry::{forward, knight_attacks, pawn_attacks, size};
use super::pieces::Attacks;
use super::{Tally, layout};
use crate::engine::chess::exchange::piece_on;

#[inline(always)]
pub fn count(board: &Board, us: Color, ours: &Attacks, theirs: &Attacks, tally: &mut impl Tally) {
    let to_move = usize::from(board.side_to_move() == us);
    let targets = board.colors(!us) - board.pieces(Piece::King);
    let pieces = targets - board.pieces(Piece::Pawn);
    let by_pawns = theirs.by(Piece::Pawn);
    let well_guarded = by_pawns | (theirs.all - (ours.twice - theirs.twice));
    for at in (targets & ours.all) - (by_pawns - pieces - ours.by(Piece::Pawn)) {
        let guards = [theirs.all, well_guarded, by_pawns].map(|set| usize::from(set.has(at)));
        let pair = (to_move * 6 + ours.cheapest(at)) * 5 + piece_on(board, at) as usize;
        tally.add(layout::THREAT, pair * 4 + guards.iter().sum::<usize>(), 1);
    }
    tally.add(layout::UNGUARDED, 0, size(targets - pieces - theirs.all));
    tally.add(layout::UNGUARDED, 1, size(pieces - theirs.all));
    count_masked(board, us, board.king(!us), tally);
    for queen in board.colored_pieces(!us, Piece::Queen) {
        count_masked(board, us, queen, tally);
    }

    let controlled = ours.all - theirs.all;
    let safe = controlled - board.colors(us);
    tally.add(layout::CONTROL, 0, size(controlled));
    for piece in [Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen] {
        tally.add(
            layout::SAFE_MOVES,
            piece as usize - 1,
            size(ours.by(piece) & safe),
        );
    }
    let majors = targets & (board.pieces(Piece::Rook) | board.pieces(Piece::Queen));
    let leaps = knight_attacks(majors) & ours.by(Piece::Knight) & safe;
    tally.add(layout::LEAP_THREAT, to_move, i32::from(!leaps.is_empty()));

    let steps = forward(board.colored_pieces(us, Piece::Pawn), us) - board.occupied();
    let safe_steps = (steps - by_pawns) & (ours.all | !theirs.all);
    let pushed_at = pawn_attacks(safe_steps, us) & pieces;
    tally.add(layout::PUSH_THREAT, to_move, size(pushed_at));
}

/// Pins, and attacks that one move would uncover, on the enemy's king or queen.
#[inline(always)]
fn count_masked(board: &Board, us: Color, target: Square, tally: &mut impl Tally) {
    let is_queen = board.pieces(Piece::Queen).has(target);
    let sliders = |piece| {
        if is_queen {
            board.pieces(piece)
        } else {
            board.pieces(piece) | board.pieces(Piece::Queen)
        }
    };
    let aligned = get_bishop_rays(target) & sliders(Piece::Bishop)
        | get_rook_rays(target) & sliders(Piece::Rook);
    let case = usize::from(board.side_to_move() == us) * 2 + usize::from(is_queen);
    for from in aligned & board.colors(us) {
        let between = get_between_rays(from, target) & board.occupied();
        if let Some(mask) = between.next_square().filter(|_| between.len() == 1) {
            let row = case * 2 + usize::from(board.colors(us).has(mask));
            tally.add(
                layout::MASKED_ATTACK,
                row * 6 + piece_on(board, mask) as usize,
                1,
            );
        }
    }
}
