use super::*;

#[test]
fn takebacks_deep_in_a_game_keep_its_repetitions() {
    let mut table = Table::untimed();
    let opening = "a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 g3 g6 h3 h6";
    table.play(&format!("{opening} {OUT_AND_BACK}"));
    table.take_back(WHITE);
    table.take_back(WHITE);
    assert_eq!(table.score_sheet(), opening);
    table.play(&format!("{OUT_AND_BACK} {OUT_AND_BACK}"));
    table.take_back(BLACK);
    assert_eq!(table.state().claimable_draw, None);
    table.play("Ng8");
    assert!(table.state().claimable_draw.is_some());
}

#[test]
fn a_draw_offer_lapses_only_when_the_other_side_moves() {
    let mut table = Table::running(None);
    table.act(WHITE, Action::Offer(Draw)).unwrap();
    table.play("Nf3");
    assert!(table.state().offer.is_some());
    table.play("Nc6");
    assert_eq!(
        table.act(BLACK, Accept(Draw)),
        Err(GameError::NoOffer(Draw))
    );
}

#[test]
fn a_takeback_offer_lapses_when_anyone_moves() {
    for asker in Side::BOTH {
        let mut table = Table::running(None);
        table.act(asker, Action::Offer(Takeback)).unwrap();
        table.play("Nf3");
        assert_eq!(table.state().offer, None);
    }
}

#[test]
fn one_offer_stands_at_a_time_and_only_the_other_seat_accepts_it() {
    let mut table = Table::running(None);
    table.act(BLACK, Action::Offer(Draw)).unwrap();
    let pending = table.act(WHITE, Action::Offer(Takeback));
    assert!(matches!(pending, Err(GameError::OfferPending { .. })));
    assert_eq!(
        table.act(BLACK, Accept(Draw)),
        Err(GameError::OwnOffer(Draw))
    );
    let other_kind = Err(GameError::NoOffer(Takeback));
    assert_eq!(table.act(WHITE, Accept(Takeback)), other_kind);
    table.act(WHITE, Accept(Draw)).unwrap();
    let agreed = Some(Outcome::Draw(Reason::Agreement));
    assert_eq!((table.state().outcome, table.state().offer), (agreed, None));
}

#[test]
fn a_seat_has_200_offers() {
    let mut table = Table::untimed();
    for _ in 0..200 {
        table.act(WHITE, Action::Offer(Draw)).unwrap();
        table.act(WHITE, Decline(Draw)).unwrap();
    }
    let refused = table.act(WHITE, Action::Offer(Draw));
    assert_eq!(refused, Err(GameError::TooManyOffers(200)));
    assert_eq!(table.act(BLACK, Action::Offer(Draw)), Ok(()));
}

#[test]
fn a_takeback_undoes_the_askers_move_and_any_reply_and_puts_the_clocks_back() {
    let mut table = Table::running(increment(10_000, 0));
    table.play_at(1000, "Nf3");
    table.play_at(4000, "Nc6");
    table.play_at(6000, "Bb5");
    table.play_at(10_000, "a6");
    table.take_back(WHITE);
    assert_eq!(table.score_sheet(), "e4 e5 Nf3 Nc6");
    assert_eq!(table.remaining(), [9000, 7000]);
    assert_eq!(table.deadline(), Some(19_000));
    table.take_back(BLACK);
    assert_eq!(table.score_sheet(), "e4 e5 Nf3");
    assert_eq!(table.remaining(), [9000, 10_000]);
    assert_eq!(table.deadline(), Some(20_000));
}

#[test]
fn a_takeback_to_the_start_stops_the_clocks_again() {
    let mut table = Table::running(increment(1000, 0));
    table.now = 500;
    table.take_back(WHITE);
    assert_eq!(table.state().line.last_move, None);
    assert_eq!(table.deadline(), Some(500 + FIVE_MINUTES));
}

#[test]
fn repetitions_follow_the_corrected_line() {
    let mut table = Table::untimed();
    table.play(OUT_AND_BACK);
    table.take_back(BLACK);
    table.play("Ng8");
    assert_eq!(table.state().claimable_draw, None);
    table.play("e4");
    table.take_back(WHITE);
    table.play(OUT_AND_BACK);
    let threefold = Some(Reason::ThreefoldRepetition);
    assert_eq!(table.state().claimable_draw, threefold);
}

#[test]
fn a_custom_start_counts_as_the_first_occurrence() {
    let mut table = Table::new(chess(Some("4k3/8/8/8/8/8/8/R3K3 b - - 7 40"), None));
    table.play("Kd8 Ra2 Ke8 Ra1 Kd8 Ra2 Ke8 Ra1");
    let out_of_turn = table.act(WHITE, ClaimDraw(None));
    assert_eq!(out_of_turn, Err(GameError::NotYourTurn { turn: "black" }));
    table.act(BLACK, ClaimDraw(None)).unwrap();
    let threefold = Outcome::Draw(Reason::ThreefoldRepetition);
    assert_eq!(table.state().outcome, Some(threefold));
}

#[test]
fn a_claim_with_a_move_plays_it_only_if_the_claim_is_right() {
    let mut table = Table::untimed();
    table.play(OUT_AND_BACK);
    table.play("Nf3 Nf6 Ng1");
    for (typed, after_move) in [(None, false), (Some("e5".to_owned()), true)] {
        let wrong = Err(GameError::DrawNotClaimable { after_move });
        assert_eq!(table.act(BLACK, ClaimDraw(typed)), wrong);
    }
    table.act(BLACK, ClaimDraw(Some("Ng8".into()))).unwrap();
    let threefold = Some(Outcome::Draw(Reason::ThreefoldRepetition));
    assert_eq!((table.state().outcome, table.log.len()), (threefold, 8));
}

#[test]
fn a_claim_whose_move_mates_wins() {
    let mut table = Table::new(chess(Some("7k/8/6K1/8/8/8/8/1R6 w - - 99 120"), None));
    table.act(WHITE, ClaimDraw(Some("Rb8".into()))).unwrap();
    let mate = Outcome::Win(WHITE, Reason::Checkmate);
    assert_eq!(table.state().outcome, Some(mate));
}
