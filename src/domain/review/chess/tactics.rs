//! The tactics in a line of chess. Each counts only if the line goes on to use it.
//!
//! The attacker makes the plies with even numbers. The line ends in mate, or where its gain is safe.

use cozy_chess::{BitBoard, Board, Piece, Square, get_between_rays};

use super::exchange::{exchange, net_of, value};
use super::plies::{Ply, capture_of};
use crate::domain::review::Theme;
use crate::domain::rules::chess::Placed;
use crate::domain::rules::chess::attacks::{aims_at, attackers, first_placed, placed};

/// A tactic that begins after the attacker's third move is not what the mistake allowed.
const LAST_PLY: usize = 4;

/// A tactic, as it stands on the board after one of the attacker's plies.
pub struct Tactic {
    pub ply: usize,
    pub pattern: Pattern,
    /// The ply that takes the piece which the tactic wins, if it is aimed at one.
    pub capture: Option<usize>,
}

pub enum Pattern {
    Hanging(Placed),
    Fork(Vec<Placed>),
    /// The pinned piece cannot run from its attackers.
    PinnedTarget(Lineup),
    /// The pinned piece cannot take the piece that has just moved.
    PinnedDefender(Lineup),
    Skewer(Lineup),
    Discovery {
        attacker: Placed,
        target: Placed,
    },
    Trapped(Placed),
}

/// Two pieces of one side, one behind the other on the line of an enemy piece.
#[derive(Clone, Copy)]
pub struct Lineup {
    pub attacker: Placed,
    pub front: Placed,
    pub back: Placed,
}

impl Pattern {
    fn theme(&self) -> Option<Theme> {
        Some(match self {
            Pattern::Hanging(taken) if taken.piece == Piece::Pawn => return None,
            Pattern::Hanging(_) => Theme::HangingPiece,
            Pattern::Fork(_) => Theme::Fork,
            Pattern::PinnedTarget(_) | Pattern::PinnedDefender(_) => Theme::Pin,
            Pattern::Skewer(_) => Theme::Skewer,
            Pattern::Discovery { .. } => Theme::DiscoveredAttack,
            Pattern::Trapped(_) => Theme::TrappedPiece,
        })
    }
}

/// A pattern and its [`Tactic::capture`].
type Found = Option<(Pattern, Option<usize>)>;

/// The earliest come first. `prior` is the move before the line.
pub fn find(prior: Option<&Ply>, plies: &[Ply]) -> Vec<Tactic> {
    let finders = [
        hanging,
        discovery,
        fork,
        skewer,
        pinned_target,
        pinned_defender,
        trapped,
    ];
    let mut tactics = Vec::new();
    for ply in (0..=LAST_PLY)
        .step_by(2)
        .take_while(|&ply| ply < plies.len())
    {
        for (pattern, capture) in finders.iter().filter_map(|finder| finder(plies, ply)) {
            tactics.push(Tactic {
                ply,
                pattern,
                capture,
            });
        }
    }
    // A piece is not hanging if taking it only completes a trade.
    let is_trade = |taken: Placed| {
        prior.is_some_and(|prior| prior.landed == taken && prior.gain() >= value(taken.piece))
    };
    tactics.retain(|tactic| !matches!(tactic.pattern, Pattern::Hanging(taken) if is_trade(taken)));
    tactics
}

/// The themes of `plies`, whose tactics have been found.
pub fn themes(tactics: &[Tactic], plies: &[Ply]) -> Vec<Theme> {
    let mut themes = Vec::from_iter(tactics.iter().filter_map(|tactic| tactic.pattern.theme()));
    if plies.iter().step_by(2).any(|ply| ply.promotion().is_some()) {
        themes.push(Theme::Promotion);
    }
    themes
}

fn pieces(board: &Board, squares: BitBoard) -> impl Iterator<Item = Placed> {
    squares.iter().filter_map(|square| placed(board, square))
}

fn attacks(board: &Board, attacker: Placed, square: Square) -> bool {
    attackers(board, square, attacker.color, board.occupied()).has(attacker.square)
}

/// The enemy pieces that `attacker` attacks.
fn targets(board: &Board, attacker: Placed) -> impl Iterator<Item = Placed> {
    pieces(board, board.colors(!attacker.color))
        .filter(move |target| attacks(board, attacker, target.square))
}

/// Whether a piece of its own side would attack its square once `attacker` had taken it.
fn is_defended(board: &Board, target: Placed, attacker: Placed) -> bool {
    let occupied = board.occupied() - attacker.square.bitboard();
    !attackers(board, target.square, target.color, occupied).is_empty()
}

