//! The OpenAPI document, generated from the handlers, and Swagger UI to read it with.

use std::sync::LazyLock;

use actix_web::dev::{ResourceDef, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::middleware::{ErrorHandlerResponse, ErrorHandlers};
use actix_web::{App, HttpResponse, get, web};
use serde_json::{Map, Value, json};
use utoipa::{IntoResponses, OpenApi};
use utoipa_actix_web::AppExt;
use utoipa_swagger_ui::{Config, SwaggerUi, oauth};

use super::error::{ApiError, PROBLEM_JSON};
use super::routes::Routes;
use super::scopes;
use crate::wire::{AccessToken, Code, Event, ExportedGame, News, OAuthRefusal, Problem, lists};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Plyboard",
        description = "A referee and archive for tic-tac-toe, Ultimate tic-tac-toe and chess.\n\n\
            A JSON body is read as JSON whatever its `Content-Type`; an unknown field or parameter is refused by name, \
            and null means absent. Durations are milliseconds and instants are RFC 3339 UTC. A 4xx changes nothing, and a \
            2xx is stored before it is answered. Every answer has `Server-Time` and `X-Request-Id` headers. Expect new \
            fields, codes, kinds and reasons.\n\n\
            Every operation that answers in JSON also takes the parameter `format=text`, and then answers and refuses in plain text \
            for a person to read. The operations here do not list it, so that a generated client has only JSON in its types.\n\n\
            Every error is a problem document, also the router's `not_found` and `method_not_allowed`.",
        license(name = "MIT", identifier = "MIT"),
    ),
    tags(
        (name = "Playing", description = "Create, join and play games, and follow them live"),
        (name = "Offers", description = "Draws and takebacks"),
        (name = "Messages", description = "What the two players of a game write to each other"),
        (name = "Accounts", description = "Optional accounts, their tokens and ratings"),
        (name = "Administration", description = "Listing and changing accounts, and the admin log"),
        (name = "Lobby", description = "Challenges, rematches, and streams across games"),
        (name = "Webhooks", description = "Have an account's events posted to a URL"),
        (name = "Tournaments", description = "Round robins, Swiss tournaments and matches"),
        (name = "Reviewing", description = "One game's moves and positions"),
        (name = "Archive", description = "Find, count, export, import, correct and delete games"),
        (name = "Analysis", description = "Positions without a game, best moves and reviews"),
        (name = "Server", description = "Kinds, problem codes and health"),
    ),
    components(schemas(Problem, Event, News, ExportedGame, AccessToken, OAuthRefusal)),
)]
struct Outline;

/// A route that answers with one of these takes no HEAD.
const STREAMS: [&str; 2] = ["text/event-stream", "application/x-ndjson"];

/// Worked out when first asked for, since that leaves 10 MB behind which most servers never need.
pub static SPEC: LazyLock<Spec> = LazyLock::new(Spec::new);

pub struct Spec {
    json: web::Bytes,
    /// Each path with a method that it takes.
    operations: Vec<(ResourceDef, String)>,
}

