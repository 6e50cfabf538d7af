use std::io::{self, Read};

use super::*;

const FIRST: &str = "[Event \"A\"]\n[Result \"1-0\"]\n\n1. e4 e5 1-0";
const SECOND: &str = "[Event \"B\"]\n[Result \"0-1\"]\n\n1. d4 {Solid,\n\nthey say.} d5 0-1";

/// Also checks that the games can be joined and cut again.
#[track_caller]
fn texts(file: &str) -> Vec<String> {
    let cut = |file: &str| -> Vec<String> {
        let games = raw_games(file);
        games.iter().map(|game| game.text().into()).collect()
    };
    let games = cut(file);
    assert!(cut(&games.join("\n\n")) == games, "cut again: {file:.2000}");
    games
}

#[test]
fn games_need_no_blank_lines_and_may_have_many() {
    for gap in ["", " ", "\n", "\n\n", "\n \n\t\n\n", "\u{feff}", "\n\u{1a}"] {
        assert_eq!(
            texts(&[gap, FIRST, gap, SECOND, gap].concat()),
            [FIRST, SECOND]
        );
    }
}

#[test]
fn lines_are_counted_alike_under_every_line_end() {
    let file = format!("Title\n\n{FIRST}\n\n\n{SECOND}\n% hidden\n1. c4 *\n");
    for line_end in ["\n", "\r\n", "\r"] {
        let games = raw_games(file.replace('\n', line_end));
        let lines: Vec<u64> = games.iter().map(|game| game.line).collect();
        assert_eq!(lines, [3, 9, 16], "{line_end:?}");
        assert_eq!(import(file.replace('\n', line_end)), import(&file));
    }
}

#[test]
fn titles_above_between_and_below_games_are_passed_over() {
    for title in [
        "Club championship 2026\n======================\n",
        "1. Bundesliga (round 3)\n\n",
        "Sicilian with 2. c3\n",
        "e4 openings\n",
        "Round 2: Ada - Bob 1-0\n\n",
        "[Games of the week]\n\n",
        "; saved by a program\n",
        "% 1. e4 e5 *\n",
        "* * *\n",
        "2026\n\n",
        "# B20\n",
    ] {
        let file = format!("{title}{FIRST}\n\n{title}{SECOND}");
        assert_eq!(texts(&file), [FIRST, SECOND], "{title}");
        assert_eq!(texts(&format!("{title}1. e4 *")).len(), 1, "{title}");
    }
    assert_eq!(texts(&format!("{FIRST}\nEnd of bulletin")), [FIRST]);
}

#[test]
fn titles_after_a_game_with_no_result_are_passed_over() {
    let first = FIRST.strip_suffix(" 1-0").unwrap();
    for title in [
        "Round 2",
        "ROUND 2 (rapid)\n=======",
        "2. Runde",
        "1. Bundesliga",
        "Day 3: Ada - Bob",
        "## Тур 2",
        "2nd round, women's semi-final",
        "B20 Sicilian",
        "--- Group A ---",
        "2026",
    ] {
        for gap in ["\n", "\r\n\r\n"] {
            let file = [first, title, SECOND, first, title].join(gap);
            assert_eq!(texts(&file), [first, SECOND, first], "{title}");
        }
    }
    let file = [first, "[Games of the week]", SECOND].join("\n\n");
    assert_eq!(texts(&file), [first, SECOND]);
}

#[test]
fn a_blank_line_after_the_first_move_ends_no_game() {
    for reply in [
        "1.\t...\td5",
        "1.\n... d5",
        "1. d5",
        "1 d5",
        "1. -- d5",
        "{Or?}\n\n1) d5",
    ] {
        for tags in ["", "[Result \"0-1\"]\n\n"] {
            let record = record(&format!("{tags}1. d4\n\n{reply}\n\n2. c4 0-1"));
            assert_eq!(moves(&record), "d2d4 d7d5 c2c4", "{reply}");
        }
    }
}

