use plyboard::internals::domain::rules::Position;

/// What holds for every position that a reader accepts: its text reads back as itself, and each
/// listed move can be played, under its notation too.
pub fn check(position: &Position) {
    let (choices, text) = (position.options(), position.text());
    let again = choices.start(position.kind(), Some(&text), 0).expect(&text);
    assert_eq!(again.text(), text);
    assert_eq!(again.status(), position.status());
    assert_eq!(again.details(None), position.details(None));
    for mv in position.legal_moves() {
        let (stored, after) = position.play(&mv).expect(&text);
        let (notation, replayed) = position.replay(&stored).expect(&text);
        assert_eq!((stored, &replayed), (mv, &after));
        assert_eq!(position.play(&notation).expect(&text).0, mv);
        let restored = after.restore(&after.text());
        assert_eq!(restored.expect(&text).text(), after.text());
    }
}
