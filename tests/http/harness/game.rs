use serde_json::{Value, json};

use super::stream::Stream;
use super::{Api, Json, Reply, Request, eventually};

/// A stored game, with the tokens that its creator got.
#[derive(Clone)]
pub struct Game {
    api: Api,
    /// The answer that created it.
    pub created: Value,
}

impl Game {
    pub fn new(api: &Api, created: Value) -> Game {
        Game {
            api: api.clone(),
            created,
        }
    }

    /// The same game through another server.
    pub fn via(&self, api: &Api) -> Game {
        Game::new(api, self.created.clone())
    }

    pub fn id(&self) -> &str {
        self.created["id"].text()
    }

    #[track_caller]
    pub fn token(&self, side: &str) -> &str {
        self.created["tokens"][side].text()
    }

    /// `rest` follows the game's own path, as in `/moves` or `?turn=x`.
    pub fn request(&self, method: &str, rest: &str) -> Request {
        let path = format!("/v1/games/{}{rest}", self.id());
        self.api.request(method, &path)
    }

    pub fn get(&self, rest: &str) -> Reply {
        self.request("GET", rest).send()
    }

    #[track_caller]
    pub fn state(&self) -> Value {
        self.get("").ok()
    }

    #[track_caller]
    pub fn moves(&self) -> Value {
        self.get("/moves").ok()["moves"].take()
    }

    pub fn joining(&self, body: Value) -> Request {
        self.request("POST", "/join").json(body)
    }

    /// A call with `side`'s token to a route such as `draw/offer`.
    pub fn acting(&self, side: &str, route: &str) -> Request {
        self.request("POST", &format!("/{route}"))
            .bearer(self.token(side))
    }

    pub fn act(&self, side: &str, route: &str) -> Reply {
        self.acting(side, route).send()
    }

    pub fn moving(&self, side: &str, typed: &str) -> Request {
        self.acting(side, "moves").json(json!({"move": typed}))
    }

    pub fn mv(&self, side: &str, typed: &str) -> Reply {
        self.moving(side, typed).send()
    }

    /// Plays space-separated moves, each by the side to move. Gives the last answer.
    #[track_caller]
    pub fn play(&self, moves: &str) -> Value {
        let mut state = self.state();
        for typed in moves.split_whitespace() {
            state = self.mv(state["turn"].text(), typed).ok();
        }
        state
    }

    /// `side` gives up a new game of tic-tac-toe, after the move of each side that makes it count.
    pub fn is_lost_by(&self, side: &str) {
        self.play("a1 b2");
        self.act(side, "resign").ok();
    }

    /// Asserts that `request` is refused with `code` and leaves this game as it was.
    #[track_caller]
    pub fn refuses(&self, request: Request, code: &str) -> Value {
        let before = self.state();
        let problem = request.send().refused(code);
        if problem["status"] == 409 {
            assert_eq!(problem["version"], before["version"], "{problem}");
        }
        assert_eq!(self.state(), before);
        problem
    }

    /// The stream that begins with the latest event.
    #[track_caller]
    pub fn watch(&self) -> Stream {
        self.request("GET", "/events").stream()
    }

    #[track_caller]
    pub fn watch_after(&self, version: i64) -> Stream {
        let rest = format!("/events?after_version={version}");
        self.request("GET", &rest).stream()
    }

    /// Waits for the game to end.
    #[track_caller]
    pub fn finished(&self) -> Value {
        eventually("the game to end", || {
            Some(self.state()).filter(|state| state["status"] == "finished")
        })
    }

    /// Waits for the game to reach `version` or a later one.
    #[track_caller]
    pub fn reaches(&self, version: i64) -> Value {
        eventually("a later version", || {
            Some(self.state()).filter(|state| state["version"].number() >= version)
        })
    }
}
