use std::collections::HashSet;

use cozy_chess::{Move, Piece, Square};
use rand::prelude::*;
use serde_json::Value;

use super::{Chess, ChessMove, Wing, checks, illegal};
use crate::domain::rules::{MoveError, Outcome, Prospect, Reason, Rules, Side, Status, perft};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const KIWIPETE: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
const PROMOTIONS: &str = "r2q1rk1/pP1p2pp/Q4n2/bbp1p3/Np6/1B3NBn/pPPP1PPP/R3K2R b KQ - 0 1";
const ROOK_ENDING: &str = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1";
const KNIGHTS_OUT_AND_BACK: &str = "Nf3 Nf6 Ng1 Ng8 ";

fn position(fen: &str) -> Chess {
    Chess::from_fen(fen, false).unwrap().checked().unwrap()
}

fn play(from: &Chess, typed: &str) -> Result<Chess, MoveError> {
    from.play(from.read_move(typed)?)
}

fn after(from: Chess, moves: &str) -> Chess {
    let moves = moves.split_whitespace();
    moves.fold(from, |at, typed| play(&at, typed).unwrap())
}

fn refusal(fen: &str, typed: &str) -> String {
    play(&position(fen), typed).unwrap_err().to_string()
}

fn stored(from: &Chess, typed: &str) -> String {
    let mv = from.read_move(typed).unwrap();
    from.play(mv).unwrap();
    from.move_text(mv).to_string()
}

fn drawn(reason: Reason) -> Status {
    Status::Over(Outcome::Draw(reason))
}

/// Faults once reported in other chess software.
fn cases(kind: &str) -> Vec<Value> {
    let all = include_str!("../../../../tests/data/chess-cases.json");
    let mut cases: Vec<Value> = serde_json::from_str(all).unwrap();
    cases.retain(|case| case["kind"] == kind);
    assert!(!cases.is_empty());
    cases
}

fn case_start(case: &Value) -> Option<Chess> {
    let fen = case["fen"].as_str().unwrap_or(START);
    let read = Chess::from_fen(fen, case["variant"] == "chess960");
    read.and_then(Chess::checked).ok()
}

fn case_position(case: &Value) -> Chess {
    let moves = case["moves"].as_array().unwrap().iter();
    moves.fold(case_start(case).unwrap(), |at, mv| {
        play(&at, mv.as_str().unwrap()).unwrap()
    })
}

fn assert_reached(reached: &Chess, case: &Value) {
    let (id, expect) = (&case["id"], &case["expect"]);
    assert_eq!(reached.position_text(), expect["fen_after"], "{id}");
    let outcome = reached.status().outcome();
    let ending = expect["ending"].as_str();
    assert_eq!(
        outcome.map(|outcome| outcome.reason().name().to_owned()),
        ending.map(|name| name.replace("seventyfive", "seventy_five")),
        "{id}"
    );
    let result = outcome.map(|outcome| score(outcome.winner()));
    assert_eq!(result, expect["result"].as_str(), "{id}");
}

fn score(winner: Option<Side>) -> &'static str {
    winner.map_or("1/2-1/2", |side| ["1-0", "0-1"][side as usize])
}

#[test]
fn the_move_cases_are_accepted_or_refused_as_recorded() {
    for case in cases("move") {
        let (id, expect) = (&case["id"], &case["expect"]);
        let (before, typed) = (case_position(&case), case["try"].as_str().unwrap());
        let played = play(&before, typed);
        assert_eq!(played.is_ok(), expect["accepted"], "{id}: {played:?}");
        match played {
            Ok(reached) => {
                let mv = before.read_move(typed).unwrap();
                assert_eq!(*before.notation(mv), expect["san"], "{id}");
                assert_eq!(*before.move_text(mv), expect["uci"], "{id}");
                assert_reached(&reached, &case);
            }
            Err(error) => {
                let ambiguous = matches!(error, MoveError::Illegal(&illegal::AMBIGUOUS_MOVE, _));
                assert_eq!(ambiguous, expect["reason"] == "ambiguous", "{id}");
            }
        }
    }
}

