use std::collections::HashSet;
use std::time::Duration;

use cozy_chess::Board;
use rand::seq::IndexedRandom;

use super::evaluation::{Evaluator, network};
use super::*;
use crate::domain::review::{Judged, Label, Proof};
use crate::domain::rules::{Reason, Side};

fn from(fen: &str) -> Chess {
    Chess::from_fen(fen, false).unwrap()
}

fn after(start: &Chess, moves: &str) -> Chess {
    moves
        .split_whitespace()
        .fold(start.clone(), |position, text| {
            position.play(position.read_move(text).unwrap()).unwrap()
        })
}

fn analyse(position: &Chess, nodes: u64) -> Analysis {
    ChessSearch::default().analyse(position, &Budget::nodes(nodes))
}

fn level(level: i64) -> Level {
    Level::new(level).unwrap()
}

fn assert_legal(position: &Chess, analysis: &Analysis) {
    assert!(!analysis.line.is_empty(), "{}", position.position_text());
    analysis
        .line
        .iter()
        .fold(position.clone(), |position, text| {
            let mv = position.read_move(text).unwrap();
            assert_eq!(position.move_text(mv), *text);
            position.play(mv).unwrap()
        });
}

#[test]
fn mates_in_one_to_three_are_found_with_their_distance() {
    for (fen, first, moves) in [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "a1a8", 1),
        ("6nb/5Ppk/6pp/8/8/8/8/K7 w - - 0 1", "f7f8n", 1),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", "a1a6", 2),
        (
            "4kb1r/p2n1ppp/4q3/4p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 0 16",
            "b3b8",
            2,
        ),
        (
            "r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1",
            "f8c5",
            -3,
        ),
    ] {
        let position = from(fen);
        let found = analyse(&position, 150_000);
        assert_eq!(
            (found.line[0].as_str(), found.evaluation.mate_in),
            (first, Some(moves)),
            "{fen}"
        );
        let end = after(
            &position,
            &found
                .line
                .iter()
                .map(|mv| format!("{mv} "))
                .collect::<String>(),
        );
        let win = Outcome::Win(position.side_to_move(), Reason::Checkmate);
        assert_eq!(end.status().outcome(), Some(win), "{fen}");
    }
}

#[test]
fn a_queen_sacrifice_that_mates_is_seen_early_with_a_used_table() {
    let mut position = from("4kb1r/p2r1ppp/4qn2/1B2p1B1/4P3/1Q6/PPP2PPP/2KR4 w k - 2 15");
    let mut search = ChessSearch::default();
    for mv in ["Bxd7+", "Nxd7"] {
        search.analyse(&position, &Budget::nodes(5_000));
        position = after(&position, mv);
    }
    let found = search.analyse(&position, &Budget::nodes(2_000));
    assert_eq!(found.evaluation, Evaluation::mate(Side::One, 2));
}

#[test]
fn the_side_being_mated_knows_it() {
    let found = analyse(&from("kbK5/pp6/RP6/8/8/8/8/8 b - - 0 1"), 5_000);
    assert_eq!(found.evaluation, Evaluation::mate(Side::One, 1));
}

#[test]
fn a_search_cut_short_never_reports_a_mate_that_can_be_avoided() {
    // Taking the knight comes first in the order, and loses to a mate on the back rank.
    let position = from("3r2k1/5ppp/8/3N4/8/8/5PPP/4R1K1 b - - 0 1");
    for nodes in (1..400).step_by(7) {
        assert_eq!(analyse(&position, nodes).evaluation.proven, None, "{nodes}");
    }
}

#[test]
fn a_queen_or_a_rook_mates_a_bare_king() {
    for (fen, winner) in [
        ("8/8/8/4k3/8/8/8/KQ6 w - - 0 1", Side::One),
        ("kr6/8/8/8/3K4/8/8/8 b - - 0 1", Side::Two),
    ] {
        let (mut position, mut search) = (from(fen), ChessSearch::default());
        while position.status().outcome().is_none() && position.claimable_draw().is_none() {
            let found = search.play(&position, level(8), &Budget::nodes(6_000), 1);
            position = after(&position, &found.line[0]);
        }
        assert_eq!(
            position.status().outcome(),
            Some(Outcome::Win(winner, Reason::Checkmate)),
            "{fen}"
        );
    }
}

