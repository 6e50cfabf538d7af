use super::plan::MAX_ENTRANTS;
use super::*;
use crate::domain::game::{Terms, TimeControl};
use crate::domain::rules::{Choices, Kind, Reason, Side};

const NOW: Moment = Moment(0);

fn account(number: usize) -> Player {
    Player::Account(AccountName::parse(&format!("p{number}")).unwrap())
}

fn planned(format: Format, entrants: usize) -> Tournament {
    let terms = Terms {
        kind: Kind::Chess,
        options: Choices::default(),
        position: None,
        time_control: TimeControl::new(None, None, Some(1000), None).ok(),
        rated: false,
        unlisted: false,
    };
    let plan = Plan {
        name: "Test".into(),
        format,
        terms,
        positions: [].into(),
        starts_at: None,
        round_gap_ms: 0,
        manual_rounds: false,
        games_at_once: None,
        over_the_board: false,
        bye_score: format.usual_bye_score(),
        tiebreaks: format.usual_tiebreaks(),
    };
    let mut tournament = Tournament::new(
        TournamentId(GameId::from_random_bits(0)),
        plan,
        None,
        0,
        NOW,
    );
    (1..=entrants).for_each(|number| tournament.join(account(number), None).unwrap());
    tournament
}

/// The games that begin, by their entrants' numbers.
fn advance(tournament: &mut Tournament) -> String {
    let launched = tournament.advance(NOW, |_| Some(GameId::from_random_bits(1)));
    let board =
        |pairing: &Pairing| format!("{}-{}", pairing.first + 1, pairing.second.unwrap() + 1);
    Vec::from_iter(launched.iter().map(board)).join(" ")
}

fn started(format: Format, entrants: usize) -> Tournament {
    let mut tournament = planned(format, entrants);
    tournament.start(NOW).unwrap();
    tournament
}

/// The first side's result in each game in play, as in a report file.
fn score(tournament: &mut Tournament, results: &str) {
    let in_play = tournament
        .pairings
        .iter_mut()
        .filter(|pairing| pairing.game_in_play().is_some());
    for (pairing, result) in in_play.zip(results.chars()) {
        pairing.outcome = Some(match result {
            '1' => Outcome::Win(Side::One, Reason::Checkmate),
            '0' => Outcome::Win(Side::Two, Reason::Checkmate),
            '+' => Outcome::Win(Side::One, Reason::Forfeit),
            _ => Outcome::Draw(Reason::Agreement),
        });
        pairing.result = (pairing.outcome).map(|outcome| BoardResult::of(outcome, true));
    }
}

fn play_out(tournament: &mut Tournament) -> Vec<String> {
    let rounds = std::iter::from_fn(|| {
        let round = advance(tournament);
        score(tournament, &"=".repeat(MAX_ENTRANTS));
        Some(round).filter(|round| !round.is_empty())
    });
    rounds.collect()
}

#[test]
fn six_players_meet_as_the_berger_table_has_it() {
    let rounds = play_out(&mut started(Format::RoundRobin { cycles: 1 }, 6));
    assert_eq!(
        rounds,
        [
            "1-6 2-5 3-4",
            "6-4 5-3 1-2",
            "2-6 3-1 4-5",
            "6-5 1-4 2-3",
            "3-6 4-2 5-1"
        ]
    );
}

#[test]
fn in_two_cycles_each_has_each_side_against_each_from_the_same_opening() {
    for entrants in 2..=13 {
        let mut tournament = started(Format::RoundRobin { cycles: 2 }, entrants);
        play_out(&mut tournament);
        let games = tournament
            .pairings
            .iter()
            .filter_map(|game| Some(((game.first, game.second?), game.opening)));
        let games = std::collections::BTreeMap::from_iter(games);
        assert_eq!(games.len(), entrants * (entrants - 1));
        assert!(
            games
                .iter()
                .all(|(&(one, other), opening)| games[&(other, one)] == *opening)
        );
        assert_eq!(
            std::collections::BTreeSet::from_iter(games.values()).len(),
            games.len() / 2
        );
        assert!(
            tournament
                .standings()
                .iter()
                .all(|standing| standing.points == (entrants - 1) as f64)
        );
    }
}

#[test]
fn a_swiss_pairs_halves_and_then_scores_and_gives_nobody_a_second_bye() {
    let mut tournament = started(Format::Swiss { rounds: 3 }, 7);
    assert_eq!(advance(&mut tournament), "1-4 5-2 3-6");
    score(&mut tournament, "101");
    assert_eq!(advance(&mut tournament), "7-1 2-3 4-5");
    score(&mut tournament, "0=+");
    advance(&mut tournament);
    let byes = tournament
        .pairings
        .iter()
        .filter(|pairing| pairing.second.is_none());
    assert_eq!(Vec::from_iter(byes.map(|bye| bye.first + 1)), [7, 6, 5]);
}

#[test]
fn a_swiss_with_no_legal_pairing_ends_and_says_why() {
    let mut tournament = started(Format::Swiss { rounds: 3 }, 4);
    assert_eq!(advance(&mut tournament), "1-3 4-2");
    score(&mut tournament, "11");
    [2, 4]
        .into_iter()
        .for_each(|number| tournament.withdraw(account(number)).unwrap());
    assert_eq!(advance(&mut tournament), "");
    assert_eq!(tournament.status, TournamentStatus::Finished);
    assert!(
        tournament
            .reason
            .unwrap()
            .starts_with("No legal pairing was left for round 2")
    );
}

