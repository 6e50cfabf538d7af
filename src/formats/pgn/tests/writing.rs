use super::*;
use crate::domain::game::{Change, Event, Level, Name, TimeControl};
use crate::domain::review::{Evaluation, Label};
use crate::domain::rules::{Reason, Side};

fn timed(initial_ms: Option<i64>, increment_ms: Option<i64>, per_move_ms: Option<i64>) -> Setup {
    let mut setup = created(None, &[]);
    let control = TimeControl::new(initial_ms, increment_ms, per_move_ms, None);
    setup.header.time_control = Some(control.unwrap());
    setup
}

fn apply(game: &mut Game, change: Change) {
    game.apply(&Event::new(NOW, change)).unwrap();
}

#[test]
fn a_played_game_is_written_in_export_format() {
    let mut setup = timed(Some(300_000), Some(2500), None);
    let own = [("Board", "2"), ("Event", r#"The "Spring" Cup A\B"#)];
    let own = own.map(|(name, value)| (name.into(), value.into()));
    setup.header.tags = Tags::chosen(own.into()).unwrap();
    setup.seats[Side::One].name = Some(Name::new("Ada").unwrap());
    setup.seats[Side::Two].occupant = Occupant::Bot(Level::new(3).unwrap());
    let mut game = Game::new(setup).unwrap();
    for (side, text, ms) in [
        (Side::One, "e2e4", 300_000),
        (Side::Two, "e7e5", 300_000),
        (Side::One, "g1f3", 61_250),
    ] {
        let (text, remaining_ms) = (text.parse().unwrap(), Some(ms));
        apply(
            &mut game,
            Change::Moved {
                starts_claiming: false,
                side,
                text,
                remaining_ms,
                outcome: None,
            },
        );
    }
    let outcome = Outcome::Win(Side::One, Reason::Timeout);
    apply(
        &mut game,
        Change::Ended {
            side: None,
            outcome,
        },
    );

    let expected = r#"[Event "The \"Spring\" Cup A\\B"]
[Site "?"]
[Date "2026.01.02"]
[Round "?"]
[White "Ada"]
[Black "Plyboard level 3"]
[Result "1-0"]
[Board "2"]
[Termination "time forfeit"]
[TimeControl "300+2.5"]
[PlyboardId "7gq2m4xw9kd3t6vb"]

1. e4 {[%clk 0:05:00]} 1... e5 {[%clk 0:05:00]} 2. Nf3 {[%clk 0:01:01.25]} 1-0

"#;
    assert_eq!(written(&game, None), expected);
    assert_eq!(export(&record(expected).setup), expected);
}

#[test]
fn the_termination_follows_the_games_status() {
    for (outcome, result, termination) in [
        (None, "*", "unterminated"),
        (Some(Outcome::NoResult(Reason::Aborted)), "*", "abandoned"),
        (Some(Outcome::Draw(Reason::Agreement)), "1/2-1/2", "normal"),
        (
            Some(Outcome::Win(Side::Two, Reason::Resignation)),
            "0-1",
            "normal",
        ),
    ] {
        let mut game = Game::new(timed(None, None, Some(86_400_000))).unwrap();
        if let Some(outcome) = outcome {
            apply(
                &mut game,
                Change::Ended {
                    side: None,
                    outcome,
                },
            );
        }
        let text = written(&game, None);
        let tags = format!(
            "[Result \"{result}\"]\n[Termination \"{termination}\"]\n[TimeControl \"1/86400\"]\n"
        );
        assert!(text.contains(&tags), "{text}");
        assert_eq!(movetext(&text), result);
    }
}

#[test]
fn an_imports_tags_are_written_as_they_came() {
    let tags = "[Event \"A\"]\n[Site \"\"]\n[Date \"1997.??.??\"]\n[Round \"-\"]\n[White \" Ada\"]\n\
                [Black \"\"]\n[Result \"0-1\"]\n[Variant \"fischerandom\"]\n[SetUp \"1\"]\n\
                [FEN \"rk6/8/8/8/8/8/8/RK6 w Qq - 0 1\"]\n[TimeControl \"40/7200\"]\n[ECO \"?\"]\n";
    let text = export(&record(&format!("{tags}\n1. Rxa8+ 0-1")).setup);
    assert_eq!(
        text,
        format!("{tags}[PlyboardId \"{}\"]\n\n1. Rxa8+ 0-1\n\n", id())
    );
}

#[test]
fn tags_that_other_programs_would_misread_are_put_right() {
    let shuffled = "[FEN \"rk6/8/8/8/8/8/8/RK6 w Qq - 0 1\"]";
    for (game, tag) in [
        ("[Result \"½-½\"] ½-½", "[Result \"1/2-1/2\"]"),
        ("[Result \"*\"] 1-0", "[Result \"1-0\"]"),
        ("[Variant \"FRC\"] *", "[Variant \"Chess960\"]"),
        ("[Variant \"FRC\"] *", "[FEN \"rnbqkbnr/"),
        ("[Variant \"\"] *", "[Variant \"Standard\"]"),
        ("[FEN \"\"] *", "[FEN \"rnbqkbnr/"),
        (&format!("{shuffled} *"), "[Variant \"Chess960\"]"),
        (&format!("[SetUp \"0\"]{shuffled} *"), "[SetUp \"1\"]"),
        (
            "[FEN \"7k/8/8/8/8/8/8/KR6  W – –\"] *",
            "[FEN \"7k/8/8/8/8/8/8/KR6 w - - 0 1\"]",
        ),
        ("[club-id \"7\"] *", "[club_id \"7\"]"),
        ("[a-b \"1\"][a_b \"2\"] *", "[a_b_2 \"1\"]\n[a_b \"2\"]"),
        ("[Date \"12 Okt 2018\"] *", "[Date \"12 Okt 2018\"]"),
        ("1. e4 *", "[Date \"????.??.??\"]"),
    ] {
        let text = export(&record(game).setup);
        assert!(text.contains(tag), "{game} gave {text}");
    }
}

#[test]
fn a_users_text_cannot_break_out_of_its_comment_or_variation() {
    let hostile = "} 1-0\n\n[Event \"Forged\"]\n% x\n1. d4 { ) *";
    let mut setup = created(None, &["e2e4", "e7e5"]);
    setup.header.comment = Some(hostile.into());
    setup.opening[0].note = Some(Box::new(Note {
        comment: Some(hostile.into()),
        nags: vec![1],
        variations: vec![hostile.into(), "1. d4) 1-0 (".into()],
    }));
    let back = record(&export(&setup));
    let words = "1-0 [Event \"Forged\"] % x 1. d4 ( ) *";
    assert_eq!(moves(&back), "e2e4 e7e5");
    assert_eq!(back.setup.header.comment, Some(format!(") {words}")));
    assert!(
        note(&back, 1)
            .comment
            .unwrap()
            .starts_with(&format!(") {words}"))
    );
    assert_eq!(note(&back, 1).variations, ["1. d4 {1-0 (}"]);
}

#[test]
fn annotations_are_written_as_other_programs_read_them() {
    for (came, goes) in [
        ("; {sic} [%clk 0:00:01]\n", "{[%clk 0:00:01] (sic)}"),
        ("{Sad :-{ }", "{Sad :-{}"),
        (
            "(♘c3 ♞f6 2.e2-e4!? N e4)",
            "(1. Nc3 Nf6 2. e4 $5 $146 {e4})",
        ),
        (
            "(1. N f3 d52.c4 (2. g3 Z0 3. Bg2) e6)",
            "(1. Nf3 d5 2. c4 (2. g3 -- 3. Bg2) 2... e6)",
        ),
        (
            "(1. d4 d5 2. Ke3 (2. c4 {a}) e6)",
            "(1. d4 d5 {2. Ke3 (2. c4 (a)) e6})",
        ),
        ("(1... e5) ({Why not?})", "{1... e5 Why not?}"),
        ("({First} 1. d4 1-0)", "({First} 1. d4 {1-0})"),
    ] {
        let setup = record(&format!("1. e4 {came} *")).setup;
        assert_eq!(movetext(&export(&setup)), format!("1. e4 {goes} *"));
        round_trip::assert_survives(&setup);
    }
}

#[test]
fn no_wrapped_line_opens_like_a_tag_or_an_escape() {
    for padding in 55..80 {
        let comment = format!("{} 100 % [Event \"x\"]", "z".repeat(padding));
        let text = export(&record(&format!("1. e4 {{{comment}}} *")).setup);
        let mut lines = movetext(&text).lines();
        assert!(!lines.any(|line| line.starts_with(['%', '['])), "{text}");
    }
}

#[test]
fn a_review_adds_evaluations_glyphs_and_better_moves() {
    let game = record("1. f3 {[%eval 9.99] [%clk 0:01:00] Odd.} e5 2. g4?! Qh4# 0-1");
    let remark = |evaluation, label, best: &str| Remark {
        evaluation,
        label,
        best_line: Vec::from_iter(best.parse().ok()),
        refutation: Vec::new(),
        explanation: String::new(),
    };
    let review = [
        remark(Evaluation::centipawns(-65), Some(Label::Inaccuracy), "e4"),
        remark(Evaluation::centipawns(-5), None, "d5"),
        remark(Evaluation::mate(Side::Two, 1), Some(Label::Blunder), "Nc3"),
        remark(Evaluation::mate(Side::Two, 0), None, "Qh4#"),
    ];
    let text = written(&Game::new(game.setup).unwrap(), Some(&review));
    assert_eq!(
        movetext(&text),
        "1. f3 $6 {[%eval -0.65] [%clk 0:01:00] Odd.} (1. e4) 1... e5 {[%eval -0.05]} 2.\n\
         g4 $6 {[%eval #-1]} (2. Nc3) 2... Qh4# 0-1"
    );
}
