//! Tests the properties that every kind must have, with every option, by seeded random play.

use rand::prelude::*;
use serde_json::Value;

use super::{Choices, FIRST, Kind, MoveText, OptionSpec, Position, Side, Square, Status};

/// No game of chess outlasts this under the seventy-five-move rule, and the grids fill sooner.
const LONGEST_GAME: usize = 17_697;

/// Every option of every kind. The match stops a new kind from being left out.
fn choices_for(kind: Kind) -> Vec<Choices> {
    let with = |name, value: Value| Choices::default().with(name, value);
    let firsts = ["x", "o", "random"];
    match kind {
        Kind::TicTacToe => [(3, 3), (4, 3), (4, 4), (5, 4), (9, 5), (10, 10), (19, 3)]
            .into_iter()
            .zip(firsts.into_iter().cycle())
            .map(|((size, length), first)| {
                with(FIRST, first.into())
                    .with("size", size)
                    .with("win_length", length)
                    .with("exact_length", first == "o")
            })
            .collect(),
        Kind::Ultimate => ["draw", "most_boards"]
            .map(|tiebreak| {
                firsts.map(|first| with(FIRST, first.into()).with("tiebreak", tiebreak))
            })
            .concat(),
        Kind::Chess => [(false, false), (false, true), (true, false), (true, true)]
            .map(|(chess960, claims)| with("chess960", chess960.into()).with("auto_claim", claims))
            .into(),
    }
}

struct RandomGame {
    moves: Vec<MoveText>,
    /// The start, then the position after each move.
    positions: Vec<Position>,
}

impl RandomGame {
    fn play(start: Position, rng: &mut StdRng) -> RandomGame {
        let (mut moves, mut positions) = (Vec::new(), vec![start.clone()]);
        let mut at = start;
        while at.status().outcome().is_none() && moves.len() <= LONGEST_GAME {
            let mv = *at.legal_moves().choose(rng).expect("a move while in play");
            at = at.play(&mv).unwrap().1;
            moves.push(mv);
            positions.push(at.clone());
        }
        RandomGame { moves, positions }
    }
}

fn random_games(seed: u64) -> Vec<RandomGame> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut games = Vec::new();
    for kind in Kind::ALL {
        for choices in choices_for(kind) {
            let start = choices.start(kind, None, rng.random()).unwrap();
            games.push(RandomGame::play(start, &mut rng));
        }
    }
    games
}

fn random_positions(seed: u64) -> impl Iterator<Item = Position> {
    random_games(seed)
        .into_iter()
        .flat_map(|game| game.positions)
}

/// Everything that looks like a move of this kind, a border beyond the grids included.
fn conceivable_moves(position: &Position) -> Vec<String> {
    let size = position.board_rows().len() as u8;
    match position.kind() {
        Kind::TicTacToe | Kind::Ultimate => {
            Square::all(size + 1).map(|at| at.to_string()).collect()
        }
        Kind::Chess => Square::all(size)
            .flat_map(|from| Square::all(size).map(move |to| format!("{from}{to}")))
            .collect(),
    }
}

#[test]
fn listed_moves_succeed_and_pass_the_turn() {
    for position in random_positions(1).step_by(3) {
        for mv in position.legal_moves() {
            let (stored, after) = position.play(&mv).unwrap();
            assert_eq!(stored, mv, "in {}", position.text());
            assert_eq!(after.side_to_move(), position.side_to_move().opponent());
        }
    }
}

#[test]
fn all_other_moves_fail() {
    for game in random_games(2) {
        // Newest first, so that the final position is always among those tried.
        let stride = game.positions.len().div_ceil(12);
        for position in game.positions.iter().rev().step_by(stride) {
            let listed = position.legal_moves();
            for typed in conceivable_moves(position) {
                if let Ok((stored, _)) = position.play(&typed) {
                    let castles = position.replay(&stored).unwrap().0.starts_with("O-O");
                    assert!(listed.contains(&stored), "{typed} in {}", position.text());
                    assert!(*stored == typed || castles, "{typed} became {stored}");
                }
            }
        }
    }
}

#[test]
fn no_move_is_listed_twice() {
    for position in random_positions(3) {
        let mut moves = position.legal_moves();
        moves.sort();
        assert!(moves.is_sorted_by(|a, b| a < b), "{}", position.text());
    }
}

#[test]
fn notation_reads_back_as_the_same_move() {
    for position in random_positions(4).step_by(3) {
        for mv in position.legal_moves() {
            let (notation, _) = position.replay(&mv).unwrap();
            let read = position.play(&notation).map(|(stored, _)| stored);
            assert_eq!(read, Ok(mv), "{notation} in {}", position.text());
        }
    }
}

