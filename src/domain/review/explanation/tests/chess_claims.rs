//! Checks what a sentence says about a line of chess, with a board and a geometry of its own.

use super::replay::{Replay, items, read};
use crate::domain::review::Theme;
use crate::domain::rules::{MoveText, Position, Side};

/// A file and a rank, each from 0.
type Square = (i32, i32);

fn square(text: &str) -> Square {
    let bytes = text.as_bytes();
    (i32::from(bytes[0] - b'a'), i32::from(bytes[1] - b'1'))
}

fn letter(name: &str, side: Side) -> char {
    let letter = match name {
        "knight" => 'n',
        "pawn" | "bishop" | "rook" | "queen" | "king" => name.chars().next().unwrap(),
        _ => panic!("{name} is not a piece"),
    };
    match side {
        Side::One => letter.to_ascii_uppercase(),
        Side::Two => letter,
    }
}

fn worth(letter: char) -> i32 {
    match letter.to_ascii_lowercase() {
        'p' => 1,
        'n' | 'b' => 3,
        'r' => 5,
        'q' => 9,
        _ => 0,
    }
}

/// The squares strictly between two on one line.
fn between(from: Square, to: Square) -> Vec<Square> {
    let (across, up) = (to.0 - from.0, to.1 - from.1);
    assert!(across == 0 || up == 0 || across.abs() == up.abs());
    let step = |n| (from.0 + n * across.signum(), from.1 + n * up.signum());
    (1..across.abs().max(up.abs())).map(step).collect()
}

#[derive(Clone)]
struct Board(Vec<Vec<char>>);

impl Board {
    fn of(position: &Position) -> Board {
        let rows = position.board_rows().into_iter().rev();
        Board(rows.map(|row| row.chars().collect()).collect())
    }

    fn at(&self, (file, rank): Square) -> char {
        self.0[rank as usize][file as usize]
    }

    fn without(&self, (file, rank): Square) -> Board {
        let mut board = self.clone();
        board.0[rank as usize][file as usize] = '.';
        board
    }

    fn squares_of(&self, side: Side) -> Vec<Square> {
        let is_own =
            |&at: &Square| self.at(at) != '.' && self.at(at).is_uppercase() == (side == Side::One);
        let all = (0..64).map(|number| (number % 8, number / 8));
        all.filter(is_own).collect()
    }

    /// The square of "rook on a8", which must be there and belong to `side`.
    fn find(&self, phrase: &str, side: Side) -> Square {
        let [name, at] = read(phrase, "{} on {}").expect(phrase);
        assert_eq!(self.at(square(at)), letter(name, side), "{phrase}");
        square(at)
    }

    fn attacks(&self, from: Square, to: Square) -> bool {
        let (across, up) = ((to.0 - from.0).abs(), to.1 - from.1);
        let (is_straight, is_diagonal) = (across == 0 || up == 0, across == up.abs());
        let is_clear = || between(from, to).iter().all(|&at| self.at(at) == '.');
        from != to
            && match self.at(from) {
                'P' => (across, up) == (1, 1),
                'p' => (across, up) == (1, -1),
                'N' | 'n' => across * up.abs() == 2,
                'B' | 'b' => is_diagonal && is_clear(),
                'R' | 'r' => is_straight && is_clear(),
                'Q' | 'q' => (is_straight || is_diagonal) && is_clear(),
                _ => across.max(up.abs()) == 1,
            }
    }

    fn attacks_through(&self, from: Square, front: Square, back: Square) -> bool {
        self.attacks(from, front)
            && !self.attacks(from, back)
            && self.without(front).attacks(from, back)
    }
}

/// The material by which `side` is ahead.
pub fn lead(position: &Position, side: Side) -> i32 {
    let signed = |letter: char| match letter.is_ascii_uppercase() == (side == Side::One) {
        true => worth(letter),
        false => -worth(letter),
    };
    position.board_rows().concat().chars().map(signed).sum()
}

/// What the side to move nets by `mv`, when both sides then capture on its square as they please.
fn net(position: &Position, mv: &str) -> i32 {
    let (side, after) = (position.side_to_move(), position.after(mv).unwrap());
    lead(&after, side) - lead(position, side) - exchange(&after, square(&mv[2..]))
}

