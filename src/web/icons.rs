//! The installed app's icons, drawn from the logo when they are first asked for.

use std::sync::LazyLock;

use crate::formats::picture::png;

const LOGO: &str = include_str!("static/logo.svg");
const LOGO_BACKGROUND: &str = "#1f6b52";

pub fn icon(path: &str) -> Option<&'static [u8]> {
    static SMALL: LazyLock<Vec<u8>> = LazyLock::new(|| png(LOGO, 192));
    static LARGE: LazyLock<Vec<u8>> = LazyLock::new(|| png(LOGO, 512));
    static MASKABLE: LazyLock<Vec<u8>> = LazyLock::new(|| png(&on_a_square(), 512));
    static APPLE: LazyLock<Vec<u8>> = LazyLock::new(|| png(&on_a_square(), 180));
    let drawn = match path {
        "icons/192.png" => &SMALL,
        "icons/512.png" => &LARGE,
        "icons/maskable.png" => &MASKABLE,
        "icons/apple.png" => &APPLE,
        _ => return None,
    };
    Some(drawn.as_slice())
}

/// For systems that cut their own shape out of an icon, and keep only its middle for certain.
fn on_a_square() -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 38 38">
<rect width="38" height="38" fill="{LOGO_BACKGROUND}"/>
<svg x="3" y="3" width="32" height="32" viewBox="0 0 32 32">{LOGO}</svg></svg>"#
    )
}
