//! The themes of chess.
//!
//! A line is turned into [`plies`], and cut at a mate or where its [`material`] gain is safe. The
//! [`tactics`] in that part are its themes, and [`wording`] puts the chief one into a sentence.

mod material;
mod plies;
mod tactics;
mod wording;

use cozy_chess::Piece;

use super::line::{Explained, Line, Point, Role, Step};
use super::{Phase, Proof, Theme};
use crate::domain::rules::Rules;
use crate::domain::rules::chess::{Chess, Placed};
use material::{Trade, value};
use plies::{Ply, capture_of};
use tactics::{Pattern, Tactic};
use wording::Gain;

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
        match line.evaluation.proven {
            _ if line.ends_in_forced_win() => Some(mate(line)),
            Some(Proof::Win(_)) if line.is_proven_win() => unfinished_mate(line),
            // Material means nothing in a game that is drawn or lost whatever is taken.
            Some(_) => None,
            None if line.outcome().is_some() => None,
            None => perpetual_check(line, other).or_else(|| gain(line, other)),
        }
    }

    fn threat(step: &Step<Self>) -> Option<String> {
        let target = tactics::threatened(&Ply::of(step)?)?;
        Some(format!("attacks the {target}"))
    }

    /// Three plies, and the rest of an exchange that they begin.
    fn plies_shown(line: &Line<Self>) -> usize {
        let captures = plies_of(line).into_iter().skip(3);
        3 + captures.take_while(|ply| ply.taken.is_some()).count()
    }
}

fn plies_of(line: &Line<Chess>) -> Vec<Ply<'_>> {
    line.steps.iter().map_while(Ply::of).collect()
}

/// The move before the line, if what it took is to be set against what the line takes. A mistake
/// always counts. The move before a best line counts if the line takes back on its square.
fn prior_of<'a>(line: &'a Line<Chess>, plies: &[Ply]) -> Option<Ply<'a>> {
    let prior = Ply::of(line.prior.as_ref()?)?;
    let square = prior.landed.square;
    let is_retaken = capture_of(plies, 0, square).is_some_and(|at| plies[at].takes_on(square));
    (line.role == Role::Refutation || is_retaken).then_some(prior)
}

/// The tactics of a line. A piece is not hanging if taking it only completes a trade.
fn tactics_of(prior: Option<&Ply>, plies: &[Ply]) -> Vec<Tactic> {
    let is_trade = |taken: Placed| {
        prior.is_some_and(|prior| prior.landed == taken && prior.gain() >= value(taken.piece))
    };
    let mut tactics = tactics::find(plies);
    tactics.retain(|tactic| !matches!(tactic.pattern, Pattern::Hanging(taken) if is_trade(taken)));
    tactics
}

fn themes(tactics: &[Tactic], plies: &[Ply]) -> Vec<Theme> {
    let is_theme = |pattern: &&Pattern| !matches!(pattern, Pattern::Hanging(taken) if taken.piece == Piece::Pawn);
    let patterns = tactics.iter().map(|tactic| &tactic.pattern);
    let mut themes = Vec::from_iter(patterns.filter(is_theme).map(Pattern::theme));
    if plies.iter().step_by(2).any(|ply| ply.promotion().is_some()) {
        themes.push(Theme::Promotion);
    }
    themes
}

fn mate(line: &Line<Chess>) -> Point {
    let plies = plies_of(line);
    let mut themes = themes(&tactics_of(prior_of(line, &plies).as_ref(), &plies), &plies);
    themes.push(Theme::Mate);
    let mut place = "";
    if (plies.last()).is_some_and(|last| tactics::is_back_rank_mate(last.after)) {
        themes.push(Theme::BackRankMate);
        place = " on the back rank";
    }
    // If the engine counts otherwise, the line does not show the best defence or the quickest mate.
    let moves = plies.len().div_ceil(2);
    let counted = line
        .evaluation
        .mate_in
        .map(|count| count.unsigned_abs() as usize);
    let (mate, summary) = match moves {
        1 => ("mate in 1".into(), "is checkmate".into()),
        _ if counted == Some(moves) => (format!("mate in {moves}"), format!("mates in {moves}")),
        _ => ("a forced mate".into(), "forces mate".into()),
    };
    let how = match line.spelled_in_full(plies.len()) {
        Some(spelled) => format!(": {spelled}"),
        None => format!(", beginning with {}", line.spelled(1)),
    };
    Point {
        plies: plies.len(),
        themes,
        predicate: format!("{} {mate}{place}{how}", line.role.verb()),
        summary: Some(summary),
    }
}

