use super::*;
use crate::domain::rules::Choices;

use Action::{Abort, Accept, ClaimDraw, Decline, Resign};
use OfferKind::{Draw, Takeback};

const WHITE: Side = Side::One;
const BLACK: Side = Side::Two;
const FIVE_MINUTES: i64 = 300_000;
const SEVEN_DAYS: i64 = 7 * 24 * 60 * 60 * 1000;
const OUT_AND_BACK: &str = "Nf3 Nf6 Ng1 Ng8";

/// A game with its log and a time that the test moves by hand.
struct Table {
    game: Game,
    log: Vec<Event>,
    now: i64,
    outages: Outages,
}

fn chess(fen: Option<&str>, time_control: Option<TimeControl>) -> Setup {
    Setup {
        later_notes: Default::default(),
        header: Header {
            start: Choices::default().start(Kind::Chess, fen, 0).unwrap(),
            time_control,
            unlisted: false,
            tags: Tags::default(),
            comment: None,
            played_on: None,
            created_at: Moment(0),
            import: None,
            importer: None,
            rated: false,
            rematch_of: None,
            tournament: None,
        },
        seats: PerSide::from_fn(|side| {
            Seat::new(
                None,
                Occupant::Person(TokenHash::of(Kind::Chess.side_name(side))),
            )
        }),
        opening: Vec::new(),
        ending: None,
    }
}

fn increment(initial_ms: i64, increment_ms: i64) -> Option<TimeControl> {
    Some(TimeControl::new(Some(initial_ms), Some(increment_ms), None, None).unwrap())
}

fn outage(from: i64, until: i64) -> Outage {
    Outage {
        from: Moment(from),
        until: Moment(until),
    }
}

fn mv(typed: &str) -> Action {
    Action::Move(typed.into())
}

impl Table {
    fn new(setup: Setup) -> Table {
        Table {
            game: Game::new(setup).unwrap(),
            log: Vec::new(),
            now: 0,
            outages: Outages::default(),
        }
    }

    fn untimed() -> Table {
        Table::new(chess(None, None))
    }

    /// Both have moved at time 0, so white's clock runs.
    fn running(time_control: Option<TimeControl>) -> Table {
        let mut table = Table::new(chess(None, time_control));
        table.play("e4 e5");
        table
    }

    fn waiting(time_control: Option<TimeControl>) -> Table {
        let mut setup = chess(None, time_control);
        setup.seats[BLACK].occupant = Occupant::Open;
        Table::new(setup)
    }

    /// Also checks that loading the game from its log gives the same state.
    fn record(&mut self, event: Event) {
        self.game.apply(&event).unwrap();
        self.log.push(event);
        let mut loaded = Game::new(self.game.setup().clone()).unwrap();
        self.log.iter().for_each(|past| loaded.apply(past).unwrap());
        assert_eq!(loaded.state(), self.game.state());
        assert_eq!(self.game.version() as usize, self.log.len());
    }

    fn command(&mut self, command: Command) -> Result<(), GameError> {
        let event = self
            .game
            .decide(&command, Moment(self.now), &self.outages)?;
        self.record(event);
        Ok(())
    }

    fn act_on(&mut self, seen: Option<u64>, side: Side, action: Action) -> Result<(), GameError> {
        self.command(Command::Act {
            side,
            action,
            expected_version: seen,
        })
    }

    fn act(&mut self, side: Side, action: Action) -> Result<(), GameError> {
        self.act_on(None, side, action)
    }

    fn join(&mut self, side: Option<Side>) -> Result<(), GameError> {
        self.command(Command::Join {
            side,
            name: None,
            occupant: Occupant::Person(TokenHash::of("joiner")),
        })
    }

    fn play(&mut self, moves: &str) {
        for typed in moves.split_whitespace() {
            let side = self.state().turn().unwrap();
            self.act(side, mv(typed)).unwrap();
        }
    }

    fn play_at(&mut self, now: i64, moves: &str) {
        self.now = now;
        self.play(moves);
    }

    fn take_back(&mut self, asker: Side) {
        self.act(asker, Action::Offer(Takeback)).unwrap();
        self.act(asker.opponent(), Accept(Takeback)).unwrap();
    }

    /// Moves time on and records all that this brings about.
    fn sweep(&mut self, now: i64, outages: &[Outage]) {
        self.now = now;
        outages.iter().for_each(|&outage| self.outages.add(outage));
        while let Some(event) = self.game.overdue(Moment(now), &self.outages) {
            self.record(event);
        }
    }

    fn state(&self) -> &State {
        self.game.state()
    }

    fn remaining(&self) -> [i64; 2] {
        self.state().clock.as_ref().unwrap().remaining_ms.0
    }

    fn deadline(&self) -> Option<i64> {
        self.game.deadline().map(|deadline| deadline.0)
    }

