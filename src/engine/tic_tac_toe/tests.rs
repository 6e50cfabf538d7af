use std::collections::{HashMap, HashSet};

use super::*;
use crate::domain::rules::{Choices, Side, Square};

fn options(size: u8, win_length: u8) -> Choices {
    Choices::default()
        .with("size", size)
        .with("win_length", win_length)
}

fn start(size: u8, win_length: u8, text: Option<&str>) -> TicTacToe {
    TicTacToe::start(&options(size, win_length), text, 0).unwrap()
}

/// Five in a row on 15×15, with x to move.
fn gomoku(x: &str, o: &str) -> TicTacToe {
    let mut rows = vec![vec!['.'; 15]; 15];
    for (squares, mark) in [(x, 'x'), (o, 'o')] {
        for square in squares
            .split(' ')
            .map(|text| Square::read(text, 15).unwrap())
        {
            rows[usize::from(14 - square.row())][usize::from(square.column())] = mark;
        }
    }
    let rows: Vec<String> = rows.iter().map(String::from_iter).collect();
    start(15, 5, Some(&format!("{} x", rows.join("/"))))
}

/// Marks strewn in no balance, with either side to move. Nothing if that ends the game.
fn strewn(size: u8, win_length: u8, empty: f64, rng: &mut SmallRng) -> Option<TicTacToe> {
    strewn_with(&options(size, win_length), empty, rng)
}

fn strewn_with(options: &Choices, empty: f64, rng: &mut SmallRng) -> Option<TicTacToe> {
    let size = options.get("size").as_u64().unwrap();
    let mut mark = |empty| match (rng.random_bool(empty), rng.random()) {
        (true, _) => '.',
        (false, true) => 'x',
        (false, false) => 'o',
    };
    let rows: Vec<String> = (0..size)
        .map(|_| (0..size).map(|_| mark(empty)).collect())
        .collect();
    let text = format!("{} {}", rows.join("/"), mark(0.0));
    TicTacToe::restore(options, &text).filter(|position| position.status().outcome().is_none())
}

fn level(number: u8) -> Level {
    Level::new(number.into()).unwrap()
}

fn after(position: &TicTacToe, mv: &str) -> TicTacToe {
    position.play(position.read_move(mv).unwrap()).unwrap()
}

fn successors(position: &TicTacToe) -> impl Iterator<Item = TicTacToe> {
    let moves = position.legal_moves().into_iter();
    moves.map(|mv| position.play(mv).unwrap())
}

fn winner(position: &TicTacToe) -> Option<Side> {
    position.status().outcome()?.winner()
}

/// Plain minimax over the rules, for one win length.
#[derive(Default)]
struct BruteForce(HashMap<String, i32>);

impl BruteForce {
    /// For the side that moved to `position`: 100 less the moves to its win, the negative for a loss.
    fn worth(&mut self, position: &TicTacToe) -> i32 {
        if let Some(outcome) = position.status().outcome() {
            return outcome.winner().map_or(0, |_| 100);
        }
        let text = position.position_text();
        if let Some(&known) = self.0.get(&text) {
            return known;
        }
        let reply = self.best(position);
        self.0.insert(text, reply.signum() - reply);
        reply.signum() - reply
    }

    fn best(&mut self, position: &TicTacToe) -> i32 {
        successors(position)
            .map(|next| self.worth(&next))
            .max()
            .unwrap()
    }

    fn assert_perfect(&mut self, position: &TicTacToe, analysis: &Analysis) {
        let (best, mover, text) = (
            self.best(position),
            position.side_to_move(),
            position.position_text(),
        );
        let proof = match best {
            0 => Proof::Draw,
            1.. => Proof::Win(mover),
            _ => Proof::Win(mover.opponent()),
        };
        assert_eq!(analysis.evaluation, Evaluation::solved(proof), "{text}");
        assert_eq!(
            self.worth(&after(position, &analysis.line[0])),
            best,
            "{text}"
        );
    }
}