#[test]
fn a_bots_line_is_legal_at_every_level_and_budget() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut search = ChessSearch::default();
    for game in 0..8 {
        let mut position = if game < 2 {
            Chess::standard()
        } else {
            Chess::chess960(random.random())
        };
        for ply in 0..120 {
            if position.status().outcome().is_some() {
                break;
            }
            let budget = Budget::nodes(random.random_range(0..250));
            assert_legal(
                &position,
                &search.play(&position, level(1 + ply % 8), &budget, game),
            );
            position = position
                .play(*position.legal_moves().choose(&mut random).unwrap())
                .unwrap();
        }
    }
}

#[test]
fn castling_is_spelt_as_each_variant_stores_it() {
    // Only castling both checks with the rook and takes g2 from the king.
    let fen = "8/8/8/8/4ppp1/4pkp1/8/2N1K2R w K - 0 1";
    for (chess960, spelling) in [(false, "e1g1"), (true, "e1h1")] {
        let found = analyse(&Chess::from_fen(fen, chess960).unwrap(), 5_000);
        assert_eq!(
            (found.line[0].as_str(), found.evaluation.mate_in),
            (spelling, Some(1))
        );
    }
}

#[test]
fn extreme_positions_get_a_legal_move_within_the_budget() {
    for fen in [
        "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1",
        "qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w - - 0 1",
        "knQQQQQQ/ppQ4Q/QQ5Q/Q6Q/Q7/Q7/8/7K w - - 0 1",
        "4k3/8/8/8/8/8/8/R3K3 w - - 149 200",
    ] {
        let position = from(fen);
        let found = analyse(&position, 5_000);
        assert_legal(&position, &found);
        assert!(found.nodes < 5_010, "{fen}");
    }
}

#[test]
fn no_time_or_a_raised_flag_ends_the_search_at_once() {
    let stopped = Budget::nodes(u64::MAX);
    stopped.stop.raise();
    for budget in [stopped, Budget::time(Duration::ZERO)] {
        let found = ChessSearch::default().analyse(&Chess::standard(), &budget);
        assert_legal(&Chess::standard(), &found);
        assert!(found.nodes < 200);
    }
}

#[test]
fn a_lost_side_steers_into_the_third_occurrence_but_not_the_second() {
    let start = from("1n2k3/8/8/8/8/8/3Q4/R3K3 w - - 0 1");
    let once = after(&start, "Ra3 Nc6 Ra1");
    let twice = after(&once, "Nb8 Ra3 Nc6 Ra1");
    let mut search = ChessSearch::default();
    let found = search.analyse(&twice, &Budget::nodes(5_000));
    assert_eq!(
        (found.line[0].as_str(), found.evaluation),
        ("c6b8", Evaluation::centipawns(0))
    );
    assert!(
        search
            .analyse(&once, &Budget::nodes(5_000))
            .evaluation
            .win_percent
            > 90.0
    );
}

#[test]
fn a_perpetual_check_saves_a_lost_game() {
    let found = analyse(&from("6k1/6p1/8/7Q/8/8/qr4PP/rb3N1K w - - 0 1"), 20_000);
    assert_eq!(
        (found.line[0].as_str(), found.evaluation),
        ("h5e8", Evaluation::centipawns(0))
    );
}

#[test]
fn the_fifty_move_rule_stops_a_slow_mate_but_not_one_on_the_last_move() {
    let mut search = ChessSearch::default();
    let mut at = |clock| {
        let position = from(&format!("k7/8/2K5/8/8/8/8/7R w - - {clock} 90"));
        search.analyse(&position, &Budget::nodes(10_000)).evaluation
    };
    assert_eq!(at(0), Evaluation::mate(Side::One, 2));
    assert_eq!(at(97), Evaluation::mate(Side::One, 2));
    assert_eq!(at(98), Evaluation::centipawns(0));
}

#[test]
fn a_pawn_is_pushed_before_the_fifty_moves_run_out() {
    let found = analyse(&from("8/8/4k3/8/8/8/P7/KQ6 w - - 99 90"), 5_000);
    assert!(found.line[0].starts_with("a2"), "{}", found.line[0]);
}

