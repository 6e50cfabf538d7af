//! A bare HTTP/1.1 client, light enough to leave the cores to the server.

use std::io::Write;
use std::net::SocketAddr;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub struct Connection {
    stream: BufReader<TcpStream>,
    line: String,
    body: Vec<u8>,
}

impl Connection {
    pub async fn open(address: SocketAddr) -> Connection {
        let stream = TcpStream::connect(address).await.expect("a connection");
        stream.set_nodelay(true).expect("TCP_NODELAY");
        Connection {
            stream: BufReader::with_capacity(4096, stream),
            line: String::new(),
            body: Vec::new(),
        }
    }

    /// Sends a request and gives the body of its answer, which must be a success.
    pub async fn call(&mut self, method: &str, path: &str, token: &str, body: &str) -> &str {
        let (status, length) = self.send(method, path, token, body).await;
        let length = length.or((status == 204).then_some(0));
        self.body.resize(length.expect("a Content-Length"), 0);
        self.stream
            .read_exact(&mut self.body)
            .await
            .expect("a body");
        let answer = str::from_utf8(&self.body).expect("UTF-8");
        assert!((200..300).contains(&status), "{method} {path}: {answer}");
        answer
    }

    pub async fn get(&mut self, path: &str) -> Value {
        self.get_as("", path).await
    }

    pub async fn get_as(&mut self, token: &str, path: &str) -> Value {
        serde_json::from_str(self.call("GET", path, token, "").await).expect("JSON")
    }

    pub async fn post(&mut self, path: &str, body: &str) -> Value {
        serde_json::from_str(self.call("POST", path, "", body).await).expect("JSON")
    }

    pub async fn post_as(&mut self, token: &str, path: &str, body: Value) -> Value {
        serde_json::from_str(self.call("POST", path, token, &body.to_string()).await).expect("JSON")
    }