#[test]
fn whoever_leaves_a_round_robin_forfeits_the_rest() {
    let mut tournament = started(Format::RoundRobin { cycles: 1 }, 4);
    advance(&mut tournament);
    tournament.withdraw(account(4)).unwrap();
    score(&mut tournament, "0=");
    assert_eq!(play_out(&mut tournament), ["1-2", "3-1"]);
    let points = tournament
        .standings()
        .into_iter()
        .map(|standing| (standing.entrant + 1, standing.rank, standing.points));
    assert_eq!(
        Vec::from_iter(points),
        [(2, 1, 2.0), (3, 1, 2.0), (1, 3, 1.0), (4, 4, 1.0)]
    );
}

#[test]
fn no_more_games_are_in_play_than_allowed_and_a_match_fills_its_room() {
    for (entrants, expected) in [(6, ["1-6 2-5", "3-4", ""]), (2, ["1-2 2-1", "1-2", "2-1"])] {
        let mut tournament = started(Format::RoundRobin { cycles: 4 }, entrants);
        tournament.plan.games_at_once = Some(2);
        for games in expected {
            assert_eq!(advance(&mut tournament), games);
            score(&mut tournament, "1");
        }
    }
}

#[test]
fn limits_are_refused_on_entry() {
    let mut swiss = planned(Format::Swiss { rounds: 40 }, MAX_ENTRANTS);
    assert_eq!(swiss.join(account(0), None), Err(TournamentError::Full));
    let mut all_play_all = planned(Format::RoundRobin { cycles: 1 }, 200);
    let too_many = TournamentError::TooManyGames {
        entrants: 201,
        games: 20_301,
    };
    assert_eq!(all_play_all.join(account(0), None), Err(too_many));
}

#[test]
fn a_match_gives_an_elo_difference_with_its_interval() {
    // No game has its partner here, so they count as independent.
    let elo = |wins, draws, losses| {
        let games = [vec![2; wins], vec![1; draws], vec![0; losses]].concat();
        let rounds = Vec::from_iter(games.into_iter().flat_map(|game| [Some(game), None]));
        MatchScore::of(&rounds).elo().map(|elo| elo.map(f64::round))
    };
    assert_eq!(elo(50, 30, 20), [51.0, 108.0, 170.0].map(Some));
    assert_eq!(elo(0, 4, 0), [None, Some(0.0), None]);
    assert_eq!([elo(3, 0, 0), elo(0, 0, 0)], [[None; 3]; 2]);
}

/// How often some entrant has one side in three rounds running.
fn runs_of_three(tournament: &Tournament) -> usize {
    let side = |entry: &sheet::Entry| match *entry {
        sheet::Entry::Played { side, .. } => Some(side),
        _ => None,
    };
    let runs = |sheet: &sheet::Sheet| {
        let sides = Vec::from_iter(sheet.iter().filter_map(side));
        sides.windows(3).filter(|run| run == &[run[0]; 3]).count()
    };
    tournament.sheets().iter().map(runs).sum()
}

#[test]
fn nobody_has_one_side_three_times_running_where_cycles_meet() {
    for (entrants, cycles) in (2..=14).flat_map(|entrants| (2..=5).map(move |n| (entrants, n))) {
        let mut tournament = started(Format::RoundRobin { cycles }, entrants);
        play_out(&mut tournament);
        assert_eq!(runs_of_three(&tournament), 0, "{entrants} in {cycles}");
    }
}

#[test]
fn a_double_round_robin_that_began_without_the_swap_keeps_its_schedule() {
    let mut tournament = started(Format::RoundRobin { cycles: 2 }, 4);
    tournament.swaps_last_rounds = false;
    assert_eq!(
        play_out(&mut tournament)[..4],
        ["1-4 2-3", "4-3 1-2", "2-4 3-1", "4-1 3-2"]
    );
}

#[test]
fn direct_encounter_puts_the_winner_of_their_game_first() {
    let mut tournament = started(Format::RoundRobin { cycles: 1 }, 4);
    tournament.plan.tiebreaks = vec![Tiebreak::DirectEncounter];
    // 2 beats 1 and 4 beats 3, and each pair ends level.
    for results in ["10", "10", "10"] {
        advance(&mut tournament);
        score(&mut tournament, results);
    }
    let told = |one: Standing| (one.entrant + 1, one.rank, one.tiebreaks.direct_encounter);
    assert_eq!(
        Vec::from_iter(tournament.standings().into_iter().map(told)),
        [(2, 1, 1.0), (1, 2, 0.0), (4, 3, 1.0), (3, 4, 0.0)]
    );
}

#[test]
fn a_first_round_that_nearly_all_sit_out_is_still_held() {
    for sitting_out in [3, 4] {
        let mut tournament = planned(Format::Swiss { rounds: 2 }, 4);
        for number in 1..=sitting_out {
            let who = Who::Player(account(number));
            tournament.request_bye(&who, 1, sheet::DRAW).unwrap();
        }
        tournament.start(NOW).unwrap();
        advance(&mut tournament);
        assert_eq!((tournament.round, tournament.pairings.len()), (2, 6));
    }
}

#[test]
fn a_result_is_read_as_people_write_it() {
    for (name, spellings) in [
        ("1-0", &["1:0", " 1 – 0\r\n", "\u{feff}1−0"][..]),
        ("1/2-1/2", &["½-½", "½:½", "0,5 - 0,5", "0.5-0.5", "="]),
        ("+/-", &["+-", "+ : -", "+/−"]),
        ("-/-", &["--", "–/–"]),
    ] {
        for typed in spellings {
            assert_eq!(BoardResult::read(typed).map(BoardResult::name), Some(name));
        }
    }
    for typed in ["", "1", "0", "1-1", "½-0", "+/+", "*"] {
        assert_eq!(BoardResult::read(typed), None, "{typed}");
    }
}