fn exchange(position: &Position, on: Square) -> i32 {
    let moves = position.legal_moves().into_iter();
    let captures = moves.filter(|mv| square(&mv[2..]) == on);
    captures.map(|mv| net(position, &mv)).fold(0, i32::max)
}

/// The pieces that the side which begins the line takes, each on the square where it stood.
fn taken(line: &Replay) -> Vec<(char, Square)> {
    let mut taken = Vec::new();
    for pair in line.positions.windows(2).step_by(2) {
        let [before, after] = [0, 1].map(|index| Board::of(&pair[index]));
        let left = after.squares_of(line.side().opponent());
        let gone = before.squares_of(line.side().opponent()).into_iter();
        taken.extend(
            gone.filter(|at| !left.contains(at))
                .map(|at| (before.at(at), at)),
        );
    }
    taken
}

/// A claim begins with its verb, with "it" if it is a summary, or with "which" if it is about the
/// first move alone.
pub fn check(line: &Replay, claim: &str) {
    let verbs = ["allows ", "misses ", "runs into ", "it goes on to ", "it "];
    let claim = (verbs.iter().find_map(|verb| claim.strip_prefix(verb))).unwrap_or(claim);
    let (claim, cited) = split_cited_moves(line, claim);
    let (side, first) = (line.side(), line.moves[0].text);

    if claim.starts_with("mate") || claim.starts_with("a forced mate") {
        check_mate(line, claim);
    } else if claim == "is checkmate" || claim == "forces mate" {
        assert!(
            line.moves.len() == 1 && line.ends_in_win()
                || claim != "is checkmate" && line.is_proven_win()
        );
    } else if claim.ends_with("perpetual check") {
        assert!(
            line.moves
                .iter()
                .step_by(2)
                .all(|mv| mv.notation.ends_with('+'))
        );
        let (last, earlier) = line.positions.split_last().unwrap();
        assert!(earlier.iter().any(|position| position.key() == last.key()));
    } else if claim.contains("promote") {
        let promotions = line.moves[..cited]
            .iter()
            .step_by(2)
            .filter(|mv| mv.text.len() == 5);
        let on = claim.split_once(" on ").map_or("", |(_, on)| on);
        assert!(
            promotions
                .into_iter()
                .any(|mv| mv.text[2..].starts_with(on))
        );
        assert!(line.themes.contains(&Theme::Promotion));
    } else if let Some([piece, mv, price]) = (read(claim, "leaves the {} undefended: {} wins it{}"))
        .or(read(claim, "the undefended {}: {} wins it{}"))
    {
        line.follow(0, mv);
        let board = Board::of(&line.positions[0]);
        let at = board.find(piece, side.opponent());
        assert_eq!(square(&first[2..]), at);
        let lifted = board.without(square(&first));
        let mut defenders = board.squares_of(side.opponent()).into_iter();
        assert!(!defenders.any(|from| lifted.attacks(from, at)));
        assert!(piece.starts_with("pawn") || line.themes.contains(&Theme::HangingPiece));
        check_prize(line, &format!("the {piece}{price}"));
    } else if let Some([mv, piece]) = read(claim, "the recapture {}, which takes the {}") {
        line.follow(0, mv);
        let at = Board::of(&line.positions[0]).find(piece, side.opponent());
        let (earlier, prior) = line.prior.unwrap();
        assert_eq!([square(&prior[2..]), square(&first[2..])], [at; 2]);
        assert!(lead(&line.positions[0], side) < lead(earlier, side));
    } else if let Some([piece]) = read(claim, "which attacks the {}") {
        let board = Board::of(&line.positions[1]);
        let at = board.find(piece, side.opponent());
        assert!(board.attacks(square(&first[2..]), at));
    } else if let Some([prize]) = ["loses {}", "wins {}", "win {}", "a chance to win {}"]
        .iter()
        .find_map(|pattern| read(claim, pattern))
    {
        check_prize(line, prize);
    } else if let Some((cause, result)) = claim.rsplit_once(", and ") {
        let [winner, prize] = read(result, "{} wins {}").unwrap();
        line.assert_side(winner, side);
        check_prize(line, prize);
        check_cause(line, cause);
    } else {
        check_cause(line, claim);
    }
}