#[test]
fn no_line_of_play_beats_level_eight_on_three_by_three() {
    let (mut search, mut truth) = (TicTacToeSearch::default(), BruteForce::default());
    let (mut waiting, mut seen) = (vec![start(3, 3, None)], HashSet::new());
    while let Some(position) = waiting.pop() {
        if seen.insert(position.position_text()) && position.status().outcome().is_none() {
            let played = search.play(&position, level(8), &Budget::nodes(1), seen.len() as u64);
            truth.assert_perfect(&position, &played);
            truth.assert_perfect(&position, &search.analyse(&position, &Budget::nodes(1)));
            waiting.extend(successors(&position));
        }
    }
    assert_eq!(seen.len(), 5478);
}

#[test]
fn empty_boards_have_their_known_results() {
    let x_wins = Proof::Win(Side::One);
    for (size, win_length, proof) in [
        (3, 3, Proof::Draw),
        (4, 3, x_wins),
        (4, 4, Proof::Draw),
        (5, 3, x_wins),
        (5, 5, Proof::Draw),
        (19, 19, Proof::Draw),
    ] {
        let empty = start(size, win_length, None);
        let analysis = TicTacToeSearch::default().analyse(&empty, &Budget::nodes(REVIEW_NODES));
        assert_eq!(
            analysis.evaluation.proven,
            Some(proof),
            "{size}/{win_length}"
        );
    }
}

#[test]
fn small_boards_are_won_soonest_and_lost_latest() {
    let (mut search, mut rng) = (TicTacToeSearch::default(), SmallRng::seed_from_u64(1));
    for (size, win_length, empty) in [(4, 3, 0.5), (4, 4, 0.4), (5, 4, 0.3), (6, 4, 0.2)] {
        let mut truth = BruteForce::default();
        let positions = std::iter::repeat_with(|| strewn(size, win_length, empty, &mut rng));
        for position in positions
            .flatten()
            .filter(|at| at.legal_moves().len() <= 7)
            .take(25)
        {
            truth.assert_perfect(&position, &search.analyse(&position, &Budget::nodes(5_000)));
        }
    }
}

#[test]
fn exact_length_is_played_perfectly_where_a_mark_can_harm_its_owner() {
    let (mut search, mut rng) = (TicTacToeSearch::default(), SmallRng::seed_from_u64(4));
    for (size, win_length, empty) in [(4, 3, 0.4), (5, 3, 0.25), (5, 4, 0.25), (6, 4, 0.15)] {
        let exact = options(size, win_length).with("exact_length", true);
        let mut truth = BruteForce::default();
        let positions = std::iter::repeat_with(|| strewn_with(&exact, empty, &mut rng)).flatten();
        for position in positions.filter(|at| at.legal_moves().len() <= 7).take(60) {
            truth.assert_perfect(&position, &search.analyse(&position, &Budget::nodes(5_000)));
        }
    }
}

#[test]
fn a_result_proven_by_a_shallow_search_is_the_exhaustive_one() {
    let (mut rng, mut table) = (SmallRng::seed_from_u64(2), Table::default());
    let mut compared = 0;
    for position in (0..150).filter_map(|_| strewn(5, 4, 0.7, &mut rng)) {
        let board = Board::new(&position);
        let Some(cell) = tactics::useful_cells(&board)
            .next()
            .filter(|_| tactics::forced(&board).is_none())
        else {
            continue;
        };
        let mut search = Search {
            board,
            table: &mut table,
            meter: Budget::nodes(u64::MAX).start(),
            node_limit: u64::MAX,
        };
        let mut score_at = |depth| {
            search.table.reset();
            search
                .try_move(cell, 0, depth, search::Bounds::above(-score::WIN))
                .unwrap()
        };
        let shallow = score_at(3 * search::MOVE);
        if score::is_decisive(shallow) {
            assert_eq!(score_at(search::EXHAUSTIVE).signum(), shallow.signum());
            compared += 1;
        }
    }
    assert!(compared > 10, "{compared}");
}

#[test]
fn a_large_board_is_opened_in_the_centre() {
    let analysis = TicTacToeSearch::default().analyse(&start(15, 5, None), &Budget::nodes(5_000));
    assert_eq!(analysis.line[0].as_str(), "h8");
}

