use super::*;
use crate::formats::WarningCode::{self, *};

const SPANISH: &str = "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6";

fn warning_codes(record: &Record) -> Vec<WarningCode> {
    record.warnings.iter().map(|warning| warning.code).collect()
}

#[test]
fn careless_movetext_with_one_meaning_gives_the_clean_game() {
    for (movetext, expected) in [
        ("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 1-0", &[][..]),
        ("1.e4 e52.Nf3 Nc63.Bb5 a61-0", &[]),
        ("1. e4 e5 2. N f3 N c6 3. B b5 a6 1 -0", &[]),
        ("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 l-O {Resigns.}", &[]),
        ("0. e4 e5\n1. Nf3 Nc6\n2. Bb5 a6 1- 0", &[]),
        ("1. e4 D e5 2. Nf3 Nc6 3. Bb5 N a6 1-0", &[]),
        ("[PGN]1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 1-0[/PGN]", &[]),
        ("1. e4 e5 2. Cf3 Cc6 3. Fb5 a6 1-0", &[PieceLetters]),
        ("1. e4 e5 2. C f3 C c6 3. A b5 a6 1-0", &[PieceLetters]),
        ("1. e4 e5 2. Pf3 Pc6 3. Lb5 a6 1-0", &[PieceLetters]),
        ("1. e4 e5 2. Кf3 Кc6 3. Сb5 a6 1-0", &[PieceLetters]),
        ("1. e4 {a}} e5 2. Nf3 }Nc6 3. Bb5 a6 1-0", &[CommentBraces]),
        (
            "[Site \"A\"]}\n[Round \"1\"] 1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 1-0",
            &[CommentBraces],
        ),
        ("1. e4 e5 4. Nf3 Nc6 5. Bb5 a6 1-0", &[MoveNumbers]),
        (
            "1. e4 {a {d4} b {c} d} e5 2. Nf3 Nc6 3. Bb5 a6 1-0",
            &[CommentBraces],
        ),
        (
            "1. e4 {or 1. d4 { really} e5 2. Nf3 {b} Nc6 3. Bb5 a6 1-0",
            &[CommentBraces],
        ),
        (
            "1. e4 {[%clk soon]} e5 2. Nf3 Nc6 3. Bb5 a6 1-0",
            &[ClockIgnored],
        ),
    ] {
        let record = record(movetext);
        assert_eq!(
            (&*moves(&record), &warning_codes(&record)[..]),
            (SPANISH, expected),
            "{movetext}"
        );
        assert_eq!(outcome(&record).result(), "win", "{movetext}");
    }
}

#[test]
fn a_lone_letter_is_a_symbol_only_where_the_game_spells_that_piece_without_a_space() {
    let record = record("1. Nf3 N a6 *");
    assert_eq!(
        (&*moves(&record), warning_codes(&record)),
        ("g1f3 a7a6", vec![PieceLetters])
    );
}

#[test]
fn variations_are_translated_with_their_game() {
    let record = record("1. Sf3 (1. e4 {Die Dame} e5 2. Dh5) d5 *");
    assert_eq!(note(&record, 1).variations, ["1. e4 {Die Dame} e5 2. Qh5"]);
}

#[test]
fn a_malformed_tag_is_read_with_a_warning() {
    for (tags, value, code) in [
        ("[Site Bern]", Some("Bern"), TagRepaired),
        ("[Site \"Bern]", Some("Bern"), TagRepaired),
        ("[Site \"Bern\"", Some("Bern"), TagRepaired),
        ("[Site 'Bern']", Some("Bern"), TagRepaired),
        ("[Site]", None, TagIgnored),
        ("[Site \"Be\u{7}rn\"]", Some("Bern"), CharactersLost),
        ("[Site \"A\"]\n[Event \"B\"]", Some("A"), TagRepeated),
    ] {
        let record = record(&format!(
            "[Event \"A\"]\n{tags}\n[White \"Ada\"]\n\n1. e4 *"
        ));
        assert_eq!(
            (record.setup.header.tags.get("Site"), warning_codes(&record)),
            (value, vec![code]),
            "{tags}"
        );
    }
}

#[test]
fn a_month_may_be_named_in_another_language() {
    for (date, expected, is_doubted) in [
        ("12. Dezember 2018", "2018-12-12", false),
        ("mardi 3 juillet 2018", "2018-07-03", false),
        ("5 мая 2018", "2018-05-05", false),
        ("10 Kasım 2018", "2018-01-01", true),
        ("2018.02.30", "2018-02-01", true),
        ("2018.02.??", "2018-02-01", false),
    ] {
        let record = record(&format!("[Date \"{date}\"] *"));
        assert_eq!(record.setup.header.played_on.unwrap().to_string(), expected);
        assert_eq!(
            warning_codes(&record) == [DateDoubted],
            is_doubted,
            "{date}"
        );
    }
}

#[test]
fn a_missing_result_is_truncation_only_where_nothing_shows_the_game_to_be_whole() {
    let game = "[Result \"1-0\"]\n\n1. e4 e5\n\n";
    let game_with_result = game.replace("e5", "e5 1-0");
    let games = import(format!("{game}{game_with_result}{game}"));
    assert_eq!(warning_codes(games[0].as_ref().unwrap()), [ResultMissing]);
    assert!(
        games[2]
            .as_ref()
            .unwrap_err()
            .cause
            .to_string()
            .contains("truncated")
    );
    assert_eq!(
        warning_codes(&record(&format!("[PlyCount \"2\"]\n{game}"))),
        [ResultMissing]
    );
    assert_eq!(
        warning_codes(&record("1. f3 e5 2. g4 Qh4# 1-0")),
        [ResultDoubted]
    );
}