impl Spec {
    fn new() -> Spec {
        let (_, generated) = App::new()
            .into_utoipa_app()
            .openapi(Outline::openapi())
            .configure(|config| super::routes(&mut Routes::Documented(config)))
            .split_for_parts();
        let mut spec = serde_json::to_value(generated).unwrap_or_default();
        let pages = [
            "/",
            "/oauth",
            "/static/{path:.*}",
            "/favicon.ico",
            "/docs",
            "/openapi.json",
        ];
        let mut operations: Vec<_> = pages
            .iter()
            .flat_map(|&path| ["GET", "HEAD"].map(|method| (ResourceDef::new(path), method.into())))
            .collect();
        for (path, item) in entries(&mut spec["paths"]) {
            for (method, operation) in entries(item) {
                add_what_routes_share(path, method, operation);
                scopes::add_scope(method, operation);
                operations.push((ResourceDef::new(path.as_str()), method.to_uppercase()));
                let content = &(&*operation)["responses"]["200"]["content"];
                if method == "get" && STREAMS.iter().all(|streamed| content[streamed].is_null()) {
                    operations.push((ResourceDef::new(path.as_str()), "HEAD".into()));
                }
            }
        }
        // Of all the routes that share the filters, only the explorer cannot do without the first.
        let kind = &mut spec["paths"]["/v1/explorer"]["get"]["parameters"][0];
        (kind["required"], kind["example"]) = (true.into(), "chess".into());
        spec["components"]["securitySchemes"]["bearer"] = json!({
            "type": "http",
            "scheme": "bearer",
            "description": "A seat's token to act in a game. The API key, where the server has one, to create, import, \
                list, export, analyse and start a review. An account's token wherever the API key is asked for, and for its own seats. \
                An import's token to add to it, correct its games and undo it. \
                The admin key, or an admin's token, to delete and to change accounts, and wherever the API key is asked for. \
                A members-only server needs an account's token or a key for every call but signing up or in, the problem codes and the health checks. \
                Beside a seat's or an import's token, send that in the header `Member-Token`.",
        });
        spec["components"]["securitySchemes"]["oauth"] = scopes::security_scheme();
        let schemas = &mut spec["components"]["schemas"];
        for (name, list) in lists::all() {
            schemas[name] = json!(list);
        }
        schemas["Frame"]["properties"]["data"]["contentSchema"] =
            json!({"$ref": "#/components/schemas/Event"});
        schemas["NewsFrame"]["properties"]["data"]["contentSchema"] =
            json!({"$ref": "#/components/schemas/News"});
        merge_flattened_schemas(schemas);
        Spec {
            json: format!("{spec:#}\n").into(),
            operations,
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let patterns = self
            .operations
            .iter()
            .filter_map(|(route, _)| route.pattern());
        patterns.filter(|path| path.len() > 1)
    }

    pub fn methods_of(&self, path: &str) -> Vec<&str> {
        self.operations
            .iter()
            .filter(|(pattern, _)| pattern.is_match(path))
            .map(|(_, method)| method.as_str())
            .collect()
    }
}

pub fn routes(config: &mut web::ServiceConfig) {
    // By default Swagger UI sends the document to a validator on the internet.
    let settings = Config::from("../openapi.json").validator_url("none");
    let sign_in = oauth::Config::new()
        .client_id("API reference")
        .use_pkce_with_authorization_code_grant(true);
    config.service(get_openapi).service(get_docs).service(
        web::scope("/docs")
            .wrap(ErrorHandlers::new().handler(StatusCode::NOT_FOUND, no_such_file))
            .service(get_docs_page)
            .service(SwaggerUi::new("/{_:.*}").config(settings).oauth(sign_in)),
    );
}

/// Swagger UI's own 404 has no body.
fn no_such_file<B>(response: ServiceResponse<B>) -> actix_web::Result<ErrorHandlerResponse<B>> {
    let problem = ApiError::new(Code::NotFound, "The API reference has no such file.");
    Ok(ErrorHandlerResponse::Response(
        response.error_response(problem).map_into_right_body(),
    ))
}

#[get("/openapi.json")]
async fn get_openapi() -> HttpResponse {
    HttpResponse::Ok()
        .content_type("application/json")
        .body(SPEC.json.clone())
}

#[get("/docs")]
async fn get_docs() -> web::Redirect {
    web::Redirect::to("/docs/")
}

/// In place of Swagger UI's own page, which a phone lays out at a desktop's width.
#[get("/")]
async fn get_docs_page() -> web::Html {
    web::Html::new(include_str!("docs.html"))
}

fn entries(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

/// The errors of a route that needs the database.
#[derive(IntoResponses)]
#[expect(dead_code, reason = "it only documents")]
pub enum UsesDatabase {
    #[response(status = 500, description = "")]
    Failed,
    #[response(status = 503, description = "")]
    Unavailable,
}

/// Adds the errors that follow from what a route takes, so that no handler repeats them.
fn add_what_routes_share(path: &str, method: &str, operation: &mut Value) {
    let parameters = operation["parameters"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    // A server may be for members only, and an account may be suspended.
    let is_guarded = path.starts_with("/v1/") || path == "/metrics";
    let shared = [
        ("400", true),
        ("401", is_guarded),
        ("403", is_guarded),
        (
            "404",
            parameters.iter().any(|parameter| parameter["in"] == "path"),
        ),
        (
            "412",
            parameters
                .iter()
                .any(|parameter| parameter["name"] == "If-Match"),
        ),
        ("413", ["post", "put", "patch"].contains(&method)),
    ];
    operation["parameters"] = parameters.into();
    for (status, _) in shared.into_iter().filter(|&(_, applies)| applies) {
        if operation["responses"][status].is_null() {
            operation["responses"][status] = json!({});
        }
    }
    for (status, response) in
        entries(&mut operation["responses"]).filter(|(status, _)| status.as_str() >= "400")
    {
        describe_error(status, response);
    }
}

fn describe_error(status: &str, response: &mut Value) {
    response["content"] =
        json!({PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}});
    if response["description"].as_str().is_none_or(str::is_empty) {
        let codes = Code::all()
            .into_iter()
            .filter(|code| code.status().to_string() == status);
        response["description"] = codes
            .map(|code| format!("`{}`", code.name()))
            .collect::<Vec<_>>()
            .join(", ")
            .into();
    }
    if ["429", "503"].contains(&status) {
        response["headers"]["Retry-After"] =
            json!({"description": "Seconds to wait", "schema": {"type": "integer"}});
    }
}

/// A flattened struct comes out as `allOf`, which many client generators handle badly.
fn merge_flattened_schemas(schemas: &mut Value) {
    let originals = schemas.clone();
    for (_, schema) in entries(schemas).filter(|(_, schema)| schema["allOf"].is_array()) {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        gather_fields(schema, &originals, &mut properties, &mut required);
        let description = schema["description"].take();
        *schema = json!({"type": "object", "properties": properties, "required": required});
        if !description.is_null() {
            schema["description"] = description;
        }
    }
}

fn gather_fields(
    schema: &Value,
    schemas: &Value,
    properties: &mut Map<String, Value>,
    required: &mut Vec<Value>,
) {
    if let Some(name) = schema["$ref"]
        .as_str()
        .and_then(|target| target.rsplit('/').next())
    {
        return gather_fields(&schemas[name], schemas, properties, required);
    }
    for part in schema["allOf"].as_array().into_iter().flatten() {
        gather_fields(part, schemas, properties, required);
    }
    properties.extend(
        schema["properties"]
            .as_object()
            .cloned()
            .unwrap_or_default(),
    );
    required.extend(schema["required"].as_array().cloned().unwrap_or_default());
}