#[test]
fn text_without_a_game_gives_none() {
    for text in [
        "",
        " \n\n",
        "Hello, world.",
        "{a comment}",
        "<html></html>",
        "[{\"id\":1}]",
    ] {
        assert_eq!(texts(text), [""; 0], "{text}");
    }
}

#[test]
fn games_without_tags_are_told_apart() {
    for (first, gap, second) in [
        ("1. e4 e5 1-0", " ", "1. d4 d5 *"),
        ("e2e4 e7e5 1-0", "\n", "d2d4 d7d5 *"),
        ("1. e4 e5", "\n", "1. d4 d5"),
        ("1. e4", "\n\n", "1. d4"),
        ("1. e4 * {Adjourned.}", "\n\n", "{Next day.} 1. d4 *"),
        ("1. e4 (1. c4 *", "\n\n", "1. d4 *"),
        (FIRST, "\n", "1.\nd4\nd5\n*"),
    ] {
        assert_eq!(texts(&[first, gap, second].concat()), [first, second]);
    }
}

#[test]
fn scraps_that_a_fuzzer_found_are_cut_the_same_way_twice() {
    for (file, games) in [
        ("1.* 2. e4 e5", 1),
        ("[Date\nae\n[,,", 1),
        ("[Site \"a\"] [[White \"b\"]\n*", 1),
        ("1. e4\n\n1. Round\n2. d4", 1),
        ("1. e4\n[Title]\n\n2. d4", 1),
        ("[Date \"1\"]x\n[Site\n[Round \"1\"]\n[Date \"2\"]", 1),
        (" % indented {", 0),
        ("1. e4 *)4 a (1. d4)", 1),
    ] {
        assert_eq!(texts(file).len(), games, "{file}");
    }
}

#[test]
fn a_variation_may_start_from_move_one_on_a_new_line() {
    let text = "1. e4 (1. d4 d5) (\n\n1. c4) e5 *";
    assert_eq!(texts(text), [text]);
}

#[test]
fn a_closed_comment_may_quote_a_game() {
    let text = format!("[Event \"C\"]\n\n1. e4 {{Compare\n\n{FIRST}\n}} c5 *");
    assert_eq!(moves(&record(&text)), "e2e4 c7c5");
}

#[test]
fn a_game_over_the_cap_is_rejected_and_reading_goes_on() {
    let filler = "[%clk 0:00:01]\n".repeat(MAX_GAME_BYTES / 14);
    let file = format!("{FIRST}\n\n[Event \"Big\"]\n\n1. e4 {{{filler}}} *\n\n{SECOND}");
    let games = texts(&file);
    assert_eq!([&games[0], &games[2]], [FIRST, SECOND]);
    assert!(games[1].len() < MAX_GAME_BYTES + 8192);

    let games = raw_games(&file);
    let rejection = games[1].record(NOW, false).unwrap_err();
    assert!(matches!(
        rejection.cause,
        Cause::Invalid(Invalid::TooLarge(_))
    ));
    let lines_before = file.lines().count() - SECOND.lines().count();
    assert_eq!(
        (rejection.line, games[2].line),
        (6, lines_before as u64 + 1)
    );
}

#[test]
fn an_endless_stream_is_read_only_as_far_as_needed() {
    struct Endless(usize);
    impl Read for Endless {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            const GAME: &str = "1. e4 {é} *\n";
            let count = (&GAME.as_bytes()[self.0 % GAME.len()..]).read(into)?;
            self.0 += count;
            Ok(count)
        }
    }
    let mut source = Endless(0);
    let third = Reader::new(Decoder::new(&mut source, None)).nth(2);
    assert_eq!(third.unwrap().unwrap().line, 3);
    assert!(source.0 < 2 * MAX_GAME_BYTES);
}

#[test]
fn a_failed_read_never_leaves_half_a_game() {
    let packed = zstd::encode_all(&b"1. e4 e5 2. Nf3 ".repeat(50_000)[..], 1).unwrap();
    let cut_short = zstd::Decoder::new(&packed[..packed.len() - 1]).unwrap();
    let mut reader = Reader::new(Decoder::new(cut_short, None));
    assert!(reader.next().unwrap().is_err());
    assert!(reader.next().is_none());
}
