//! Strips comments and indentation from modules and styles. They are a quarter of the compressed size.

/// Drops the indentation of a script or a style sheet, and the comments that begin a line.
/// Every line keeps its number, for stack traces.
///
/// It does not parse, so it would also trim a template string of several lines. A browser test
/// checks that every module keeps its tokens, and every sheet its rules.
pub fn trim(source: &str) -> String {
    let mut kept = String::with_capacity(source.len());
    let mut is_in_block = false;
    for line in source.lines().map(str::trim_start) {
        if is_in_block || line.starts_with("/*") {
            let after_block = line.split_once("*/").map(|(_, code)| code);
            is_in_block = after_block.is_none();
            kept.push_str(after_block.unwrap_or_default());
        } else if !line.starts_with("//") {
            kept.push_str(line);
        }
        kept.push('\n');
    }
    kept
}
