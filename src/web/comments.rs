//! Comments, most of them types, are a fifth of a packed module, and no browser needs them.

/// Empties the lines that hold only a comment, so a stack trace's line numbers stay true.
///
/// It does not parse, so it would also empty such a line inside a template string. A browser test
/// checks that every module keeps its tokens.
pub fn without_comments(script: &str) -> String {
    let mut kept = String::with_capacity(script.len());
    let mut is_in_block = false;
    for line in script.lines() {
        let text = line.trim_start();
        if is_in_block || text.starts_with("/**") {
            let after_block = text.split_once("*/").map(|(_, code)| code);
            is_in_block = after_block.is_none();
            kept.push_str(after_block.unwrap_or_default());
        } else if !text.starts_with("//") {
            kept.push_str(line);
        }
        kept.push('\n');
    }
    kept
}