    /// Gives one of a tournament's pairings the result of a game that was played.
    pub async fn score(&mut self, token: &str, tournament: &str, pairing: &Value, result: &str) {
        let (round, board) = (&pairing["round"], &pairing["board"]);
        let path = format!("{tournament}/rounds/{round}/boards/{board}");
        let body = format!(r#"{{"result": "{result}"}}"#);
        self.call("PUT", &path, token, &body).await;
    }

    /// Reads no more than the head of the answer, and gives the length of its body.
    pub async fn start_answer(&mut self, path: &str) -> usize {
        let (status, length) = self.send("GET", path, "", "").await;
        assert_eq!(status, 200, "{path}");
        length.expect("a Content-Length")
    }

    /// Reads an answer and keeps none of it.
    pub async fn skim(&mut self, path: &str) {
        let mut left = self.start_answer(path).await;
        while left > 0 {
            self.body.resize(left.min(64 << 10), 0);
            left -= self
                .stream
                .read_exact(&mut self.body)
                .await
                .expect("a body");
        }
    }

    /// Gives the new account's token.
    pub async fn sign_up(&mut self) -> String {
        let name = format!("player{:x}", rand::random::<u64>());
        text(
            &self
                .post_as("", "/v1/accounts", json!({"name": name}))
                .await["token"],
        )
    }

    /// Starts a streamed answer, to be read with [`Connection::chunk`].
    pub async fn start_stream(&mut self, path: &str) {
        self.start_stream_as("", path).await;
    }

    pub async fn start_stream_as(&mut self, token: &str, path: &str) {
        assert_eq!(
            self.send("GET", path, token, "").await,
            (200, None),
            "{path}"
        );
    }

    /// Reads on to the next frame that has `words`.
    pub async fn hear(&mut self, words: &str) {
        while !str::from_utf8(self.chunk().await.expect("a frame"))
            .expect("UTF-8")
            .contains(words)
        {}
    }

    pub async fn chunk(&mut self) -> Option<&[u8]> {
        let length = usize::from_str_radix(self.read_line().await, 16).expect("a chunk's length");
        self.body.resize(length + 2, 0);
        self.stream
            .read_exact(&mut self.body)
            .await
            .expect("a chunk");
        (length > 0).then(|| &self.body[..length])
    }

    /// The next server-sent event's version and text. The server sends each as one chunk.
    pub async fn event(&mut self) -> Option<(usize, String)> {
        loop {
            let frame = str::from_utf8(self.chunk().await?).expect("UTF-8");
            if let Some((version, data)) = frame
                .strip_prefix("id: ")
                .and_then(|rest| rest.split_once("\ndata: "))
            {
                return Some((version.parse().expect("a version"), data.into()));
            }
        }
    }

    async fn send(
        &mut self,
        method: &str,
        path: &str,
        token: &str,
        body: &str,
    ) -> (u16, Option<usize>) {
        let mut request = Vec::with_capacity(200 + body.len());
        let (name, length) = (
            if token.is_empty() {
                "X-Unused"
            } else {
                "Authorization"
            },
            body.len(),
        );
        write!(request, "{method} {path} HTTP/1.1\r\nHost: bench\r\n{name}: Bearer {token}\r\nContent-Length: {length}\r\n\r\n{body}")
            .expect("room in memory");
        self.stream
            .write_all(&request)
            .await
            .expect("a sent request");
        let status = self
            .read_line()
            .await
            .get(9..12)
            .and_then(|code| code.parse().ok())
            .expect("a status");
        let mut length = None;
        loop {
            match self.read_line().await {
                "" => return (status, length),
                header => {
                    length =
                        length.or_else(|| header.strip_prefix("content-length: ")?.parse().ok())
                }
            }
        }
    }

    async fn read_line(&mut self) -> &str {
        self.line.clear();
        assert!(
            self.stream.read_line(&mut self.line).await.expect("a line") > 0,
            "the server hung up"
        );
        self.line.trim_end()
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().expect("a string").into()
}

/// A game that both seats of are ours.
pub struct Table {
    pub id: String,
    tokens: [String; 2],
    moves_path: String,
    pub is_through_lichess: bool,
    pub moves_made: usize,
}

impl Table {
    /// The first side must be the one to move.
    pub async fn create(connection: &mut Connection, request: &Value) -> Table {
        let game = connection.post("/v1/games", &request.to_string()).await;
        let token = |sides: [&str; 2]| {
            sides
                .iter()
                .find_map(|side| game["tokens"][side].as_str())
                .unwrap_or("")
                .to_owned()
        };
        let id = game["id"].as_str().expect("an id").to_owned();
        Table {
            moves_path: format!("/v1/games/{id}/moves"),
            id,
            tokens: [token(["x", "white"]), token(["o", "black"])],
            is_through_lichess: false,
            moves_made: 0,
        }
    }

    /// The first of two accounts challenges anyone to `terms` and takes the first side.
    pub async fn rated(connection: &mut Connection, terms: &Value, tokens: &[String; 2]) -> Table {
        let side = if terms["kind"] == "chess" {
            "white"
        } else {
            "x"
        };
        // Not a seek, of which a person can play only one at a time.
        let opponent = connection.get_as(&tokens[1], "/v1/me").await;
        let request = json!({"to": opponent["name"], "kind": terms["kind"], "side": side, "rated": true, "clock": {"initial_ms": 300_000}});
        let id = text(
            &connection
                .post_as(&tokens[0], "/v1/challenges", request)
                .await["id"],
        );
        connection
            .post_as(
                &tokens[1],
                &format!("/v1/challenges/{id}/accept"),
                json!({}),
            )
            .await;
        Table {
            moves_path: format!("/v1/games/{id}/moves"),
            id,
            tokens: tokens.clone(),
            is_through_lichess: false,
            moves_made: 0,
        }
    }

    pub async fn play<'c>(&mut self, connection: &'c mut Connection, mv: &str) -> &'c str {
        let token = &self.tokens[self.moves_made % 2];
        self.moves_made += 1;
        if self.is_through_lichess {
            let path = format!("/api/board/game/{}/move/{mv}", self.id);
            return connection.call("POST", &path, token, "").await;
        }
        connection
            .call(
                "POST",
                &self.moves_path,
                token,
                &format!("{{\"move\":\"{mv}\"}}"),
            )
            .await
    }

    /// Makes the first side's move and waits for the bot's.
    pub async fn play_and_wait(&self, connection: &mut Connection, mv: &Value) -> Value {
        let (path, body) = (
            format!("{}?wait_ms=60000", self.moves_path),
            format!("{{\"move\":{mv}}}"),
        );
        serde_json::from_str(connection.call("POST", &path, &self.tokens[0], &body).await)
            .expect("JSON")
    }
}
