//! SQL answers a plain list, and the search index answers a sorted one. Both must find the same games.

use std::collections::BTreeSet;

use rand::prelude::*;

use crate::harness::*;
use crate::operations::ADMIN_KEY;

const PLAYED_GAMES: usize = 30;
const GAMES_PER_IMPORT: usize = 15;
const MIXES: usize = 200;
const KINDS: [(&str, [&str; 2]); 3] = [
    ("chess", ["white", "black"]),
    ("tic_tac_toe", ["x", "o"]),
    ("ultimate", ["x", "o"]),
];
const ACCOUNTS: [&str; 2] = ["Ada", "Bob"];
/// Guests', among them the names of accounts.
const NAMES: [&str; 6] = ["Ada", "BOB", "Adam", "Réti", "İpek", "50%_"];
const ROUNDS: [&str; 2] = ["1", "2"];

fn pick<T: Copy>(rng: &mut StdRng, choices: &[T]) -> T {
    *choices.choose(rng).unwrap()
}

/// Leaves the game waiting, in play, aborted, resigned or drawn.
fn play_a_game(admin: &Api, accounts: &[Api; 2], rng: &mut StdRng) -> String {
    let (kind, sides) = pick(rng, &KINDS);
    let first_account = rng.random_range(0..2);
    let account_of = |seat: usize| (first_account + seat) % 2;
    let mut seats = [0, 1].map(|seat| match rng.random_range(0..5) {
        0 | 1 => json!({"account": ACCOUNTS[account_of(seat)]}),
        2 | 3 => json!({"name": pick(rng, &NAMES)}),
        _ => json!({}),
    });
    let is_waiting = rng.random_bool(0.15);
    if is_waiting {
        seats[1] = json!({"open": true});
    }
    let mut game = admin.create(json!({
        "kind": kind, "seats": {sides[0]: seats[0], sides[1]: seats[1]},
        "unlisted": rng.random_bool(0.2), "tags": {"Round": pick(rng, &ROUNDS)},
    }));
    for seat in (0..2).filter(|&seat| seats[seat]["account"].is_string()) {
        game.created["tokens"][sides[seat]] = json!(accounts[account_of(seat)].token());
    }
    if is_waiting {
        return game.id().into();
    }
    let ending = pick(rng, &["abort", "resign", "resign", "draw/offer", "none"]);
    if ending != "abort" {
        for side in sides {
            let typed = game.state()["legal_moves"][0].take();
            game.mv(side, typed.text()).ok();
        }
    }
    let seat = rng.random_range(0..2);
    if ending != "none" {
        game.act(sides[seat], ending).ok();
    }
    if ending == "draw/offer" {
        game.act(sides[1 - seat], "draw/accept").ok();
    }
    game.id().into()
}

fn import_games(api: &Api, is_unlisted: bool, rng: &mut StdRng) -> String {
    let record = |number| {
        let [white, black] = [(); 2].map(|()| pick(rng, &NAMES));
        let date = pick(
            rng,
            &["2019.01.20", "2019.01.21", "2021.??.??", "????.??.??"],
        );
        let (round, result) = (
            pick(rng, &ROUNDS),
            pick(rng, &["1-0", "0-1", "1/2-1/2", "*"]),
        );
        format!(
            "[Event \"{is_unlisted} {number}\"] [White \"{white}\"] [Black \"{black}\"] \
             [Date \"{date}\"] [Round \"{round}\"]\n1. e4 e5 {result}\n\n"
        )
    };
    let file = String::from_iter((0..GAMES_PER_IMPORT).map(record));
    let request = api.request("POST", &format!("/v1/import?unlisted={is_unlisted}"));
    request.body(file).send().ok()["import"]["id"].text().into()
}

fn ids(api: &Api, query: &str) -> BTreeSet<String> {
    let games = api.list(&format!("limit=200&{query}"));
    let ids = games.items().iter().map(|game| game["id"].text().into());
    ids.collect()
}

#[test]
fn any_mix_of_filters_finds_the_same_games_with_and_without_sort() {
    let rng = &mut StdRng::seed_from_u64(1);
    let mut server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let admin = server.signed(ADMIN_KEY);
    let event = Event::new(&admin, json!({}));
    let accounts = event.enter(ACCOUNTS);
    event.direct("start").ok();
    eventually("the tournament's game", || event.in_play().pop());
    let played = Vec::from_iter((0..PLAYED_GAMES).map(|_| play_a_game(&admin, &accounts, rng)));
    let imports = [false, true].map(|is_unlisted| import_games(&accounts[0], is_unlisted, rng));

    let reviews = format!(
        "/v1/reviews?import={}&wait_ms=60000&tag=Round:1",
        imports[0]
    );
    admin.post(&reviews, json!({})).with_status(202);

    let (sides, dates) = ("white black x o", "2019-01-20 2019-01-21 2021-01-01");
    let some_ids = [played[..10].join(","), played[10..].join(",")].join(" ");
    let filters = [
        ("kind", "chess tic_tac_toe ultimate"),
        ("status", "waiting active finished"),
        ("result", "win draw none"),
        ("winner", sides),
        ("reason", "resignation agreement aborted recorded"),
        ("ids", &some_ids),
        ("tag", "Round:1 Round:2"),
        ("since", dates),
        ("until", dates),
        ("player", "ada Bob RÉTI ipek"),
        ("player_contains", "ad É ı % _"),
        ("player_side", sides),
        ("player_result", "win loss draw"),
        ("import", &imports.join(" ")),
        ("account", "ada Bob"),
        ("tournament", event.id()),
        ("reviewed", "true false"),
    ];
    let callers = [&*server, &accounts[0], &admin].map(Api::clone);
    let mut fruitful = BTreeSet::new();
    for number in 0..MIXES {
        // The first half is matched against fresh rows, and the second against the stored index.
        if number == MIXES / 2 {
            server.restart();
            server.index_is_stored();
        }
        let mut mix = BTreeSet::from([filters[number % filters.len()].0]);
        for _ in 0..rng.random_range(0..3) {
            mix.insert(pick(rng, &filters).0);
        }
        if mix.contains("player_side") || mix.contains("player_result") {
            mix.insert(pick(rng, &["player", "player_contains", "account"]));
        }
        if mix.contains("player") {
            mix.remove("player_contains");
        }
        let mut query = String::new();
        for (name, values) in filters.iter().filter(|(name, _)| mix.contains(name)) {
            let value = values.split(' ').choose(rng).unwrap();
            query += &format!("{name}={}&", escaped(value));
        }
        let caller = callers.choose(rng).unwrap();
        let by_sql = ids(caller, &query);
        assert_eq!(
            by_sql,
            ids(caller, &format!("{query}sort=played_on")),
            "{query}"
        );
        if !by_sql.is_empty() {
            fruitful.extend(mix);
        }
    }
    assert_eq!(fruitful, filters.map(|(name, _)| name).into());
}
