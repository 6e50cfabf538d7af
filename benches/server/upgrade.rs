//! A million games that an earlier release wrote, with accounts and reviews: how soon they are served, and that nothing is lost.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::archive::{GAMES, seed};
use crate::games::player;
use crate::http::{Connection, Table};
use crate::json::Json;
use crate::moves::{CONNECTIONS, Work, speed};
use crate::report::Report;
use crate::reviews::{self, REVIEWED};
use crate::rig::{Database, Server};
use crate::search;

/// Of accounts. Each pair plays its rated games against one another.
const PAIRS: usize = 1024;
const GAMES_A_PAIR: usize = 10;
const ROUNDS_WHILE_INDEXING: usize = 20;
/// These add up every game of their kind, so they stand for the games that are not sampled.
const TOTALS: [&str; 4] = [
    "/v1/stats?kind=chess",
    "/v1/stats?kind=ultimate",
    "/v1/stats?kind=tic_tac_toe&until=2025-12-31",
    "/v1/explorer?kind=chess",
];

type Pair = [String; 2];

/// What a server says of the archive. A later release may add fields, but must change none.
struct Answers {
    totals: Vec<Value>,
    games: Vec<Value>,
    accounts: Vec<Value>,
    reviews: Vec<Value>,
}

/// Has the `earlier` binary fill the database, and ours take it over. Gives the number of games that it then holds.
pub async fn measure(database: &Database, earlier: &str, report: &Report) -> u64 {
    let (server, began) = (database.serve_by(earlier), Instant::now());
    seed(&server).await;
    let pairs = join_all((0..CONNECTIONS).map(|_| play_rated_games(&server))).await;
    let pairs = pairs.concat();
    let reviewed = reviews::add(database, &server).await;
    search::until_indexed(database).await;
    let before = Answers::of(&server, &pairs, &reviewed).await;
    drop(server);
    let seconds = |since: Instant| since.elapsed().as_secs_f64();
    report.figure("the earlier release writes it", seconds(began), "s");

    let began = Instant::now();
    let server = database.serve();
    let path = format!("/v1/games/{}", reviewed[0]);
    server.connect().await.get(&path).await;
    report.under(10.0, "s", "from the start to a first game", seconds(began));

    let draws = speed(&server, &Work::nine_move_draw(), ROUNDS_WHILE_INDEXING).await;
    assert!(search::unindexed(database).await > 0, "it was too late");
    report.figure("while the index is built again", draws.per_s, "moves/s");
    search::until_indexed(database).await;
    report.figure("from the start to a whole index", seconds(began), "s");
    let insights = format!("/v1/insights?player={}", player(0));
    let insights = settled(&mut server.connect().await, &insights).await;
    report.figure("and to insights from every review", seconds(began), "s");
    insights.has(json!({"reviewed": REVIEWED}));

    Answers::of(&server, &pairs, &reviewed).await.keep(before);
    let mut connection = server.connect().await;
    assert_eq!(readable_reviews(&mut connection).await, REVIEWED);
    play_rated_game(&mut connection, &pairs[0], 0).await;
    until_rated(&mut connection, &pairs[0], GAMES_A_PAIR + 1).await;
    let drawn = CONNECTIONS * (ROUNDS_WHILE_INDEXING + ROUNDS_WHILE_INDEXING / 4);
    let games = GAMES + (PAIRS * GAMES_A_PAIR + 1 + drawn) as u64;
    (settled(&mut connection, "/v1/stats").await).has(json!({"games": games}));
    report.figure("games in the archive, which is whole", games as f64, "");
    games
}

/// Opens one connection's share of the accounts, and gives their tokens.
async fn play_rated_games(server: &Server) -> Vec<Pair> {
    let (mut connection, mut pairs) = (server.connect().await, Vec::new());
    for _ in 0..PAIRS / CONNECTIONS {
        let pair = [connection.sign_up().await, connection.sign_up().await];
        for _ in 0..GAMES_A_PAIR {
            play_rated_game(&mut connection, &pair, rand::random_range(0..2)).await;
        }
        pairs.push(pair);
    }
    for pair in &pairs {
        until_rated(&mut connection, pair, GAMES_A_PAIR).await;
    }
    pairs
}

