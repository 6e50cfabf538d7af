//! Every operation in the OpenAPI document, and what it needs in order to succeed.

use std::sync::LazyLock;

use crate::harness::*;

pub const ADMIN_KEY: &str = "an-admin-key-0123456789";

/// It stands in for the URL in an example of a webhook, so that no server is pointed elsewhere.
static RECEIVER: LazyLock<Receiver> = LazyLock::new(|| Receiver::answering(204));

pub struct Operation {
    pub method: String,
    pub path: String,
    pub spec: Value,
}

pub fn operations(document: &Value) -> Vec<Operation> {
    let mut found = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, spec) in methods.as_object().unwrap() {
            let (method, path, spec) = (method.to_uppercase(), path.clone(), spec.clone());
            found.push(Operation { method, path, spec });
        }
    }
    found
}

/// The subject of an operation, and whose call is in order.
pub struct Staged {
    pub id: String,
    pub token: Option<String>,
}

pub fn fresh_name() -> String {
    format!("user{}", rand::random::<u32>())
}

pub fn staged(server: &Api, operation: &Operation) -> Staged {
    let path = &operation.path;
    let is_under = |starts: &[&str]| starts.iter().any(|start| path.starts_with(start));
    if is_under(&["/v1/admin/"]) || (path == "/v1/accounts" && operation.method == "GET") {
        return Staged {
            id: String::new(),
            token: Some(ADMIN_KEY.into()),
        };
    }
    if is_under(&["/v1/tournaments/"]) {
        return tournament_ready_for(server, path);
    }
    if path != "/v1/imports"
        && !is_under(&[
            "/v1/tournaments",
            "/v1/accounts/",
            "/v1/me",
            "/v1/tokens",
            "/v1/webhooks",
            "/v1/authorizations",
            "/v1/challenges",
        ])
    {
        let game = game_ready_for(server, operation);
        let token = if (operation.method == "DELETE" && !path.ends_with("/mute"))
            || path.ends_with("/adjudicate")
        {
            ADMIN_KEY
        } else {
            game.token("white")
        };
        let is_needed =
            path.contains("{id}") && !path.ends_with("/review") && !path.ends_with("/try");
        return Staged {
            id: game.id().into(),
            token: is_needed.then(|| token.into()),
        };
    }
    let name = fresh_name();
    let own = server.account(&name);
    let id = match path {
        _ if path.ends_with("/cancel") => own.challenge(json!({"kind": "ultimate", "unlisted": true, "to": server.account(&fresh_name()).get("/v1/me").ok()["name"]}))["id"].clone(),
        _ if is_under(&["/v1/challenges/"]) => server.account(&fresh_name()).challenge(json!({"kind": "chess", "to": name}))["id"].clone(),
        _ if is_under(&["/v1/tokens/"]) => own.post("/v1/tokens", json!({})).with_status(201)["id"].clone(),
        _ if is_under(&["/v1/webhooks/"]) => own.post("/v1/webhooks", json!({"url": RECEIVER.url})).with_status(201)["id"].clone(),
        _ => name.into(),
    };
    Staged {
        id: id.text().into(),
        token: Some(own.token().into()),
    }
}

fn tournament_ready_for(server: &Api, path: &str) -> Staged {
    let is_for_arbiter = ["/byes", "/entrants", "{board}", "/finish"];
    if is_for_arbiter.iter().any(|end| path.ends_with(end)) {
        let event = Event::over_the_board(&server.account(&fresh_name()), json!({}));
        event.enter_names(&["Grace Hoper", "Bo", "Cy", "Di"]);
        event.direct("start").ok();
        return Staged {
            id: event.id().into(),
            token: Some(event.organiser.token().into()),
        };
    }
    let event = Event::new(
        &server.account(&fresh_name()),
        json!({"cycles": 2, "manual_rounds": true}),
    );
    event.enter([&fresh_name(), &fresh_name()]);
    if path.ends_with("/withdraw") {
        event.ask(&event.organiser, "join", json!({"bot": 3})).ok();
    }
    if path.ends_with("/next-round") {
        event.direct("start").ok();
        event.give_round_to_x();
    }
    Staged {
        id: event.id().into(),
        token: Some(event.organiser.token().into()),
    }
}

