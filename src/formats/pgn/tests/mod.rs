mod bad_input;
mod collections;
mod cutting;
mod reading;
mod repairs;
mod round_trip;
mod writing;

use super::*;
use crate::domain::game::{
    Game, GameId, Header, Moment, Note, Occupant, RecordedMove, Seat, Setup, Tags,
};
use crate::domain::rules::{Choices, Kind, Outcome, PerSide};
use crate::formats::{Decoder, Record, Rejection};

/// 2026-01-02.
const NOW: Moment = Moment(1_767_312_000_000);

fn id() -> GameId {
    GameId::parse("7gq2m4xw9kd3t6vb").unwrap()
}

fn raw_games(file: impl AsRef<[u8]>) -> Vec<RawGame> {
    let games = Reader::new(Decoder::new(file.as_ref(), None));
    games.map(Result::unwrap).collect()
}

fn import(file: impl AsRef<[u8]>) -> Vec<Result<Record, Rejection>> {
    let games = raw_games(file);
    games.iter().map(|game| game.record(NOW, false)).collect()
}

#[track_caller]
fn only(text: &str) -> Result<Record, Rejection> {
    let mut games = import(text);
    assert_eq!(games.len(), 1, "the number of games in {text:.2000}");
    games.remove(0)
}

#[track_caller]
fn record(text: &str) -> Record {
    match only(text) {
        Ok(record) => record,
        Err(rejection) => panic!("{rejection:?} for {text:.2000}"),
    }
}

fn moves(record: &Record) -> String {
    let texts: Vec<&str> = record.setup.opening.iter().map(|mv| &*mv.text).collect();
    texts.join(" ")
}

fn note(record: &Record, ply: usize) -> Note {
    let note = record.setup.opening[ply - 1].note.as_deref();
    note.cloned().unwrap_or_default()
}

fn outcome(record: &Record) -> Outcome {
    record.setup.ending.unwrap().outcome
}

fn export(setup: &Setup) -> String {
    written(&Game::new(setup.clone()).unwrap(), None)
}

fn written(game: &Game, review: Option<&[Remark]>) -> String {
    let mut text = String::new();
    write(&mut text, id(), game, review);
    text
}

fn movetext(exported: &str) -> &str {
    exported.split_once("\n\n").unwrap().1.trim_end()
}

/// A game that was made here, not imported, and is still going on.
fn created(fen: Option<&str>, moves: &[&str]) -> Setup {
    let seat = |_| Seat::new(None, Occupant::Recorded);
    let recorded = |text: &&str| RecordedMove {
        text: text.parse().unwrap(),
        ..RecordedMove::default()
    };
    Setup {
        later_notes: Default::default(),
        header: Header::new(Choices::default().start(Kind::Chess, fen, 0).unwrap(), NOW),
        seats: PerSide::from_fn(seat),
        opening: moves.iter().map(recorded).collect(),
        ending: None,
    }
}