#[test]
fn the_position_cases_end_or_allow_claims_as_recorded() {
    for case in cases("position") {
        let (id, expect) = (&case["id"], &case["expect"]);
        let reached = case_position(&case);
        assert_reached(&reached, &case);
        let claims = |at: &Chess, reason| at.claimable_draw() == Some(reason);
        let threefold = claims(&reached, Reason::ThreefoldRepetition);
        assert_eq!(threefold, expect["threefold_on_board"] == true, "{id}");
        let fifty = claims(&reached, Reason::FiftyMoves);
        assert_eq!(fifty, expect["fifty_moves_on_board"] == true, "{id}");
        if let Some(mv) = expect["threefold_claimable_with"].as_str() {
            assert!(claims(&after(reached, mv), Reason::ThreefoldRepetition));
        }
    }
}

#[test]
fn the_fen_cases_are_read_or_refused_as_recorded() {
    for case in cases("fen") {
        let read = case_start(&case).map(|start| start.position_text());
        let expected = case["expect"]["fen_after"].as_str();
        assert_eq!(read.as_deref(), expected, "{}", case["id"]);
    }
}

#[test]
fn the_timeout_cases_are_won_only_by_a_side_that_could_mate() {
    for case in cases("timeout") {
        let at = case_position(&case);
        let could_mate = |&side: &Side| at.prospect(side, 1000) != Prospect::Hopeless;
        let winner = Some(at.side_to_move().opponent()).filter(could_mate);
        assert_eq!(score(winner), case["expect"]["result"], "{}", case["id"]);
    }
}

#[test]
fn perft_matches_the_published_counts() {
    let expected: [(&str, &[u64]); 4] = [
        (START, &[20, 400, 8902]),
        (KIWIPETE, &[48, 2039, 97_862]),
        (PROMOTIONS, &[6, 264, 9467]),
        (ROOK_ENDING, &[14, 191, 2812, 43_238]),
    ];
    for (fen, counts) in expected {
        for (depth, &count) in (1..).zip(counts) {
            assert_eq!(perft(&position(fen), depth), Ok(count), "{fen}");
        }
    }
}

fn assert_chain_agrees_with_generator(at: &Chess) {
    let mut generated = HashSet::new();
    at.board.generate_moves(|found| {
        generated.extend(found);
        false
    });
    let promotions = Piece::ALL.map(Some).into_iter().chain([None]);
    let steps = Square::ALL.into_iter().flat_map(|from| {
        let promotions = promotions.clone();
        promotions.flat_map(move |promotion| {
            Square::ALL.map(|to| {
                ChessMove::Step(Move {
                    from,
                    to,
                    promotion,
                })
            })
        })
    });
    let castles = [Wing::Kingside, Wing::Queenside].map(ChessMove::Castle);
    let passed: HashSet<Move> = steps
        .chain(castles)
        .filter_map(|mv| checks::judge(&at.board, mv).ok())
        .map(Move::from)
        .collect();
    assert_eq!(passed, generated, "{}", at.position_text());
}

#[test]
fn the_chain_of_checks_agrees_with_the_generator_on_every_from_to_and_promotion() {
    let mut rng = StdRng::seed_from_u64(1);
    let mut starts = [KIWIPETE, PROMOTIONS, ROOK_ENDING].map(position).to_vec();
    starts.extend((0..6).map(|_| Chess::chess960(rng.random())));
    for mut at in starts {
        for ply in 0..80 {
            if ply % 8 == 0 || !at.board.checkers().is_empty() {
                assert_chain_agrees_with_generator(&at);
            }
            let Some(&mv) = at.legal_moves().choose(&mut rng) else {
                break;
            };
            at = at.play(mv).unwrap();
        }
    }
    for case in cases("move") {
        assert_chain_agrees_with_generator(&case_position(&case));
    }
}

#[test]
fn castling_agrees_with_the_generator_for_every_king_rook_and_attacked_file() {
    let row = |pieces: &[(usize, char)]| {
        let on = |file| pieces.iter().find(|(at, _)| *at == file).map(|at| at.1);
        String::from_iter((0..8).map(|file| on(file).unwrap_or('1')))
    };
    let (mut allowed, mut refused) = (0, 0);
    for code in 0..8 * 8 * 8 * 2 {
        let (king, rook, enemy, on_back_rank) =
            (code % 8, code / 8 % 8, code / 64 % 8, code >= 512);
        let mut first = vec![(king, 'K'), (rook, 'R')];
        first.extend(on_back_rank.then_some((enemy, 'r')));
        let fifth = row(&[(enemy, if on_back_rank { '1' } else { 'r' })]);
        let right = char::from(b'A' + rook as u8);
        let fen = format!("k7/pp6/8/{fifth}/8/8/8/{} w {right} -", row(&first));
        let Ok(at) = Chess::from_fen(&fen, true) else {
            assert_eq!(king, rook, "{fen}");
            continue;
        };
        for castle in [Wing::Kingside, Wing::Queenside].map(ChessMove::Castle) {
            let listed = at.legal_moves().contains(&castle);
            assert_eq!(at.play(castle).is_ok(), listed, "{fen}");
            *if listed { &mut allowed } else { &mut refused } += 1;
        }
    }
    assert!(allowed > 100 && refused > 100);
}

