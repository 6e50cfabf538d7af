use crate::harness::Server;

fn main_script(server: &Server) -> String {
    let html = server.get("/").document();
    let path = html.split('"').find(|part| part.ends_with("/js/main.js"));
    path.unwrap().into()
}

#[test]
fn a_tab_of_another_version_gets_a_reload_in_place_of_any_module() {
    let server = Server::start();
    let main = main_script(&server);
    assert!(server.get(&main).document().contains("const PAGES"));
    server
        .get(&main.replace("main.js", "nothing.js"))
        .refused("not_found");

    let reload = server.get("/static/reload.js").document();
    assert!(reload.contains("location.reload()"));
    for path in [
        "/static/js/home/page.js",
        "/static/0123456789abcdef/js/home/page.js",
        "/static/0123456789abcdef/js/since/removed.js",
    ] {
        assert_eq!(server.get(path).document(), reload, "{path}");
    }
    server
        .get("/static/0123456789abcdef/css/board.css")
        .refused("not_found");
}

#[test]
fn the_version_of_the_page_outlasts_a_restart() {
    let mut server = Server::start();
    let before = main_script(&server);
    server.restart();
    assert_eq!(main_script(&server), before);
}

#[test]
fn a_file_is_checked_on_each_use_and_is_packed_only_for_those_who_ask() {
    let server = Server::start();
    let main = main_script(&server);
    let asking = |name, value| server.request("GET", &main).header(name, value);
    for accepted in ["identity", "br", "gzip;q=0", "?"] {
        let plain = asking("Accept-Encoding", accepted).send();
        assert!(plain.body.contains("const PAGES"), "{accepted}");
    }
    let first = server.get(&main);
    assert_eq!(first.header("Cache-Control"), "no-cache");
    assert_eq!(asking("If-None-Match", first.header("ETag")).status(), 304);
}
