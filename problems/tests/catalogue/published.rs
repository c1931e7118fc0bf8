//! Counts from the On-Line Encyclopedia of Integer Sequences.

use rowsweep::{Request, Settings};

/// The last word of each line that the request prints.
#[track_caller]
fn assert_counts(problem: &str, request: &str, counts: &str) {
    let problem = rowsweep_problems::catalogue().get(problem).unwrap();
    let mut printed = Vec::new();
    request.parse::<Request>().unwrap().run(&problem, &Settings::new(), &mut printed).unwrap();
    let printed = String::from_utf8(printed).unwrap();
    let found: Vec<&str> = printed.lines().filter_map(|line| line.split(' ').next_back()).collect();
    assert_eq!(found, counts.split_whitespace().collect::<Vec<_>>());
}

#[test]
fn knights_on_squares_a141243() {
    let counts = "1 2 16 94 1365 55213 3368146 394631712 101693175442 50929053498909 48988729226134301
        96325314726538906164";
    assert_counts("knights", "sequence NxN N=0..11", counts);
}

#[test]
fn knights_by_number_a244081() {
    let counts = "1 36 550 4752 26133 97580 257318 491140 688946 716804 556274 323476 141969 47684 12488 2560 393 40 2";
    for strategy in Settings::new().strategies().into_iter().filter(|&strategy| strategy != "trace") {
        assert_counts(
            "knights",
            &format!("table 6x6 {} --strategy {strategy}", if strategy == "polynomial" { "--up-to 18" } else { "" }),
            counts,
        );
    }
}

#[test]
fn twelve_knights_a201540() {
    assert_counts("knights", "count 12x12 -k 12", "5483225594409823");
}

#[test]
fn six_knights_on_six_columns_a172215() {
    let counts = "1 58 729 8830 60285 257318 858262 2404448 5879329 12927182 26115008 49238436 87675623 148787822";
    assert_counts("knights", "sequence 6xN N=1..14 -k 6", counts);
    assert_counts("knights", "sequence Nx6 N=1..14 -k 6", counts);
}

#[test]
fn kings_a063443() {
    let counts = "2 5 35 314 6427 202841 12727570 1355115601 269718819131 94707789944544 60711713670028729
        69645620389200894313 144633664064386054815370 540156683236043677756331721";
    assert_counts("kings", "sequence NxN N=1..14", counts);
}

#[test]
fn hard_squares_a006506() {
    let counts = "2 7 63 1234 55447 5598861 1280128950 660647962955 770548397261707 2030049051145980050
        12083401651433651945979 162481813349792588536582997 4935961285224791538367780371090";
    assert_counts("hard-squares", "sequence NxN N=1..13", counts);
}

#[test]
fn dominoes_a004003() {
    assert_counts("dominoes", "count 16x16", "2444888770250892795802079170816");
}

#[test]
fn nim_with_four_piles_a237711() {
    let counts = "1 0 6 0 7 0 36 0 13 0 42 0 43 0 216 0 49 0 78 0 55 0 252 0 85";
    assert_counts("moore-nim", "sequence piles=4 stones=N N=0..24", counts);
}

#[test]
fn the_records_begin_as_the_engine_does_and_add_up() {
    let read = |name: &str| {
        let text =
            std::fs::read_to_string(format!("{}/../docs/records/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
        text.lines().map(|line| line.split_once(' ').unwrap().1.parse().unwrap()).collect::<Vec<rowsweep::Count>>()
    };
    let (totals, table) = (read("b141243"), read("b244081"));
    let mut rest = &table[..];
    for (n, total) in totals[..=18].iter().enumerate() {
        let most = if n == 2 { 4 } else { (n * n).div_ceil(2) };
        assert_eq!(rest.split_off(..=most).unwrap().iter().sum::<rowsweep::Count>(), *total, "n = {n}");
    }
    assert!(rest.is_empty());

    let counter = rowsweep::Counter::new(
        rowsweep_problems::catalogue().get("knights").unwrap().rule(&Default::default()).unwrap(),
    );
    let count = |board: rowsweep::Board| counter.count(&board, &Default::default()).unwrap();
    assert_eq!(count(rowsweep::Board::new(11, 11)), totals[11]);
    assert_eq!(count(rowsweep::Board::new(9, 9).with_wrap(rowsweep::Wrap::X)), read("b182407")[8]);
}