#[test]
fn a_refusal_names_the_pieces_and_squares_at_fault() {
    let pinned = "4r1k1/8/8/8/8/8/4N3/4K3 w - -";
    let promoting = "8/2P5/8/7k/8/8/8/K7 w - -";
    for (fen, typed, sentence) in [
        (START, "e4e5", "There is no piece on e4."),
        (START, "e7e5", "The pawn on e7 is Black's"),
        (START, "Nd2", "your own pawn is there"),
        (START, "Nb3", "a knight goes two squares"),
        (START, "exd3", "nothing to take there"),
        (
            START,
            "Ra4",
            "cannot reach a4: the pawn on a2 is in the way",
        ),
        (START, "O-O", "the bishop on f1 is in the way"),
        (START, "e2e4q", "does not promote on e4"),
        (promoting, "c8", "add Q, R, B or N, as in c7c8q"),
        (promoting, "c8=K", "cannot become a king"),
        (pinned, "Nc3", "expose the king on e1 to the rook on e8"),
        (pinned, "Qd1", "White has no queen."),
        (
            "5rk1/8/8/8/8/8/8/4K2R w K -",
            "O-O",
            "f1, which the rook on f8",
        ),
        (
            "4r1k1/8/8/8/8/8/8/4K2R w K -",
            "O-O",
            "check from the rook on e8",
        ),
        ("6k1/8/8/8/8/8/4K3/R6R w - -", "Rd1", "rooks on a1 and h1"),
    ] {
        let said = refusal(fen, typed);
        assert!(said.contains(sentence), "{typed}: {said}");
    }
}

#[test]
fn every_spelling_of_a_move_gives_the_same_move() {
    let start = Chess::standard();
    for typed in [
        "Nf3", "nf3", "g1f3", "G1F3", "Ng1-f3", "Ngf3", "♘f3", " Nf3!? ", "1. Nf3",
    ] {
        assert_eq!(stored(&start, typed), "g1f3", "{typed}");
    }
    let castling = position("4k3/8/8/8/8/8/8/4K2R w K -");
    for typed in ["O-O", "0-0", "o-o", "O–O", "e1g1", "e1h1", "Ke1-g1"] {
        assert_eq!(stored(&castling, typed), "e1g1", "{typed}");
    }
    let promoting = position("8/2P5/8/7k/8/8/8/K7 w - -");
    for typed in ["c8=N", "c8N", "c8n", "c8(N)", "c8/N", "c7c8n", "c7-c8=♘"] {
        assert_eq!(stored(&promoting, typed), "c7c8n", "{typed}");
    }
}

#[test]
fn a_move_with_anything_left_over_is_unreadable() {
    for typed in [
        "",
        "e",
        "e9",
        "i4",
        "e2e4JUNK",
        "e4 e5 Nf3",
        "O-O-O-O",
        "e2e4\0",
    ] {
        let read = Chess::standard().read_move(typed);
        assert!(matches!(read, Err(MoveError::Unreadable { .. })), "{typed}");
    }
}

#[test]
fn a_small_b_is_the_pawn_whenever_one_stands_there_even_if_pinned() {
    let both = position("6k1/8/8/8/8/2n5/1P1B4/6K1 w - -");
    assert_eq!(stored(&both, "bxc3"), "b2c3");
    let bishop_alone = position("6k1/8/8/8/8/2n5/3B4/6K1 w - -");
    assert_eq!(stored(&bishop_alone, "bxc3"), "d2c3");
    let said = refusal("1r4k1/8/8/8/8/2n5/1P1B4/1K6 w - -", "bxc3");
    assert!(said.starts_with("The pawn on b2"), "{said}");
}

#[test]
fn a_pawn_push_is_never_read_as_a_capture() {
    let at = after(Chess::standard(), "e4 d5");
    assert!(play(&at, "d5").is_err());
    assert_eq!(stored(&at, "ed5"), "e4d5");
}

