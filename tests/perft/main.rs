mod suite;

#[test]
#[ignore = "needs PLYBOARD_TEST_DATA"]
fn chess_matches_the_published_perft_files_at_a_shallow_depth() {
    let found = suite::FILES.map(|file| {
        let checked = suite::check(file, 5000);
        assert!(checked.too_deep <= 2);
        checked.positions + checked.refused + checked.too_deep
    });
    assert_eq!(found, [128, 960, 19]);
}
