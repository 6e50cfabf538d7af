//! A game in the standard's export format.

use std::fmt::Write;

use super::flow::{EXPORT_WIDTH, Flow};
use super::repairs::Repairs;
use super::score::Score;
use super::variation_tree::Branch;
use super::write_tags::write_tags;
use super::{comment, tags};
use crate::domain::game::{Game, GameId, ID_TAG, PlayedMove, UNLISTED_TAG};
use crate::domain::review::{Evaluation, Label, Review, ReviewedMove};
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{MoveText, Position, Side};

/// What a review says of one move.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// Of the position after the move.
    pub evaluation: Evaluation,
    /// Without one, only the evaluation is written.
    pub label: Option<Label>,
    /// Played in the move's place.
    pub best_line: Vec<MoveText>,
    /// Played after the move.
    pub refutation: Vec<MoveText>,
    pub explanation: String,
}

impl Remark {
    pub fn all(review: Review) -> Vec<Remark> {
        let remark = |mv: ReviewedMove| {
            let best_line = mv.best_notations();
            let explanation = mv.explanation.unwrap_or_default();
            Remark {
                evaluation: mv.judged.after,
                label: mv.judged.label(),
                best_line,
                refutation: explanation
                    .refutation
                    .iter()
                    .map(|mv| mv.notation)
                    .collect(),
                explanation: explanation.text,
            }
        };
        review.moves.into_iter().map(remark).collect()
    }

    /// The better line, and then the refutation, which begins with the move that was `played`.
    fn variations(&self, played: MoveText) -> Vec<String> {
        let text =
            |moves: &[MoveText]| Vec::from_iter(moves.iter().map(MoveText::as_str)).join(" ");
        let mut lines = Vec::new();
        if self.label.is_some() && !self.best_line.is_empty() {
            lines.push(text(&self.best_line));
        }
        if self.label.is_some() && !self.refutation.is_empty() {
            lines.push(format!("{played} {}", text(&self.refutation)));
        }
        lines
    }
}

/// Appends a game of chess and a blank line. PGN cannot hold the other kinds, which add nothing.
pub fn write(out: &mut String, id: GameId, game: &Game, review: Option<&[Remark]>) {
    let Position::Chess(start) = &game.header().start else {
        return;
    };
    write_head(out, id, game, start);
    out.push('\n');
    write_moves(out, game, start, review.unwrap_or_default(), Commands::ALL);
    out.push('\n');
}

pub(super) fn write_head(out: &mut String, id: GameId, game: &Game, start: &Chess) {
    write_tags(out, game, start);
    if game.header().unlisted {
        tags::push_pair(out, UNLISTED_TAG, "true");
    }
    tags::push_pair(out, ID_TAG, id.as_str());
}

/// Whether a move's comment has `[%clk]` and `[%eval]`.
#[derive(Clone, Copy)]
pub(super) struct Commands {
    pub clocks: bool,
    pub evals: bool,
}

impl Commands {
    const ALL: Commands = Commands {
        clocks: true,
        evals: true,
    };
}

pub(super) fn write_moves(
    out: &mut String,
    game: &Game,
    start: &Chess,
    review: &[Remark],
    commands: Commands,
) {
    let mut flow = Flow::new(out, EXPORT_WIDTH);
    flow.comment(game.header().comment.as_deref().unwrap_or_default());
    let (mut before, mut interrupted) = (game.header().start.clone(), true);
    let mut number = start.fullmove_number();
    let mut scratch = String::new();
    for (index, played) in game.history().enumerate() {
        let side = played.ply.side;
        if side == Side::One || interrupted {
            flow.word(move_number(&mut scratch, number, side));
        }
        flow.word(&played.ply.notation);

        let remark = review.get(index);
        let lines = remark.map(|remark| remark.variations(played.ply.notation));
        let stored = played.note.iter().flat_map(|note| &note.variations);
        let texts = lines.iter().flatten().chain(stored);
        // Other programs refuse a variation without a move.
        let (variations, asides): (Vec<_>, Vec<_>) = texts
            .map(|text| Branch::read(&before, text))
            .partition(|branch| !branch.moves.is_empty());
        write_nags(&mut flow, &played, remark);
        interrupted = write_comment(&mut flow, &mut scratch, &played, remark, &asides, commands)
            || !variations.is_empty();
        for branch in &variations {
            write_variation(&mut flow, &mut scratch, branch, number);
        }
        (before, number) = (played.position, number + side as u32);
    }
    flow.word(Score::of(game.state().outcome).marker());
    flow.end_line();
}