/// Checks the moves that end a claim, as in "loses a pawn to Qxb2". Gives the rest of it, and the
/// number of plies that it is about.
fn split_cited_moves<'a>(line: &Replay, claim: &'a str) -> (&'a str, usize) {
    if let Some([rest, first]) = read(claim, "{} in a line that begins with {}") {
        line.follow(0, first);
        return (rest, line.moves.len());
    }
    for word in [" with ", " to ", " after "] {
        if let Some((rest, moves)) = claim.rsplit_once(word)
            && !claim.contains(':')
            && !claim.contains(", beginning")
            && moves.starts_with(line.moves[0].notation.as_str())
        {
            return (rest, line.follow(0, moves));
        }
    }
    (claim, line.moves.len())
}

fn check_mate(line: &Replay, claim: &str) {
    assert!(line.themes.contains(&Theme::Mate));
    assert!(line.is_proven_win() || line.moves.len() == 1 && line.ends_in_win());
    if let Some([_, moves]) = read(claim, "{}: {}") {
        assert_eq!(line.follow(0, moves), line.moves.len());
        assert!(line.ends_in_win());
    } else if let Some([_, first]) = read(claim, "{}, beginning with {}") {
        line.follow(0, first);
    }
    if let Some(count) = claim
        .split([' ', ':', ','])
        .find_map(|word| word.parse::<usize>().ok())
    {
        assert!(line.ends_in_win());
        assert_eq!(2 * count - 1, line.moves.len());
    }
    if claim.contains("on the back rank") {
        let (board, loser) = (Board::of(line.end()), line.side().opponent());
        let is_king = |at: &Square| board.at(*at) == letter("king", loser);
        let king = board.squares_of(loser).into_iter().find(is_king).unwrap();
        assert_eq!(king.1, if loser == Side::One { 0 } else { 7 });
        let mut attackers = board.squares_of(line.side()).into_iter();
        assert!(attackers.any(|from| from.1 == king.1 && board.attacks(from, king)));
    }
}

/// Checks "the rook on a8 for a bishop" against the count of material, and that the gain is safe.
fn check_prize(line: &Replay, prize: &str) {
    let (side, end) = (line.side(), line.end());
    let (won, lost) = prize.split_once(" for ").unwrap_or((prize, ""));
    let since = |position| lead(end, side) - lead(position, side);
    // What the mistake took always counts. What the move before a best line took may.
    let mut gains = Vec::from_iter(line.prior.map(|(earlier, _)| since(earlier)));
    if !line.is_refutation {
        gains.push(since(&line.positions[0]));
    }
    let gain = if won == "material" {
        *gains.last().unwrap()
    } else {
        let mut taken = taken(line);
        let mut gain = 0;
        for (name, on) in pieces(won) {
            let piece = letter(name, side.opponent());
            // A pawn may have been promoted just before it is taken.
            let fits = |&(found, at): &(char, Square)| {
                (found == piece || name == "pawn" && has_promotion(line))
                    && on.is_none_or(|on| on == at)
            };
            let exact = taken.iter().position(|one| fits(one) && one.0 == piece);
            taken.remove(exact.or(taken.iter().position(fits)).expect(prize));
            gain += worth(piece);
        }
        gain - (pieces(lost)
            .iter()
            .map(|(name, _)| worth(letter(name, side))))
        .sum::<i32>()
    };
    assert!(gain > 0 && gains.contains(&gain), "{prize}: {gains:?}");

    if end.side_to_move() != side {
        let last = square(&line.moves.last().unwrap().text[2..]);
        assert_eq!(exchange(end, last), 0, "the line stops in mid-exchange");
        let replies = end.legal_moves();
        assert!(replies.iter().all(|mv| net(end, mv) < gain));
    }
}

fn has_promotion(line: &Replay) -> bool {
    let moves = line.moves.iter().map(|mv| mv.text);
    (moves.chain(line.prior.map(|(_, mv)| mv))).any(|mv: MoveText| mv.len() == 5)
}

