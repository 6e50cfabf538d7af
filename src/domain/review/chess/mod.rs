//! The themes of chess.
//!
//! A line is turned into [`plies`], and cut where its [`checks`] end the game or its [`gain`] of
//! [`material`] is safe. The [`tactics`] in that part are its themes, and [`wording`] puts the chief
//! one into a sentence.

mod checks;
mod exchange;
mod gain;
mod material;
mod plies;
mod tactics;
mod wording;

use cozy_chess::Piece;

use super::line::{Explained, Line, Point, Step};
use super::{Phase, Theme};
use crate::domain::rules::chess::Chess;
use exchange::value;
use plies::{Ply, past_captures, plies_of};

/// Both sides' pieces, without pawns, are worth 62 at the start. Two rooks and a bishop each are 26.
const ENDGAME_MATERIAL: i32 = 26;
const LAST_OPENING_MOVE: u32 = 12;

impl Explained for Chess {
    const THEMES: &'static [Theme] = &[
        Theme::Mate,
        Theme::BackRankMate,
        Theme::HangingPiece,
        Theme::Fork,
        Theme::Pin,
        Theme::Skewer,
        Theme::DiscoveredAttack,
        Theme::TrappedPiece,
        Theme::Promotion,
    ];

    fn phase(&self) -> Phase {
        let worth = |piece| value(piece) * self.board().pieces(piece).len() as i32;
        let officers = [Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen];
        if officers.into_iter().map(worth).sum::<i32>() <= ENDGAME_MATERIAL {
            Phase::Endgame
        } else if self.fullmove_number() <= LAST_OPENING_MOVE {
            Phase::Opening
        } else {
            Phase::Middlegame
        }
    }

    fn point(line: &Line<Self>, other: &Line<Self>) -> Option<Point> {
        if line.ends_in_forced_win() {
            Some(checks::mate(line))
        } else if line.is_proven_win() {
            checks::unfinished_mate(line)
        } else if line.evaluation.proven.is_some() || line.outcome().is_some() {
            // Material means nothing in a game that is drawn or lost whatever is taken.
            None
        } else {
            checks::perpetual_check(line, other)
                .or_else(|| gain::net_gain(line, other))
                .or_else(|| gain::tactic_alone(line, other))
                .or_else(|| gain::missed_recapture(line, other))
        }
    }

    fn threat(step: &Step<Self>) -> Option<String> {
        if let Some(mate) = checks::threatened_mate(step) {
            return Some(format!("threatens {mate}"));
        }
        let target = tactics::threatened(&Ply::of(step)?)?;
        Some(format!("attacks the {target}"))
    }

    /// Three plies, and the rest of an exchange that they begin.
    fn plies_shown(line: &Line<Self>) -> usize {
        past_captures(&plies_of(line), 3)
    }
}
