//! Files as judges and puzzle sites give them, and the questions that a setter asks about them.
#![cfg(unix)]

use itertools::Itertools;
use serde_json::json;

use crate::common::{among, assert_refused, object, printed, shell};

const FILES: &[(&str, &str)] = &[
    ("guns.toml", "forbid = ['11', '1.1']\norient = 'all'\n[legend]\nP = 'free'\nH = 'hole'\n'#' = 1"),
    ("w.toml", "forbid = '11'\norient = 'all'\n[grades]\ng = 'v * w'\n[blanks]\nw = 7"),
    ("two.toml", "[grades]\ng = 'v * (a + b)'"),
    ("noi", "5 4\nPHPP\nPPHH\nPPPP\nPHPP\nPHHP\n"),
    ("clues", "1.3\n?5-\n"),
];

fn run(line: &str) -> String {
    printed(&among(FILES, line))
}

#[test]
fn a_judges_file_is_read_unchanged() {
    // The samples of NOI 2001 Artillery Positions, and of USACO Corn Fields.
    assert!(run("rowsweep max guns.toml - < noi").starts_with("6 "));
    assert_eq!(run(r"printf '2 3\n1 1 1\n0 1 0\n' | rowsweep count hard-squares - --legend 1=free,0=hole"), "9");
    assert_eq!(run("echo '#PPP' | rowsweep count guns.toml -"), "2");
    assert_eq!(run("echo '#PH,' | rowsweep count guns.toml - --legend '#=hole, H=free' --legend ,=0"), "3");
}

#[test]
fn a_pipe_is_read_once_however_often_the_board_is_made() {
    assert!(run("echo ..#. | rowsweep check colourings -").contains("ok      cells"));
    for board in ["- < m", "<(cat m)"] {
        let line = format!("echo ... > m; rowsweep sequence colourings colours=N N=2..3 --checkpoint c {board}");
        assert_eq!(run(&line), "2 2\n3 12");
    }
}

#[test]
fn data_gives_the_size() {
    assert_eq!(run("rowsweep max w.toml --data w=- < clues"), "21 1");
    // The second grid decides that the first has a line with its size.
    assert_eq!(run(r"rowsweep max two.toml --data a=<(printf '2 2\n1 5\n3 1') --data b=<(printf '11\n11')"), "14 1");
    let dropped = shell(&among(FILES, r"printf '1,2,\n4,,' | rowsweep count w.toml --data w=-"));
    assert_eq!(dropped.stdout, "7\n");
    assert!(dropped.stderr.starts_with("the board is 2x2"), "{}", dropped.stderr);
}

#[test]
fn ranges_conditions_and_ranks() {
    // OEIS A244081.
    assert_eq!(printed("rowsweep count knights 6x6 -k 1..3"), "5338");
    assert_eq!(printed("rowsweep table knights 6x6 -k pieces=-4..1"), "0 1\n1 36");
    assert_eq!(
        object("echo 0.. | rowsweep marginals colourings - --of 'v == colours - 1'")["cells"],
        json!([["0", "2", "1"]])
    );
    assert_eq!(
        run("rowsweep marginals kings 3x2 --of 'v and t > 2' --data t=<(echo 123; echo 456) | tail -n 2"),
        "0 0 3\n3 1 3"
    );
    let job = "knights 7x9 -k 5..20";
    let line = format!("rowsweep enumerate {job} --from 10^9 --limit 1 | rowsweep rank {job} --of -");
    assert_eq!(object(&line), json!({ "rank": "1000000000" }));
    let job = "colourings 4x3 colours=12";
    assert_eq!(
        printed(&format!("rowsweep enumerate {job} --from 2e6 --limit 1 | rowsweep rank {job} --of -")),
        "2000000"
    );
    assert!(shell("rowsweep count kings 7x9 -k 26-31").stderr.contains("26..31"));
    assert_eq!(run("echo '1 0 1' > m; echo '0#1' | rowsweep rank kings m --legend 1=free,0=hole --of -"), "1");
}

