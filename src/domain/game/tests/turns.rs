use super::*;

#[test]
fn a_mating_move_is_one_event_that_finishes_the_game() {
    let mut table = Table::untimed();
    table.play("f3 e5 g4 Qh4");
    let mate = Outcome::Win(BLACK, Reason::Checkmate);
    assert_eq!((table.state().outcome, table.log.len()), (Some(mate), 4));
    let over = Err(GameError::GameOver(Reason::Checkmate));
    assert_eq!(table.act(WHITE, Resign), over);
}

#[test]
fn the_turn_is_checked_before_the_move_is_read() {
    let refused = Table::untimed().act(BLACK, mv("nonsense"));
    assert_eq!(refused, Err(GameError::NotYourTurn { turn: "white" }));
}

#[test]
fn a_waiting_game_allows_only_joining_and_aborting() {
    let mut table = Table::waiting(None);
    for action in [mv("e4"), Resign, Action::Offer(Draw), ClaimDraw(None)] {
        assert_eq!(table.act(WHITE, action), Err(GameError::NotStarted));
    }
    let taken = Err(GameError::SeatTaken { side: "white" });
    assert_eq!(table.join(Some(WHITE)), taken);
    table.join(None).unwrap();
    let joiner = Credentials {
        token: Some(TokenHash::of("joiner")),
        ..Credentials::default()
    };
    assert_eq!(table.state().seat_of(joiner), Some(BLACK));
    assert_eq!(table.join(None), Err(GameError::NoOpenSeat));
    assert_eq!(Table::waiting(None).act(WHITE, Abort), Ok(()));
}

#[test]
fn a_game_left_waiting_for_seven_days_is_aborted() {
    let mut table = Table::waiting(increment(1000, 0));
    table.sweep(SEVEN_DAYS - 1, &[]);
    assert_eq!(table.state().status(), GameStatus::Waiting);
    table.now = SEVEN_DAYS;
    assert_eq!(table.join(None), Err(GameError::GameOver(Reason::Aborted)));
    table.sweep(SEVEN_DAYS, &[]);
    let aborted = Outcome::NoResult(Reason::Aborted);
    assert_eq!(table.state().outcome, Some(aborted));
}

#[test]
fn abort_is_open_until_both_have_moved_and_the_opening_does_not_count() {
    let mut setup = chess(None, None);
    setup.opening = ["e2e4", "e7e5"]
        .map(|text| RecordedMove {
            text: text.try_into().unwrap(),
            ..RecordedMove::default()
        })
        .into();
    let mut early = Table::new(setup.clone());
    let refused = early.act(BLACK, Action::Offer(Takeback));
    assert_eq!(refused, Err(GameError::NothingToTakeBack));
    early.play("Nf3");
    assert_eq!(early.act(WHITE, Abort), Ok(()));
    let mut late = Table::new(setup);
    late.play("Nf3 Nc6");
    assert_eq!(late.act(WHITE, Abort), Err(GameError::TooLateToAbort));
}

#[test]
fn a_move_survives_an_offer_made_since_but_other_actions_do_not() {
    let mut table = Table::running(None);
    table.act(BLACK, Action::Offer(Draw)).unwrap();
    let stale = |expected| {
        Err(GameError::StaleVersion {
            expected,
            version: 3,
        })
    };
    assert_eq!(table.act_on(Some(2), WHITE, Resign), stale(2));
    assert_eq!(table.act_on(Some(1), WHITE, mv("Nf3")), stale(1));
    assert_eq!(table.act_on(Some(4), WHITE, mv("Nf3")), stale(4));
    assert_eq!(table.act_on(Some(2), WHITE, mv("Nf3")), Ok(()));
}

#[test]
fn a_move_is_stale_after_a_takeback_even_in_the_same_position() {
    let mut table = Table::running(None);
    table.play("Nf3");
    table.take_back(WHITE);
    let refused = table.act_on(Some(2), WHITE, mv("d4"));
    assert!(matches!(refused, Err(GameError::StaleVersion { .. })));
}

#[test]
fn a_stored_ending_is_not_judged_again_and_a_damaged_log_is_an_error() {
    let moved = |text: &str, outcome| Event {
        held_ms: 0,
        at: Moment(1),
        change: Change::Moved {
            starts_claiming: false,
            side: WHITE,
            text: text.try_into().unwrap(),
            remaining_ms: None,
            outcome,
        },
    };
    let stalemate = Some(Outcome::Draw(Reason::Stalemate));
    let mut table = Table::untimed();
    assert!(table.game.clone().apply(&moved("e2e5", None)).is_err());
    table.record(moved("e2e4", stalemate));
    assert_eq!(table.state().outcome, stalemate);
}