#[test]
fn a_last_game_needs_no_result_if_it_claims_none_or_the_others_have_none() {
    let game = |result, moves| format!("[Result \"{result}\"]\n\n{moves}\n\n");
    let unended = game("1-0", "1. e4 e5");
    for (before, last, is_stored) in [
        (String::new(), game("*", "1. e4 e5"), true),
        (game("1-0", "1. e4 1-0"), game("?", "1. e4 e5"), true),
        (unended.clone(), unended.clone(), true),
        (String::new(), unended.clone(), false),
        (game("1-0", "1. e4 1-0"), unended.clone(), false),
        (game("1-0", "1. e4 1- 0"), unended.clone(), false),
        (unended.clone(), game("1-0", "1. e4 e5 2."), false),
        (String::new(), game("*", "1. e4 e5 2. Nf"), false),
        (String::new(), game("*", ""), false),
        ("[PlyCount \"9\"]".into(), game("*", "1. e4 e5"), false),
    ] {
        match import(format!("{before}{last}")).pop().unwrap() {
            Ok(record) => assert!(
                is_stored && warning_codes(&record) == [ResultMissing],
                "{before}{last}"
            ),
            Err(rejection) => assert!(
                !is_stored && rejection.cause.to_string().contains("truncated"),
                "{before}{last}"
            ),
        }
    }
}

#[test]
fn a_game_is_stored_up_to_a_pass_and_the_rest_is_kept() {
    for pass in ["--", "Z0", "0000"] {
        let record = record(&format!(
            "1. e4 e5 2. Nf3 {{Plan:}} {pass} 3. Nxe5 (3. d4) {{wins}} 1-0"
        ));
        assert_eq!(moves(&record), "e2e4 e7e5 g1f3");
        let rest = format!("2. Nf3 2... {pass} 3. Nxe5 (3. d4) {{wins}}");
        assert_eq!(note(&record, 3).variations, [rest]);
        assert_eq!(warning_codes(&record), [NullMove]);
        assert_eq!(outcome(&record).result(), "win");
        round_trip::assert_survives(&record.setup);
    }
    let loose = record("1) e4 e5 2) -- Nc6 3) Z0 1- 0");
    assert_eq!(note(&loose, 2).variations, ["1... e5 2. -- Nc6 3. Z0"]);
    assert_eq!(outcome(&loose).result(), "win");
    let record = record("{Black begins.} 1. -- e5 2. e4 *");
    let comment = record.setup.header.comment.as_deref();
    assert_eq!(comment, Some("Black begins. 1. -- e5 2. e4"));
}

#[test]
fn impossible_rights_are_dropped_however_they_are_written() {
    for rights in ["HQhq", "HAha", "KQ--", "KHQ"] {
        let record = record(&format!(
            "[FEN \"6k1/8/8/8/8/8/8/4K2R w {rights} - hmvc 4;\"] *"
        ));
        assert_eq!(
            record.setup.header.start.text(),
            "6k1/8/8/8/8/8/8/4K2R w K - 4 1"
        );
        assert_eq!(warning_codes(&record), [PositionRepaired]);
    }
}

#[test]
fn a_rating_is_read_in_any_letter_case_and_beside_a_remark() {
    for (value, rating) in [
        ("1875?", Some(1875)),
        ("1930 (club)", Some(1930)),
        ("~900", Some(900)),
        ("2,110", Some(2110)),
        ("2110.5", Some(2110)),
        ("U1800", None),
        ("1st class", None),
        ("-", None),
        ("0", None),
    ] {
        let tags = record(&format!("[WhiteELO \"{value}\"] *"))
            .setup
            .header
            .tags;
        assert_eq!(tags.ratings(), [rating, None], "{value}");
    }
}

#[test]
fn careless_castling_rights_mean_chess960_only_if_the_game_castles_so() {
    let fen = "[FEN \"2r1k2r/8/8/8/8/8/8/6K1 b kq -\"]";
    for (mv, chess960, code) in [
        ("O-O", false, PositionRepaired),
        ("O-O-O", true, VariantAssumed),
    ] {
        let record = record(&format!("{fen} 1... {mv} *"));
        assert_eq!(
            *record.setup.header.start.options().get("chess960"),
            chess960
        );
        assert_eq!(warning_codes(&record), [code]);
    }
}

#[test]
fn a_rejection_is_placed_by_its_players_move_and_line() {
    let game =
        "\n[White \"Ada\"]\n[FEN \"7k/8/8/8/8/8/8/KR6 b - - 0 40\"]\n\n40... Kg7\n41. Rb2\nKg5 *";
    let location = only(game).unwrap_err().location;
    assert_eq!(location.names, [Some("Ada".into()), None]);
    assert_eq!((location.move_number, location.line), (Some(41), 7));
    assert_eq!(
        only(&game.replace("KR6", "KR7")).unwrap_err().location.line,
        3
    );
}
