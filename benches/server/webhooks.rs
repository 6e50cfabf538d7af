//! The steady load between accounts that have 1,000 webhooks, a tenth of which never get an answer.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use plyboard::internals::domain::rules::Kind;
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{sleep_until, timeout};

use crate::games::unfinished;
use crate::http::Table;
use crate::live::{A_MINUTE, GAMES, PACE};
use crate::report::{Report, ms, quantile};
use crate::rig::{Database, Engine, Server};

const WEBHOOKS_EACH: u32 = 5;
const HANGS_EVERY: u32 = 10;
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Turn {
    id: String,
    ply: u32,
}

#[derive(Deserialize)]
struct Event {
    game: Turn,
}

struct Move {
    /// The one that it begins.
    turn: Turn,
    sent: Instant,
    answered: Instant,
    /// How many of the next player's webhooks answer.
    receivers: usize,
}

pub async fn measure() {
    for engine in Engine::BOTH {
        let database = Database::fresh(engine);
        let server = database.serve_with(&["--webhook-networks", "127.0.0.1"]);
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let (arrived, mut arrivals) = unbounded_channel();
        let receiver = tokio::spawn(async move {
            while let Ok((connection, _)) = listener.accept().await {
                tokio::spawn(receive(connection, arrived.clone()));
            }
        });
        let moves = play(&server, &url).await;
        let sent = HashMap::<_, _>::from_iter(moves.iter().map(|mv| (&mv.turn, mv.sent)));
        let (due, mut delays) = (
            moves.iter().map(|mv| mv.receivers).sum::<usize>(),
            HashMap::new(),
        );
        while delays.len() < due {
            let next = timeout(LONGEST_SILENCE, arrivals.recv()).await;
            let (path, turn, at) = next.ok().flatten().expect("every delivery");
            // A game's first turn follows no move, and a repeat does not count.
            if let Some(&sent) = sent.get(&turn) {
                delays.entry((path, turn)).or_insert(ms(at - sent));
            }
        }
        receiver.abort();

        let report = Report::about(engine);
        let answers = moves.iter().map(|mv| ms(mv.answered - mv.sent));
        report.under(50.0, "ms", "a move, p99", quantile(answers, 0.99));
        report.figure("deliveries to receivers that answer", due as f64, "");
        let delay = |share| quantile(delays.values().copied(), share);
        report.figure("a delivery after its move is sent, p50", delay(0.5), "ms");
        report.figure("the same, p99", delay(0.99), "ms");
        report.under(1000.0, "ms", "the same, the slowest", delay(1.0));
    }
}

async fn play(server: &Server, url: &str) -> Vec<Move> {
    let mut games = Vec::new();
    for number in 0..GAMES {
        let mut mover = server.connect().await;
        let tokens = [mover.sign_up().await, mover.sign_up().await];
        let mut receivers = [0; 2];
        for place in 0..2 * WEBHOOKS_EACH {
            let (side, webhook) = (place as usize % 2, number * 2 * WEBHOOKS_EACH + place);
            let hangs = (webhook + number).is_multiple_of(HANGS_EVERY);
            let path = if hangs { "hangs" } else { "answers" };
            let body = json!({"url": format!("{url}/{path}/{webhook}"), "types": ["your_turn"]});
            mover.post_as(&tokens[side], "/v1/webhooks", body).await;
            receivers[side] += usize::from(!hangs);
        }
        let script = unfinished(Kind::Chess, A_MINUTE, number.into()).moves;
        let table = Table::rated(&mut mover, &json!({"kind": "chess"}), &tokens).await;
        games.push((number, mover, table, script, receivers));
    }
    let start = Instant::now() + Duration::from_secs(1);
    let games = games.into_iter();
    let played = games.map(async |(number, mut mover, mut table, script, receivers)| {
        let mut moves = Vec::new();
        for (mv, ply) in script.iter().zip(1..) {
            sleep_until((start + PACE * ply + PACE * number / GAMES).into()).await;
            let (id, sent) = (table.id.clone(), Instant::now());
            table.play(&mut mover, mv).await;
            moves.push(Move {
                turn: Turn { id, ply },
                sent,
                answered: Instant::now(),
                receivers: receivers[ply as usize % 2],
            });
        }
        moves
    });
    join_all(played).await.into_iter().flatten().collect()
}

/// Serves one connection until the server closes it.
async fn receive(
    connection: TcpStream,
    arrived: UnboundedSender<(String, Turn, Instant)>,
) -> Option<()> {
    let mut connection = BufReader::new(connection);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if connection.read_line(&mut head).await.ok()? == 0 {
                return None;
            }
        }
        let length = (head.lines()).find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length?.parse().ok()?];
        connection.read_exact(&mut body).await.ok()?;
        let path = head.split(' ').nth(1)?;
        if path.starts_with("/answers/") {
            let event: Event = serde_json::from_slice(&body).expect("a turn");
            let arrival = (path.into(), event.game, Instant::now());
            arrived.send(arrival).ok()?;
            let answer = b"HTTP/1.1 204 No Content\r\n\r\n";
            connection.write_all(answer).await.ok()?;
        }
    }
}
