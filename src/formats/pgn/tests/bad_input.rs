use super::*;
use crate::domain::game::{MAX_NOTE_BYTES, MAX_PLIES};
use crate::domain::rules::MoveError;

const NEIGHBOUR: &str = "[Event \"Good\"]\n[Result \"1-0\"]\n\n1. d4 {Solid.} d5 (1... f5) 1-0";

/// Checks that `game` is rejected alone, between two others.
#[track_caller]
fn rejected(game: &str) -> Rejection {
    let games = import(format!("{NEIGHBOUR}\n\n{game}\n\n{NEIGHBOUR}\n"));
    match &games[..] {
        [Ok(before), Err(rejection), Ok(after)] => {
            assert_eq!([&before.setup, &after.setup], [&record(NEIGHBOUR).setup; 2]);
            assert_eq!(rejection.line, 6, "{game:.200}");
            rejection.clone()
        }
        _ => panic!("{game:.200} gave {:.2000}", format!("{games:?}")),
    }
}

#[test]
fn broken_movetext_is_rejected_with_its_ply_and_cause() {
    for (movetext, ply, cause) in [
        ("1. e4 {never closed e5 1-0", 1, "never closed"),
        (
            "1. e4 {oops e5 2. Nf3 {fine} Nc6 1-0",
            1,
            "not closed before the next",
        ),
        (
            "1. e4 (1. d4 {oops d5 {fine}) e5 1-0",
            1,
            "not closed before the next",
        ),
        ("1. e4 e5 2. Nf3 Nc6} 2. Nc3 1-0", 4, "never opened"),
        ("1. e4 -- 2. d4) 1-0", 1, "never opened"),
        ("1. e4 -- 2. d4 {cut", 1, "never closed"),
        ("1. e4 -- 2.", 1, "truncated"),
        ("1. e4 (1. d4 e5 2. Nf3 1-0", 1, "never closed"),
        ("1. e4 e5) 1-0", 2, "never opened"),
        ("1. e4 e5 2. Nf3 Nc6 3.", 4, "truncated"),
        ("1. e4 1-0 e5 1-0", 1, "after the result"),
        ("1. e4 e5 1-0\n2. Nf3 1-0", 2, "after the result"),
        ("1. e4 e5 1. d4 d5 1-0", 2, "run together"),
        ("1. e4 $256 1-0", 1, "$0 to $255"),
        ("1. e4 0-1", 1, "Result tag says 1-0"),
    ] {
        let rejection = rejected(&format!("[Event \"Bad\"]\n[Result \"1-0\"]\n\n{movetext}"));
        assert_eq!(rejection.ply, Some(ply), "{movetext}");
        let is_named = matches!(&rejection.cause, Cause::InvalidPgn(said) if said.contains(cause));
        assert!(is_named, "{movetext}: {rejection:?}");
    }
}

#[test]
fn broken_heads_are_rejected_with_their_cause() {
    for (game, cause) in [
        ("[Event \"Cut\"]\n[Site \"Ber", "not a whole tag"),
        ("[Event \"Cut\"]\n[Site \"Bern\"]", "truncated"),
        (
            "[White \"Ada\"] round 2\n[Site \"B\"]\n1. e4 *",
            "before the tag Site",
        ),
        ("[Eve", "not a whole tag"),
        (
            "[Event \"A\"]\n[Round \"1\" [Board 2]\n[Site \"B\"]\n1. e4 *",
            "not a whole tag",
        ),
        (
            "[Event \"A\"]\n[White \"B\"]\n[White \"C\"]\n*",
            "White comes twice",
        ),
        ("[Result \"1-0\"]\n[PlyCount \"40\"]\n1. e4 e5", "truncated"),
        ("[\0E\0v\0e\0n\0t\0", "UTF-16"),
        ("[Event &quot;A&quot;]\n1. e4 *", "HTML"),
        ("[Event \"A\"]\n1. e4 e5<br />\n2. Nf3 *", "HTML"),
        ("1. Pf3 Pf6 *", "one game in English and another in Dutch"),
        ("1. e4 N f6 *", "with a space after it"),
        ("[Event \"A\"] $1 *", "no move"),
        ("12. Nf3 Nf6 *", "begin at number 12"),
        ("1. e4 e5 2.", "truncated"),
    ] {
        let said = rejected(game).cause.to_string();
        assert!(said.contains(cause), "{game}: {said}");
    }
}

