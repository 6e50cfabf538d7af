use super::{explained, notations, stored};
use crate::domain::review::{Evaluation, Explanation, Mistake, Phase, Theme, explain};
use crate::domain::rules::{Choices, Kind, MoveText, Position, Side};

/// A board drawn from White's side, with White to move and no castling.
fn drawn(rows: &str) -> Position {
    let rows = Vec::from_iter(rows.trim().lines().map(|row| row.replace(' ', "")));
    let mut fen = rows.join("/");
    for empty in (1..=8).rev() {
        fen = fen.replace(&".".repeat(empty), &empty.to_string());
    }
    let fen = format!("{fen} w - - 0 20");
    Choices::default()
        .start(Kind::Chess, Some(&fen), 0)
        .unwrap()
}

fn after(moves: &str) -> Position {
    let mut position = Choices::default().start(Kind::Chess, None, 0).unwrap();
    for mv in moves.split_whitespace() {
        position.advance(mv).unwrap();
    }
    position
}

fn score(centipawns: i32) -> Evaluation {
    Evaluation::centipawns(centipawns)
}

/// White's move turns an even game into a bad one.
fn blunder(position: &Position, played: &str, best: &str) -> Explanation {
    explained(position, None, (played, score(-400)), (best, score(0)))
}

#[test]
fn a_piece_whose_defender_leaves_is_hanging() {
    let position = drawn(
        ". . . . . . k .
         . . . . . p p p
         . . . . . . . .
         . . . . . . . .
         . . . q . . . .
         . . . . . . . P
         . . N . . P P .
         R . . . . . . K",
    );
    let found = blunder(&position, "Ne3 Qxa1+ Kh2 Qe5+ g3", "Nxd4 g6");
    assert_eq!(
        found.text,
        "Ne3 leaves the rook on a1 undefended: Qxa1+ wins it. Nxd4 was better: it wins the queen on d4."
    );
    assert_eq!(
        found.text_without_best,
        "Ne3 leaves the rook on a1 undefended: Qxa1+ wins it."
    );
    assert_eq!(notations(&found.refutation), "Qxa1+");
    assert_eq!([found.allowed, found.missed], [[Theme::HangingPiece]; 2]);
}

const KNIGHT_NEAR: &str = "
    . . . . . . k .
    . . . . . p p p
    . . . . . . . .
    . . . . . . . .
    . . . n . . . .
    . . . . . . . .
    . . . . . P P P
    R . . . . . K .";

#[test]
fn a_knight_forks_king_and_rook() {
    let found = blunder(&drawn(KNIGHT_NEAR), "Rc1 Ne2+ Kf1 Nxc1 Ke1 Nd3+", "Kf1");
    assert_eq!(
        found.text,
        "Rc1 allows a fork: Ne2+ attacks the king on g1 and the rook on c1, and Black wins the \
         rook. Kf1 was better."
    );
    assert_eq!(notations(&found.refutation), "Ne2+ Kf1 Nxc1");
    assert_eq!(found.allowed, [Theme::Fork]);
}

#[test]
fn a_mate_that_was_passed_over_is_missed() {
    let mate = Evaluation::mate(Side::One, 1);
    let found = explained(
        &drawn(KNIGHT_NEAR),
        None,
        ("Kf1 g6", score(200)),
        ("Ra8#", mate),
    );
    assert_eq!(found.text, "Kf1 misses mate in 1 on the back rank: Ra8#.");
    assert_eq!(
        found.text_without_best,
        "Kf1 gives up a forced win: the best reply is g6."
    );
    assert_eq!(found.missed, [Theme::Mate, Theme::BackRankMate]);
}

#[test]
fn a_mate_whose_line_is_cut_is_not_counted() {
    let position = drawn(
        ". . . r . . k .
         . . . . . p p p
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . P P P
         . . . . R . K .",
    );
    let mated = Evaluation::mate(Side::Two, 2);
    let text = |line| explained(&position, None, (line, mated), ("g3", score(0))).text_without_best;
    assert_eq!(
        text("Re7 Rd1+ Re1 Rxe1#"),
        "Re7 allows mate in 2 on the back rank: Rd1+ Re1 Rxe1#."
    );
    assert_eq!(
        text("Re7 Rd1+"),
        "Re7 allows a forced mate, beginning with Rd1+."
    );
    assert_eq!(text("Re7"), "Re7 lets Black force a win.");
}