fn is_slider(placed: &Placed) -> bool {
    matches!(placed.piece, Piece::Bishop | Piece::Rook | Piece::Queen)
}

pub fn is_mate(board: &Board) -> bool {
    !board.checkers().is_empty() && !board.generate_moves(|_| true)
}

fn ends_in_mate(plies: &[Ply]) -> bool {
    plies.last().is_some_and(|last| is_mate(last.after))
}

/// Every way in which the side that has just moved attacks one piece through another.
fn lineups(board: &Board) -> Vec<Lineup> {
    let defenders = board.colors(board.side_to_move());
    let mut lineups = Vec::new();
    for attacker in pieces(board, board.occupied() - defenders).filter(is_slider) {
        let in_line = |back: &Placed| aims_at(board, attacker.square, back.square);
        for back in pieces(board, defenders).filter(in_line) {
            let between = get_between_rays(attacker.square, back.square) & board.occupied();
            if let (1, Some(front)) = (between.len(), first_placed(board, between & defenders)) {
                lineups.push(Lineup {
                    attacker,
                    front,
                    back,
                });
            }
        }
    }
    lineups
}

/// Lineups in which the front piece shields its king, or its queen from a lesser piece.
fn pins(board: &Board) -> impl Iterator<Item = Lineup> {
    lineups(board)
        .into_iter()
        .filter(|pin| match pin.back.piece {
            Piece::King => true,
            Piece::Queen => pin.attacker.piece != Piece::Queen && pin.front.piece < Piece::Queen,
            _ => false,
        })
}

/// The first move takes a piece or pawn that nothing defends.
fn hanging(plies: &[Ply], index: usize) -> Found {
    let ply = plies.first().filter(|_| index == 0)?;
    let taken = ply
        .taken
        .filter(|taken| taken.square == ply.landed.square)?;
    (!is_defended(ply.before, taken, ply.mover)).then_some((Pattern::Hanging(taken), Some(0)))
}

/// The piece that moves attacks two others that are dearer than itself, or that it could take for
/// nothing. One of them is then taken, or a dearer piece is given up for the attacker, or mate
/// follows.
fn fork(plies: &[Ply], index: usize) -> Found {
    let (board, forker) = (plies[index].after, plies[index].landed);
    let is_threatened = |&target: &Placed| {
        let is_loose =
            !is_defended(board, target, forker) && !attacks(board, target, forker.square);
        target.piece != Piece::Pawn && (value(target.piece) > value(forker.piece) || is_loose)
    };
    let mut forked = Vec::from_iter(targets(board, forker).filter(is_threatened));
    forked.sort_by_key(|target| -value(target.piece));
    let reply = plies.get(index + 1).filter(|_| forked.len() >= 2)?;
    let capture = if reply.takes_on(forker.square) {
        let is_dearer = value(reply.mover.piece) > value(forker.piece);
        let retakes = |next: &Ply| next.takes_on(forker.square);
        (is_dearer && plies.get(index + 2).is_some_and(retakes)).then_some(index + 2)
    } else if ends_in_mate(plies) {
        return (exchange(board, forker.square) == 0).then_some((Pattern::Fork(forked), None));
    } else {
        let capture = |target: &Placed| capture_of(plies, index + 1, target.square);
        forked
            .iter()
            .filter_map(capture)
            .min()
            .filter(|&at| at <= index + 4)
    };
    Some((Pattern::Fork(forked), Some(capture?)))
}

/// An attacked piece steps aside, and the lesser piece behind it is taken. It is no skewer if the
/// front piece could have saved the other as it stepped aside.
fn skewer(plies: &[Ply], index: usize) -> Found {
    // Later on it is the end of a king hunt, and the checks before it are the point.
    let [ply, reply, capture] = plies.get(index..).filter(|_| index <= 2)?.first_chunk()?;
    let skewer = lineups(ply.after).into_iter().find(|lineup| {
        lineup.front == reply.mover
            && lineup.attacker == capture.mover
            && Some(lineup.back) == capture.taken
            && lineup.front.piece > lineup.back.piece
            && lineup.back.piece != Piece::Pawn
    })?;
    let saves = |mv| {
        let mut board = ply.after.clone();
        board.play_unchecked(mv);
        exchange(&board, skewer.back.square) == 0 && exchange(&board, mv.to) == 0
    };
    let can_save = (ply.after).generate_moves_for(skewer.front.square.bitboard(), |moves| {
        moves.into_iter().any(saves)
    });
    (!can_save).then_some((Pattern::Skewer(skewer), Some(index + 2)))
}

