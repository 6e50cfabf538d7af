//! Takes an explanation apart, and has each of its claims checked against the line that it is about.

use super::{chess_claims, grid_claims};
use crate::domain::review::{Evaluation, Explanation, LineMove, Mistake, Proof, Theme};
use crate::domain::rules::{Kind, MoveText, Outcome, Position, Reason, Side};

/// One of an explanation's lines, played out.
pub struct Replay<'a> {
    /// The start, then the position after each move.
    pub positions: Vec<Position>,
    pub moves: &'a [LineMove],
    pub themes: &'a [Theme],
    pub evaluation: Evaluation,
    /// The move before the line, and the position before that.
    pub prior: Option<(&'a Position, MoveText)>,
    pub is_refutation: bool,
}

impl Replay<'_> {
    pub fn side(&self) -> Side {
        self.positions[0].side_to_move()
    }

    pub fn end(&self) -> &Position {
        self.positions.last().unwrap()
    }

    pub fn is_proven_win(&self) -> bool {
        self.evaluation.proven == Some(Proof::Win(self.side()))
    }

    pub fn ends_in_win(&self) -> bool {
        self.end().status().outcome().and_then(Outcome::winner) == Some(self.side())
    }

    pub fn assert_side(&self, name: &str, side: Side) {
        assert_eq!(name.to_lowercase(), self.end().kind().side_name(side));
    }

    /// Checks that the line has `moves` from ply `from` on. Gives the number of the next ply.
    pub fn follow(&self, from: usize, moves: &str) -> usize {
        let moves = Vec::from_iter(moves.split(' '));
        let own = self.moves[from..from + moves.len()].iter();
        assert_eq!(Vec::from_iter(own.map(|mv| mv.notation.as_str())), moves);
        from + moves.len()
    }

    /// Reads "after e4 e5, " if `text` starts so. Gives the number of plies and the rest. Where
    /// only the first move is given, the rest is about the end of the line.
    pub fn lead_in<'t>(&self, text: &'t str) -> (usize, &'t str) {
        if let Some([moves, rest]) = read(text, "after {}, {}") {
            (self.follow(0, moves), rest)
        } else if let Some([first, rest]) = read(text, "in a line that begins with {}, {}") {
            self.follow(0, first);
            (self.moves.len(), rest)
        } else {
            (0, text)
        }
    }
}

/// The parts of `text` that stand where `pattern` has `{}`, if the rest of it matches.
pub fn read<'a, const N: usize>(text: &'a str, pattern: &str) -> Option<[&'a str; N]> {
    let fixed = Vec::from_iter(pattern.split("{}"));
    let mut rest = text.strip_prefix(fixed[0])?.strip_suffix(fixed[N])?;
    let mut parts = Vec::new();
    for between in &fixed[1..N] {
        let (part, later) = rest.split_once(between)?;
        parts.push(part);
        rest = later;
    }
    parts.push(rest);
    parts.try_into().ok()
}

/// The items of "a, b and c".
pub fn items(list: &str) -> Vec<&str> {
    let parts = list.split(", ");
    parts.flat_map(|part| part.split(" and ")).collect()
}

fn played_out(start: &Position, line: &[LineMove], engines: &[MoveText]) -> Vec<Position> {
    let mut positions = vec![start.clone()];
    for (index, mv) in line.iter().enumerate() {
        assert_eq!(mv.text, engines[index]);
        let (text, after) = positions[index].play(&mv.notation).unwrap();
        assert_eq!(text, mv.text);
        positions.push(after);
    }
    assert_eq!(line.is_empty(), engines.is_empty());
    positions
}

/// Names the explanation whose check has failed.
struct Context<'a>(&'a Mistake<'a>, &'a Explanation);

impl Drop for Context<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let Context(mistake, explanation) = self;
            eprintln!("in {}: {explanation:?}", mistake.position.text());
        }
    }
}

