export const SCHOLARS_MATE = `[Event "Club night"]
[Date "2024.03.09"]
[White "Attacker"]
[Black "Defender"]
[Result "1-0"]

1. e4 e5 2. Bc4 {Aiming at f7.} Nc6 3. Qh5 Nf6 (3... g6 4. Qf3) 4. Qxf7# 1-0
`;
