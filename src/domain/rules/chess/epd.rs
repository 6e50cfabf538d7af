//! EPD: the first four fields of a FEN, and then operations such as `bm Nf3; id "Test 1";`.

/// Without a semicolon, only these show that operations begin. Other text may be meant as moves.
const COMMON_OPCODES: [&str; 12] = [
    "acd", "am", "bm", "c0", "ce", "dm", "eco", "fmvn", "hmvc", "id", "pv", "sm",
];

/// The fields of the FEN that a line of FEN or EPD stands for. The operations `hmvc` and `fmvn` give
/// its counters, and the others do not change the position.
pub fn fen_fields(line: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let mut parts = line.split(|letter| {
        is_quoted ^= letter == '"';
        letter == ';' && !is_quoted
    });
    let mut fields = Vec::from_iter(parts.next().unwrap_or_default().split_whitespace());
    let is_opcode = |word: &&str| {
        let is_name = word.starts_with(char::is_alphabetic) && *word != "moves";
        COMMON_OPCODES.contains(word) || (is_name && line.contains(';'))
    };
    let is_counter = |word: &&&str| word.parse::<u32>().is_ok();
    let end = 4 + fields.iter().skip(4).take_while(is_counter).count();
    let first = match fields.get(end) {
        Some(word) if is_opcode(word) => fields.split_off(end),
        _ => Vec::new(),
    };
    let others = parts.map(|operation| operation.split_whitespace().collect());
    for operation in std::iter::once(first).chain(others) {
        let (place, value) = match operation[..] {
            ["hmvc", value, ..] => (4, value),
            ["fmvn", value, ..] => (5, value),
            _ => continue,
        };
        if fields.len() >= 4 {
            fields.resize(fields.len().max(place + 1), "0");
            fields[place] = value;
        }
    }
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operations_give_the_counters_and_nothing_else() {
        for (rest, expected) in [
            (" 3 9", " 3 9"),
            (";", ""),
            (" bm Nf3", ""),
            (" hmvc 1; fmvn 2;", " 1 2"),
            (" id \"a; hmvc 7\"; fmvn 30;", " 0 30"),
            (" 3 9 ;D1 20 ;D2 400", " 3 9"),
            (" 3 9 bm e4; Opening \"x\";", " 3 9"),
            // These stay, to be refused.
            (" x 1", " x 1"),
            (" 0 1 moves e2e4;", " 0 1 moves e2e4"),
            (" 0 1 e4 e5", " 0 1 e4 e5"),
        ] {
            let line = format!("board w - -{rest}");
            assert_eq!(
                fen_fields(&line).join(" "),
                format!("board w - -{expected}")
            );
        }
    }
}