fn write_variation(flow: &mut Flow, scratch: &mut String, branch: &Branch, mut number: u32) {
    flow.open("(");
    flow.comment(&branch.comment);
    let mut interrupted = true;
    for step in &branch.moves {
        if step.side == Side::One || interrupted {
            flow.word(move_number(scratch, number, step.side));
        }
        flow.word(&step.notation);
        for nag in &step.nags {
            flow.word(&format!("${nag}"));
        }
        flow.comment(&step.comment);
        for inner in &step.variations {
            write_variation(flow, scratch, inner, number);
        }
        number += step.side as u32;
        interrupted = !step.comment.is_empty() || !step.variations.is_empty();
    }
    flow.close(")");
}

fn move_number(scratch: &mut String, number: u32, side: Side) -> &str {
    scratch.clear();
    let dots = if side == Side::One { "." } else { "..." };
    let _ = write!(scratch, "{number}{dots}");
    scratch
}

/// An annotator's own verdict on the move, `$1` to `$6`, is not doubled by the review's.
fn write_nags(flow: &mut Flow, played: &PlayedMove, remark: Option<&Remark>) {
    let own = played.note.map_or(&[][..], |note| &note.nags);
    let verdict = remark
        .and_then(|remark| remark.label)
        .filter(|_| !own.iter().any(|nag| (1..=6).contains(nag)))
        .map(|label| match label {
            Label::Inaccuracy => 6,
            Label::Mistake => 2,
            Label::Blunder => 4,
        });
    for nag in verdict.iter().chain(own) {
        flow.word(&format!("${nag}"));
    }
}

/// Writes the commands and then the words. False if there are neither.
fn write_comment(
    flow: &mut Flow,
    text: &mut String,
    played: &PlayedMove,
    remark: Option<&Remark>,
    asides: &[Branch],
    commands: Commands,
) -> bool {
    let own = played.note.and_then(|note| note.comment.as_deref());
    let mut own = own.unwrap_or_default().to_owned();
    for aside in asides {
        comment::append(&mut own, &aside.comment);
    }
    text.clear();
    if let Some(eval) = remark
        .and_then(|remark| eval(remark.evaluation))
        .filter(|_| commands.evals)
    {
        let _ = write!(text, "[%eval {eval}]");
    }
    if (!text.is_empty() || !commands.evals)
        && let Some(((), around)) = comment::command(&own, "eval", |_| Some(()))
    {
        own = around.join(" ");
    }
    // A time that came as a comment's text goes where it would after an import.
    let (remaining_ms, own) = match played.remaining_ms {
        None => comment::without_clock(&own, &mut Repairs::default()),
        known => (known, own),
    };
    if let Some(ms) = remaining_ms.filter(|_| commands.clocks) {
        text.extend((!text.is_empty()).then_some(' '));
        comment::push_clock(text, ms);
    }
    comment::append(text, &own);
    // A reviewed game that was imported again has the sentences already.
    if let Some(remark) = remark.filter(|remark| remark.label.is_some())
        && !own.contains(&remark.explanation)
    {
        comment::append(text, &remark.explanation);
    }
    flow.comment(text);
    !text.is_empty()
}

/// In pawns, or `#n` for a mate; none once the mate is on the board.
fn eval(evaluation: Evaluation) -> Option<String> {
    match (evaluation.mate_in, evaluation.centipawns) {
        (Some(0), _) | (None, None) => None,
        (Some(moves), _) => Some(format!("#{moves}")),
        (None, Some(centipawns)) => Some(format!("{:.2}", f64::from(centipawns) / 100.0)),
    }
}
