//! What holds for every kind and option, under seeded random play.

use rand::prelude::*;

use super::{Choices, Kind, MoveText, Position, Side, Square, StartError, Status};

/// No game of chess outlasts this under the seventy-five-move rule, and the grids fill sooner.
const LONGEST_GAME: usize = 17_697;

/// Every option of every kind. The match stops a new kind from being left out.
fn choices_for(kind: Kind) -> Vec<Choices> {
    let none = Choices::default;
    let firsts = ["x", "o", "random"].map(|first| Some(first.to_owned()));
    match kind {
        Kind::TicTacToe => [(3, 3), (4, 3), (4, 4), (5, 4), (9, 5), (10, 10), (19, 3)]
            .into_iter()
            .zip(firsts.iter().cycle())
            .map(|((size, win_length), first)| Choices {
                size: Some(size),
                win_length: Some(win_length),
                first: first.clone(),
                ..none()
            })
            .collect(),
        Kind::Ultimate => ["draw", "most_boards"]
            .into_iter()
            .flat_map(|tiebreak| firsts.iter().map(move |first| (tiebreak, first)))
            .map(|(tiebreak, first)| Choices {
                tiebreak: Some(tiebreak.into()),
                first: first.clone(),
                ..none()
            })
            .collect(),
        Kind::Chess => [(false, false), (false, true), (true, false), (true, true)]
            .into_iter()
            .map(|(chess960, auto_claim)| Choices {
                chess960: Some(chess960),
                auto_claim: Some(auto_claim),
                ..none()
            })
            .collect(),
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
        let choices = Choices::from(position.options());
        let typed = choices.start(position.kind(), Some(&text), 0).unwrap();
        let stored = Position::restore(position.options(), &text).unwrap();
        assert_eq!(typed, stored);
        assert_eq!(typed.text(), text);
        assert_eq!(typed.options(), position.options());
        assert_eq!(typed.legal_moves(), position.legal_moves(), "{text}");
        assert_eq!(typed.details(), position.details(), "{text}");
    }
}

#[test]
fn replaying_the_stored_moves_gives_the_same_positions() {
    for RandomGame { moves, positions } in random_games(6) {
        let mut at = Position::restore(positions[0].options(), &positions[0].text()).unwrap();
        for (mv, expected) in moves.iter().zip(&positions[1..]) {
            at = at.replay(mv).unwrap().1;
            assert_eq!(&at, expected);
        }
    }
}

#[test]
fn a_game_is_over_exactly_when_no_move_is_legal_or_chess_is_drawn_by_rule() {
    use super::Reason::*;
    for position in random_positions(7) {
        let has_moves = !position.legal_moves().is_empty();
        match position.status() {
            Status::ToMove(side) => assert!(has_moves && side == position.side_to_move()),
            Status::Over(outcome) => match outcome.reason() {
                InsufficientMaterial | SeventyFiveMoves | FivefoldRepetition | FiftyMoves
                | ThreefoldRepetition => assert_eq!(position.kind(), Kind::Chess),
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
        let choices = Choices {
            first: None,
            ..Choices::from(position.options())
        };
        match choices.start(position.kind(), Some(&String::from_iter(text)), 0) {
            Ok(read) => {
                let playable = |mv: &MoveText| read.play(mv).is_ok();
                assert!(read.legal_moves().iter().all(playable), "{}", read.text());
            }
            Err(StartError::Position(_) | StartError::Options(_)) => refused += 1,
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_random_first_side_follows_the_dice() {
    let choices = Choices {
        first: Some("random".into()),
        ..Choices::default()
    };
    for kind in [Kind::TicTacToe, Kind::Ultimate] {
        let first = |dice| choices.start(kind, None, dice).unwrap().side_to_move();
        assert_eq!([first(0), first(1)], Side::BOTH);
    }
}
