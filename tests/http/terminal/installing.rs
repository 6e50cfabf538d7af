//! Completions and manual pages.

use super::User;

#[test]
fn each_shell_gets_completions_for_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "Fish"] {
        let script = User::new().run(&format!("completions {shell}"), "").out;
        assert!(
            script.contains("backup") && script.contains("win-length"),
            "{script}"
        );
    }
}

#[test]
fn manual_pages_are_written_for_each_command_and_hold_no_setting_of_their_writer() {
    let user = User::new();
    user.write(".env", "PLYBOARD_ADMIN_KEY=hush-hush-hush-hush");
    assert_eq!(user.run("man-pages man/man1", "").code, Some(0));
    let page = user.read("man/man1/plyboard.1");
    assert!(
        page.contains("PLYBOARD_ADMIN_KEY") && !page.contains("hush"),
        "{page}"
    );
    assert!(user.read("man/man1/plyboard-play.1").contains("clock"));
    assert!(
        user.is_refused("man-pages .env")
            .contains("cannot write in .env")
    );
}
