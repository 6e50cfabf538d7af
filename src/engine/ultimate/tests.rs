use std::collections::HashSet;

use super::*;
use crate::domain::rules::ultimate::Tiebreak;
use crate::domain::rules::{Choices, Kind, MoveText, Square};

const TIEBREAKS: [Tiebreak; 2] = [Tiebreak::Draw, Tiebreak::MostBoards];

fn start(tiebreak: Tiebreak, text: Option<&str>) -> Ultimate {
    let choices = Choices::default().with("tiebreak", <&str>::from(tiebreak));
    Ultimate::start(&choices, text, 0).unwrap()
}

fn level(number: u8) -> Level {
    Level::new(number.into()).unwrap()
}

fn after(position: &Ultimate, mv: &str) -> Ultimate {
    position.play(position.read_move(mv).unwrap()).unwrap()
}

/// Every position of a game of random moves, but for the last.
fn random_game(tiebreak: Tiebreak, seed: u64) -> Vec<Ultimate> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let next = |position: &Ultimate| {
        position
            .play(*position.legal_moves().choose(&mut rng)?)
            .ok()
    };
    let mut game: Vec<_> = std::iter::successors(Some(start(tiebreak, None)), next).collect();
    game.pop();
    game
}

fn endings(games: u64, moves_left: u32) -> impl Iterator<Item = Ultimate> {
    (0..games).filter_map(move |seed| {
        let mut game = random_game(TIEBREAKS[seed as usize % 2], seed).into_iter();
        game.find(|position| Board::new(position).moves_left() <= moves_left)
    })
}

fn verdict_by_rules(position: &Ultimate) -> Option<Verdict> {
    Some(match position.status().outcome()?.winner() {
        None => Verdict::Draw,
        Some(side) if side == position.side_to_move() => Verdict::Win,
        Some(_) => Verdict::Loss,
    })
}

fn brute_force(position: &Ultimate) -> Verdict {
    verdict_by_rules(position).unwrap_or_else(|| {
        let mut best = Verdict::Loss;
        for mv in position.legal_moves() {
            if best < Verdict::Win {
                best = best.max(brute_force(&position.play(mv).unwrap()).for_opponent());
            }
        }
        best
    })
}

#[test]
fn the_fast_board_agrees_with_the_rules() {
    for seed in 0..40 {
        for position in random_game(TIEBREAKS[seed as usize % 2], seed) {
            let board = Board::new(&position);
            let squares: Vec<Square> = board.moves().filter_map(Move::square).collect();
            assert_eq!(squares, position.legal_moves());
            for (mv, square) in board.moves().zip(squares) {
                let next = position.play(square).unwrap();
                assert_eq!(board.after(mv).result(), verdict_by_rules(&next));
                if next.status().outcome().is_none() {
                    assert_eq!(board.after(mv), Board::new(&next));
                }
            }
        }
    }
}

#[test]
fn endings_are_proven_as_brute_force_finds_them() {
    let mut search = UltimateSearch::default();
    let mut seen = Vec::new();
    for position in endings(80, 10) {
        let (truth, text) = (brute_force(&position), position.position_text());
        let analysis = search.analyse(&position, &Budget::nodes(2_000));
        let expected = evaluation(position.side_to_move(), Some(truth), 0.0);
        assert_eq!(analysis.evaluation, expected, "{text}");
        let kept = brute_force(&after(&position, &analysis.line[0])).for_opponent();
        assert_eq!(kept, truth, "{text}");
        let end = analysis
            .line
            .iter()
            .fold(position.clone(), |at, mv| after(&at, mv));
        let reached = end
            .status()
            .outcome()
            .map(|outcome| Evaluation::finished(Kind::Ultimate, outcome));
        assert_eq!(reached, Some(expected), "{text}");
        seen.push(truth);
    }
    for verdict in [Verdict::Loss, Verdict::Draw, Verdict::Win] {
        assert!(seen.contains(&verdict), "{verdict:?}");
    }
}