#[test]
fn an_open_three_is_stopped() {
    let position = gomoku("h7 j10 c3", "g8 h8 i8");
    let mut search = TicTacToeSearch::default();
    for nodes in [1, 5_000] {
        let analysis = search.analyse(&position, &Budget::nodes(nodes));
        assert!(
            ["f8", "j8"].contains(&analysis.line[0].as_str()),
            "{analysis:?}"
        );
        assert_eq!(analysis.evaluation.proven, None);
    }
}

#[test]
fn four_successive_fours_win() {
    // The open three of o leaves no time for a quiet move.
    let mut position = gomoku("a1 b1 d1 e3 e4 g5 h5 i6 i7", "d5 f4 k13 l13 m13");
    let mut search = TicTacToeSearch::default();
    let mut fours = 0;
    loop {
        let analysis = search.analyse(&position, &Budget::nodes(3_000));
        assert_eq!(analysis.evaluation.proven, Some(Proof::Win(Side::One)));
        position = after(&position, &analysis.line[0]);
        if winner(&position).is_some() {
            break;
        }
        let block = tactics::forced(&Board::new(&position));
        assert!(matches!(block, Some(Forced::Block(_) | Forced::Lose(_))));
        position = after(&position, &analysis.line[1]);
        fours += 1;
    }
    assert_eq!((fours, winner(&position)), (4, Some(Side::One)));
}

#[test]
fn every_level_takes_a_win_in_one_and_blocks_a_loss_in_one() {
    let mut search = TicTacToeSearch::default();
    let can_win = gomoku("a1 b2 d4 e5", "h8 h9 h10 h11");
    let must_block = gomoku("h7 c3 c4 c5", "h8 h9 h10 h11");
    for number in Level::RANGE {
        for (position, only) in [(&can_win, "c3"), (&must_block, "h12")] {
            let played = search.play(position, level(number), &Budget::nodes(1), number.into());
            assert_eq!(played.line[0].as_str(), only);
        }
    }
}

#[test]
fn every_level_gives_a_legal_line_on_any_board_and_budget() {
    let (mut search, mut rng) = (TicTacToeSearch::default(), SmallRng::seed_from_u64(3));
    let stopped = Budget::nodes(u64::MAX);
    stopped.stop.raise();
    let budgets = [Budget::nodes(0), Budget::nodes(300), stopped];
    for (seed, budget) in (0..200).zip(budgets.iter().cycle()) {
        let size = rng.random_range(3..=19);
        let (win_length, empty) = (rng.random_range(3..=size), rng.random());
        if let Some(position) = strewn(size, win_length, empty, &mut rng) {
            let line = search
                .play(&position, level(seed % 8 + 1), budget, seed.into())
                .line;
            assert!(!line.is_empty());
            line.iter().fold(position, |at, mv| after(&at, mv));
        }
    }
}

#[test]
fn a_beginner_can_beat_level_one() {
    let (mut search, budget) = (
        TicTacToeSearch::default(),
        TicTacToeSearch::budget(level(1)),
    );
    let is_beaten = |seed: &u64| {
        let mut position = start(3, 3, None);
        while position.status().outcome().is_none() {
            let seed = seed * 9 + position.legal_moves().len() as u64;
            position = after(
                &position,
                &search.play(&position, level(1), &budget, seed).line[0],
            );
        }
        winner(&position).is_some()
    };
    assert!((0..100).filter(is_beaten).count() > 30);
}

#[test]
fn the_seed_alone_decides_a_move() {
    let (mut used, budget) = (TicTacToeSearch::default(), Budget::nodes(400));
    for position in [start(3, 3, None), after(&start(9, 5, None), "e5")] {
        for number in Level::RANGE {
            let mut moves = HashSet::new();
            for seed in 0..8 {
                let fresh =
                    TicTacToeSearch::default().play(&position, level(number), &budget, seed);
                assert_eq!(used.play(&position, level(number), &budget, seed), fresh);
                moves.insert(fresh.line[0]);
            }
            assert!(moves.len() > 1, "level {number}");
        }
    }
}
