//! Of simultaneous requests exactly one wins, and the others are told why.

use crate::harness::*;

const ROUNDS: usize = 5;

#[test]
fn one_of_simultaneous_moves_is_played() {
    let server = Server::start();
    for _ in 0..ROUNDS {
        let game = server.chess();
        let moves = ["a3", "b3", "c3", "d3", "e3", "f3", "g3", "h3"];
        let replies = race(moves.map(|typed| game.moving("white", typed)));
        assert_eq!(sole_winner(&replies, "not_your_turn"), game.state());
        assert_eq!(game.moves().items().len(), 1);
    }
}

#[test]
fn one_of_simultaneous_joins_gets_the_seat() {
    let server = Server::start();
    for _ in 0..ROUNDS {
        let game = server.create(json!({"kind": "ultimate", "seats": {"x": {"open": true}}}));
        let replies = race((0..8).map(|n| game.joining(json!({"name": format!("Guest {n}")}))));
        let winner = Game::new(&server, sole_winner(&replies, "seat_taken"));
        assert_eq!(winner.mv("x", "e5").ok()["seats"], winner.created["seats"]);
    }
}

#[test]
fn simultaneous_copies_of_a_request_all_get_its_one_result() {
    let server = Server::start();
    for _ in 0..ROUNDS {
        let game = server.chess();
        for reply in race(vec![game.moving("white", "e4").key("once"); 8]) {
            assert_eq!(reply.ok(), *game.state().has(json!({"version": 1})));
        }
    }
}

#[test]
fn a_game_ends_only_once() {
    let server = Server::start();
    for _ in 0..ROUNDS {
        let game = server.chess();
        game.play("f3 e5 g4");
        game.act("white", "draw/offer").ok();
        let replies = race([
            game.moving("black", "Qh4"),
            game.acting("black", "draw/accept"),
            game.acting("black", "resign"),
            game.acting("white", "resign"),
        ]);
        assert_eq!(sole_winner(&replies, "game_over"), game.state());
    }
}

#[test]
fn many_games_at_once_lose_no_answered_move_in_a_crash() {
    let mut server = Server::start();
    let body = json!({"kind": "tic_tac_toe", "options": {"size": 19}});
    let games: Vec<Game> = (0..12).map(|_| server.create(body.clone())).collect();
    let play_until_the_crash = |game: Game| {
        let mut answered = game.created.clone();
        while let Some(typed) = answered["legal_moves"][0].as_str()
            && let Ok(reply) = game.moving(answered["turn"].text(), typed).try_send()
        {
            answered = reply.ok();
        }
        answered["version"].number()
    };
    let start = |game: Game| std::thread::spawn(move || play_until_the_crash(game));
    let players: Vec<_> = games.iter().cloned().map(start).collect();
    games[11].reaches(10);
    server.kill();
    let answered: Vec<i64> = players.into_iter().map(|run| run.join().unwrap()).collect();
    server.restart();
    for (game, answered) in games.iter().zip(answered) {
        let stored = game.state()["version"].number();
        assert!(
            [answered, answered + 1].contains(&stored),
            "{answered} answered, {stored} stored"
        );
        assert_eq!(game.moves().items().len() as i64, stored);
    }
}
