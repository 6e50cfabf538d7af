//! Tells a word that could be a move from prose, without a board.

/// Whether a word has the shape of a move, in any language. This tells movetext from prose; the
/// rules read the move.
pub fn looks_like_move(word: &str) -> bool {
    let word = word.trim_end_matches(['+', '#', '!', '?']);
    let castles = matches!(
        word.as_bytes(),
        [b'O' | b'o' | b'0', b'-', b'O' | b'o' | b'0', ..]
    );
    let core = word
        .strip_prefix("Кр")
        .or(word.strip_prefix(is_piece))
        .unwrap_or(word);
    let core = core.strip_suffix(is_piece).unwrap_or(core).as_bytes();
    let has_square = core
        .windows(2)
        .any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']));
    let in_a_move = |c: &u8| b"abcdefgh12345678KQRBNPkqrnpx=-:()".contains(c);
    castles || (has_square && core.len() <= 8 && core.iter().all(in_a_move))
}

/// Whether a word is a null move, as lesson files have where one side shows its plan.
#[inline]
pub fn is_pass(word: &str) -> bool {
    let word = word.trim_end_matches(['!', '?']);
    matches!(word, "--" | "Z0" | "0000" | "@@@@" | "pass" | "null")
}

pub fn is_piece(letter: char) -> bool {
    letter.is_uppercase() || ('♔'..='♟').contains(&letter)
}
