use super::*;

#[test]
fn first_moves_are_free_but_have_a_limit() {
    let mut table = Table::waiting(increment(1000, 500));
    table.now = 7000;
    table.join(None).unwrap();
    assert_eq!(table.deadline(), Some(7000 + FIVE_MINUTES));
    table.play_at(60_000, "e4");
    assert_eq!(table.remaining(), [1000, 1000]);
    table.sweep(60_000 + FIVE_MINUTES, &[]);
    let aborted = Outcome::NoResult(Reason::Aborted);
    assert_eq!(table.state().outcome, Some(aborted));
}

#[test]
fn a_move_costs_its_time_and_earns_the_increment() {
    let mut table = Table::running(increment(10_000, 2000));
    table.play_at(3000, "Nf3");
    table.play_at(3500, "Nc6");
    assert_eq!(table.remaining(), [9000, 11_500]);
    assert_eq!(table.deadline(), Some(12_500));
    let clocks: Vec<_> = table.game.history().map(|turn| turn.remaining_ms).collect();
    assert_eq!(clocks, [10_000, 10_000, 9000, 11_500].map(Some));
}

#[test]
fn a_per_move_clock_is_refilled_and_never_saved_up() {
    let control = TimeControl::new(None, None, Some(900_000), None).unwrap();
    assert_eq!(control.first_move_ms, 900_000);
    let mut table = Table::running(Some(control));
    table.play_at(10, "Nf3");
    table.play_at(800_000, "Nc6");
    assert_eq!(table.remaining(), [900_000; 2]);
    assert_eq!(table.deadline(), Some(1_700_000));
}

#[test]
fn a_move_counts_or_loses_on_time_but_never_both() {
    let mut in_time = Table::running(increment(1000, 0));
    in_time.play_at(999, "Nf3");
    in_time.sweep(1000, &[]);
    assert_eq!(in_time.state().outcome, None);

    let mut late = Table::running(increment(1000, 5000));
    late.now = 1000;
    let over = Err(GameError::GameOver(Reason::Timeout));
    assert_eq!(late.act(WHITE, mv("Nf3")), over);
    assert_eq!(late.act(BLACK, Resign), over);
    late.sweep(1000, &[]);
    let lost = Outcome::Win(BLACK, Reason::Timeout);
    assert_eq!(late.state().outcome, Some(lost));
    assert_eq!(late.score_sheet(), "e4 e5");
    assert_eq!((late.remaining(), late.deadline()), ([0, 1000], None));
}

#[test]
fn an_offer_neither_stops_nor_restarts_the_clock() {
    let mut table = Table::running(increment(1000, 0));
    table.now = 600;
    table.act(WHITE, Action::Offer(Draw)).unwrap();
    table.act(BLACK, Decline(Draw)).unwrap();
    assert_eq!(table.deadline(), Some(1000));
    table.play_at(700, "Nf3");
    assert_eq!(table.remaining(), [300, 1000]);
}

#[test]
fn a_server_whose_time_is_behind_gives_nobody_extra() {
    let mut table = Table::running(increment(1000, 0));
    table.play_at(500, "Nf3");
    table.play_at(200, "Nc6");
    assert_eq!(table.remaining(), [500, 1000]);
    assert_eq!(table.state().updated_at, Moment(500));
}

#[test]
fn an_outage_is_given_back_once_before_the_deadline_is_judged() {
    let mut table = Table::running(increment(10_000, 0));
    let outages = [outage(4000, 60_000)];
    table.sweep(60_000, &outages);
    table.sweep(61_000, &outages);
    let credit = Change::ClockAdjusted { credit_ms: 56_000 };
    assert_eq!((&table.log[2].change, table.log.len()), (&credit, 3));
    assert_eq!(table.deadline(), Some(66_000));
    assert_eq!(table.act_on(Some(2), WHITE, mv("Nf3")), Ok(()));
    assert_eq!(table.remaining(), [5000, 10_000]);
    table.sweep(62_000, &outages);
    assert_eq!(table.deadline(), Some(71_000));
}