/// A game in which white's call to `path` is in order.
fn game_ready_for(server: &Api, operation: &Operation) -> Game {
    let path = &operation.path;
    if operation.method == "PATCH" || path.contains("{ply}/") || path.contains("/import") {
        let report = server.import(format!("[Round \"{}\"] 1. e4 *", rand::random::<u32>()));
        let of = if path.contains("/imports/") {
            &report["import"]
        } else {
            &report["imported"][0]
        };
        return Game::new(
            server,
            json!({"id": of["id"], "tokens": {"white": report["import"]["token"]}}),
        );
    }
    let mut body =
        json!({"kind": "chess", "clock": {"per_move_ms": 600_000}, "tags": {"Event": "Test"}});
    match path.rsplit_once("{id}").map_or("", |(_, rest)| rest) {
        "/join" => body["seats"] = json!({"black": {"open": true}}),
        "/draw/claim" => {
            body["position"] = json!("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 100 80")
        }
        _ => {}
    }
    let game = server.create(body);
    if path.contains("/takeback/") {
        game.play("e4 e5");
    }
    if let Some(offer) = path
        .strip_suffix("/accept")
        .or(path.strip_suffix("/decline"))
    {
        game.act(
            "black",
            &format!("{}/offer", offer.rsplit('/').next().unwrap()),
        )
        .ok();
    }
    if path.ends_with("/review") || path.ends_with("/events") {
        game.play("f3 e5 g4 Qh4");
        game.request("POST", "/review").send().with_status(202);
    }
    if path.contains("/messages") {
        crate::messages::say(&game, "white", "Hello");
    }
    if path.ends_with("/try") {
        game.play("f3 e5 g4 Qh4");
    }
    if path.ends_with("/rematch") {
        game.act("black", "resign").ok();
        game.act("black", "rematch").ok();
    }
    game
}

pub fn calling(server: &Api, operation: &Operation, id: &str) -> Request {
    let path = operation
        .path
        .replace("{id}", id)
        .replace("{name}", id)
        .replace("{round}/boards/{board}", "1/boards/1")
        .replace("{kind}", "chess")
        .replace("{ply}/", "1/")
        .replace("{ply}", "0")
        .replace("{number}", "1")
        .replace("{code}", "no_offer")
        .replace("/insights", "/insights?player=Ada");
    let path = match operation.spec["operationId"].text() {
        "cancel_bye" => format!("{path}?number=3"),
        _ => path,
    };
    let parameters = operation.spec["parameters"].items().iter();
    let required = parameters.filter(|it| it["in"] == "query" && it["required"] == true);
    required.fold(server.request(&operation.method, &path), |request, it| {
        let example = it["example"]
            .as_str()
            .map_or_else(|| it["example"].to_string(), String::from);
        request.query(&format!("{}={example}", it["name"].text()))
    })
}

pub fn resolved<'a>(document: &'a Value, node: &'a Value) -> &'a Value {
    match node["$ref"].as_str() {
        Some(target) => document.pointer(&target[1..]).expect(target),
        None => node,
    }
}

/// The schema of a value that may also be null, for when it is not.
pub fn unless_null<'a>(document: &'a Value, node: &'a Value) -> &'a Value {
    let mut choices = node["oneOf"].as_array().into_iter().flatten();
    let present = choices.find(|choice| choice["type"] != "null");
    resolved(document, present.unwrap_or(node))
}

/// The examples of a request body, wherever they are given.
fn examples(document: &Value, media: &Value) -> Vec<Value> {
    let schema = unless_null(document, &media["schema"]);
    let named = media["examples"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(_, example)| &example["value"]);
    let listed = schema["examples"].as_array().into_iter().flatten();
    let all = named
        .chain(listed)
        .chain(media.get("example"))
        .chain(schema.get("example"));
    all.cloned().collect()
}

impl Operation {
    /// Its examples, or else no body.
    pub fn bodies(&self, document: &Value) -> Vec<String> {
        let Some(content) = self.spec["requestBody"]["content"].as_object() else {
            return vec![String::new()];
        };
        let text = |mut body: Value| {
            if let Some(url) = body.get_mut("url") {
                *url = json!(RECEIVER.url);
            }
            body.as_str().map_or_else(|| body.to_string(), String::from)
        };
        let bodies = Vec::from_iter(
            content
                .values()
                .flat_map(|media| examples(document, media))
                .map(text),
        );
        assert!(!bodies.is_empty(), "{} has no example", self.path);
        bodies
    }

    /// Whether its answer never ends.
    pub fn is_endless(&self) -> bool {
        ["/v1/events", "/v1/me/events", "/v1/tournaments/{id}/events"].contains(&self.path.as_str())
    }
}
