//! Random commands from both seats, with repeats and restarts, against a small model of the contract.

use rand::prelude::*;

use crate::harness::*;

const GAMES_PER_KIND: usize = 3;
const COMMANDS_PER_GAME: usize = 70;
const OFFER_ROUTES: [&str; 6] = [
    "draw/offer",
    "draw/decline",
    "takeback/offer",
    "takeback/offer",
    "takeback/accept",
    "takeback/decline",
];
const ENDING_ROUTES: [&str; 3] = ["draw/accept", "abort", "resign"];

/// Seats are 0 and 1, and 0 moves first.
#[derive(Default)]
struct Model {
    moves: Vec<String>,
    offer: Option<(&'static str, usize)>,
    over: bool,
}

impl Model {
    fn play(&mut self, seat: usize, typed: &str) -> Result<(), &'static str> {
        if self.moves.len() % 2 != seat {
            return Err("not_your_turn");
        }
        self.moves.push(typed.into());
        self.offer = self.offer.filter(|&offer| offer == ("draw", seat));
        Ok(())
    }

    fn act(&mut self, seat: usize, route: &'static str) -> Result<(), &'static str> {
        let (kind, verb) = route.split_once('/').unwrap_or(("", route));
        let offered_by = self
            .offer
            .filter(|offer| offer.0 == kind)
            .map(|offer| offer.1);
        match verb {
            "abort" if self.moves.len() >= 2 => return Err("too_late_to_abort"),
            "abort" | "resign" => self.over = true,
            "offer" if self.offer.is_some() => return Err("offer_pending"),
            "offer" if kind == "takeback" && self.moves.len() <= seat => {
                return Err("nothing_to_take_back");
            }
            "offer" => {
                self.offer = Some((kind, seat));
                return Ok(());
            }
            "decline" if offered_by.is_some() => {}
            "accept" if offered_by == Some(1 - seat) && kind == "draw" => self.over = true,
            "accept" if offered_by == Some(1 - seat) => {
                let replied = self.moves.len() % 2 != seat;
                self.moves
                    .truncate(self.moves.len() - 1 - usize::from(replied));
            }
            _ => return Err("no_offer"),
        }
        self.offer = None;
        Ok(())
    }
}

fn play_randomly(server: &mut Server, kind: &str, sides: [&str; 2], rng: &mut StdRng) {
    let clock = json!({"initial_ms": 3_600_000, "increment_ms": 1000});
    let game = server.create(json!({"kind": kind, "clock": clock}));
    let mut model = Model::default();
    let mut states = vec![game.state()];
    let mut accepted: Vec<Request> = Vec::new();
    let mut stream = game.watch();
    assert_eq!(stream.event()["game"], states[0]);
    let restart_at = rng.random_range(5..25);

    for step in 0..COMMANDS_PER_GAME {
        let state = states.last().unwrap().clone();
        if step == restart_at {
            server.restart();
            assert_eq!(game.state(), state);
            stream = game.watch_after(state["version"].number());
        }
        let seat = rng.random_range(0..2);
        let (request, expected) = match rng.random_range(0..100) {
            0..50 => {
                let typed = state["legal_moves"].items().choose(rng).unwrap().text();
                (game.moving(sides[seat], typed), model.play(seat, typed))
            }
            roll => {
                let routes: &[_] = if roll < 98 {
                    &OFFER_ROUTES
                } else {
                    &ENDING_ROUTES
                };
                let route = routes.choose(rng).unwrap();
                (game.acting(sides[seat], route), model.act(seat, route))
            }
        };
        let request = request.key(&step.to_string());
        if let Err(code) = expected {
            game.refuses(request, code);
            continue;
        }
        let answer = request.send().ok();
        let offer = model
            .offer
            .map(|(kind, by)| json!({"type": kind, "by": sides[by]}));
        let view = server
            .post("/v1/positions", json!({"kind": kind, "moves": model.moves}))
            .ok();
        model.over |= !view["outcome"].is_null();
        answer.has(json!({
            "version": states.len(), "ply": model.moves.len(), "position": view["position"],
            "status": if model.over { "finished" } else { "active" },
            "offer": offer.filter(|_| !model.over),
        }));
        assert_eq!(stream.event()["game"], answer);
        states.push(answer);
        accepted.push(request);
        let repeated = rng.random_range(0..accepted.len());
        assert_eq!(accepted[repeated].send().ok(), states[repeated + 1]);
        if model.over {
            break;
        }
    }

    let last = states.last().unwrap();
    assert_eq!(game.moves().each("move"), json!(model.moves));
    assert_eq!(server.list("limit=1")[0], last.without(&["legal_moves"]));
    let replayed = Value::from_iter(game.watch_after(-1).take(states.len()));
    assert_eq!(replayed.each("game").items(), states);
}

#[test]
fn the_stored_log_the_served_game_and_the_stream_always_agree() {
    let mut server = Server::start();
    let mut rng = StdRng::seed_from_u64(1);
    for (kind, sides) in [
        ("tic_tac_toe", ["x", "o"]),
        ("ultimate", ["x", "o"]),
        ("chess", ["white", "black"]),
    ] {
        for _ in 0..GAMES_PER_KIND {
            play_randomly(&mut server, kind, sides, &mut rng);
        }
    }
}