#[test]
fn a_queen_in_front_of_her_king_is_pinned() {
    let position = drawn(
        ". . . . . b k .
         . . . . . p p p
         . p . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . . P P
         . . . Q . . K .",
    );
    let found = blunder(&position, "Qd4 Bc5 Qxc5 bxc5 Kf2", "Kf1");
    assert_eq!(
        found.text_without_best,
        "Qd4 runs into a pin: after Bc5, the bishop on c5 pins the queen on d4 to the king on g1, \
         and Black wins the queen for a bishop."
    );
    assert_eq!(found.allowed, [Theme::Pin]);
}

#[test]
fn a_pinned_pawn_defends_nothing() {
    let position = drawn(
        ". . . . . . k .
         b . . . . p p p
         . . . q . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . P P .
         . . R . . N K .",
    );
    let found = blunder(&position, "Ng3 Qxg3 Rc2 h6", "Ne3");
    assert_eq!(
        found.text_without_best,
        "Ng3 runs into a pin: after Qxg3, the pawn on f2 cannot take on g3 because it shields the \
         king on g1, and Black wins the knight on g3."
    );
}

#[test]
fn a_king_in_front_of_its_rook_is_skewered() {
    let position = drawn(
        ". . . . . . k r
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         R . . . . . . .
         . . . . K . . .
         . . . . . . . .
         . . . . . . . .",
    );
    let found = blunder(&position, "Ke4 Rh4+ Kf5 Rxa4 Kg6", "Ra7");
    assert_eq!(
        found.text_without_best,
        "Ke4 allows a skewer: after Rh4+, the rook on h4 attacks the king on e4 with the rook on \
         a4 behind it, and Black wins the rook."
    );
    assert_eq!(found.allowed, [Theme::Skewer]);
}

#[test]
fn a_bishop_that_checks_uncovers_the_rook_behind_it() {
    let position = drawn(
        ". . . r . . k .
         . . . . . p p p
         . . . b . . . .
         . . . . . . . .
         Q . . . . . . .
         . . . . . . . .
         . . . . . P P P
         . . . . . . K .",
    );
    let found = blunder(&position, "Qd4 Bxh2+ Kxh2 Rxd4 g3", "g3");
    assert_eq!(
        found.text_without_best,
        "Qd4 allows a discovered attack: Bxh2+ opens the line from the rook on d8 to the queen on \
         d4, and Black wins a queen and a pawn for a bishop."
    );
    assert_eq!(found.allowed, [Theme::DiscoveredAttack]);
}

#[test]
fn a_bishop_that_takes_the_rooks_pawn_is_trapped() {
    let position = drawn(
        ". . k . . . . .
         p p p . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . B . . .
         . . . . . P P P
         . . . . . . K .",
    );
    let found = blunder(&position, "Bxa7 b6 Kf1 Kb7 Ke2 Kxa7 Kd3", "Kf1");
    assert_eq!(
        found.text_without_best,
        "Bxa7 gets a piece trapped: after b6 Kf1 Kb7, the bishop on a7 has no safe square, and Black wins \
         the bishop for a pawn."
    );
    assert_eq!(found.allowed, [Theme::TrappedPiece]);
}

#[test]
fn a_king_that_leaves_the_square_lets_the_pawn_promote() {
    let position = drawn(
        ". . . . . . k .
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         p . . . . . . .
         . . . K . . . .
         . . . . . . . P
         . . . . . . . .",
    );
    let found = blunder(&position, "Ke4 a3 Kd3 a2 Kc2 a1=Q h4", "Kc3");
    assert_eq!(
        found.text,
        "Ke4 lets a pawn promote on a1 with a3 Kd3 a2 Kc2 a1=Q. Kc3 was better."
    );
    assert_eq!(found.allowed, [Theme::Promotion]);
}

