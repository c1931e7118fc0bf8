//! `--weight` as it is typed.

use crate::common::{among, assert_refused, object, printed};

#[test]
fn each_kind_of_weight_prints_its_own_kind_of_number() {
    // Kings on 2x2 have the total 1 + 4 w.
    let cases = [("2", "9"), ("-1", "-3"), ("0", "1"), ("1/8", "3/2"), ("2/8", "2"), ("1/8 --mod 7", "5")];
    for (weight, total) in cases.into_iter().chain([("0.5", "3.00000000000e+0"), ("2.5e+400", "1.00000000000e+401")]) {
        assert_eq!(printed(&format!("rowsweep count kings 2x2 --weight pieces={weight}")), total);
    }
    assert_eq!(object("rowsweep count kings 2x2 --weight pieces=-1/8")["count"], "1/2");
}

#[test]
fn mistakes_are_named() {
    for (line, says) in [
        ("count kings 3x3 --weight 2", "GRADE=W"),
        ("count ising 3x3 --weight broken=2,up=3", "repeat"),
        ("count kings 3x3 --weight peices=2", "pieces"),
        ("count kings 3x3 --weight pieces=1/0", "divides by 0"),
        ("count kings 3x3 --weight pieces=-0.5", "fraction"),
        ("count kings 3x3 --weight pieces=2 --weight pieces=3", "two weights"),
        ("count kings 3x3 --weight pieces=0.5 --mod 7", "decimal"),
        ("count kings 3x3 --weight pieces=1/7 --mod 7", "inverse"),
        ("count kings 3x3 --weight pieces=0.5 --shard 1/2", "decimal"),
        ("formula kings 3xN --weight pieces=0.5", "fractions"),
        ("growth kings 3xN --weight pieces=-1", "negative"),
        ("growth kings Nx3 --wrap moebius --eigenvalues 2", "twist"),
        ("growth kings 3xN --eigenvalues 0", "1 or more"),
    ] {
        assert_refused(&format!("rowsweep {line}"), 2, says);
    }
}

#[test]
fn a_checkpoint_knows_its_weights() {
    for weight in ["-2/3", "0.25"] {
        let job = format!("rowsweep count knights 5x9 --weight pieces={weight}");
        let twice = format!("{job} --checkpoint c > /dev/null && {job} --checkpoint c 2> /dev/null");
        assert_eq!(printed(&among(&[], &twice)), printed(&job));
        let other =
            format!("{job} --checkpoint c > /dev/null && rowsweep count knights 5x9 --weight pieces=2 --checkpoint c");
        assert_refused(&among(&[], &other), 2, "job");
    }
}
