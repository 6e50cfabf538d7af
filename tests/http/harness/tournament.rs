use super::*;
use crate::operations::ADMIN_KEY;

/// A tournament, as its organiser sees it.
pub struct Event {
    pub organiser: Api,
    pub path: String,
}

impl Event {
    /// A round robin of tic-tac-toe, unless `changes` say otherwise.
    pub fn new(organiser: &Api, changes: Value) -> Event {
        let created = organiser
            .post("/v1/tournaments", plan(changes))
            .with_status(201);
        Event {
            organiser: organiser.clone(),
            path: format!("/v1/tournaments/{}", created["id"].text()),
        }
    }

    /// A Swiss of three rounds of chess, each paired by the organiser.
    pub fn over_the_board(organiser: &Api, changes: Value) -> Event {
        let mut body = json!({"over_the_board": true, "clock": null, "kind": "chess", "format": "swiss", "rounds": 3, "manual_rounds": true});
        (body.as_object_mut().unwrap()).extend(changes.as_object().unwrap().clone());
        Event::new(organiser, body)
    }

    pub fn enter_names(&self, names: &[&str]) {
        for name in names {
            self.send("POST", "/join", json!({"name": name})).ok();
        }
    }

    /// By the organiser, to a path below the tournament's own.
    pub fn send(&self, method: &str, rest: &str, body: Value) -> Reply {
        let request = (self.organiser).request(method, &format!("{}{rest}", self.path));
        request.json(body).send()
    }

    pub fn setting(&self, by: &Api, round: u32, board: u32, result: &str) -> Request {
        let path = format!("{}/rounds/{round}/boards/{board}", self.path);
        by.request("PUT", &path).json(json!({"result": result}))
    }

    /// Enters results from board 1 on, and gives the tournament after the last.
    pub fn score(&self, round: u32, results: &str) -> Value {
        let set = |(result, board)| {
            self.setting(&self.organiser, round, board, result)
                .send()
                .ok()
        };
        let mut answers = Vec::from_iter(results.split(' ').zip(1..).map(set));
        answers.pop().unwrap()
    }

    pub fn id(&self) -> &str {
        self.path.rsplit('/').next().unwrap()
    }

    pub fn ask(&self, by: &Api, verb: &str, body: Value) -> Reply {
        by.post(&format!("{}/{verb}", self.path), body)
    }

    pub fn direct(&self, verb: &str) -> Reply {
        self.ask(&self.organiser, verb, json!({}))
    }

    pub fn enter<const COUNT: usize>(&self, names: [&str; COUNT]) -> [Api; COUNT] {
        let accounts = names.map(|name| self.organiser.signed(ADMIN_KEY).account(name));
        accounts
            .iter()
            .for_each(|account| drop(self.ask(account, "join", json!({})).ok()));
        accounts
    }

    pub fn state(&self) -> Value {
        self.organiser.get(&self.path).ok()
    }

    pub fn reaches(&self, field: &str, value: Value) -> Value {
        eventually(field, || {
            Some(self.state()).filter(|state| state[field] == value)
        })
    }

    pub fn in_play(&self) -> Vec<String> {
        let state = self.state();
        let open = state["pairings"]
            .items()
            .iter()
            .filter(|pairing| pairing["outcome"].is_null());
        open.filter_map(|pairing| pairing["game"].as_str().map(String::from))
            .collect()
    }

    pub fn rule(&self, game: &str, body: Value) -> Reply {
        self.organiser
            .post(&format!("/v1/games/{game}/adjudicate"), body)
    }

    pub fn give_round_to_x(&self) {
        for game in self.in_play() {
            self.rule(&game, json!({"result": "win", "winner": "x"}))
                .ok();
        }
    }
}

/// The body that creates a tournament.
pub fn plan(changes: Value) -> Value {
    let mut body = json!({"name": "Club night", "format": "round_robin", "kind": "tic_tac_toe", "clock": {"per_move_ms": 600_000}});
    body.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    body
}