#[test]
fn stalemate_and_perpetual_check_are_named() {
    let position = drawn(
        ". . . . . . . k
         . . . . . . . .
         . . . . . . K .
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . . . .
         . . . . . Q . .",
    );
    let mate = Evaluation::mate(Side::One, 1);
    let found = explained(&position, None, ("Qf7", score(0)), ("Qf8#", mate));
    assert_eq!(
        found.text,
        "Qf7 is stalemate. Qf8# was better: it is checkmate."
    );

    let position = drawn(
        ". . . . . . k .
         Q R . . . p p p
         . . . . . . . .
         . . . . . . . .
         . . . . . . . q
         . . . . . . . .
         P . . . . . P .
         . . . . . . K .",
    );
    let line = "a4 Qe1+ Kh2 Qh4+ Kg1 Qe1+";
    let found = explained(&position, None, (line, score(0)), ("", score(500)));
    assert_eq!(
        found.text,
        "a4 allows perpetual check with Qe1+ Kh2 Qh4+ Kg1."
    );
}

#[test]
fn a_line_that_stops_in_mid_exchange_wins_nothing() {
    let position = after("e4 e5 Nf3 Nc6 Nc3 Bb4");
    for line in ["a3 Bxc3", "a3 Bxc3 dxc3"] {
        let found = explained(&position, None, (line, score(-100)), ("Nd5", score(0)));
        assert_eq!(
            found.text,
            "a3 gives Black the better game: the best reply is Bxc3. Nd5 was better."
        );
    }
}

#[test]
fn taking_back_what_the_mistake_took_wins_nothing() {
    let found = blunder(&after("e4 e5 Nf3 Nc6 Bb5 a6"), "Bxc6 dxc6 O-O f6", "Ba4");
    assert_eq!(
        found.text,
        "Bxc6 gives Black a large advantage: the best reply is dxc6. Ba4 was better."
    );
    assert_eq!(found.allowed, []);
}

#[test]
fn a_missed_recapture_is_not_a_missed_gain() {
    let earlier = after("e4 e5 Nf3 Nc6 Nc3 Bb4 a3");
    let capture = stored(&earlier, "Bxc3")[0];
    let position = earlier.after(&capture).unwrap();
    let played = ("h3 Ba5 b4", score(-300));
    let found = explained(
        &position,
        Some((&earlier, capture)),
        played,
        ("dxc3 d6", score(0)),
    );
    assert_eq!(
        found.text,
        "h3 misses the recapture dxc3, which takes the bishop on c3."
    );
    assert_eq!(found.missed, []);
}

#[test]
fn a_line_is_read_up_to_its_first_illegal_move() {
    let position = after("");
    let text = |moves: [&str; 3]| moves.map(|mv| MoveText::from(mv).unwrap());
    let mistake = Mistake {
        position: &position,
        previous: None,
        played: stored(&position, "f3")[0],
        best_line: &text(["", "e2e4", "e7e5"]),
        reply_line: &text(["e7e5", "e1e8", "d8h4"]),
        before: score(20),
        after: score(-90),
    };
    let found = explain(&mistake);
    assert_eq!(
        found.text,
        "f3 gives Black the better game: the best reply is e5."
    );
    assert_eq!((found.best_line.len(), found.refutation.len()), (0, 1));
    let played = MoveText::from("e2e5").unwrap();
    assert_eq!(
        explain(&Mistake { played, ..mistake }),
        Explanation::default()
    );
}

#[test]
fn the_phase_follows_the_move_number_and_the_pieces_left() {
    assert_eq!(Phase::of(&after("e4 e5 Nf3")), Phase::Opening);
    assert_eq!(
        Phase::of(&after(&"Nf3 Nf6 Ng1 Ng8 Nc3 Nc6 Nb1 Nb8 ".repeat(3))),
        Phase::Middlegame
    );
    assert_eq!(Phase::of(&drawn(KNIGHT_NEAR)), Phase::Endgame);
}
