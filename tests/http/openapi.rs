//! The OpenAPI document: kept in step, complete, and true of what is served.

use std::fs;

use crate::harness::*;
use crate::operations::*;

const KEPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.json");

/// Checks the parts of JSON Schema that the document uses. Gives the names of the fields it knows.
fn check(document: &Value, schema: &Value, value: &Value) -> Result<Vec<String>, String> {
    let schema = resolved(document, schema);
    let mut known = Vec::new();
    if let Some(choices) = schema["oneOf"].as_array() {
        let results = choices.iter().map(|choice| check(document, choice, value));
        known = results.reduce(Result::or).unwrap()?;
    }
    for part in schema["allOf"].as_array().into_iter().flatten() {
        known.extend(check(document, part, value)?);
    }
    let type_name = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number)
            if number.is_f64() || schema["type"].to_string().contains("number") =>
        {
            "number"
        }
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    if schema
        .get("type")
        .is_some_and(|types| !types.to_string().contains(type_name))
    {
        return Err(format!("{value} is not {}", schema["type"]));
    }
    for item in value.as_array().into_iter().flatten() {
        check_whole(document, &schema["items"], item)?;
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        if let Some(inner) = schema["properties"]
            .get(name)
            .or(schema.get("additionalProperties"))
        {
            check_whole(document, inner, field).map_err(|fault| format!("{name}: {fault}"))?;
            known.push(name.clone());
        }
    }
    let required = schema["required"].as_array().into_iter().flatten();
    match required
        .filter(|_| value.is_object())
        .find(|name| value.get(name.text()).is_none())
    {
        Some(name) => Err(format!("{name} is missing")),
        None => Ok(known),
    }
}

fn check_whole(document: &Value, schema: &Value, value: &Value) -> Result<(), String> {
    let known = check(document, schema, value)?;
    let mut names = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name);
    match names.find(|name| !known.contains(name)) {
        Some(name) => Err(format!("{name} is not documented")),
        None => Ok(()),
    }
}

#[track_caller]
fn assert_documented(document: &Value, operation: &Operation, reply: &Reply) {
    let response = operation.spec["responses"].get(reply.status.to_string());
    let response = resolved(
        document,
        response.unwrap_or_else(|| panic!("undocumented: {reply:?}")),
    );
    if reply.body.is_empty() {
        return;
    }
    let media_type = reply.header("Content-Type").split(';').next().unwrap();
    let content = response["content"].as_object().into_iter().flatten();
    let media = content
        .into_iter()
        .find(|(name, _)| name.starts_with(media_type));
    let (_, media) = media.unwrap_or_else(|| panic!("{media_type} is undocumented: {reply:?}"));
    if media_type.ends_with("/json") || media_type.ends_with("+json") {
        let checked = check_whole(document, &media["schema"], &reply.body.parse().unwrap());
        assert_eq!(checked, Ok(()), "{reply:?}");
    }
}

#[test]
fn the_kept_openapi_document_is_what_is_served() {
    let served = Server::start().get("/openapi.json").document();
    if std::env::var_os("PLYBOARD_UPDATE_OPENAPI").is_some() {
        fs::create_dir_all(std::path::Path::new(KEPT).parent().unwrap()).unwrap();
        let pretty = serde_json::to_string_pretty(&served.parse::<Value>().unwrap()).unwrap();
        fs::write(KEPT, pretty + "\n").unwrap();
    }
    let kept = fs::read_to_string(KEPT).unwrap_or_default();
    assert!(
        kept.parse::<Value>().ok() == served.parse().ok(),
        "openapi/openapi.json is out of date. Run: PLYBOARD_UPDATE_OPENAPI=1 cargo test openapi"
    );
}