#[test]
fn position_text_round_trips() {
    for position in random_positions(5) {
        let text = position.text();
        let choices = position.options();
        let typed = choices.start(position.kind(), Some(&text), 0).unwrap();
        let stored = position.restore(&text).unwrap();
        assert_eq!(typed, stored);
        assert_eq!(typed.text(), text);
        assert_eq!(typed.options(), position.options());
        assert_eq!(typed.legal_moves(), position.legal_moves(), "{text}");
        assert_eq!(typed.details(None), position.details(None), "{text}");
    }
}

#[test]
fn replaying_the_stored_moves_gives_the_same_positions() {
    for RandomGame { moves, positions } in random_games(6) {
        let mut at = positions[0].restore(&positions[0].text()).unwrap();
        for (mv, expected) in moves.iter().zip(&positions[1..]) {
            at = at.replay(mv).unwrap().1;
            assert_eq!(&at, expected);
        }
    }
}

#[test]
fn a_game_is_over_exactly_when_no_move_is_legal_or_it_is_drawn_by_rule() {
    use super::Reason::*;
    for position in random_positions(7) {
        let has_moves = !position.legal_moves().is_empty();
        match position.status() {
            Status::ToMove(side) => assert!(has_moves && side == position.side_to_move()),
            Status::Over(outcome) => match outcome.reason() {
                InsufficientMaterial | SeventyFiveMoves | FivefoldRepetition | FiftyMoves
                | ThreefoldRepetition => assert_eq!(outcome.winner(), None),
                _ => assert!(!has_moves, "{}", position.text()),
            },
        }
    }
}

#[test]
fn every_game_ends() {
    for RandomGame { moves, positions } in (8..12).flat_map(random_games) {
        let longest = match positions[0].kind() {
            Kind::TicTacToe | Kind::Ultimate => positions[0].board_rows().len().pow(2),
            Kind::Chess => LONGEST_GAME,
        };
        assert!(moves.len() <= longest, "from {}", positions[0].text());
    }
}

#[test]
fn a_damaged_position_is_refused_or_playable() {
    let mut rng = StdRng::seed_from_u64(12);
    let letters: Vec<char> = "xo./ -018wbKQRPkqrpne36é".chars().collect();
    let mut refused = 0;
    for position in random_positions(12) {
        let mut text: Vec<char> = position.text().chars().collect();
        *text.choose_mut(&mut rng).unwrap() = *letters.choose(&mut rng).unwrap();
        let choices = (position.options().iter())
            .filter(|&(name, _)| name != FIRST)
            .fold(Choices::default(), |rest, (name, value)| {
                rest.with(name, value.clone())
            });
        match choices.start(position.kind(), Some(&String::from_iter(text)), 0) {
            Ok(read) => {
                let playable = |mv: &MoveText| read.play(mv).is_ok();
                assert!(read.legal_moves().iter().all(playable), "{}", read.text());
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_random_first_side_follows_the_seed() {
    let choices = Choices::default().with(FIRST, "random");
    for kind in Kind::ALL
        .into_iter()
        .filter(|kind| kind.option(FIRST).is_some())
    {
        let first = |seed| choices.start(kind, None, seed).unwrap().side_to_move();
        assert_eq!([first(0), first(1)], Side::BOTH);
    }
}

#[test]
fn a_kind_reports_the_options_that_it_declares_and_the_laws_vary_each() {
    let type_of = |spec: &OptionSpec| std::mem::discriminant(&spec.values);
    for kind in Kind::ALL {
        let usual = Choices::default().start(kind, None, 0).unwrap().options();
        let declared = kind.facts().options;
        assert!(
            usual
                .iter()
                .map(|(name, _)| name)
                .eq(declared.iter().map(|spec| spec.name))
        );
        for spec in declared {
            let (name, default) = (spec.name, spec.default_value());
            assert!(default.is_null() || default == *usual.get(name), "{name}");
            let varies =
                |tried: &Choices| ![&Value::Null, usual.get(name)].contains(&tried.get(name));
            assert!(choices_for(kind).iter().any(varies), "{name}");
            assert!(OptionSpec::all().all(|it| it.name != name || type_of(it) == type_of(spec)));
        }
    }
}

#[test]
#[should_panic(expected = "longest_move")]
fn a_move_that_is_too_long_is_never_cut() {
    super::short_text("x".repeat(MoveText::new().capacity() + 1));
}

/// If these change, a stored position index finds nothing.
#[test]
fn keys_and_move_numbers_are_those_that_are_stored() {
    let first = |kind, mv| {
        Choices::default()
            .start(kind, None, 0)
            .unwrap()
            .visits([mv].into_iter())
            .unwrap()[0]
    };
    let visits = [
        first(Kind::TicTacToe, "b3"),
        first(Kind::Ultimate, "e5"),
        first(Kind::Chess, "e2e4"),
    ];
    assert_eq!(
        visits.map(|visit| visit.next),
        [Some(0x102), Some(0x404), Some(796)]
    );
    let pinned = [
        2391539541053276776,
        3089457354354091968,
        8615809230862575042,
    ];
    assert_eq!(visits.map(|visit| visit.key), pinned);
}
