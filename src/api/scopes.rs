//! Describes OAuth and each operation's scope in the OpenAPI document.
//!
//! This decides nothing: `service/rights/mod.rs` does. `tests/http/scopes.rs` tries every operation against what is said here.

use serde_json::{Map, Value, json};

use crate::domain::scope::{Scope, Scopes};

/// A GET needs `read` unless it is listed. Every other operation must be listed.
const OPERATIONS: [(Scope, &str); 7] = [
    (
        Scope::Read,
        "view_position analyse_position try_move create_account preview_authorization",
    ),
    (
        Scope::Play,
        "create_game join_game play_move resign abort offer_draw accept_draw decline_draw claim_draw \
         offer_takeback accept_takeback decline_takeback ask_for_rematch give_time \
         create_challenge accept_challenge decline_challenge cancel_challenge \
         list_messages send_message remove_message mute_game unmute_game \
         join_tournament withdraw_from_tournament",
    ),
    (
        Scope::Archive,
        "import_games open_import rename_import undo_import annotate_move correct_game \
         start_review start_reviews cancel_reviews",
    ),
    (
        Scope::Organise,
        "create_tournament start_tournament start_next_round cancel_tournament delete_tournament adjudicate \
         finish_tournament update_tournament set_result correct_entrant request_bye cancel_bye",
    ),
    (
        Scope::Webhooks,
        "create_webhook list_webhooks get_webhook update_webhook delete_webhook",
    ),
    (
        Scope::Account,
        "create_token list_tokens rename_token revoke_token authorize_client \
         set_password update_account close_account",
    ),
    (Scope::Admin, "list_accounts get_admin_log delete_game"),
];

/// Wherever an operation takes a token, it takes an OAuth client's.
pub fn add_scope(method: &str, operation: &mut Value) {
    let id = operation["operationId"].as_str().unwrap_or_default();
    let listed = (OPERATIONS.iter()).find(|(_, ids)| ids.split(' ').any(|listed| listed == id));
    let scope = match listed {
        Some(&(scope, _)) => scope,
        None if method == "get" => Scope::Read,
        None => return,
    };
    if let Some(Value::Array(ways)) = operation.get_mut("security") {
        ways.push(json!({"oauth": [scope.name()]}));
    }
}

pub fn security_scheme() -> Value {
    let describe = |scope: Scope| (scope.to_string(), format!("May {}", scope.allows()).into());
    json!({
        "type": "oauth2",
        "description": "OAuth 2's authorization code flow with PKCE, which gets a user's account token without their password. \
            A client needs no registration and no secret, and chooses its own `client_id`.\n\n\
            1. Send the user to `GET /oauth` with `response_type=code`, `client_id`, `redirect_uri`, `code_challenge_method=S256`, \
            `code_challenge`, and optionally `scope`, `state` and `username`. They come back to `redirect_uri` with `state`, \
            and with `code` or `error=access_denied`.\n\
            2. Within two minutes, send `POST /api/token` a form with `grant_type=authorization_code`, `code`, `code_verifier`, \
            `redirect_uri` and `client_id`. The answer is an `AccessToken`, or a 400 with an `OAuthRefusal`. \
            A code can be tried only once. If it is sent again, the token that it gave is revoked.\n\
            3. The token lasts a year. `DELETE /api/token` revokes the token that sends it.\n\n\
            Every token has the scope `read`, and each operation names the scope that it needs. A token also needs `organise` to enter or \
            withdraw someone else, or to give time in a game that it does not play. It needs `admin` for anything that only an admin \
            may do. A call that lacks a scope gets 403 `missing_scope`.",
        "flows": {"authorizationCode": {
            "authorizationUrl": "/oauth",
            "tokenUrl": "/api/token",
            "scopes": Map::from_iter(Scopes::ALL.iter().map(describe)),
        }},
    })
}
