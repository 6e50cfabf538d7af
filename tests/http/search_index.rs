//! The search index is loaded ahead. A damaged one changes no answer, and is built again from the games.

use crate::harness::*;
use crate::operations::ADMIN_KEY;

/// Games of tic-tac-toe. Each third begins in the centre, and the others in a corner.
fn import(server: &Server, games: std::ops::Range<usize>) -> Value {
    let line = |round: usize| {
        let game = json!({
            "kind": "tic_tac_toe",
            "moves": [{"move": (["b2", "a1", "a1"][round % 3])}],
            "outcome": {"result": "draw", "reason": "agreement"},
            "seats": {"x": {"name": format!("Ada {round}")}},
        });
        game.to_string() + "\n"
    };
    server.import(String::from_iter(games.map(line)))
}

fn assert_counts(server: &Server, corner: usize, centre: usize) {
    let games = corner + centre;
    let stats = server.get("/v1/stats?player_like=ada").ok();
    stats.has(json!({"games": games, "indexing": 0}));
    let moves = json!([{"move": "a1", "games": corner}, {"move": "b2", "games": centre}]);
    let explored = server.get("/v1/explorer?kind=tic_tac_toe").ok();
    explored.has(json!({"games": games, "moves": moves, "indexing": 0}));
    let position = escaped(".../.x./... o");
    let reached = server.get(&format!("/v1/stats?kind=tic_tac_toe&position={position}"));
    reached.ok().has(json!({"games": centre, "indexing": 0}));
}

#[test]
fn a_large_archive_is_loaded_before_anyone_searches_it() {
    let mut server = Server::start();
    import(&server, 0..10_002);
    server.restart();
    let is_loaded = || server.log().contains("the search index is loaded");
    eventually("the index", || is_loaded().then_some(()));
    assert_counts(&server, 6668, 3334);
}

/// Copies the index to the tables `NAME_blocks` and `NAME_pages`.
fn save_index(server: &Server, name: &str) {
    for part in ["blocks", "pages"] {
        server.database.execute(&format!(
            "DROP TABLE IF EXISTS {name}_{part}; CREATE TABLE {name}_{part} AS SELECT * FROM index_{part}"
        ));
    }
}

/// Waits until so many blocks have a revision that the saved index `name` lacks.
fn wait_for_new_blocks(server: &Server, name: &str, count: u64) {
    let new = format!(
        "UPDATE index_blocks SET block = block WHERE revision NOT IN (SELECT revision FROM {name}_blocks)"
    );
    eventually("the blocks to be built", || {
        (server.database.execute(&new) == count).then_some(())
    });
}

fn damage(server: &mut Server, sql: &str) {
    eprintln!("{sql}");
    server.kill();
    assert!(server.database.execute(sql) > 0);
    save_index(server, "damaged");
    server.restart();
}

#[test]
fn each_kind_of_damage_leaves_the_counts_right_and_is_repaired() {
    let mut server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let report = import(&server, 0..31);
    server.restart();
    server.index_is_stored();
    // This index becomes stale through an edit, which leaves its block's last key as it was.
    save_index(&server, "stale");
    let hidden = server.game(report["imported"][0]["id"].text());
    let hiding = hidden.request("PATCH", "").bearer(ADMIN_KEY);
    hiding.json(json!({"unlisted": true})).send().ok();
    server.restart();
    wait_for_new_blocks(&server, "stale", 1);

    let is_sqlite = server.database.url.starts_with("sqlite:");
    let flipped = match is_sqlite {
        true => "CAST(substr(postings, 1, 2) || x'55' || substr(postings, 4) AS BLOB)",
        false => "set_byte(postings, 2, 85)",
    };
    let flipped = format!("UPDATE index_pages SET postings = {flipped}");
    let stale_block =
        "DELETE FROM index_blocks; INSERT INTO index_blocks SELECT * FROM stale_blocks";
    let stale_index = format!(
        "{stale_block}; DELETE FROM index_pages; INSERT INTO index_pages SELECT * FROM stale_pages"
    );
    let mut damages = vec![
        &flipped,
        "UPDATE index_pages SET postings = substr(postings, 1, 20)",
        "DELETE FROM index_pages",
        "UPDATE index_pages SET postings = (SELECT postings FROM stale_pages ORDER BY page LIMIT 1)",
        "UPDATE index_blocks SET cards = replace(cards, 'Ada 1', 'Eve 1')",
        "UPDATE index_blocks SET cards = substr(cards, 1, 100)",
        "UPDATE index_blocks SET cards = '[]'",
        "UPDATE index_blocks SET last_key = 9223372036854775807",
        "UPDATE index_blocks SET block = 9223372036854775807",
        stale_block,
        &stale_index,
        "UPDATE index_blocks SET checksums = substr(checksums, 1, 6)",
        "UPDATE index_blocks SET log_cursor = log_cursor + 1000",
        "UPDATE index_blocks SET log_cursor = -1",
    ];
    if is_sqlite {
        damages.extend([
            "UPDATE index_pages SET postings = 7",
            "UPDATE index_blocks SET cards = CAST(x'5bff5d' AS TEXT)",
            "UPDATE index_blocks SET revision = 'none'",
        ]);
    }
    for sql in damages {
        damage(&mut server, sql);
        assert_counts(&server, 20, 10);
        wait_for_new_blocks(&server, "damaged", 1);
        assert_counts(&server, 20, 10);
    }
    assert!(server.log().contains("search index is damaged"));
}

#[test]
fn a_page_that_goes_stale_under_a_running_server_is_noticed() {
    let mut server = Server::start();
    import(&server, 0..3);
    server.restart();
    server.index_is_stored();
    save_index(&server, "stale");
    import(&server, 3..9);
    server.restart();
    server.index_is_stored();
    assert_counts(&server, 6, 3);

    save_index(&server, "current");
    let stale = "DELETE FROM index_pages; INSERT INTO index_pages SELECT * FROM stale_pages";
    server.database.execute(stale);
    assert_counts(&server, 6, 3);
    wait_for_new_blocks(&server, "current", 1);
    assert_counts(&server, 6, 3);
}

#[test]
fn only_the_block_that_holds_another_blocks_rows_is_built_again() {
    let mut server = Server::start();
    import(&server, 0..3300);
    server.kill();
    server.database.execute("DELETE FROM index_blocks");
    save_index(&server, "empty");
    server.restart();
    wait_for_new_blocks(&server, "empty", 2);
    for sql in [
        "UPDATE index_blocks SET cards = (SELECT cards FROM index_blocks WHERE block = 0) WHERE block = 1",
        "DELETE FROM index_pages WHERE page >= 256; \
         INSERT INTO index_pages SELECT page + 256, postings FROM index_pages",
    ] {
        damage(&mut server, sql);
        assert_counts(&server, 2200, 1100);
        wait_for_new_blocks(&server, "damaged", 1);
        assert_counts(&server, 2200, 1100);
        let kept = "UPDATE index_blocks SET block = block \
            WHERE block = 0 AND revision IN (SELECT revision FROM damaged_blocks)";
        assert_eq!(server.database.execute(kept), 1);
    }
}
