use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::domain::game::Ruling;
use crate::domain::rules::chess::Chess;
use crate::domain::rules::{Choices, Position, Prospect, Rules, Side};

const NODES: u32 = 30_000;

fn hopeless(position: &Chess) -> [bool; 2] {
    Side::BOTH.map(|side| position.prospect(side, NODES) == Prospect::Hopeless)
}

fn at(fen: &str) -> Chess {
    Chess::start(&Choices::default(), Some(fen), 0).unwrap()
}

#[test]
fn a_side_is_hopeless_only_if_no_play_leads_to_its_mate() {
    for (fen, expected) in [
        // A wall that no king passes.
        ("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - -", [true, true]),
        // Bishops that can never reach the other side's pawns.
        ("4kb2/8/8/p1p1p1p1/P1P1P1P1/8/8/4KB2 w - -", [true, true]),
        // White's bishop can take a pawn, and then all is open.
        ("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/2B1K3 w - -", [false, false]),
        // The kings can walk round by the h-file.
        ("4k3/8/8/p1p1p3/P1P1P3/8/8/4K3 w - -", [false, false]),
        // En passant breaks the wall.
        ("4k3/8/8/p1p1p1pP/P1P1P1P1/8/8/4K3 w - g6", [false, false]),
        // The only move takes the last piece.
        ("7k/6Q1/8/8/8/8/8/K7 b - -", [true, true]),
        // The only move takes the queen, which leaves black a pawn.
        ("7k/6Q1/8/p7/8/8/8/K7 b - -", [true, false]),
    ] {
        assert_eq!(hopeless(&at(fen)), expected, "{fen}");
    }
}

#[test]
fn no_position_of_a_game_that_ends_in_mate_is_hopeless_for_the_winner() {
    let (mut rng, mut mates) = (SmallRng::seed_from_u64(1), 0);
    for _ in 0..150 {
        let mut game = vec![at("2b1k3/8/1p1p3p/p1pPp1p1/P1P1P1P1/1P5P/8/2B1K1N1 w - -")];
        while let Some(last) = game.last().filter(|last| last.status().outcome().is_none()) {
            game.push(
                last.play(*last.legal_moves().choose(&mut rng).unwrap())
                    .unwrap(),
            );
        }
        if let Some(winner) = game.last().unwrap().status().outcome().unwrap().winner() {
            mates += 1;
            for position in &game {
                assert_ne!(
                    position.prospect(winner, 300),
                    Prospect::Hopeless,
                    "{}",
                    position.fen()
                );
            }
        }
    }
    assert!(mates >= 3, "{mates}");
}

/// The sides that were proved hopeless, and those that are.
fn proved_in(file: &str) -> (usize, usize) {
    let data = std::env::var("PLYBOARD_TEST_DATA").expect("PLYBOARD_TEST_DATA is not set");
    let (mut proved, mut all) = (0, 0);
    for line in std::fs::read_to_string(format!("{data}/unwinnable/{file}"))
        .unwrap()
        .lines()
    {
        let (labels, fen) = line.split_once(' ').unwrap();
        let truth = [0, 1].map(|side| labels.as_bytes()[side] == b'-');
        all += truth.iter().filter(|&&is_so| is_so).count();
        let Ok(position) = Chess::start(&Choices::default(), Some(fen), 0) else {
            continue;
        };
        for (claim, is_so) in hopeless(&position).into_iter().zip(truth) {
            assert!(is_so || !claim, "{line}");
            proved += usize::from(claim);
        }
        let is_dead = Ruling::on(Position::Chess(position)).by_search().is_some();
        assert!(!is_dead || truth == [true; 2], "{line}");
    }
    println!("{file}: {proved} of {all}");
    (proved, all)
}

#[test]
#[ignore = "reads outside files from the folder that PLYBOARD_TEST_DATA names"]
fn labelled_positions_get_no_wrong_claim() {
    let (proved, all) = proved_in("played.txt");
    assert_eq!(proved, all);
    let (proved, all) = proved_in("composed.txt");
    assert!(proved * 100 >= all * 88, "{proved} of {all}");
}
