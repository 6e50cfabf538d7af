//! The steady load, while an account with 10,000 games is erased.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use plyboard::internals::domain::rules::Kind;
use serde_json::json;
use tokio::time::sleep;

use crate::games::unfinished;
use crate::http::text;
use crate::live::{p99_of_moves, steady_load};
use crate::report::Report;
use crate::rig::{Database, Engine, Server};

const GAMES: u64 = 10_000;
const CONNECTIONS: u64 = 50;
const PLIES: usize = 80;
const NAME: &str = "leaver";

pub async fn measure() {
    for engine in Engine::BOTH {
        let database = Database::fresh(engine);
        let server = database.serve();
        let token = account_with_games(&server).await;
        let erasure = async {
            sleep(Duration::from_secs(2)).await;
            let (mut connection, began) = (server.connect().await, Instant::now());
            let path = format!("/v1/accounts/{NAME}?erase=true");
            connection.call("DELETE", &path, &token, "").await;
            while database.number("SELECT count(*) FROM renamings").await != Some(0) {
                sleep(Duration::from_millis(250)).await;
            }
            began..Instant::now()
        };
        let (samples, during) = tokio::join!(steady_load(&server, &server), erasure);
        let left = "SELECT count(*) FROM games WHERE first_player = 'leaver'";
        assert_eq!(database.number(left).await, Some(0));
        let report = Report::about(engine);
        let took = during.end - during.start;
        report.figure(
            "erasing an account with 10,000 games",
            took.as_secs_f64(),
            "s",
        );
        let beside = samples
            .iter()
            .filter(|sample| during.contains(&sample.sent));
        report.under(100.0, "ms", "p99 of moves meanwhile", p99_of_moves(beside));
    }
}

/// Gives its token.
async fn account_with_games(server: &Server) -> String {
    let mut connection = server.connect().await;
    let account = connection.post_as("", "/v1/accounts", json!({"name": NAME}));
    let token = text(&account.await["token"]);
    let play = async |number: u64| {
        let mut connection = server.connect().await;
        let moves = unfinished(Kind::Chess, PLIES, number).moves;
        let moves = Vec::from_iter(moves.iter().map(|mv| mv.as_str()));
        let request =
            json!({"kind": "chess", "moves": moves, "seats": {"white": {"account": NAME}}});
        for _ in 0..GAMES / CONNECTIONS {
            let game = connection
                .post_as(&token, "/v1/games", request.clone())
                .await;
            let path = format!("/v1/games/{}/resign", text(&game["id"]));
            connection.call("POST", &path, &token, "").await;
        }
    };
    join_all((0..CONNECTIONS).map(play)).await;
    token
}