#[test]
fn a_draw_is_proven_only_when_no_move_avoids_it() {
    let forced = analyse(&from("k7/1Q6/8/8/8/8/8/7K b - - 0 1"), 1_000);
    assert_eq!(forced.evaluation.proven, Some(Proof::Draw));
    let only_likely = analyse(&from("kn6/8/8/8/8/8/8/6NK w - - 0 1"), 1_000);
    assert_eq!(only_likely.evaluation.proven, None);
}

#[test]
fn a_seed_repeats_its_move_and_seeds_differ_at_every_level() {
    for number in 1..=8 {
        let play = |seed| {
            ChessSearch::default().play(
                &Chess::standard(),
                level(number),
                &Budget::nodes(1_000),
                seed,
            )
        };
        assert_eq!(play(3), play(3));
        let openings: HashSet<_> = (0..12).map(|seed| play(seed).line[0]).collect();
        assert!(openings.len() > 1, "level {number}");
    }
}

#[test]
fn a_planted_blunder_is_labelled() {
    let before = after(&Chess::standard(), "e4 e5 Nf3");
    let label = |mv| {
        let [before, after] =
            [&before, &after(&before, mv)].map(|at| analyse(at, 5_000).evaluation);
        Judged {
            side: Side::Two,
            before,
            after,
            was_best: false,
        }
        .label()
    };
    assert_eq!((label("Qh4"), label("Nc6")), (Some(Label::Blunder), None));
}

#[test]
fn the_evaluation_treats_both_colours_alike() {
    let swap_case = |c: char| {
        if c.is_uppercase() {
            c.to_ascii_lowercase()
        } else {
            c.to_ascii_uppercase()
        }
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(9);
    let mut position = Chess::standard();
    while position.status().outcome().is_none() {
        let fen = position.position_text();
        let (placement, rest) = fen.split_once(' ').unwrap();
        let flipped: String = placement
            .rsplit('/')
            .collect::<Vec<_>>()
            .join("/")
            .chars()
            .map(swap_case)
            .collect();
        let turn = if rest.starts_with('w') { 'b' } else { 'w' };
        let castling: String = rest
            .split(' ')
            .nth(1)
            .unwrap()
            .chars()
            .map(swap_case)
            .collect();
        let mirror: Board = format!("{flipped} {turn} {castling} - 0 1")
            .parse()
            .unwrap();
        assert_eq!(
            Evaluator::default().evaluate(position.board()),
            Evaluator::default().evaluate(&mirror),
            "{fen}"
        );
        position = position
            .play(*position.legal_moves().choose(&mut random).unwrap())
            .unwrap();
    }
}

#[test]
fn an_evaluation_does_not_depend_on_the_ones_before_it() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    let mut used = Evaluator::default();
    for _ in 0..6 {
        let mut position = Chess::chess960(random.random());
        while position.status().outcome().is_none() {
            assert_eq!(
                used.evaluate(position.board()),
                Evaluator::default().evaluate(position.board()),
                "{}",
                position.position_text()
            );
            let mv = *position.legal_moves().choose(&mut random).unwrap();
            position = position.play(mv).unwrap();
        }
    }
}

#[test]
fn each_piece_is_worth_more_than_the_one_below_and_many_do_not_overflow() {
    let scores = [
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR",
        "rnbqkbnr/p1pppppp/8/8/8/8/PPPPPPPP/RNBQKBNR",
        "r1bqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR",
        "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR",
        "4k3/pppppppp/8/8/8/8/QQQQQQQQ/QQQQKQQQ",
    ]
    .map(|men| Evaluator::default().evaluate(from(&format!("{men} w - - 0 1")).board()));
    assert!(scores[0].abs() < 80 && scores.is_sorted(), "{scores:?}");
}

#[test]
fn the_output_weights_keep_to_their_limit() {
    let layers = network::NETWORK.outputs.as_flattened().iter();
    let largest = layers.flat_map(|layer| layer.0).map(i16::abs).max();
    assert!((1..=network::OUTPUT_LIMIT).contains(&largest.unwrap()));
}
