//! Plyboard's own API, a file for each resource.

mod accounts;
mod actions;
mod admin;
mod analysis;
mod arbiter;
mod archive;
mod authorizations;
mod clock;
mod edits;
mod entrants;
mod events;
mod export;
mod filter;
mod games;
mod history;
mod import;
mod imports;
mod insights;
mod lobby;
mod messages;
mod news;
mod options;
mod paging;
mod pictures;
mod position;
mod ratings;
mod reviews;
mod search;
mod tokens;
mod tournaments;
mod tries;
mod visible;
mod wait;
mod webhooks;

use actix_web::web;
use serde::Deserialize;
use utoipa::IntoParams;

pub use news::webhook_event;

use super::Result;
use super::routes::Routes;
use crate::domain::game::GameId;
use crate::service::ServiceError;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct InGame {
    /// The game's id
    id: String,
}

type GamePath = web::Path<InGame>;

impl InGame {
    /// A malformed id is one more that no game has.
    fn id(&self) -> Result<GameId> {
        Ok(GameId::parse(&self.id).ok_or(ServiceError::NoSuchGame)?)
    }
}

/// Routes are tried in order, so the busiest come first.
pub fn routes(routes: &mut Routes) {
    routes
        .service(actions::play_move)
        .service(games::create_game)
        .service(games::get_game)
        .service(games::join_game)
        .service(events::follow_game)
        .service(actions::resign)
        .service(actions::abort)
        .service(actions::offer_draw)
        .service(actions::accept_draw)
        .service(actions::decline_draw)
        .service(actions::claim_draw)
        .service(actions::offer_takeback)
        .service(actions::accept_takeback)
        .service(actions::decline_takeback)
        .service(clock::give_time)
        .service(messages::send_message)
        .service(messages::list_messages)
        .service(messages::remove_message)
        .service(messages::mute_game)
        .service(messages::unmute_game)
        .service(lobby::ask_for_rematch)
        .service(lobby::get_rematch)
        .service(lobby::create_challenge)
        .service(lobby::list_challenges)
        .service(lobby::get_challenge)
        .service(lobby::accept_challenge)
        .service(lobby::decline_challenge)
        .service(lobby::cancel_challenge)
        .service(news::follow_me)
        .service(news::poll_news)
        .service(news::follow_server)
        .service(history::get_moves)
        .service(history::get_position)
        .service(pictures::get_board_text)
        .service(pictures::get_board_svg)
        .service(pictures::get_board_png)
        .service(pictures::get_game_gif)
        .service(history::get_pgn)
        .service(archive::list_games)
        .service(export::export_games)
        .service(import::import_games)
        .service(search::explore)
        .service(search::get_stats)
        .service(search::list_names)
        .service(edits::get_variations)
        .service(edits::annotate_move)
        .service(edits::correct_game)
        .service(archive::get_related)
        .service(imports::open_import)
        .service(imports::list_imports)
        .service(imports::get_import)
        .service(imports::rename_import)
        .service(imports::undo_import)
        .service(archive::delete_game)
        .service(analysis::view_position)
        .service(analysis::analyse_position)
        .service(tries::try_move)
        .service(reviews::start_review)
        .service(reviews::get_review)
        .service(reviews::start_reviews)
        .service(reviews::count_reviews)
        .service(reviews::cancel_reviews)
        .service(insights::list_mistakes)
        .service(insights::get_insights)
        .service(accounts::create_account)
        .service(accounts::get_account)
        .service(accounts::get_me)
        .service(accounts::set_password)
        .service(accounts::close_account)
        .service(accounts::get_display_names)
        .service(admin::list_accounts)
        .service(admin::update_account)
        .service(admin::get_admin_log)
        .service(tokens::create_token)
        .service(tokens::list_tokens)
        .service(tokens::rename_token)
        .service(tokens::revoke_token)
        .service(authorizations::preview_authorization)
        .service(authorizations::authorize_client)
        .service(webhooks::create_webhook)
        .service(webhooks::list_webhooks)
        .service(webhooks::get_webhook)
        .service(webhooks::update_webhook)
        .service(webhooks::delete_webhook)
        .service(tournaments::create_tournament)
        .service(tournaments::list_tournaments)
        .service(tournaments::get_tournament)
        .service(entrants::join_tournament)
        .service(entrants::withdraw_from_tournament)
        .service(tournaments::start_tournament)
        .service(tournaments::start_next_round)
        .service(tournaments::cancel_tournament)
        .service(tournaments::delete_tournament)
        .service(tournaments::get_book)
        .service(tournaments::get_report_file)
        .service(tournaments::finish_tournament)
        .service(arbiter::update_tournament)
        .service(arbiter::set_result)
        .service(arbiter::correct_entrant)
        .service(arbiter::request_bye)
        .service(arbiter::cancel_bye)
        .service(arbiter::adjudicate)
        .service(news::follow_tournament)
        .service(ratings::list_leaders)
        .service(ratings::get_rating_history);
}
