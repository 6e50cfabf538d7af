use super::super::perft;
use super::*;

const X: &str = "xxx......";
const O: &str = "ooo......";
const DRAWN: &str = "xoxxoooxx";
const OPEN: &str = ".........";

/// Builds a position from its nine boards, each in reading order.
fn text(boards: [&str; 9], rest: &str) -> String {
    let row = |r: usize| {
        (0..3)
            .map(|c| &boards[r / 3 * 3 + c][r % 3 * 3..][..3])
            .collect::<String>()
    };
    format!("{} {rest}", (0..9).map(row).collect::<Vec<_>>().join("/"))
}

fn position(boards: [&str; 9], rest: &str, tiebreak: Tiebreak) -> Result<Ultimate, PositionError> {
    Ultimate::from_text(&text(boards, rest), tiebreak)?.checked()
}

fn play(from: &Ultimate, mv: &str) -> Result<Ultimate, MoveError> {
    from.play(from.read_move(mv)?)
}

#[test]
fn perft_matches_the_published_counts() {
    let start = Ultimate::empty(Tiebreak::Draw, Side::One);
    let counts: Vec<u64> = (1..=5).map(|depth| perft(&start, depth).unwrap()).collect();
    assert_eq!(counts, [81, 720, 6336, 55_080, 473_256]);
}

#[test]
fn the_cell_played_picks_the_next_board() {
    let sent = play(&Ultimate::empty(Tiebreak::Draw, Side::One), "f6").unwrap();
    assert_eq!(sent.forced_board().unwrap().name(), "ne");
    assert_eq!(
        play(&sent, "f6").unwrap_err().to_string(),
        "f6 is in the centre board, but this move must be in the north-east board, g7 to i9."
    );
}

#[test]
fn being_sent_to_a_closed_board_gives_a_free_choice() {
    let start = position(
        [X, DRAWN, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN],
        "o c",
        Tiebreak::Draw,
    )
    .unwrap();
    for mv in ["d6", "e6"] {
        let free = play(&start, mv).unwrap();
        assert_eq!((free.forced_board(), free.legal_moves().len()), (None, 62));
        assert!(matches!(
            play(&free, "a7"),
            Err(MoveError::Illegal(&BOARD_CLOSED, why)) if why.ends_with("it is won.")
        ));
    }
}

#[test]
fn a_move_that_closes_its_own_board_cannot_send_the_opponent_there() {
    let boards = [OPEN, OPEN, OPEN, OPEN, "x.......x", OPEN, OPEN, OPEN, OPEN];
    assert_eq!(
        play(&position(boards, "x c", Tiebreak::Draw).unwrap(), "e5")
            .unwrap()
            .forced_board(),
        None
    );
}

#[test]
fn a_drawn_board_counts_for_nobody() {
    let boards = [X, DRAWN, X, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN];
    assert_eq!(
        position(boards, "o -", Tiebreak::Draw).unwrap().status(),
        Status::ToMove(Side::Two)
    );
}

#[test]
fn the_tiebreak_decides_when_all_nine_are_closed() {
    let status = |last, tiebreak| {
        position([X, O, X, X, O, O, O, X, last], "o -", tiebreak)
            .unwrap()
            .status()
    };
    assert_eq!(
        status(X, Tiebreak::Draw),
        Status::Over(Outcome::Draw(Reason::BoardFull))
    );
    assert_eq!(
        status(X, Tiebreak::MostBoards),
        Status::Over(Outcome::Win(Side::One, Reason::MostBoards))
    );
    assert_eq!(
        status(DRAWN, Tiebreak::MostBoards),
        Status::Over(Outcome::Draw(Reason::BoardFull))
    );
}

#[test]
fn contradictions_are_refused_with_their_cause() {
    let cause = |boards, rest| position(boards, rest, Tiebreak::Draw).unwrap_err().0;
    assert!(cause([X, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN], "o nw").contains("closed"));
    assert!(
        cause(
            ["xxxooo...", OPEN, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN, OPEN],
            "o -"
        )
        .contains("north-west board")
    );
    assert!(cause([X, X, X, O, O, O, OPEN, OPEN, OPEN], "o -").contains("line of boards"));
}
