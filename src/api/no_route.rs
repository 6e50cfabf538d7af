//! The answer to a request that no route takes.

use actix_web::http::header::ALLOW;
use actix_web::{HttpMessage, HttpRequest, HttpResponse};

use super::error::ApiError;
use super::observe::WasHead;
use super::openapi::SPEC;
use crate::domain::game::GameId;
use crate::domain::{excerpt, listed};
use crate::wire::Code;

/// A route that is more edits away than this is no slip of the fingers.
const MOST_EDITS: usize = 4;
const LONGEST_COMPARED: usize = 200;

pub async fn refuse(request: HttpRequest) -> HttpResponse {
    let (path, allowed) = (
        excerpt(request.path()),
        SPEC.methods_of(request.path()).join(", "),
    );
    if allowed.is_empty() {
        let advice = match listed(nearest(request.path()), "or") {
            routes if routes.is_empty() => routes,
            routes => format!(" Did you mean {routes}?"),
        };
        let detail = format!("There is no route {path}.{advice} The routes are listed at /docs.");
        return HttpResponse::from_error(ApiError::new(Code::NotFound, detail));
    }
    let method = if request.extensions().contains::<WasHead>() {
        "HEAD".into()
    } else {
        excerpt(request.method().as_str())
    };
    let detail = format!("This route takes {allowed}, not {method}.");
    let mut response = HttpResponse::from_error(ApiError::new(Code::MethodNotAllowed, detail));
    if let Ok(allowed) = allowed.try_into() {
        response.headers_mut().insert(ALLOW, allowed);
    }
    response
}

/// The shortest routes that go on from `path`, or else those that are fewest edits away.
fn nearest(path: &str) -> Vec<String> {
    if path.len() > LONGEST_COMPARED {
        return Vec::new();
    }
    let id = path.split('/').find_map(GameId::parse);
    let distance = |route: String| {
        let edits = strsim::levenshtein(&route, path);
        let goes_on = route.starts_with(path) && !route[path.len()..].contains('{');
        (goes_on || edits <= MOST_EDITS).then_some(((!goes_on, edits), route))
    };
    let routes = SPEC
        .paths()
        .map(|route| id.map_or(route.into(), |id| route.replace("{id}", id.as_str())));
    let mut near = Vec::from_iter(routes.filter_map(distance));
    near.sort();
    near.dedup();
    let least = near.first().map(|&(distance, _)| distance);
    near.into_iter()
        .filter(|&(distance, _)| Some(distance) == least)
        .map(|(_, route)| route)
        .collect()
}