#[test]
fn the_grace_after_an_outage_shows_in_the_deadline_at_once_and_is_no_gift() {
    let mut table = Table::running(increment(10_000, 0));
    table.sweep(20_000, &[outage(4000, 23_000)]);
    assert_eq!(table.state().updated_at, Moment(20_000));
    assert_eq!(table.deadline(), Some(29_000));
    table.sweep(21_000, &[]);
    table.play("Nf3");
    assert_eq!((table.remaining(), table.log.len()), ([6000, 10_000], 4));
    // The next turn began within the grace, and gets the rest of it.
    table.sweep(24_000, &[]);
    table.play("Nc6");
    assert_eq!(table.remaining(), [6000, 9000]);
}

#[test]
fn outages_in_one_turn_add_up() {
    let mut table = Table::running(increment(10_000, 0));
    table.sweep(40_000, &[outage(4000, 20_000), outage(25_000, 40_000)]);
    assert_eq!(table.deadline(), Some(41_000));
}

#[test]
fn outages_that_overlap_are_given_back_once() {
    let mut table = Table::running(increment(10_000, 0));
    table.sweep(20_000, &[outage(6000, 20_000), outage(4000, 9000)]);
    table.sweep(21_000, &[outage(5000, 19_000)]);
    assert_eq!(table.deadline(), Some(26_000));
}

#[test]
fn a_short_outage_is_allowed_for_without_an_event() {
    let mut table = Table::running(increment(10_000, 0));
    table.sweep(10_500, &[outage(4000, 5000)]);
    table.play("Nf3");
    assert_eq!((table.remaining(), table.log.len()), ([500, 10_000], 3));
}

#[test]
fn a_quick_restart_is_announced_only_once_the_deadline_is_near() {
    let mut table = Table::running(increment(100_000, 0));
    table.sweep(10_000, &[outage(4000, 7500)]);
    assert_eq!((table.deadline(), table.log.len()), (Some(100_000), 2));
    table.sweep(40_000, &[]);
    assert_eq!((table.deadline(), table.log.len()), (Some(103_500), 3));
}

#[test]
fn a_turn_runs_from_when_the_move_before_it_was_stored() {
    let mut table = Table::running(increment(1000, 0));
    let command = Command::Act {
        side: WHITE,
        action: mv("Nf3"),
        expected_version: None,
    };
    let event = table.game.decide(&command, Moment(100), &table.outages);
    table.record(Event {
        held_ms: 1400,
        ..event.unwrap()
    });
    table.sweep(1600, &[outage(100, 1500)]);
    assert_eq!(table.deadline(), Some(2500));
    table.play("Nc6");
    assert_eq!(table.remaining(), [900, 900]);
}

#[test]
fn an_outage_does_not_save_a_flag_that_had_already_fallen() {
    let mut table = Table::running(increment(10_000, 0));
    table.sweep(60_000, &[outage(10_000, 60_000)]);
    let lost = Outcome::Win(BLACK, Reason::Timeout);
    assert_eq!((table.state().outcome, table.log.len()), (Some(lost), 3));
}

#[test]
fn an_outage_leaves_untimed_and_finished_games_alone() {
    let mut finished = Table::running(increment(10_000, 0));
    finished.act(WHITE, Resign).unwrap();
    for table in [finished, Table::running(None)] {
        let mut outages = Outages::default();
        outages.add(outage(1, 9000));
        let event = table.game.overdue(Moment(9000), &outages);
        assert_eq!(event, None);
    }
}

#[test]
fn a_clock_needs_one_pace_within_its_range() {
    let month = 30 * 24 * 60 * 60 * 1000;
    for (initial, increment, per_move, fits) in [
        (Some(100), Some(0), None, true),
        (Some(month), Some(month), None, true),
        (None, None, Some(month), true),
        (Some(99), Some(0), None, false),
        (Some(100), Some(-1), None, false),
        (None, None, Some(month + 1), false),
        (Some(100), None, Some(100), false),
        (None, Some(100), None, false),
        (None, None, None, false),
    ] {
        let control = TimeControl::new(initial, increment, per_move, None);
        assert_eq!(control.is_ok(), fits, "{control:?}");
    }
}
