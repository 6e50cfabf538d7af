//! Any bytes as a PGN file: the games can be joined and cut again, and each that is accepted
//! survives an export and a second import.
#![no_main]

use plyboard::internals::domain::game::{Game, GameId, Moment, Setup};
use plyboard::internals::formats::Decoder;
use plyboard::internals::formats::pgn::{self, RawGame, Reader};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let games: Vec<RawGame> = cut(file);
    assert_eq!(
        texts(&cut(texts(&games).join("\n\n").as_bytes())),
        texts(&games)
    );
    for game in games {
        if let Ok(record) = game.record(Moment(0), false) {
            check_round_trip(&record.setup);
        }
    }
});

fn cut(file: &[u8]) -> Vec<RawGame> {
    let text = Decoder::new(file, None);
    Reader::new(text).map(Result::unwrap).collect()
}

fn texts(games: &[RawGame]) -> Vec<&str> {
    games.iter().map(RawGame::text).collect()
}

fn export(setup: &Setup) -> String {
    let (mut text, game) = (String::new(), Game::new(setup.clone()).unwrap());
    pgn::write(&mut text, GameId::from_random_bits(1), &game, None);
    text
}

fn check_round_trip(setup: &Setup) {
    let text = export(setup);
    let [again] = &cut(text.as_bytes())[..] else {
        panic!("not one game: {text}");
    };
    let back = again.record(Moment(0), false).expect(&text).setup;
    assert_eq!(export(&back), text);
    assert_eq!(back.header.start, setup.header.start);
    assert_eq!(back.header.played_on, setup.header.played_on);
    assert_eq!(back.seats, setup.seats);
    let moves = |setup: &Setup| Vec::from_iter(setup.opening.iter().map(|mv| mv.text));
    assert_eq!(moves(&back), moves(setup));
    assert_eq!(back.ending, setup.ending);
}
