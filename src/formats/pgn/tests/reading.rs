use super::*;
use crate::domain::rules::{Reason, Side};

const FOOLS_MATE: &str = "1. f3 e5 2. g4 Qh4#";

fn tagged(name: &str, value: &str, movetext: &str) -> Record {
    record(&format!("[{name} \"{value}\"]\n\n{movetext}"))
}

#[test]
fn a_record_is_a_finished_game_with_its_tags_as_they_came() {
    let text = "[White \" Ada \"]\n[Zeta \"1\"]\n[PlyboardId \"7gq2m4xw9kd3t6vb\"]\n\
                [Black \"?\"]\n[Date \"2018-10-12\"]\n\n{Board 2.} 1. e4 1-0";
    let record = raw_games(text)[0].record(NOW, true).unwrap();
    let header = &record.setup.header;
    let tags: Vec<_> = header.tags.iter().collect();
    assert_eq!(
        tags,
        [
            ("White", " Ada "),
            ("Zeta", "1"),
            ("Black", "?"),
            ("Date", "2018-10-12")
        ]
    );
    assert_eq!(record.id, Some(id()));
    let [white, black] = &record.setup.seats.0;
    assert_eq!(white.name.as_ref().unwrap().as_str(), "Ada");
    assert_eq!((&black.name, black.occupant), (&None, Occupant::Recorded));
    assert_eq!(header.comment.as_deref(), Some("Board 2."));
    assert_eq!((header.unlisted, header.created_at), (true, NOW));
    assert_eq!(record.end, Game::new(record.setup).unwrap().state().line);
}

#[test]
fn loose_spellings_give_the_same_moves() {
    for text in [
        "1. e4 e5 2. Nf3 Nc6 3. Bc4 Nf6 4. O-O Nxe4 *",
        "1.e4 e5 2.Nf3 Nc6 3.Bc4 Nf6 4.0-0 Ne4*",
        "1 e4 e5 2 nf3 nc6 3 Bc4 nf6 4 o-o N:e4",
        "1. e2-e4, e7-e5, 2. Ng1-f3 Nb8-c6 3. Bf1-c4 Ng8-f6 4. 0–0 Nf6×e4",
        "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 e1g1 f6e4",
        "1.\u{a0}e4 1… e5 2. ♘f3 2. ... ♞c6 3 . Bc4 3...Nf6 4. O-O ... Nxe4 *",
        "1) e4 e5 (1) ... c5 2) c3) 2)Nf3 Nc6 3.) Bc4!? 3)... Nf6 4). O-O Nxe4 *",
        "1 ) e4 {First.} 1) ... e5 2) {Now:} N f3 Nc6 3) Bc4 Nf6 4) O-O Nxe4 *",
        "1. e4 (5) e5 (12) 2. Nf3 (diagram 1) Nc6 3. Bc4 Nf6 4. O-O Nxe4 *",
        "1-e4 e5 2- Nf3 Nc6 3: Bc4 Nf6 4-0-0 Nxe4 *",
        "1e4 e5\n2Nf3 Nc6\n3Bc4 Nf6\n4O-O Nxe4",
    ] {
        let expected = "e2e4 e7e5 g1f3 b8c6 f1c4 g8f6 e1g1 f6e4";
        assert_eq!(moves(&record(text)), expected, "{text}");
    }
}

#[test]
fn promotions_and_en_passant_may_be_spelled_out() {
    let fen = "7k/4P3/8/2Pp4/8/8/8/K7 w - d6 0 1";
    for promotion in [
        "e8=Q+", "e8Q", "e8(Q)+", "e8/Q", "e7e8q", "e8=♕+!", "e8=Q +",
    ] {
        let record = tagged("FEN", fen, &format!("1. {promotion} *"));
        assert_eq!(moves(&record), "e7e8q", "{promotion}");
    }
    for capture in ["cxd6ep", "cxd6 e.p.", "cxd6e.p.!", "cxd6 e.p.!", "cxd6 ep"] {
        let record = tagged("FEN", fen, &format!("1. {capture} *"));
        assert_eq!(moves(&record), "c5d6", "{capture}");
    }
}

#[test]
fn symbols_become_glyphs() {
    let record = record("1. e4!? $14 d6?? += 2. Bb5+!± c6 N 3. Ba4+- b5$2$19 4. Bb3 ! = *");
    let nags: Vec<Vec<u8>> = (1..=7).map(|ply| note(&record, ply).nags).collect();
    assert_eq!(
        nags,
        [
            &[5, 14][..],
            &[4, 14],
            &[1, 16],
            &[146],
            &[18],
            &[2, 19],
            &[1, 10]
        ]
    );
}

#[test]
fn symbols_may_be_stacked() {
    for (signs, nags) in [
        ("±→", &[16, 40][..]),
        ("+-→", &[18, 40]),
        ("+=↑⇆", &[14, 36, 132]),
        ("+!?=/∞⨀", &[5, 44, 22]),
        ("+-+", &[19]),
        ("!+", &[1]),
        ("!N", &[1, 146]),
        (" ∞⇆", &[13, 132]),
    ] {
        let record = record(&format!("1. e4 d6 2. Bb5{signs} c6 *"));
        assert_eq!(note(&record, 3).nags, nags, "{signs}");
    }
}

