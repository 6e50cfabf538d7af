mod clocks;
mod offers;
mod turns;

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
            time_control,
            played_on: None,
            ..Header::new(
                Choices::default().start(Kind::Chess, fen, 0).unwrap(),
                Moment(0),
            )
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