/// A mate that the engine has found, though its line stops short of it.
fn unfinished_mate(line: &Line<Chess>) -> Option<Point> {
    let (verb, first) = (line.role.verb(), line.steps.first()?.notation());
    Some(Point {
        plies: line.steps.len(),
        themes: vec![Theme::Mate],
        predicate: format!("{verb} a forced mate, beginning with {first}"),
        summary: Some("forces mate".into()),
    })
}

/// Checks that bring a position round again, by a side that the other move would have left worse.
fn perpetual_check(line: &Line<Chess>, other: &Line<Chess>) -> Option<Point> {
    let is_saved = other.evaluation.win_percent_of(line.side()) < 50.0;
    if line.evaluation.centipawns != Some(0) || !is_saved {
        return None;
    }
    let steps = &line.steps;
    let checks = steps
        .iter()
        .step_by(2)
        .take_while(|step| step.after.is_check());
    let mut seen = vec![line.start.key()];
    let last = steps.iter().take(2 * checks.count()).position(|step| {
        let is_repeated = seen.contains(&step.after.key());
        seen.push(step.after.key());
        is_repeated
    })?;
    let (verb, moves) = (line.role.verb(), line.spelled(last + 1));
    Some(Point {
        plies: last + 1,
        themes: Vec::new(),
        predicate: format!("{verb} perpetual check with {moves}"),
        summary: Some("gives perpetual check".into()),
    })
}

fn gain(line: &Line<Chess>, other: &Line<Chess>) -> Option<Point> {
    let whole = plies_of(line);
    let debt = prior_of(line, &whole).map_or(0, |prior| prior.gain());
    let plies = &whole[..material::settled(&whole, debt)?];
    let prior = prior_of(line, plies);
    let net = material::balance(plies) - prior.as_ref().map_or(0, Ply::gain);
    let trade = Trade::of(prior.as_ref(), plies);
    let mut tactics = tactics_of(prior.as_ref(), plies);
    let taken_by_mistake = mistake_of(other).and_then(|mistake| mistake.taken);
    tactics.retain(|tactic| match tactic.pattern {
        Pattern::Hanging(piece) => net > 0 && Some(piece) != taken_by_mistake,
        _ => true,
    });
    let is_doubtful = is_gained_anyway(line, plies, other)
        || is_offered_pawn(&trade, plies, net)
        || (plies.len() > 3 && !is_borne_out(line, other, net));
    // A tactic is worth showing in any case, unless a pawn is all that it wins.
    if is_doubtful && (tactics.is_empty() || net <= 1) {
        return None;
    }
    let gain = Gain {
        line,
        plies,
        trade,
        tactics: &tactics,
    };
    let (predicate, summary) = if net > 0 {
        (gain.predicate(), Some(gain.summary()))
    } else {
        (gain.predicate_without_gain()?, None)
    };
    Some(Point {
        plies: plies.len(),
        themes: themes(&tactics, plies),
        predicate,
        summary,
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

/// Whether all that is won is a pawn which the opponent chose to move where it is taken.
fn is_offered_pawn(trade: &Trade, plies: &[Ply], net: i32) -> bool {
    let is_offered = |&(ply, pawn): &(usize, Placed)| {
        (plies[..ply].iter()).any(|earlier| earlier.landed == pawn && earlier.taken.is_none())
    };
    net == 1 && trade.won.iter().all(is_offered)
}

/// Whether the engine's scores differ by enough for `net` to be a gain and not a sacrifice.
fn is_borne_out(line: &Line<Chess>, other: &Line<Chess>, net: i32) -> bool {
    match (line.evaluation.centipawns, other.evaluation.centipawns) {
        (Some(here), Some(there)) => here.abs_diff(there) >= 70 * net.clamp(0, 3).unsigned_abs(),
        _ => true,
    }
}