#[test]
fn comments_of_both_sorts_are_kept_wherever_they_stand() {
    let record = record(
        "{Above.}\n[Event \"?\"] ; Beside.\n[Site \"?\"]\n\n{Before.} 1. e4 { One,\r\n  two. } ; a } b\n\
         (1. d4) {Three.} e5 {} 2. Nf3 1-0 {Resigned.}\n\n{The end.}",
    );
    let comment = |ply| note(&record, ply).comment;
    assert_eq!(
        record.setup.header.comment.as_deref(),
        Some("Above. Beside. Before.")
    );
    assert_eq!(comment(1).as_deref(), Some("One, two. a } b Three."));
    assert_eq!(record.setup.opening[1].note, None);
    assert_eq!(comment(3).as_deref(), Some("Resigned. The end."));
}

#[test]
fn a_clock_time_is_taken_out_of_its_comment_if_it_can_be_read() {
    for (text, ms, left) in [
        ("[%clk 1:30:57]", Some(5_457_000), None),
        ("[%clk\r\n0:00:09.9]", Some(9_900), None),
        ("[%clk 720:0:1,2345]", Some(2_592_001_234), None),
        (
            "[%eval 0.2] [%clk 0:00:01] Quick.",
            Some(1000),
            Some("[%eval 0.2] Quick."),
        ),
        ("[%clk\u{1b}0:00:02]", Some(2000), None),
        ("[%clk\u{a0}0:00:02\u{202f}]", Some(2000), None),
        ("[%clk} {0:00:02]", Some(2000), None),
        ("[%clk 1:30]", None, Some("[%clk 1:30]")),
        ("[%clk 0:61:00]", None, Some("[%clk 0:61:00]")),
        (
            "[%clk 99999999999999999999:00:00]",
            None,
            Some("[%clk 99999999999999999999:00:00]"),
        ),
    ] {
        let record = record(&format!("1. e4 {{{text}}} *"));
        assert_eq!(record.setup.opening[0].remaining_ms, ms, "{text}");
        assert_eq!(note(&record, 1).comment.as_deref(), left, "{text}");
    }
}

#[test]
fn variations_are_kept_as_text_and_not_replayed() {
    let record = record(
        "1. e4 ( 1.d4!  -- 2.c4 $1 ( 2.Ke8 {a ) here}\r\nZ0 ) 2...e6 1-0) () (1. c4) e5 * (1... c5)",
    );
    let first = "1. d4! -- 2. c4 $1 (2. Ke8 {a ) here} Z0) 2... e6 {1-0}";
    assert_eq!(note(&record, 1).variations, [first, "1. c4"]);
    assert_eq!(note(&record, 2).variations, ["1... c5"]);
}