async fn play_rated_game(connection: &mut Connection, pair: &Pair, loser: usize) {
    let mut table = Table::rated(connection, &json!({"kind": "tic_tac_toe"}), pair).await;
    for mv in ["b2", "a1"] {
        table.play(connection, mv).await;
    }
    let path = format!("/v1/games/{}/resign", table.id);
    connection.call("POST", &path, &pair[loser], "").await;
}

async fn until_rated(connection: &mut Connection, [token, _]: &Pair, games: usize) {
    let began = Instant::now();
    while connection.get_as(token, "/v1/me").await["ratings"]["tic_tac_toe"]["games"] != games {
        assert!(began.elapsed().as_secs() < 60, "a game was never rated");
        sleep(Duration::from_millis(50)).await;
    }
}

/// The answer, once it covers every game.
async fn settled(connection: &mut Connection, path: &str) -> Value {
    loop {
        let answer = connection.get(path).await;
        if answer["indexing"].number() == 0 {
            return answer;
        }
        sleep(Duration::from_secs(1)).await;
    }
}

async fn readable_reviews(connection: &mut Connection) -> u64 {
    let (mut cursor, mut count) = (Some(String::new()), 0);
    while let Some(rest) = cursor {
        let page = format!("/v1/games?reviewed=true&limit=200{rest}");
        let page = connection.get(&page).await;
        for game in page["games"].items() {
            let path = format!("/v1/games/{}/review", game["id"].text());
            let review = connection.call("GET", &path, "", "").await;
            count += u64::from(review.contains(r#""status":"done""#));
        }
        cursor = (page["next_cursor"].as_str()).map(|next| format!("&cursor={next}"));
    }
    count
}

impl Answers {
    async fn of(server: &Server, pairs: &[Pair], reviewed: &[String]) -> Answers {
        let mut connection = server.connect().await;
        let (mut totals, mut games) = (Vec::new(), Vec::new());
        let (mut accounts, mut reviews) = (Vec::new(), Vec::new());
        for path in TOTALS {
            totals.push(settled(&mut connection, path).await);
        }
        // An event has 200 games, and these 25 are spread over the archive.
        for event in (0..25).map(|step| step * GAMES / 200 / 25) {
            games.extend(export(&mut connection, &format!("tag=Event:Event{event}")).await);
        }
        for (number, token) in pairs.as_flattened().iter().enumerate() {
            let me = connection.get_as(token, "/v1/me").await;
            let name = me["name"].text();
            let history = format!("/v1/accounts/{name}/ratings/tic_tac_toe");
            let history = connection.get(&history).await;
            if number % 32 == 0 {
                games.extend(export(&mut connection, &format!("account={name}")).await);
            }
            accounts.push(json!([me, history]));
        }
        for id in reviewed {
            let review = connection.get(&format!("/v1/games/{id}/review")).await;
            review.has(json!({"status": "done"}));
            // What the engine found. Accuracy and the better move are worked out on reading.
            let found = ["move", "win_percent", "centipawns", "mate_in"];
            reviews.push(found.map(|field| review["moves"].each(field)).into());
        }
        Answers {
            totals,
            games,
            accounts,
            reviews,
        }
    }

    fn keep(&self, earlier: Answers) {
        for (now, then) in [
            (&self.totals, earlier.totals),
            (&self.games, earlier.games),
            (&self.accounts, earlier.accounts),
            (&self.reviews, earlier.reviews),
        ] {
            assert!(!then.is_empty());
            assert_eq!(now.len(), then.len());
            for (now, then) in now.iter().zip(then) {
                now.has(then);
            }
        }
    }
}

/// The games that pass the filter, with all their moves.
async fn export(connection: &mut Connection, filter: &str) -> Vec<Value> {
    let (path, mut lines) = (format!("/v1/export?{filter}"), Vec::new());
    connection.start_stream(&path).await;
    while let Some(chunk) = connection.chunk().await {
        lines.extend_from_slice(chunk);
    }
    let games = serde_json::Deserializer::from_slice(&lines).into_iter();
    games.map(|game| game.expect("a line of JSON")).collect()
}