/// The piece that moves uncovers a check, or an attack on a piece that is then taken. A double
/// check that leads to mate is a tactic of another name.
fn discovery(plies: &[Ply], index: usize) -> Found {
    let (ply, board) = (&plies[index], plies[index].after);
    if board.checkers().len() > 1 && ends_in_mate(plies) {
        return None;
    }
    let unmoved = board.colors(ply.mover.color) & ply.before.colors(ply.mover.color);
    for attacker in pieces(board, unmoved).filter(is_slider) {
        for target in targets(board, attacker) {
            let opened = get_between_rays(attacker.square, target.square);
            let takes = |next: &Ply| next.mover == attacker && next.taken == Some(target);
            let capture = plies.get(index + 2).is_some_and(takes).then_some(index + 2);
            let is_used = target.piece == Piece::King || capture.is_some();
            if opened.has(ply.mover.square) && is_used {
                return Some((Pattern::Discovery { attacker, target }, capture));
            }
        }
    }
    None
}

/// The move pins a piece, or attacks one that is pinned, and that piece is taken.
fn pinned_target(plies: &[Ply], index: usize) -> Found {
    let (ply, board) = (&plies[index], plies[index].after);
    pins(board).find_map(|pin| {
        let Lineup {
            attacker,
            front,
            back,
        } = pin;
        let is_pressed = attacks(board, ply.landed, front.square)
            || get_between_rays(attacker.square, front.square).has(ply.mover.square);
        let capture = capture_of(plies, index + 1, front.square)?;
        let is_cause = match back.piece {
            Piece::King if value(front.piece) > value(attacker.piece) => capture <= index + 6,
            // If a check drives the king off the line, the check has won the piece.
            Piece::King => {
                capture == index + 2 && !(ply.is_check() && plies[index + 1].mover == back)
            }
            _ => {
                let stays = plies[index + 1].mover != front && plies[index + 1].mover != back;
                capture == index + 2 && stays && front.piece != Piece::Pawn
            }
        };
        (is_pressed && is_cause && plies[capture].net() > 0)
            .then_some((Pattern::PinnedTarget(pin), Some(capture)))
    })
}

/// A piece would gain by taking the piece that moves, or could block a mate, but it is pinned to
/// its king.
fn pinned_defender(plies: &[Ply], index: usize) -> Found {
    let (ply, board) = (&plies[index], plies[index].after);
    let square = ply.landed.square;
    let is_mate = index + 1 == plies.len() && ends_in_mate(plies) && board.checkers().has(square);
    let pin = pins(board).find(
        |&Lineup {
             attacker,
             front,
             back,
         }| {
            let leaves_line = attacker.square != square
                && !get_between_rays(attacker.square, back.square).has(square);
            let would_gain = value(front.piece) < value(ply.landed.piece)
                || !is_defended(board, ply.landed, front);
            let would_block =
                |between| front.piece != Piece::Pawn && attacks(board, front, between);
            back.piece == Piece::King
                && leaves_line
                && ((attacks(board, front, square) && would_gain)
                    || (is_mate
                        && get_between_rays(square, back.square)
                            .iter()
                            .any(would_block)))
        },
    )?;
    Some((Pattern::PinnedDefender(pin), ply.taken.map(|_| index)))
}

/// A piece is attacked, every move that it has would lose material, and it is taken.
fn trapped(plies: &[Ply], index: usize) -> Found {
    let board = plies[index].after;
    // There is no passing in check, when it is the check that keeps a piece from running.
    let passed = board.null_move()?;
    let officers =
        board.colors(board.side_to_move()) - board.pieces(Piece::Pawn) - board.pieces(Piece::King);
    pieces(board, officers).find_map(|piece| {
        let capture = capture_of(plies, index + 1, piece.square).filter(|&at| at <= index + 4)?;
        let can_escape = board.generate_moves_for(piece.square.bitboard(), |moves| {
            moves.into_iter().any(|mv| net_of(board, mv) >= 0)
        });
        let is_pinned = pins(board).any(|pin| pin.front == piece);
        (!can_escape && !is_pinned && exchange(&passed, piece.square) > 0)
            .then_some((Pattern::Trapped(piece), Some(capture)))
    })
}

/// The dearest piece that a quiet move newly attacks and would gain by taking.
pub fn threatened(ply: &Ply) -> Option<Placed> {
    let passed = ply.after.null_move().filter(|_| ply.gain() == 0)?;
    let is_new = |target: &Placed| !attacks(ply.before, ply.mover, target.square);
    (targets(ply.after, ply.landed).filter(is_new))
        .filter(|target| exchange(&passed, target.square) > 0)
        .max_by_key(|target| target.piece)
}
