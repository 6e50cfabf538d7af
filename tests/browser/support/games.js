export const SCHOLARS_MATE = `[Event "Club night"]
[Date "2024.03.09"]
[White "Attacker"]
[Black "Defender"]
[Result "1-0"]

1. e4 e5 2. Bc4 {Aiming at f7.} Nc6 3. Qh5 Nf6 (3... g6 4. Qf3) 4. Qxf7# 1-0
`;

export const ANNOTATED = `[Event "New York"]
[Date "1924.??.??"]
[White "Réti, Richard"]
[Black "Capablanca, José Raúl"]
[Result "1-0"]

1. e4 {[%eval 0.3] The best by test.} c5 $3 ({Or else} 1... e5 $6 {is classical} 2. Nf3 (2. f4 exf4) Nc6)
2. Nf3 {[%eval 0.2]} g5 $5 1-0
`;

export const record = (white, black, date, moves, result = "1-0") =>
  `[White "${white}"]\n[Black "${black}"]\n[Date "${date}"]\n[Result "${result}"]\n\n${moves} ${result}\n\n`;

/** A line of an export, for a game of any kind. A move is its text, or an object with its notes. */
export const exported = (kind, moves, more) =>
  JSON.stringify({
    kind,
    moves: moves.map((move) => (typeof move === "string" ? { move } : move)),
    outcome: { result: "none", reason: "recorded" },
    ...more,
  }) + "\n";
