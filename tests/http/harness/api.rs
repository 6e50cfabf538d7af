use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{self, Response};
use ureq::{Agent, Body};

use super::stream::Stream;
use super::{Game, Json, PATIENCE, Reply};

/// A client of one server. Copies share its address and connections.
#[derive(Clone)]
pub struct Api {
    url: Arc<Mutex<String>>,
    agent: Agent,
    bearer: Option<String>,
}

#[derive(Clone)]
#[must_use]
pub struct Request {
    api: Api,
    method: String,
    path: String,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Api {
    pub fn new(url: String) -> Api {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(None)
            // Well inside the server's keep-alive, so that no request meets a closing connection.
            .max_idle_age(Duration::from_secs(1))
            .timeout_global(Some(2 * PATIENCE));
        Api {
            url: Arc::new(Mutex::new(url)),
            agent: config.build().new_agent(),
            bearer: None,
        }
    }

    pub(super) fn move_to(&self, url: String) {
        *self.url.lock().unwrap() = url;
    }

    /// The same client, whose requests carry `token` unless they are given another.
    pub fn signed(&self, token: &str) -> Api {
        Api {
            bearer: Some(token.into()),
            ..self.clone()
        }
    }

    pub fn token(&self) -> &str {
        self.bearer.as_ref().unwrap()
    }

    /// A client of a new account that has no password.
    #[track_caller]
    pub fn account(&self, name: &str) -> Api {
        self.signed(
            self.post("/v1/accounts", json!({"name": name}))
                .with_status(201)["token"]
                .text(),
        )
    }

    /// A client of the same account, with a new token that has only these scopes.
    #[track_caller]
    pub fn scoped(&self, scopes: &[&str]) -> Api {
        let made = self.post("/v1/tokens", json!({"scopes": scopes}));
        self.signed(made.with_status(201)["token"].text())
    }

    #[track_caller]
    pub fn challenge(&self, body: Value) -> Value {
        self.post("/v1/challenges", body).with_status(201)
    }

    /// `verb` is `accept`, `decline` or `cancel`.
    pub fn settling(&self, challenge: &Value, verb: &str) -> Request {
        self.request(
            "POST",
            &format!("/v1/challenges/{}/{verb}", challenge["id"].text()),
        )
    }

    /// A rated game of tic-tac-toe in which this account is x. Its tokens are the accounts' own.
    #[track_caller]
    pub fn rated_against(&self, other: &Api) -> Game {
        let terms = json!({"kind": "tic_tac_toe", "rated": true, "clock": {"per_move_ms": 600_000}, "side": "x", "to": other.get("/v1/me").ok()["name"]});
        let game = other.settling(&self.challenge(terms), "accept").send().ok();
        Game::new(
            self,
            json!({"id": game["id"], "tokens": {"x": self.token(), "o": other.token()}}),
        )
    }

    #[track_caller]
    pub fn follow(&self, path: &str) -> Stream {
        self.request("GET", path).stream()
    }

    /// As in `http://127.0.0.1:40123`.
    pub fn url(&self) -> String {
        self.url.lock().unwrap().clone()
    }

    pub fn request(&self, method: &str, path: &str) -> Request {
        Request {
            api: self.clone(),
            method: method.into(),
            path: path.into(),
            headers: Vec::from_iter(
                self.bearer
                    .as_ref()
                    .map(|token| ("Authorization".into(), format!("Bearer {token}"))),
            ),
            body: Vec::new(),
        }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.request("GET", path).send()
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.request("POST", path).json(body).send()
    }

    /// Changes the account of this name.
    pub fn changing(&self, name: &str, body: Value) -> Request {
        self.request("PATCH", &format!("/v1/accounts/{name}"))
            .json(body)
    }

    /// A client of a new admin. This client must be one already.
    #[track_caller]
    pub fn admin(&self, name: &str) -> Api {
        let account = self.account(name);
        self.changing(name, json!({"admin": true})).send().ok();
        account
    }

    #[track_caller]
    pub fn create(&self, body: Value) -> Game {
        Game::new(self, self.post("/v1/games", body).with_status(201))
    }

    #[track_caller]
    pub fn chess(&self) -> Game {
        self.create(json!({"kind": "chess"}))
    }

    #[track_caller]
    pub fn import(&self, file: impl AsRef<[u8]>) -> Value {
        self.request("POST", "/v1/import").body(file).send().ok()
    }

    /// The game in a file that holds just one.
    #[track_caller]
    pub fn import_one(&self, file: impl AsRef<[u8]>) -> Game {
        let report = self.import(file);
        report.has(json!({"imported": [{"index": 1}], "rejected": []}));
        self.game(report["imported"][0]["id"].text())
    }

    /// A stored game, without tokens.
    pub fn game(&self, id: &str) -> Game {
        Game::new(self, json!({"id": id}))
    }

    /// The first page of the list.
    #[track_caller]
    pub fn list(&self, query: &str) -> Value {
        self.get(&format!("/v1/games?{query}")).ok()["games"].take()
    }
}

impl Request {
    pub fn header(mut self, name: &str, value: &str) -> Request {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn bearer(mut self, token: &str) -> Request {
        self.headers.retain(|(name, _)| name != "Authorization");
        self.header("Authorization", &format!("Bearer {token}"))
    }

    /// Sets the idempotency key.
    pub fn key(self, key: &str) -> Request {
        self.header("Idempotency-Key", key)
    }

    pub fn query(mut self, query: &str) -> Request {
        self.path
            .push(if self.path.contains('?') { '&' } else { '?' });
        self.path.push_str(query);
        self
    }

    pub fn body(mut self, body: impl AsRef<[u8]>) -> Request {
        self.body = body.as_ref().into();
        self
    }

    pub fn json(self, body: Value) -> Request {
        self.body(body.to_string())
    }

    pub fn send(&self) -> Reply {
        let reply = self.try_send();
        reply.unwrap_or_else(|error| panic!("{} {}: {error}", self.method, self.path))
    }

    /// For a request that may meet a dead server.
    pub fn try_send(&self) -> Result<Reply, ureq::Error> {
        let (head, body) = self.respond()?.into_parts();
        let sent = String::from_utf8_lossy(&self.body[..self.body.len().min(300)]);
        let body = body.into_with_config().limit(u64::MAX).read_to_vec()?;
        let content_type = head.headers.get("Content-Type");
        let is_picture = content_type.is_some_and(|it| it == "image/png" || it == "image/gif");
        Ok(Reply {
            asked: format!("{} {:.300} {sent}", self.method, self.path),
            status: head.status.as_u16(),
            headers: head.headers,
            body: match is_picture {
                true => format!("a picture of {} bytes", body.len()),
                false => String::from_utf8(body).unwrap(),
            },
        })
    }

    /// The body of a 200 of this type.
    #[track_caller]
    pub fn bytes(&self, content_type: &str) -> Vec<u8> {
        let mut response = self.respond().unwrap();
        assert_eq!(response.status(), 200, "{}", self.path);
        assert_eq!(response.headers()["Content-Type"], content_type);
        response.body_mut().read_to_vec().unwrap()
    }

    /// Without reading the body, which may never end.
    pub fn status(&self) -> u16 {
        self.respond().unwrap().status().as_u16()
    }

    pub fn in_background(self) -> JoinHandle<Reply> {
        std::thread::spawn(move || self.send())
    }

    #[track_caller]
    pub fn stream(&self) -> Stream {
        Stream::new(self.respond().unwrap())
    }

    /// The lines of NDJSON as they come, without the empty ones.
    #[track_caller]
    pub fn lines(&self) -> impl Iterator<Item = Value> + use<> {
        let response = self.respond().unwrap();
        assert_eq!(response.status(), 200);
        let lines = BufReader::new(response.into_body().into_reader())
            .lines()
            .map(Result::unwrap);
        lines
            .filter(|line| !line.is_empty())
            .map(|line| serde_json::from_str(&line).unwrap())
    }

    /// Sends the request on a connection of its own and reads nothing. A `Content-Length` among
    /// the headers is sent as it is, true or not.
    pub fn unanswered(&self) -> TcpStream {
        let url = self.api.url();
        let address = url.trim_start_matches("http://");
        let mut head = format!(
            "{} {} HTTP/1.1\r\nHost: {address}\r\n",
            self.method, self.path
        );
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        if !head.contains("Content-Length") && !head.contains("Transfer-Encoding") {
            head += &format!("Content-Length: {}\r\n", self.body.len());
        }
        let mut connection = TcpStream::connect(address).unwrap();
        connection.set_read_timeout(Some(PATIENCE)).unwrap();
        let whole = [head.as_bytes(), b"\r\n", &self.body].concat();
        connection.write_all(&whole).unwrap();
        connection
    }

    fn respond(&self) -> Result<Response<Body>, ureq::Error> {
        let mut request = http::Request::builder()
            .method(self.method.as_str())
            .uri(self.api.url() + &self.path);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if ["POST", "PUT", "PATCH"].contains(&self.method.as_str()) || !self.body.is_empty() {
            self.api.agent.run(request.body(&self.body[..])?)
        } else {
            self.api.agent.run(request.body(())?)
        }
    }
}