#[test]
fn every_route_and_code_is_documented_in_a_way_that_lets_clients_survive_growth() {
    let server = Server::start();
    let document = server.get("/openapi.json").ok();
    let documented: Vec<String> = operations(&document)
        .iter()
        .map(|op| format!("{} {}", op.method, op.path))
        .collect();
    for (method, base, routes) in [
        ("GET", "/v1", "/kinds /games /export /games/{id}"),
        ("POST", "/v1", "/games /import /positions /analysis"),
        ("DELETE", "/v1", "/games/{id}"),
        (
            "GET",
            "/v1/games/{id}",
            "/moves /positions/{ply} /board.txt /board.svg /pgn /events /review",
        ),
        (
            "POST",
            "/v1/games/{id}",
            "/join /moves /resign /abort /review",
        ),
        (
            "POST",
            "/v1/games/{id}/draw",
            "/offer /accept /decline /claim",
        ),
        ("POST", "/v1/games/{id}/takeback", "/offer /accept /decline"),
        ("GET", "", "/problems/{code} /healthz /readyz"),
    ] {
        for route in routes.split(' ') {
            assert!(
                documented.contains(&format!("{method} {base}{route}")),
                "{method} {base}{route}"
            );
        }
    }
    let text = document.to_string();
    for code in CODES.iter().flat_map(|(_, codes)| codes.split(' ')) {
        assert!(text.contains(code), "{code}");
    }
    assert!(text.contains(r#""scheme":"bearer""#));
    for (name, schema) in document["components"]["schemas"].as_object().unwrap() {
        // These reasons are sentences.
        let is_free_text = |field| {
            field == "reason"
                && ["Challenge", "CallOffRequest", "Tournament"].contains(&name.as_str())
        };
        for growing in ["kind", "reason", "code"]
            .into_iter()
            .filter(|&field| !is_free_text(field))
        {
            let field = unless_null(&document, &schema["properties"][growing]);
            let list = if name.ends_with("Request") {
                "enum"
            } else {
                "x-extensible-enum"
            };
            assert!(
                field.is_null() || field[list].is_array(),
                "{name}.{growing} has no {list}"
            );
            assert!(
                list == "enum" || field["enum"].is_null(),
                "{name}.{growing} is closed"
            );
        }
    }
}

/// An object that may be null is a `oneOf`, whose first choice has the description.
fn is_described(part: &Value) -> bool {
    let text = (part["description"].as_str()).or(part["oneOf"][0]["description"].as_str());
    text.is_some_and(|text| !text.is_empty())
}

#[test]
fn every_operation_parameter_schema_and_field_has_a_description() {
    let document = Server::start().get("/openapi.json").ok();
    let mut missing = Vec::new();
    let mut check = |name: String, part: &Value| {
        if !is_described(part) {
            missing.push(name);
        }
    };
    for operation in operations(&document) {
        let id = operation.spec["operationId"].text();
        check(id.to_string(), &operation.spec);
        for parameter in operation.spec["parameters"].as_array().unwrap() {
            check(format!("{id}?{}", parameter["name"].text()), parameter);
        }
    }
    for (name, schema) in document["components"]["schemas"].as_object().unwrap() {
        check(name.clone(), schema);
        for (field, property) in schema["properties"].as_object().into_iter().flatten() {
            check(format!("{name}.{field}"), property);
        }
    }
    assert!(missing.is_empty(), "These need a doc comment: {missing:?}");
}

#[test]
fn every_operation_works_with_its_examples_and_answers_as_documented() {
    let server = Server::start_with(&[("PLYBOARD_ADMIN_KEY", ADMIN_KEY)]);
    let document = server.get("/openapi.json").ok();
    for operation in operations(&document) {
        for body in operation.bodies(&document) {
            let Staged { id, token } = staged(&server, &operation);
            let call = |id| calling(&server, &operation, id).body(&body);
            let request = token
                .iter()
                .fold(call(&id), |call, token| call.bearer(token));
            if operation.is_endless() {
                request.stream().comment();
                assert_documented(&document, &operation, &request.query("surprise=1").send());
                continue;
            }
            let reply = request.send();
            assert!((200..300).contains(&reply.status), "{reply:?}");
            assert!(!reply.body.contains(r#""rejected":[{"#), "{reply:?}");
            assert_documented(&document, &operation, &reply);
            for another in [
                request.clone(),
                request.query("surprise=1"),
                call(&id),
                call("missing"),
            ] {
                assert_documented(&document, &operation, &another.send());
            }
        }
    }
}

#[test]
fn swagger_ui_is_served_without_calling_out() {
    let server = Server::start();
    let redirect = server.get("/docs");
    assert!(
        (301..=308).contains(&redirect.status) && redirect.header("Location").ends_with("docs/")
    );
    assert!(!server.get("/docs/").document().contains("https://"));
    let setup = server
        .get("/docs/swagger-initializer.js")
        .document()
        .replace(' ', "");
    assert!(
        setup.contains("openapi.json") && setup.contains(r#""validatorUrl":"none""#),
        "{setup}"
    );
}