#[test]
fn a_move_that_cannot_be_played_is_named_by_its_ply() {
    for (game, ply, cause) in [
        ("1. e4 e5 2. Ke3 *", 3, "cannot move to e3"),
        ("[Round \"1\"]\n1. e4 e5\n\nNf9", 3, "is not a move"),
        (
            "[Round \"1\"]\n1. e4 e5\n\nKe3 and wins",
            3,
            "cannot move to e3",
        ),
        ("[Round \"1\"]\n1. e4\n\n1. d4 d5 *", 2, "d4"),
        (
            "1. e4 e5 2. Sf3 Nc6 *",
            3,
            "piece letters are K, Q, R, B and N",
        ),
        ("1. Sf3 Sf6 2. Dd4 *", 3, "queen"),
        ("1. P-K4 P-K4 2. N-KB3 *", 1, "is not a move"),
        ("1. e9 e5 *", 1, "\"e9\" is not a move"),
        ("1. Nf3 a6 2. d4 a5 3. Nd2 *", 5, "b1"),
    ] {
        let rejection = rejected(game);
        assert_eq!(rejection.ply, Some(ply), "{game}");
        let is_named = matches!(&rejection.cause, Cause::Move(e) if e.to_string().contains(cause));
        assert!(is_named, "{game}: {rejection:?}");
    }
    let after_mate = rejected("1. f3 e5 2. g4 Qh4# 3. a3 0-1");
    assert_eq!(after_mate.cause, Cause::Move(MoveError::GameOver));
}

#[test]
fn another_variant_is_refused_even_where_its_moves_are_legal_chess() {
    for variant in ["Crazyhouse", "Three-check", "Atomic", "Crazyhouse960"] {
        let rejection = rejected(&format!("[Variant \"{variant}\"]\n\n1. e4 e5 *"));
        assert_eq!(rejection.cause, Cause::UnsupportedVariant(variant.into()));
    }
}

#[test]
fn a_bad_start_is_an_invalid_position() {
    for tags in [
        "[FEN \"8/8/8/8/8/8/8/8 w - - 0 1\"]",
        "[FEN \"start\"]",
        "[Variant \"Standard\"]\n[FEN \"rk6/8/8/8/8/8/8/RK6 w Qq - 0 1\"]",
    ] {
        let cause = rejected(&format!("{tags}\n\n*")).cause;
        assert!(matches!(cause, Cause::Position(_)), "{tags}: {cause}");
    }
}

#[test]
fn a_file_cut_at_any_byte_never_gives_a_shorter_game() {
    let file = "[Event \"Café\"]\n[White \"Ada\"]\n[Result \"0-1\"]\n\n\
                1. e4 {[%clk 0:01:00] Née 1-0} e5 $1 (1... c5 2. Nf3 *) 2. Nf3 ; hm\nNc6 0-1";
    assert_eq!(record(file).end.ply(), 4);
    for length in 1..file.len() {
        let games = import(&file.as_bytes()[..length]);
        assert!(matches!(games[..], [Err(_)]), "{length}: {games:?}");
    }
}

/// `game` makes a text with so much of something; `most` of it is the limit.
#[track_caller]
fn assert_limit(most: usize, game: impl Fn(usize) -> String) {
    round_trip::assert_survives(&record(&game(most)).setup);
    let cause = rejected(&game(most + 1)).cause;
    assert!(
        matches!(cause, Cause::Invalid(Invalid::TooLarge(_))),
        "{cause}"
    );
}

#[test]
fn variations_may_be_nested_a_hundred_deep() {
    assert_limit(100, |depth| {
        format!("1. e4 {}{} *", "(1. d4 ".repeat(depth), ")".repeat(depth))
    });
    let cause = rejected(&format!("1. e4 {}", "(".repeat(100_000))).cause;
    assert!(cause.to_string().contains("nested 100 deep"), "{cause}");
}

#[test]
fn annotations_have_a_limit_for_each_move() {
    let letters = |count| "z".repeat(count);
    assert_limit(MAX_NOTE_BYTES, |n| format!("{{{}}} 1. e4 *", letters(n)));
    assert_limit(MAX_NOTE_BYTES, |n| {
        format!("1. e4 {{{}}} (1. d4) e5 {{More.}} *", letters(n - 5))
    });
}

#[test]
fn tags_have_a_limit() {
    assert_limit(Tags::MAX_BYTES, |n| {
        format!("[Note \"{}\"] *", "z".repeat(n - 4))
    });
    let long_name = rejected(&format!("[White \"{}\"] *", "é".repeat(101)));
    assert!(long_name.cause.to_string().contains("1 to 100 characters"));
}

#[test]
fn plies_have_a_limit() {
    let game = |plies| {
        let shuffle = ["Nf3 ", "Nf6 ", "Ng1 ", "Ng8 "].into_iter().cycle();
        shuffle.take(plies).chain(["*"]).collect::<String>()
    };
    assert_eq!(record(&game(MAX_PLIES)).end.ply() as usize, MAX_PLIES);
    let cause = rejected(&game(MAX_PLIES + 1)).cause;
    assert!(
        matches!(cause, Cause::Invalid(Invalid::TooLarge(_))),
        "{cause}"
    );
}