/// Panics at a claim that is false, and at words that it cannot read.
pub fn check(mistake: &Mistake, explanation: &Explanation) {
    let _context = Context(mistake, explanation);
    let (played, after) = mistake.position.replay(&mistake.played).unwrap();
    let refutation = Replay {
        positions: played_out(&after, &explanation.refutation, mistake.reply_line),
        moves: &explanation.refutation,
        themes: &explanation.allowed,
        evaluation: mistake.after,
        prior: Some((mistake.position, mistake.played)),
        is_refutation: true,
    };
    let best = Replay {
        positions: played_out(mistake.position, &explanation.best_line, mistake.best_line),
        moves: &explanation.best_line,
        themes: &explanation.missed,
        evaluation: mistake.before,
        prior: mistake.previous,
        is_refutation: false,
    };
    let kind = after.kind();
    let mut themes = explanation.allowed.iter().chain(&explanation.missed);
    assert!(themes.all(|theme| Theme::of_kind(kind).contains(theme)));
    let check_claim = |line: &Replay, claim: &str| match kind {
        Kind::Chess => chess_claims::check(line, claim),
        Kind::TicTacToe | Kind::Ultimate => grid_claims::check(line, claim),
    };

    assert!(!explanation.text_without_best.contains("misses"));
    assert!(!explanation.text_without_best.contains("was better"));
    let text = format!("{} {} ", explanation.text, explanation.text_without_best);
    for sentence in text.split_terminator(". ") {
        if let Some([better, rest]) = read(sentence, "{} was better{}") {
            best.follow(0, better);
            if !rest.is_empty() {
                check_claim(&best, rest.strip_prefix(": ").unwrap());
            }
            continue;
        }
        let claim = sentence.strip_prefix(&format!("{played} ")).unwrap();
        let (cost, reply) = (claim.split_once(": the best reply is ")).unwrap_or((claim, ""));
        if claim.starts_with("misses ") {
            check_claim(&best, claim);
        } else if !check_standing(&best, &refutation, cost) {
            check_claim(&refutation, claim);
        } else if let Some([reply, threat]) = read(reply, "{}, {}") {
            refutation.follow(0, reply);
            check_claim(&refutation, threat);
        } else if !reply.is_empty() {
            refutation.follow(0, reply);
        }
    }
}

/// Whether `claim` is about how the game stands. If it is, it must agree with the evaluations.
fn check_standing(best: &Replay, refutation: &Replay, claim: &str) -> bool {
    let (player, opponent) = (best.side(), refutation.side());
    let [before, after] = [best, refutation].map(|line| line.evaluation.win_percent_of(player));
    let outcome = refutation.positions[0].status().outcome();
    let is_drawn = refutation.evaluation.proven == Some(Proof::Draw);
    let names = |pattern, side| read(claim, pattern).map(|[name]| best.assert_side(name, side));
    let holds = match claim {
        "is stalemate" => outcome == Some(Outcome::Draw(Reason::Stalemate)),
        "ends the game in a draw" => matches!(outcome, Some(Outcome::Draw(_))),
        "wins the game" => outcome.and_then(Outcome::winner) == Some(player),
        "loses the game" => outcome.and_then(Outcome::winner) == Some(opponent),
        "turns a forced win into a draw" => best.is_proven_win() && is_drawn,
        "gives up a forced win" => {
            best.is_proven_win() && refutation.evaluation.proven != best.evaluation.proven
        }
        _ if names("lets {} force a win", opponent).is_some() => refutation.is_proven_win(),
        _ if names("gives up part of {}'s advantage", player).is_some() => after > 50.0,
        _ if names("gives up {}'s advantage", player).is_some() => before > 55.0 && after < 60.0,
        _ if names("gives {} the better game", opponent).is_some() => after < 45.0,
        _ if names("gives {} a large advantage", opponent).is_some() => after < 30.0,
        _ if names("makes the game easier for {}", opponent).is_some() => true,
        _ if names("adds to {}'s advantage", opponent).is_some() => before < 45.0,
        _ => {
            let Some([from, to]) = read(claim, "passes the advantage from {} to {}") else {
                return false;
            };
            best.assert_side(from, player);
            best.assert_side(to, opponent);
            before > 55.0 && after < 45.0
        }
    };
    assert!(holds, "{claim}");
    true
}