#[test]
fn the_tree_and_the_exhaustive_search_prove_the_same_results() {
    let (mut tree, mut endgame) = (Tree::default(), Endgame::default());
    let mut rng = SmallRng::seed_from_u64(1);
    let mut compared = 0;
    for position in endings(100, 18) {
        let board = Board::new(&position);
        tree.plant(&board, &mut rng);
        (0..1_000).for_each(|_| tree.grow(&board, &mut rng));
        let mut allowance = Allowance {
            meter: &mut Budget::nodes(u64::MAX).start(),
            until_share: 1.0,
        };
        endgame.reset();
        if tree.verdict().is_some() {
            assert_eq!(tree.verdict(), endgame.solve(&board, &mut allowance));
            compared += 1;
        }
    }
    assert!(compared > 30, "{compared}");
}

#[test]
fn the_tiebreak_changes_the_best_move_and_the_result() {
    let mut search = UltimateSearch::default();
    let (mut moves_differ, mut results_differ) = (false, false);
    for position in endings(120, 10) {
        let text = position.position_text();
        let [plain, counted] = TIEBREAKS.map(|tiebreak| start(tiebreak, Some(&text)));
        let [for_plain, for_counted] =
            [&plain, &counted].map(|position| search.analyse(position, &Budget::nodes(2_000)));
        let worth = |mv: &str| brute_force(&after(&counted, mv)).for_opponent();
        assert!(worth(&for_counted.line[0]) >= worth(&for_plain.line[0]));
        moves_differ |= worth(&for_counted.line[0]) > worth(&for_plain.line[0]);
        results_differ |= for_plain.evaluation != for_counted.evaluation;
    }
    assert!(moves_differ && results_differ);
}

#[test]
fn every_level_gives_a_legal_line_on_any_budget() {
    let mut search = UltimateSearch::default();
    let stopped = Budget::nodes(u64::MAX);
    stopped.stop.raise();
    let budgets = [Budget::nodes(0), Budget::nodes(200), stopped];
    for number in Level::RANGE {
        let game = random_game(TIEBREAKS[usize::from(number % 2)], number.into());
        for (position, budget) in game.iter().zip(budgets.iter().cycle()) {
            let line = search.play(position, level(number), budget, 7).line;
            assert!(!line.is_empty());
            line.iter().fold(position.clone(), |at, mv| after(&at, mv));
        }
    }
}

#[test]
fn even_level_one_takes_a_win_in_one() {
    let rows =
        "xxxxxxxx./oo.oo.oo./........./........./........./........./........./........./.........";
    let position = start(Tiebreak::Draw, Some(&format!("{rows} x -")));
    let mut search = UltimateSearch::default();
    for seed in 0..20 {
        let analysis = search.play(&position, level(1), &Budget::nodes(1), seed);
        assert_eq!(analysis.line, [MoveText::from("i9").unwrap()]);
        assert_eq!(analysis.evaluation.proven, Some(Proof::Win(Side::One)));
    }
}

#[test]
fn a_lead_in_boards_shows_for_its_owner_whoever_moves() {
    let rows =
        "ooo....../........./........./...ooo.../........./........./........./........./.........";
    for turn in ["x", "o"] {
        let position = start(Tiebreak::Draw, Some(&format!("{rows} {turn} n")));
        let analysis = UltimateSearch::default().analyse(&position, &Budget::nodes(1_000));
        assert!(analysis.evaluation.win_percent < 30.0, "{analysis:?}");
        assert_eq!(analysis.evaluation.proven, None);
    }
}

#[test]
fn the_seed_alone_decides_a_move() {
    let mut used = UltimateSearch::default();
    let (game, budget) = (random_game(Tiebreak::Draw, 3), Budget::nodes(300));
    for position in game.iter().flat_map(|position| [position, position]) {
        let fresh = UltimateSearch::default().play(position, level(8), &budget, 5);
        assert_eq!(used.play(position, level(8), &budget, 5), fresh);
    }
    for number in Level::RANGE {
        let first_move = |seed| used.play(&game[0], level(number), &budget, seed).line[0];
        assert!((0..4).map(first_move).collect::<HashSet<_>>().len() > 1);
    }
}
