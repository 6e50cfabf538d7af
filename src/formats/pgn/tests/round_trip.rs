use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::domain::game::{Ending, Name};
use crate::domain::rules::{Reason, Side};

/// Checks that an imported game loses nothing on its way out and in again. An export respells
/// annotations, so those are compared as exported.
pub fn assert_survives(setup: &Setup) {
    let text = export(setup);
    let back = record(&text);
    assert_eq!(export(&back.setup), text);
    assert_eq!(back.id, Some(id()));
    let mut same = back.setup;
    same.header.tags = setup.header.tags.clone();
    for (back, went) in same.opening.iter_mut().zip(&setup.opening) {
        let is_respelled = |note: &Note| {
            !note.variations.is_empty() || note.comment.iter().any(|text| text.contains(['{', '}']))
        };
        if went.note.as_deref().is_some_and(is_respelled) {
            back.note = went.note.clone();
        }
    }
    assert_eq!(&same, setup, "{text}");
}

#[test]
fn words_in_a_variation_do_not_join_up_as_a_result() {
    for words in ["0-\n1 d4", "1-\n0", "0\n-\n1 d4"] {
        assert_survives(&record(&format!("1. e4 ({words}) *")).setup);
    }
}

/// Text made of the pieces that mean something in PGN.
fn text() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> =
        "{|}|(|)|[|]|\"|\\|;|%|$1|*|1-0|1.|...|e4|Nf3!|--|é|♞|\u{a0}| | | |word|\
                             [Event \"x\"]|[%clk 0:00:01]|[%eval 0.1]"
            .split('|')
            .collect();
    vec(select(pieces), 0..14).prop_map(|pieces| pieces.concat())
}

fn lines() -> impl Strategy<Value = String> {
    vec(text(), 1..4).prop_map(|lines| lines.join("\n"))
}

fn annotations() -> impl Strategy<Value = (Option<i64>, Option<Box<Note>>)> {
    let parts = (
        option::of(lines()),
        vec(any::<u8>(), 0..3),
        vec(lines(), 0..3),
    );
    let note = parts.prop_map(|(comment, nags, variations)| {
        Box::new(Note {
            comment,
            nags,
            variations,
        })
    });
    (
        option::of(0..3_000_000_000_i64),
        option::weighted(0.2, note),
    )
}

prop_compose! {
    fn game()(
        chess960 in option::of(0..960_u32),
        plies in vec((any::<Index>(), annotations()), 0..60),
        names in [text(), text()],
        values in vec(text(), 0..4),
        comment in option::of(lines()),
        result in select(&[
            Outcome::Win(Side::One, Reason::Resignation),
            Outcome::Win(Side::Two, Reason::Timeout),
            Outcome::Draw(Reason::Agreement),
            Outcome::NoResult(Reason::Aborted),
        ][..]),
    ) -> Setup {
        let mut setup = created(None, &[]);
        let choices = Choices::default().with("chess960", chess960.is_some());
        let mut position = choices.start(Kind::Chess, None, chess960.unwrap_or(0)).unwrap();
        setup.header.start = position.clone();
        for (choice, (remaining_ms, note)) in plies {
            if position.status().outcome().is_some() {
                break;
            }
            let (text, after) = position.play(choice.get(&position.legal_moves()).as_str()).unwrap();
            setup.opening.push(RecordedMove { text, played_at: None, remaining_ms, note });
            position = after;
        }
        let tags = ["Round", "Annotator", "Event"].map(String::from).into_iter().zip(values);
        setup.header.tags = Tags::chosen(tags.collect()).unwrap();
        setup.header.comment = comment;
        for (seat, name) in setup.seats.0.iter_mut().zip(names) {
            seat.name = Name::new(&name).ok();
        }
        let outcome = position.status().outcome().unwrap_or(result);
        setup.ending = Some(Ending { outcome, at: NOW, remaining_ms: None });
        setup
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 150,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn export_import_and_export_gives_the_same_text(setup in game()) {
        let text = export(&setup);
        let back = record(&text);
        prop_assert_eq!(&export(&back.setup), &text);
        assert_survives(&back.setup);

        prop_assert_eq!(&back.setup.header.start, &setup.header.start);
        prop_assert_eq!(&back.setup.seats, &setup.seats);
        for (name, value) in setup.header.tags.iter() {
            prop_assert_eq!(back.setup.header.tags.get(name), Some(value));
        }
        prop_assert_eq!(back.setup.opening.len(), setup.opening.len());
        for (came, went) in back.setup.opening.iter().zip(&setup.opening) {
            prop_assert_eq!(came.text, went.text);
            prop_assert!(went.remaining_ms.is_none_or(|ms| came.remaining_ms == Some(ms)));
        }
        for line in movetext(&text).lines().filter(|line| line.chars().count() > 79) {
            let can_break = |(at, _)| !line[at + 1..].starts_with(['%', '[']);
            prop_assert!(line.match_indices(' ').filter(|&space| can_break(space)).count() <= 2, "{}", line);
        }
    }
}