#[test]
fn only_a_pawn_makes_an_en_passant_right_count_in_a_repetition() {
    let moves = "a3 e6 h3 Bc5 a4 Bd4 e4 Nf6 Nf3 Ng8 Ng1 Nf6 Nf3 Ng8 Ng1";
    let claim = after(Chess::standard(), moves).claimable_draw();
    assert_eq!(claim, Some(Reason::ThreefoldRepetition));
}

#[test]
fn a_repetition_is_claimed_at_three_and_automatic_at_five() {
    let repeated = |times| after(Chess::standard(), &KNIGHTS_OUT_AND_BACK.repeat(times));
    assert_eq!(repeated(1).claimable_draw(), None);
    assert_eq!(repeated(3).status(), Status::ToMove(Side::One));
    assert_eq!(repeated(4).status(), drawn(Reason::FivefoldRepetition));
}

#[test]
fn auto_claim_ends_the_game_at_the_first_claim() {
    let start = Chess::standard().with_auto_claim(true);
    let threefold = after(start, &KNIGHTS_OUT_AND_BACK.repeat(2));
    assert_eq!(threefold.status(), drawn(Reason::ThreefoldRepetition));
    let late = position("7k/8/6K1/8/8/8/8/1R6 w - - 99 120").with_auto_claim(true);
    assert_eq!(after(late, "Rb2").status(), drawn(Reason::FiftyMoves));
}

#[test]
fn endings_that_coincide_follow_their_precedence() {
    let mate = after(position("7k/8/6K1/8/8/8/8/1R6 w - - 149 120"), "Rb8");
    let checkmate = Outcome::Win(Side::One, Reason::Checkmate);
    assert_eq!(mate.status(), Status::Over(checkmate));
    let stuck = position("k7/2K5/1B6/8/8/8/8/8 b - - 150 120");
    assert_eq!(stuck.status(), drawn(Reason::Stalemate));
    let bare = position("k7/8/8/8/8/8/8/K7 b - - 150 120");
    assert_eq!(bare.status(), drawn(Reason::InsufficientMaterial));
}

#[test]
fn a_record_can_go_on_past_an_automatic_draw() {
    let over = after(Chess::standard(), &KNIGHTS_OUT_AND_BACK.repeat(4));
    assert_eq!(after(over, "e4").status(), Status::ToMove(Side::Two));
}

#[test]
fn the_en_passant_square_is_written_only_when_the_capture_is_legal() {
    let field = |moves| {
        let fen = after(Chess::standard(), moves).position_text();
        fen.split(' ').nth(3).unwrap().to_owned()
    };
    assert_eq!(field("e4"), "-");
    assert_eq!(field("e4 a6 e5 d5"), "d6");
}

#[test]
fn the_960_starts_are_all_different_and_keep_every_castling_right() {
    let starts = (0..960).map(|number| Chess::chess960(number).position_text());
    let starts: HashSet<String> = starts.collect();
    assert_eq!(starts.len(), 960);
    assert!(starts.iter().all(|fen| fen.ends_with(" w KQkq - 0 1")));
}

#[test]
fn a_contradictory_fen_is_refused_with_its_cause() {
    for (fen, cause) in [
        ("8/8/8/8/8/8/8/Kk6 w - -", "next to each other"),
        ("k7/K7 w - -", "8 ranks"),
        ("k8/8/8/8/8/8/8/K7 w - -", "9 squares"),
        ("k7/8/8/8/8/8/8/8 w - -", "0 kings"),
        ("k6P/8/8/8/8/8/8/K7 w - -", "pawn on h8"),
        ("k7/8/8/8/8/8/8/4K3 w K -", "no rook"),
        ("k7/8/8/8/8/8/8/R3K3 w - -", "could be taken"),
        ("k7/8/8/8/8/8/8/4K3 w - e6", "can just have passed"),
        ("k7/8/8/8/8/8/8/4K3 x - -", "w or b"),
        ("k7/8/8/8/8/8/8/4K3 w", "four fields"),
        ("k7/8/8/8/8/8/8/4K3 w - - 0 4294967295", "move number"),
    ] {
        let read = Chess::from_fen(fen, false).and_then(Chess::checked);
        let said = read.unwrap_err().to_string();
        assert!(said.contains(cause), "{fen}: {said}");
    }
}
