//! Each limit of the contract: at it, just past it and far past it.

use std::io::{BufRead, BufReader};

use crate::harness::*;

const KIB: usize = 1024;
const MIB: usize = KIB * KIB;

/// The status line that answers a request whose body never arrives in full.
fn status_before_the_end(request: Request) -> String {
    BufReader::new(request.unanswered())
        .lines()
        .next()
        .unwrap()
        .unwrap()
}

fn padded(text: &str, length: usize) -> String {
    text.to_owned() + &" ".repeat(length - text.len())
}

#[test]
fn a_json_body_may_have_256_kib() {
    let server = Server::start();
    let create = server.request("POST", "/v1/games");
    let sized = |length| create.clone().body(padded(r#"{"kind":"chess"}"#, length));
    sized(256 * KIB).send().with_status(201);
    sized(256 * KIB + 1).send().refused("too_large");
    let announced = create.clone().header("Content-Length", "10000000000");
    assert!(status_before_the_end(announced).contains("413"));
    let endless = create.header("Transfer-Encoding", "chunked");
    let chunk = format!("{:x}\r\n{}\r\n", 257 * KIB, " ".repeat(257 * KIB));
    assert!(status_before_the_end(endless.body(chunk)).contains("413"));
}

#[test]
fn an_import_may_have_64_mib() {
    let server = Server::start();
    server.import_one(padded("1. e4 *\n", 64 * MIB));
    for length in [64 * MIB + 1, 64 * MIB * MIB] {
        let import = server
            .request("POST", "/v1/import")
            .header("Content-Length", &length.to_string());
        assert!(status_before_the_end(import.body("1. d4 *\n")).contains("413"));
    }
    assert_eq!(server.list("").items().len(), 1);
}

#[test]
fn a_name_has_1_to_100_characters_and_no_control_characters() {
    let server = Server::start();
    let open = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let named = |name: &str| json!({"kind": "chess", "seats": {"white": {"name": name}}});
    for name in [
        "",
        " ",
        &"é".repeat(101),
        &"n".repeat(100_000),
        "a\nb",
        "a\0b",
        "\u{1b}[2J",
    ] {
        server
            .post("/v1/games", named(name))
            .refused_for("invalid_request", "name");
        open.refuses(open.joining(json!({"name": name})), "invalid_request");
    }
    let longest = "𝄞".repeat(100);
    let game = server.create(named(&longest));
    assert_eq!(
        server
            .list(&format!("player={}", escaped(&longest)))
            .each("id"),
        json!([game.id()])
    );
}

#[test]
fn an_idempotency_key_has_1_to_255_characters() {
    let server = Server::start();
    let game = server.chess();
    let keyed = |length| game.moving("white", "e4").key(&"k".repeat(length));
    for length in [0, 256, 20_000] {
        game.refuses(keyed(length), "invalid_request");
    }
    assert_eq!(keyed(255).send().ok(), keyed(255).send().ok());
}

#[test]
fn tags_may_have_8_kib() {
    let server = Server::start();
    // Hard to compress, so that no database index can hold it whole by luck.
    let noise = |length: usize| -> String {
        let digits = (1..).map(|n: u64| format!("{:016x}", n.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        digits.take(length.div_ceil(16)).collect::<String>()[..length].into()
    };
    let tagged = |bytes: usize| json!({"kind": "chess", "tags": {"Note": noise(bytes - 4)}});
    let game = server.create(tagged(8 * KIB));
    assert_eq!(
        server
            .list(&format!("tag=Note:{}", noise(8 * KIB - 4)))
            .each("id"),
        json!([game.id()])
    );
    for bytes in [8 * KIB + 1, 200 * KIB] {
        server.post("/v1/games", tagged(bytes)).refused("too_large");
        let report = server.import(format!("[Note \"{}\"]\n\n1. e4 *", noise(bytes)));
        report.has(json!({"rejected": [{"code": "too_large"}]}));
    }
}

#[test]
fn a_moves_annotations_may_have_1_mib_and_nest_only_so_deep() {
    let server = Server::start();
    let commented = |bytes| format!("1. e4 {{{}}} *\n\n", "c".repeat(bytes));
    let kept = server.import_one(commented(MIB));
    assert_eq!(kept.moves()[0]["comment"].text().len(), MIB);
    let nested = format!("1. e4 {}{} *\n\n", "(1. d4 ".repeat(5000), ")".repeat(5000));
    for record in [commented(MIB + 1), commented(4 * MIB), nested] {
        let report = server.import(record + "[Round \"2\"]\n\n1. d4 *");
        report.has(json!({"imported": [{"index": 2}], "rejected": [{"index": 1}]}));
    }
}

#[test]
fn a_game_or_a_list_may_have_20000_plies() {
    let server = Server::start();
    let shuffle = |plies| {
        ["Nf3", "Nf6", "Ng1", "Ng8"]
            .into_iter()
            .cycle()
            .take(plies)
            .collect::<Vec<_>>()
    };
    let record = |plies| shuffle(plies).join(" ") + " *";
    server
        .import_one(record(20_000))
        .state()
        .has(json!({"ply": 20_000}));
    for plies in [20_001, 500_000] {
        server
            .import(record(plies))
            .has(json!({"rejected": [{"code": "too_large"}]}));
    }
    for path in ["/v1/games", "/v1/positions", "/v1/analysis"] {
        let listed = |plies| server.post(path, json!({"kind": "chess", "moves": shuffle(plies)}));
        listed(20_000).refused("game_over").has(json!({"ply": 17}));
        listed(20_001).refused("too_large");
    }
}

#[test]
fn a_seat_may_make_200_offers() {
    let mut server = Server::start();
    let game = server.create(json!({"kind": "tic_tac_toe"}));
    for _ in 0..200 {
        game.act("x", "draw/offer").ok();
        game.act("o", "draw/decline").ok();
    }
    server.restart();
    game.refuses(game.acting("x", "draw/offer"), "too_many_offers");
    game.act("o", "draw/offer").ok();
}