#[test]
fn pictures_show_clues_regions_and_the_names_of_tiles() {
    let texts = |line: &str| {
        let svg = run(&format!("{line} --plot p.svg > /dev/null; cat p.svg"));
        let texts = svg.split("</text>").filter_map(|before| Some(before.rsplit_once('>')?.1.trim().to_owned()));
        (texts.collect_vec(), svg)
    };
    for command in ["sample --seed 1", "enumerate --limit 1", "marginals"] {
        let line = format!("rowsweep {command} w.toml --data w=clues");
        let (plain, numbers, regions) =
            (texts(&line), texts(&format!("{line} --plot-data w")), texts(&format!("{line} --plot-regions w")));
        assert_eq!(numbers.0[plain.0.len() - 1..numbers.0.len() - 1], ["1", "3", "5"]);
        assert_eq!(regions.1.matches("<path").count(), plain.1.matches("<path").count() + 1);
    }
    let tiles = ('A'..='L').map(|name| format!("[[tile]]\nname = \"{name}\"\nshape = \"#\"\nuses = 1\n")).join("");
    let (names, svg) = texts(&format!("echo '{tiles}' > t.toml; rowsweep sample t.toml 4x3 --seed 1"));
    assert!(('A'..='L').all(|name| names.iter().filter(|text| **text == name.to_string()).count() == 2), "{names:?}");
    let keys = svg.lines().filter(|line| line.starts_with("<rect") && line.contains(r#"width="14""#));
    assert_eq!(keys.filter_map(|line| line.split('"').nth(1)).unique().count(), 12);
}

#[test]
fn mistakes_name_their_cause() {
    let cases = [
        ("count kings noi", "--legend P=hole"),
        ("count kings noi --legend PP=free", "single characters"),
        ("count kings noi --legend P=plain", "free, hole, or the value"),
        ("count kings noi --legend P=free,P=hole", "twice"),
        ("count kings noi --legend P=2,H=hole", "line 2: column 1 is pinned to 2"),
        ("count kings 2x2 --legend P=free", "give a map"),
        ("count kings -", "standard input is empty"),
        ("count w.toml - --data w=-", "only one"),
        ("count w.toml", "--data w=FILE"),
        ("count two.toml --data a=clues --data b=clues", "`a = -1`"),
        ("count kings 2x2 -k 3..1", "ends before it starts"),
        ("count kings 2x2 -k 3..", "lacks an end"),
        ("marginals kings 2x2 --of 'at(1, 0)'", "own value"),
        ("marginals kings 2x2 --of 'v == w'", "unknown name `w`"),
        ("marginals kings 2x2 --of '1 / v'", "divide by zero"),
        ("rank kings 2x2", "--of"),
        ("rank kings 2x1 --of <(echo 11)", "none of the configurations"),
        ("rank kings 2x1 -k 0 --of <(echo 10)", "none of the configurations"),
        ("rank kings 2x1 --of <(echo 1.)", "column 2 of the configuration has no value"),
        ("rank kings 3x1 --of <(echo 10)", "the same size"),
        ("rank kings <(echo .#) --of <(echo 10)", "is a hole"),
        ("rank dominoes 2x2 --of <(echo 00; echo 00)", "fits 2 tilings"),
        ("sample w.toml --data w=clues --plot-data w", "add --plot"),
        ("sample w.toml --data w=clues --plot-regions v --plot p.svg", "unknown data name `v`"),
    ];
    for (words, says) in cases {
        assert_refused(&among(FILES, &format!("rowsweep {words}")), 2, says);
    }
    for (text, says) in [
        ("[legend]\nab = 1", "single characters"),
        ("[legend]\na = 'x'", "free, hole"),
        ("[blanks]\nforbid = '1'", "move it above"),
    ] {
        assert_refused(&among(&[("p.toml", text)], "rowsweep count p.toml 1x1"), 2, says);
    }
}