    fn score_sheet(&self) -> String {
        let moves = self
            .game
            .history()
            .map(|turn| turn.ply.notation.to_string());
        moves.collect::<Vec<_>>().join(" ")
    }
}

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
        account: None,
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
fn takebacks_deep_in_a_game_keep_its_repetitions() {
    let mut table = Table::untimed();
    let opening = "a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 g3 g6 h3 h6";
    table.play(&format!("{opening} {OUT_AND_BACK}"));
    table.take_back(WHITE);
    table.take_back(WHITE);
    assert_eq!(table.score_sheet(), opening);
    table.play(&format!("{OUT_AND_BACK} {OUT_AND_BACK}"));
    table.take_back(BLACK);
    assert_eq!(table.state().claimable_draw, None);
    table.play("Ng8");
    assert!(table.state().claimable_draw.is_some());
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
fn a_draw_offer_lapses_only_when_the_other_side_moves() {
    let mut table = Table::running(None);
    table.act(WHITE, Action::Offer(Draw)).unwrap();
    table.play("Nf3");
    assert!(table.state().offer.is_some());
    table.play("Nc6");
    assert_eq!(
        table.act(BLACK, Accept(Draw)),
        Err(GameError::NoOffer(Draw))
    );
}

#[test]
fn a_takeback_offer_lapses_when_anyone_moves() {
    for asker in Side::BOTH {
        let mut table = Table::running(None);
        table.act(asker, Action::Offer(Takeback)).unwrap();
        table.play("Nf3");
        assert_eq!(table.state().offer, None);
    }
}

#[test]
fn one_offer_stands_at_a_time_and_only_the_other_seat_accepts_it() {
    let mut table = Table::running(None);
    table.act(BLACK, Action::Offer(Draw)).unwrap();
    let pending = table.act(WHITE, Action::Offer(Takeback));
    assert!(matches!(pending, Err(GameError::OfferPending { .. })));
    assert_eq!(
        table.act(BLACK, Accept(Draw)),
        Err(GameError::OwnOffer(Draw))
    );
    let other_kind = Err(GameError::NoOffer(Takeback));
    assert_eq!(table.act(WHITE, Accept(Takeback)), other_kind);
    table.act(WHITE, Accept(Draw)).unwrap();
    let agreed = Some(Outcome::Draw(Reason::Agreement));
    assert_eq!((table.state().outcome, table.state().offer), (agreed, None));
}

#[test]
fn a_seat_has_200_offers() {
    let mut table = Table::untimed();
    for _ in 0..200 {
        table.act(WHITE, Action::Offer(Draw)).unwrap();
        table.act(WHITE, Decline(Draw)).unwrap();
    }
    let refused = table.act(WHITE, Action::Offer(Draw));
    assert_eq!(refused, Err(GameError::TooManyOffers(200)));
    assert_eq!(table.act(BLACK, Action::Offer(Draw)), Ok(()));
}

#[test]
fn a_takeback_undoes_the_askers_move_and_any_reply_and_puts_the_clocks_back() {
    let mut table = Table::running(increment(10_000, 0));
    table.play_at(1000, "Nf3");
    table.play_at(4000, "Nc6");
    table.play_at(6000, "Bb5");
    table.play_at(10_000, "a6");
    table.take_back(WHITE);
    assert_eq!(table.score_sheet(), "e4 e5 Nf3 Nc6");
    assert_eq!(table.remaining(), [9000, 7000]);
    assert_eq!(table.deadline(), Some(19_000));
    table.take_back(BLACK);
    assert_eq!(table.score_sheet(), "e4 e5 Nf3");
    assert_eq!(table.remaining(), [9000, 10_000]);
    assert_eq!(table.deadline(), Some(20_000));
}

#[test]
fn a_takeback_to_the_start_stops_the_clocks_again() {
    let mut table = Table::running(increment(1000, 0));
    table.now = 500;
    table.take_back(WHITE);
    assert_eq!(table.state().line.last_move, None);
    assert_eq!(table.deadline(), Some(500 + FIVE_MINUTES));
}

#[test]
fn repetitions_follow_the_corrected_line() {
    let mut table = Table::untimed();
    table.play(OUT_AND_BACK);
    table.take_back(BLACK);
    table.play("Ng8");
    assert_eq!(table.state().claimable_draw, None);
    table.play("e4");
    table.take_back(WHITE);
    table.play(OUT_AND_BACK);
    let threefold = Some(Reason::ThreefoldRepetition);
    assert_eq!(table.state().claimable_draw, threefold);
}

#[test]
fn a_custom_start_counts_as_the_first_occurrence() {
    let mut table = Table::new(chess(Some("4k3/8/8/8/8/8/8/R3K3 b - - 7 40"), None));
    table.play("Kd8 Ra2 Ke8 Ra1 Kd8 Ra2 Ke8 Ra1");
    let out_of_turn = table.act(WHITE, ClaimDraw(None));
    assert_eq!(out_of_turn, Err(GameError::NotYourTurn { turn: "black" }));
    table.act(BLACK, ClaimDraw(None)).unwrap();
    let threefold = Outcome::Draw(Reason::ThreefoldRepetition);
    assert_eq!(table.state().outcome, Some(threefold));
}

#[test]
fn a_claim_with_a_move_plays_it_only_if_the_claim_is_right() {
    let mut table = Table::untimed();
    table.play(OUT_AND_BACK);
    table.play("Nf3 Nf6 Ng1");
    for (typed, after_move) in [(None, false), (Some("e5".to_owned()), true)] {
        let wrong = Err(GameError::DrawNotClaimable { after_move });
        assert_eq!(table.act(BLACK, ClaimDraw(typed)), wrong);
    }
    table.act(BLACK, ClaimDraw(Some("Ng8".into()))).unwrap();
    let threefold = Some(Outcome::Draw(Reason::ThreefoldRepetition));
    assert_eq!((table.state().outcome, table.log.len()), (threefold, 8));
}

#[test]
fn a_claim_whose_move_mates_wins() {
    let mut table = Table::new(chess(Some("7k/8/6K1/8/8/8/8/1R6 w - - 99 120"), None));
    table.act(WHITE, ClaimDraw(Some("Rb8".into()))).unwrap();
    let mate = Outcome::Win(WHITE, Reason::Checkmate);
    assert_eq!(table.state().outcome, Some(mate));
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

#[test]
fn a_very_long_chain_is_dropped_without_overflowing_the_stack() {
    let long = (0..200_000).fold(Chain::default(), |chain, item| chain.push(item));
    let shorter = long.pop().unwrap();
    drop(long);
    assert_eq!((shorter.len(), shorter.last()), (199_999, Some(&199_998)));
}
