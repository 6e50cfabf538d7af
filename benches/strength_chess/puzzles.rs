//! Blunders that people played, reviewed as games of one move and compared with Lichess's themes.

use std::path::Path;

use plyboard::internals::domain::review::{Mistake, Theme, explain};
use plyboard::internals::domain::rules::{Choices, Kind};
use plyboard::internals::engine::review::{judge, review_game};

use crate::Result;

/// Our themes, and Lichess's names for them.
const THEMES: [(Theme, &str); 6] = [
    (Theme::HangingPiece, "hangingPiece"),
    (Theme::Fork, "fork"),
    (Theme::Pin, "pin"),
    (Theme::Skewer, "skewer"),
    (Theme::DiscoveredAttack, "discoveredAttack"),
    (Theme::BackRankMate, "backRankMate"),
];
const LABEL_TARGET: f64 = 91.0;
const REPLY_TARGET: f64 = 99.0;
const THEME_TARGET: f64 = 80.0;

struct Reviewed<'a> {
    tags: Vec<&'a str>,
    is_labelled: bool,
    has_reply: bool,
    /// None without a label, as in a review.
    allowed: Vec<Theme>,
}

pub fn explain_all(path: &Path) -> Result<bool> {
    let text =
        std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let puzzles: Vec<Reviewed> = text.lines().skip(1).map(review).collect::<Result<_>>()?;
    let count = |test: &dyn Fn(&Reviewed) -> bool| puzzles.iter().filter(|one| test(one)).count();

    let (labelled, replied) = (count(&|one| one.is_labelled), count(&|one| one.has_reply));
    let mut is_met = report("get a label", labelled, puzzles.len(), LABEL_TARGET);
    is_met &= report("the reply is found", replied, puzzles.len(), REPLY_TARGET);
    for (theme, tag) in THEMES {
        let is_ours = |one: &Reviewed| one.allowed.contains(&theme);
        let is_theirs = |one: &Reviewed| one.tags.contains(&tag);
        let both = count(&|one| is_ours(one) && is_theirs(one));
        let title = format!("{theme}: Lichess's that we find");
        is_met &= report(&title, both, count(&is_theirs), THEME_TARGET);
        let title = format!("{theme}: ours that Lichess has");
        is_met &= report(&title, both, count(&is_ours), THEME_TARGET);
    }
    Ok(is_met)
}

fn review(row: &str) -> Result<Reviewed<'_>> {
    let [_, fen, moves, _, tags] = Vec::from_iter(row.split(','))[..] else {
        return Err(format!("Not five columns: {row}").into());
    };
    let [blunder, solution, ..] = Vec::from_iter(moves.split(' '))[..] else {
        return Err(format!("No blunder and reply in: {row}").into());
    };
    let position = Choices::default().start(Kind::Chess, Some(fen), 0)?;
    let (played, next) = position.play(blunder)?;
    let found = review_game(&position, &[played]);
    let (before, after) = (&found[0], &found[1]);
    let is_labelled = judge(&position, played, before, after).label().is_some();
    let explanation = explain(&Mistake {
        position: &position,
        previous: None,
        played,
        best_line: &before.line,
        reply_line: &after.line,
        before: before.evaluation,
        after: after.evaluation,
    });
    // Where several moves mate at once, a puzzle accepts any of them.
    let reply = explanation.refutation.first();
    let (solution, _) = next.play(solution)?;
    Ok(Reviewed {
        tags: tags.split(' ').collect(),
        is_labelled,
        has_reply: reply.is_some_and(|mv| mv.text == solution || mv.notation.ends_with('#')),
        allowed: if is_labelled {
            explanation.allowed
        } else {
            Vec::new()
        },
    })
}

/// Prints a share, and tells whether it is enough to the nearest percent.
fn report(title: &str, part: usize, total: usize, target: f64) -> bool {
    let percent = 100.0 * part as f64 / total as f64;
    println!("{title}: {part} of {total}, {percent:.1}%; target {target}%");
    percent.round() >= target
}
