//! Draw offers, draw claims and takebacks.

use crate::harness::*;

fn take_back(game: &Game, asker: &str, granter: &str) -> Value {
    let asked = game.act(asker, "takeback/offer").ok();
    asked.has(json!({"offer": {"type": "takeback", "by": asker}}));
    game.act(granter, "takeback/accept").ok()
}

#[test]
fn a_draw_is_agreed_in_every_kind() {
    let server = Server::start();
    for (kind, offerer, other) in [
        ("tic_tac_toe", "o", "x"),
        ("ultimate", "x", "o"),
        ("chess", "black", "white"),
    ] {
        let game = server.create(json!({"kind": kind}));
        game.refuses(game.acting(other, "draw/accept"), "no_offer");
        game.refuses(game.acting(other, "draw/decline"), "no_offer");
        game.act(offerer, "draw/offer")
            .ok()
            .has(json!({"offer": {"type": "draw", "by": offerer}}));
        game.refuses(game.acting(offerer, "draw/accept"), "no_offer");
        game.refuses(game.acting(other, "takeback/accept"), "no_offer");
        game.refuses(game.acting(other, "draw/offer"), "offer_pending");
        game.act(offerer, "draw/decline")
            .ok()
            .has(json!({"offer": null}));
        game.act(offerer, "draw/offer").ok();
        let agreed = json!({"result": "draw", "winner": null, "reason": "agreement"});
        game.act(other, "draw/accept")
            .ok()
            .has(json!({"offer": null, "outcome": agreed}));
    }
}

#[test]
fn a_draw_offer_lapses_when_the_other_side_moves() {
    let mut server = Server::start();
    let game = server.chess();
    game.act("white", "draw/offer").ok();
    game.play("e4").has(json!({"offer": {"by": "white"}}));
    game.play("e5").has(json!({"offer": null}));
    server.restart();
    game.refuses(game.acting("black", "draw/accept"), "no_offer");
}

#[test]
fn a_takeback_offer_needs_a_move_and_lapses_when_anyone_moves() {
    let server = Server::start();
    let game = server.chess();
    game.play("e4");
    game.refuses(
        game.acting("black", "takeback/offer"),
        "nothing_to_take_back",
    );
    for typed in ["e5", "Nf3"] {
        game.act("white", "takeback/offer").ok();
        game.play(typed).has(json!({"offer": null}));
    }
}

#[test]
fn a_takeback_restores_the_history_and_each_sides_own_clock_also_after_a_restart() {
    let mut server = Server::start();
    let clock = json!({"initial_ms": 600_000, "increment_ms": 60_000});
    let game = server.create(json!({"kind": "chess", "clock": clock}));
    let earlier = game.play("e4 e5 Nf3");
    let history = game.moves();
    game.play("Nc6 Bb5");
    let restored = take_back(&game, "black", "white");
    restored.has(json!({
        "version": 7, "ply": 3, "turn": "black", "offer": null,
        "position": earlier["position"], "last_move": earlier["last_move"],
        "clock": {"remaining_ms": earlier["clock"]["remaining_ms"]},
    }));
    assert_eq!(
        restored["clock"]["deadline"].instant() - restored["updated_at"].instant(),
        600_000
    );
    server.restart();
    assert_eq!((game.state(), game.moves()), (restored, history));
    game.play("d6");
    take_back(&game, "black", "white").has(json!({"ply": 3}));
    game.get("/positions/4").refused("not_found");
    assert_eq!(server.list("")[0], game.state().without(&["legal_moves"]));
}

#[test]
fn repetitions_follow_the_corrected_line_after_a_restart() {
    let mut server = Server::start();
    let game = server.chess();
    let threefold = json!({"details": {"claimable_draw": "threefold_repetition"}});
    game.play("Nf3 Nf6 Ng1 Ng8");
    take_back(&game, "black", "white");
    server.restart();
    game.play("Ng8")
        .has(json!({"details": {"claimable_draw": null}}));
    game.play("e4");
    take_back(&game, "white", "black");
    server.restart();
    game.play("Nf3 Nf6 Ng1 Ng8").has(threefold.clone());
    server.list("")[0].has(threefold);
}

#[test]
fn a_repetition_counts_the_custom_start_and_the_claim_is_answered_with_the_ended_game() {
    let server = Server::start();
    let game =
        server.create(json!({"kind": "chess", "position": "4k3/8/8/8/8/8/8/R3K3 b - - 7 40"}));
    game.play("Kd8 Ra2 Ke8 Ra1 Kd8 Ra2 Ke8 Ra1");
    game.refuses(game.acting("white", "draw/claim"), "not_your_turn");
    let claim = game.acting("black", "draw/claim").key("claim");
    let end = claim.send().ok();
    end.has(json!({"ply": 8, "outcome": {"result": "draw", "reason": "threefold_repetition"}}));
    assert_eq!(claim.send().ok(), end);
    game.watch()
        .event()
        .has(json!({"type": "ended", "side": "black", "game": end}));
}

#[test]
fn a_claim_with_a_move_plays_it_only_if_the_claim_is_right() {
    let server = Server::start();
    let game =
        server.create(json!({"kind": "chess", "position": "7k/8/6K1/8/8/8/P7/1R6 w - - 99 120"}));
    let claim = |typed: Option<&str>| {
        game.acting("white", "draw/claim")
            .json(json!({"move": typed}))
    };
    game.refuses(claim(None), "draw_not_claimable");
    game.refuses(claim(Some("a3")), "draw_not_claimable");
    game.refuses(claim(Some("Rc2")), "piece_cannot_move_that_way");
    let end = claim(Some("Rb2")).send().ok();
    end.has(json!({"version": 1, "ply": 1, "outcome": {"reason": "fifty_moves"}}));
    game.watch()
        .event()
        .has(json!({"type": "moved", "game": end}));

    let grid = server.create(json!({"kind": "tic_tac_toe"}));
    grid.refuses(grid.acting("x", "draw/claim"), "draw_not_claimable");
}