#[test]
fn tag_values_are_read_as_their_writers_meant_them() {
    for (pair, value) in [
        (r#"[Event "SK"Gortan"-2007"]"#, r#"SK"Gortan"-2007"#),
        (r#"[Event "Cup \"A\"] \\"]"#, r#"Cup "A"] \"#),
        (r#"[Event "Cup \"]"#, r"Cup \"),
        (r#"[Event "C:\games"]"#, r"C:\games"),
        ("[ Event\t\"a\tb\" ]", "a b"),
        ("[Event “Open”]", "Open"),
        (r#"[Event"{ ; ( 1-0"]"#, "{ ; ( 1-0"),
        ("[Event \"A\"]\n[Event \"A\"]", "A"),
        ("[Site \"?\"]\n[Event \"A\"]\n[Event \"B\"]", "A; B"),
    ] {
        let record = record(&format!("{pair}\n1. e4 *"));
        assert_eq!(record.setup.header.tags.get("Event"), Some(value), "{pair}");
    }
}

#[test]
fn a_date_never_rejects_a_game() {
    for (date, expected) in [
        ("2018.10.12", "2018-10-12"),
        ("2018-10-12T09:00:00Z", "2018-10-12"),
        ("2018/3/4", "2018-03-04"),
        ("20181012", "2018-10-12"),
        ("12.10.2018", "2018-10-12"),
        ("25/10/2018", "2018-10-25"),
        ("10/25/2018", "2018-10-25"),
        ("03/04/2018", "2018-01-01"),
        ("12 Oct 2018", "2018-10-12"),
        ("October 12, 2018", "2018-10-12"),
        ("2018.10.??", "2018-10-01"),
        ("2018.??.12", "2018-01-12"),
        ("2018.13.00", "2018-01-01"),
        ("2019.25.03", "2019-03-25"),
        ("2019-25-13", "2019-01-01"),
        ("20192503", "2019-03-25"),
        ("25032019", "2019-03-25"),
        ("20122018", "2018-12-20"),
        ("2018.02.30", "2018-02-01"),
        ("2018", "2018-01-01"),
        ("????.10.12", ""),
        ("19??.??.??", ""),
        ("0000.00.00", ""),
        ("12.10.18", ""),
        ("one day", ""),
    ] {
        let day = tagged("Date", date, "*").setup.header.played_on;
        assert_eq!(
            day.map(|day| day.to_string()).unwrap_or_default(),
            expected,
            "{date}"
        );
    }
    let dump = tagged("UTCDate", "2026.01.02", "*");
    assert_eq!(dump.setup.header.played_on, Some(NOW.date()));
}

#[test]
fn results_have_many_spellings() {
    let [white, black] = Side::BOTH.map(|side| Outcome::Win(side, Reason::Recorded));
    let (draw, none) = (
        Outcome::Draw(Reason::Recorded),
        Outcome::NoResult(Reason::Recorded),
    );
    for (spellings, expected) in [
        (&["1-0", "1–0", "1:0", "1 - 0", "+/-", "+:-"][..], white),
        (&["0-1", "0—1", "0:1", "-/+"], black),
        (
            &[
                "1/2-1/2",
                "½-½",
                "½ – ½",
                "1/2",
                "0.5-0.5",
                "0,5:0,5",
                "draw",
            ],
            draw,
        ),
        (&["*", "0-0", "-/-"], none),
    ] {
        for result in spellings {
            for marker in [result, "*"] {
                let record = tagged("Result", result, &format!("1. e4 {marker}"));
                assert_eq!(
                    (outcome(&record), record.end.ply()),
                    (expected, 1),
                    "{result}"
                );
            }
        }
    }
    assert_eq!(outcome(&tagged("Result", "*", "1. e4 1-0")), white);
}

#[test]
fn the_reason_comes_from_the_position_and_else_from_the_termination() {
    let repeated = "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8";
    for (termination, moves, result, reason) in [
        ("Time forfeit", FOOLS_MATE, "0-1", Reason::Checkmate),
        ("Normal", FOOLS_MATE, "1-0", Reason::Recorded),
        ("Normal", repeated, "1/2-1/2", Reason::ThreefoldRepetition),
        ("Normal", repeated, "1-0", Reason::Recorded),
        ("Time forfeit", "1. e4", "1-0", Reason::Timeout),
        ("time forfeit", "1. e4", "1/2-1/2", Reason::Recorded),
        (
            "time forfeit",
            "[FEN \"7k/8/8/8/8/8/8/KR6 w - -\"]",
            "1/2-1/2",
            Reason::TimeoutVsInsufficientMaterial,
        ),
        ("resigner won on time", "1. e4", "1-0", Reason::Timeout),
        (
            "on_time won by resignation",
            "1. e4",
            "1-0",
            Reason::Resignation,
        ),
        (
            "Game drawn by agreement",
            "1. e4",
            "1/2-1/2",
            Reason::Agreement,
        ),
        ("Game drawn by agreement", "1. e4", "1-0", Reason::Recorded),
        ("abandoned", "1. e4", "*", Reason::Aborted),
        ("Abandoned", "1. e4", "1-0", Reason::Recorded),
    ] {
        let ended = outcome(&tagged(
            "Termination",
            termination,
            &format!("{moves} {result}"),
        ));
        assert_eq!(ended.reason(), reason, "{termination} {moves} {result}");
        assert_eq!(score::Score::of(Some(ended)).marker(), result);
    }
    let mate = Outcome::Win(Side::Two, Reason::Checkmate);
    assert_eq!(outcome(&record(FOOLS_MATE)), mate);
    assert_eq!(outcome(&record(&format!("{FOOLS_MATE}0-1"))), mate);
}

#[test]
fn a_record_may_go_on_past_an_automatic_draw() {
    let record = record(&("Nf3 Nf6 Ng1 Ng8 ".repeat(5) + "e4 1-0"));
    assert_eq!(record.end.ply(), 21);
}

#[test]
fn chess960_is_known_by_its_name_or_by_its_castling_rights() {
    let shuffled = "[FEN \"rkrbbqnn/pppppppp/8/8/8/8/PPPPPPPP/RKRBBQNN w KQkq - 0 1\"]";
    for (tags, chess960) in [
        ("[Variant \"Fischer Random\"]", true),
        ("[Variant \"chess-960\"]", true),
        ("[variant \"FRC\"]", true),
        (shuffled, true),
        (&format!("[Variant \"From Position\"]{shuffled}"), true),
        (&shuffled.replace("KQkq", "-"), false),
        ("[Fen \"r3k2r/8/8/8/8/8/8/R3K2R w HAha -\"]", false),
        ("[Variant \"Standard\"][FEN \"\"]", false),
    ] {
        let options = record(&format!("{tags} *")).setup.header.start.options();
        assert_eq!(*options.get("chess960"), chess960, "{tags}");
        assert_eq!(*options.get("auto_claim"), false, "{tags}");
    }
}