/// One entry for each piece in "the rook on a8 and two pawns".
fn pieces(list: &str) -> Vec<(&str, Option<Square>)> {
    let numbers = ["a", "two", "three", "four", "five", "six", "seven"];
    let mut pieces = Vec::new();
    for item in items(list).into_iter().filter(|item| !item.is_empty()) {
        let words = Vec::from_iter(item.split(' '));
        let count = numbers
            .iter()
            .position(|&word| word == words[0])
            .unwrap_or(0)
            + 1;
        let piece = (
            words[1].trim_end_matches('s'),
            words.get(3).map(|on| square(on)),
        );
        pieces.extend(vec![piece; count]);
    }
    pieces
}

/// Checks a tactic, or a threat of mate.
fn check_cause(line: &Replay, claim: &str) {
    if let Some([first, mate]) = read(claim, "{}which threatens {}") {
        if let Some(first) = first.strip_suffix(", ") {
            line.follow(0, first);
        }
        let Position::Chess(chess) = &line.positions[1] else {
            panic!("not chess")
        };
        let (_, mated) = Position::Chess(chess.passed().unwrap()).play(mate).unwrap();
        assert!(mated.status().outcome().unwrap().winner() == Some(line.side()));
        return;
    }
    let (name, rest) = claim.split_once(": ").expect(claim);
    let (mut plies, mut rest) = line.lead_in(rest);
    if !rest.starts_with("the ") {
        let (mv, later) = rest.split_once(' ').unwrap();
        (plies, rest) = (line.follow(plies, mv), later);
    }
    assert_eq!(plies % 2, 1);
    let (position, last) = (&line.positions[plies], line.moves[plies - 1].text);
    let board = Board::of(position);
    let ours = |phrase| board.find(phrase, line.side());
    let theirs = |phrase| board.find(phrase, line.side().opponent());
    let rank = |at| {
        if board.at(at).eq_ignore_ascii_case(&'k') {
            100
        } else {
            worth(board.at(at))
        }
    };

    let (theme, holds) = if let Some([targets]) = read(rest, "attacks {}") {
        let targets = Vec::from_iter(items(targets).into_iter().map(|item| theirs(&item[4..])));
        let is_attacked = |&at: &Square| board.attacks(square(&last[2..]), at);
        (
            Theme::Fork,
            targets.len() > 1 && targets.iter().all(is_attacked),
        )
    } else if let Some([by, front, back]) = read(rest, "the {} pins the {} to the {}") {
        let (front, back) = (theirs(front), theirs(back));
        (
            Theme::Pin,
            board.attacks_through(ours(by), front, back) && rank(back) > rank(front),
        )
    } else if let Some([front, on, king]) =
        read(rest, "the {} cannot take on {} because it shields the {}")
    {
        let (front, on, king) = (theirs(front), square(on), theirs(king));
        let takes = |mv: &MoveText| (square(mv), square(&mv[2..])) == (front, on);
        let mut pinners = board.squares_of(line.side()).into_iter();
        let is_pinned = pinners.any(|by| board.attacks_through(by, front, king));
        let is_barred = board.attacks(front, on) && !position.legal_moves().iter().any(takes);
        (
            Theme::Pin,
            is_pinned && is_barred && board.squares_of(line.side()).contains(&on),
        )
    } else if let Some([by, front, back]) =
        read(rest, "the {} attacks the {} with the {} behind it")
    {
        let (front, back) = (theirs(front), theirs(back));
        (
            Theme::Skewer,
            board.attacks_through(ours(by), front, back) && rank(front) > rank(back),
        )
    } else if let Some([by, target]) = read(rest, "opens the line from the {} to the {}") {
        assert_eq!(name == "a discovered check", target.starts_with("king"));
        let (by, target) = (ours(by), theirs(target));
        let was_blocked = between(by, target).contains(&square(&last));
        (
            Theme::DiscoveredAttack,
            was_blocked && board.attacks(by, target),
        )
    } else {
        let [piece] = read(rest, "the {} has no safe square").expect(rest);
        let at = theirs(piece);
        let mut moves = position
            .legal_moves()
            .into_iter()
            .filter(|mv| square(mv) == at);
        (Theme::TrappedPiece, moves.all(|mv| net(position, &mv) < 0))
    };
    assert!(holds, "{claim}");
    assert!(
        name.contains(&theme.to_string()[..3]),
        "{name} is not {theme}"
    );
    assert!(line.themes.contains(&theme));
}
