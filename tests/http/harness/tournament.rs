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
