//! Who may make each call: on a server that has both keys, and on one that is for members only.

use crate::harness::*;
use crate::operations::*;

const API_KEY: &str = "an-api-key-0123456789";

/// The answers to no token, a seat's in another game, another account's, a revoked one, the API key, the admin key,
/// an admin's token and a suspended account's. The last is the answer to a stranger on a members-only server.
const ROWS: &[(&str, &str)] = &[
    (
        "ok ok ok ok ok ok ok ok ok",
        "explain_problem check_health check_readiness preview_authorization",
    ),
    (
        "ok ok ok ok ok ok ok ok 401",
        "get_game get_moves get_position get_board_text get_board_svg get_board_png get_pgn get_variations \
         get_rematch view_position get_display_names list_kinds get_tournament get_report_file get_book",
    ),
    (
        "ok ok ok ok ok ok ok 403 401",
        "follow_game get_game_gif get_review get_related get_challenge get_account get_metrics follow_tournament",
    ),
    ("ok ok ok 401 ok ok ok 403 401", "join_game"),
    (
        "401 401 ok 401 ok ok ok 403 401",
        "create_game list_games export_games import_games open_import explore get_stats list_names analyse_position start_review \
         start_reviews count_reviews cancel_reviews list_mistakes get_insights \
         try_move list_challenges follow_server list_leaders get_rating_history list_tournaments",
    ),
    (
        "401 401 403 401 403 403 403 403 401",
        "play_move resign abort offer_draw accept_draw decline_draw claim_draw offer_takeback accept_takeback \
         decline_takeback ask_for_rematch",
    ),
    (
        "401 401 403 401 403 ok ok 403 401",
        "annotate_move correct_game get_import rename_import undo_import set_password close_account join_tournament \
         withdraw_from_tournament start_tournament start_next_round cancel_tournament adjudicate give_time \
         list_accounts update_account get_admin_log delete_tournament \
         finish_tournament update_tournament set_result correct_entrant request_bye cancel_bye",
    ),
    ("401 401 403 401 401 ok ok 403 401", "delete_game"),
    (
        "401 401 403 401 403 ok ok 403 401",
        "list_messages remove_message",
    ),
    (
        "401 401 403 401 403 403 403 403 401",
        "send_message mute_game unmute_game",
    ),
    ("401 401 403 401 ok ok ok 403 401", "create_account"),
    (
        "401 401 ok 401 403 403 ok 403 401",
        "get_me list_tokens authorize_client follow_me poll_news create_challenge create_webhook list_webhooks",
    ),
    (
        "401 401 ok 401 403 ok ok 403 401",
        "create_tournament list_imports",
    ),
    (
        "401 401 404 401 403 ok ok 403 401",
        "get_webhook delete_webhook",
    ),
    ("401 401 ok 401 403 400 ok 403 401", "create_token"),
    (
        "401 401 404 401 403 403 404 403 401",
        "rename_token revoke_token update_webhook",
    ),
    (
        "401 401 403 401 403 403 403 403 401",
        "accept_challenge decline_challenge cancel_challenge",
    ),
];

#[test]
fn every_route_answers_each_sort_of_caller_as_its_row_says() {
    let server = Server::start_with(&[
        ("PLYBOARD_API_KEY", API_KEY),
        ("PLYBOARD_ADMIN_KEY", ADMIN_KEY),
    ]);
    let club = Server::start_with(&[("PLYBOARD_MEMBERS_ONLY", "true")]);
    let (keyed, boss) = (server.signed(API_KEY), server.signed(ADMIN_KEY));
    let (seat, other) = (keyed.chess(), keyed.account("other"));
    let revoked = other.post("/v1/tokens", json!({})).with_status(201);
    other
        .request("DELETE", &format!("/v1/tokens/{}", revoked["id"].text()))
        .send()
        .with_status(204);
    let (admin, suspended) = (boss.admin("teacher"), keyed.account("rascal"));
    boss.changing("rascal", json!({"suspended": true}))
        .send()
        .ok();
    let tokens = [
        seat.token("white"),
        other.token(),
        revoked["token"].text(),
        API_KEY,
        ADMIN_KEY,
        admin.token(),
        suspended.token(),
    ];
    let callers = Vec::from_iter(
        [Api::clone(&server)]
            .into_iter()
            .chain(tokens.map(|token| server.signed(token)))
            .chain([Api::clone(&club)]),
    );

    let document = server.get("/openapi.json").ok();
    for operation in operations(&document) {
        let name = operation.spec["operationId"].text();
        let row = ROWS
            .iter()
            .find(|(_, names)| names.split_whitespace().any(|listed| listed == name));
        let (expected, _) = row.unwrap_or_else(|| panic!("{name} has no row"));
        let mut id = None;
        let answer = |caller: &Api| {
            let subject = id.take().unwrap_or_else(|| staged(&keyed, &operation).id);
            let body = operation.bodies(&document)[0].replace("Ada", &fresh_name());
            // Two callers' seeks are paired, and a rated game in play would close the engine to them.
            let body = body.replace(r#""rated":true"#, r#""rated":false"#);
            let status = calling(caller, &operation, &subject).body(body).status();
            let is_ok = (200..300).contains(&status);
            // A refusal or a read changes nothing, so the next caller can have the same subject.
            if !is_ok || operation.method == "GET" {
                id = Some(subject);
            }
            if is_ok {
                "ok".into()
            } else {
                status.to_string()
            }
        };
        assert_eq!(
            &Vec::from_iter(callers.iter().map(answer)).join(" "),
            expected,
            "{name}"
        );
    }
}
