//! Which web pages and host names a server answers, before and after it is made public.

use crate::harness::*;

const PUBLIC_URL: &str = "https://games.example.org";

#[track_caller]
fn assert_kept_out(request: Request) {
    let reply = request.send();
    assert!(!reply.headers.contains_key("Access-Control-Allow-Origin"));
    let problem = reply.refused("forbidden");
    assert!(problem["detail"].text().contains("PLYBOARD_PUBLIC_URL"));
}

#[test]
fn a_page_on_another_site_can_neither_read_nor_change_a_private_server() {
    let server = Server::start();
    let game = server.create(json!({"kind": "chess", "seats": {"black": {"open": true}}}));
    let before = game.state();
    for origin in [
        "https://club.example",
        "null",
        "http://localhost.example.org",
        "http://127.0.0.1.example.org",
        "http://192.168.1.9:8080",
    ] {
        for request in [
            server.request("GET", "/v1/export"),
            server.request("GET", "/api/bot/online"),
            game.joining(json!({})),
            (server.request("POST", "/v1/accounts"))
                .header("Content-Type", "text/plain")
                .json(json!({"name": "ada"})),
            (game.request("OPTIONS", "/moves")).header("Access-Control-Request-Method", "POST"),
        ] {
            assert_kept_out(request.header("Origin", origin));
        }
    }
    assert_eq!(game.state(), before);
    server.account("ada");
}

#[test]
fn another_site_may_link_to_a_private_server_but_not_load_from_it() {
    let server = Server::start();
    let loading = |path, destination, page| {
        (server.request("GET", path))
            .header("Sec-Fetch-Site", "cross-site")
            .header("Sec-Fetch-Dest", destination)
            .header("Referer", page)
    };
    for destination in ["image", "script", "iframe", "empty"] {
        assert_kept_out(loading("/v1/export", destination, "https://club.example/"));
        assert_eq!(
            loading("/v1/export", destination, "http://localhost:3000/a").status(),
            200
        );
    }
    assert_eq!(
        loading("/", "document", "https://club.example/").status(),
        200
    );
}

#[test]
fn a_private_server_answers_to_local_names_and_to_its_own_and_loopback_pages() {
    let server = Server::start();
    for host in [
        "192.168.1.9:8080",
        "[fe80::1]:8080",
        "localhost",
        "teacher-pc:8080",
        "club_plyboard_1:8080",
        "Teacher-PC.local.:8080",
        "pi.home.arpa",
        "host.docker.internal:8080",
        "plyboard.games.svc:8080",
    ] {
        let own = format!("http://{host}");
        for origin in [&own, "http://localhost:5173", "http://[::1]:3000"] {
            let request = server.request("POST", "/v1/import").body("1. e4 *");
            let reply = request.header("Host", host).header("Origin", origin).send();
            reply.ok();
            assert_eq!(reply.header("Access-Control-Allow-Origin"), "*");
        }
        assert_eq!(
            server
                .request("GET", "/metrics")
                .header("Host", host)
                .status(),
            200
        );
    }
}

#[test]
fn a_private_server_refuses_a_public_name_except_for_health_checks() {
    let server = Server::start();
    for host in [
        "example.org",
        "EXAMPLE.org.:8080",
        "127.0.0.1.example.org",
        "a.notlocal",
    ] {
        let get = |path| server.request("GET", path).header("Host", host);
        for path in ["/", "/v1/export", "/metrics"] {
            assert_kept_out(get(path));
            let rebound = get(path).header("Sec-Fetch-Site", "same-origin");
            assert_kept_out(rebound.header("X-Forwarded-Host", "localhost"));
        }
        assert_eq!(
            [get("/healthz").status(), get("/readyz").status()],
            [200; 2]
        );
    }
}

#[test]
fn a_public_url_or_a_named_proxy_makes_the_server_public() {
    for setting in [
        ("PLYBOARD_PUBLIC_URL", PUBLIC_URL),
        ("PLYBOARD_TRUSTED_PROXIES", "127.0.0.1"),
    ] {
        let server = Server::start_with(&[setting]);
        let request = server
            .request("GET", "/v1/games")
            .header("Host", "www.example.org");
        request.header("Origin", "https://club.example").send().ok();
    }
}

#[test]
fn links_begin_with_the_public_url() {
    let server = Server::start_with(&[("PLYBOARD_PUBLIC_URL", "HTTPS://Games.example.org/")]);
    server.account("bob");
    let challenge = server
        .account("ada")
        .request("POST", "/api/challenge/bob")
        .send()
        .ok();
    assert!(
        challenge["url"]
            .text()
            .starts_with(&format!("{PUBLIC_URL}/#/"))
    );
}

#[test]
fn a_public_url_that_is_not_one_stops_the_start() {
    for url in [
        "false",
        "games.example.org",
        "ftp://example.org",
        "https://example.org/games",
    ] {
        let said = failed_start(&Database::sqlite(), &[("PLYBOARD_PUBLIC_URL", url)]);
        assert!(said.contains("PLYBOARD_PUBLIC_URL must be"), "{said}");
    }
}
