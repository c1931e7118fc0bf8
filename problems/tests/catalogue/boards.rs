//! Boxes, twists, other links and graphs on the command line.

use serde_json::json;

use crate::common::{among, assert_refused, object, printed, shell};

/// A triangle with a tail, whose names could be taken for markup or for a formula.
const GRAPH: (&str, &str) = ("g", "<svg> =1+1\n=1+1 \"a \"\"b\"\"\"\n\"a \"\"b\"\"\" <svg>\n<svg> &x;\n");

fn on_graph(line: &str) -> String {
    among(&[GRAPH], line)
}

#[test]
fn the_names_of_vertices_stay_text() {
    let sample = object(&on_graph("rowsweep sample cycles --graph g --seed 1"));
    assert_eq!(sample["vertices"], json!(["<svg>", "=1+1", "a \"b\"", "&x;"]));
    assert_eq!(sample["edges"], json!([[["<svg>", "=1+1"], ["<svg>", "a \"b\""], ["=1+1", "a \"b\""]]]));
    assert_eq!(
        printed(&on_graph("rowsweep marginals hard-squares --graph g --format csv")),
        "vertex,count,total\n<svg>,1,7\n'=1+1,2,7\n\"a \"\"b\"\"\",2,7\n&x;,3,7"
    );
    for question in ["sample cycles --seed 1", "marginals dominoes", "marginals hard-squares"] {
        let picture = printed(&on_graph(&format!("rowsweep {question} --graph g --plot p.svg > out && cat p.svg")));
        assert!(picture.contains("&lt;svg&gt;") && picture.contains("&amp;x;"), "{picture}");
        assert_eq!(picture.matches("<svg").count(), 1);
    }
}

#[test]
fn a_box_is_a_list_of_layers() {
    let files = [("map", "..\n.#\n|\n1.\n..\n")];
    let marginals = object(&among(&files, "rowsweep marginals hard-squares map"));
    assert_eq!(marginals["cells"], json!([[["0", "4"], ["4", null]], [["8", "0"], ["0", "4"]]]));
    assert_refused(&among(&[("map", "..\n..\n|\n..\n")], "rowsweep count dominoes map"), 2, "layer");
}

#[test]
fn shards_merge_to_the_count() {
    for job in
        ["count ising --graph g", "table dominoes 3x4x5", "count cycles 5x9 --wrap klein", "count knight-tours 3x30"]
    {
        let parts = format!("for i in 1 2 3; do rowsweep {job} --shard $i/3 > $i.json; done; rowsweep merge ?.json");
        assert_eq!(printed(&on_graph(&parts)), printed(&on_graph(&format!("rowsweep {job}"))), "{job}");
    }
}

#[test]
fn stored_work_is_not_taken_for_that_of_another_board() {
    let files = [("path", "a b\nb c\nc d\n"), ("star", "a b\nb c\nb d\n")];
    for [first, second] in [
        ["--graph path", "--graph star"],
        ["4x6", "4x3x2"],
        ["4x6", "4x6x1"],
        ["4x3x2", "4x2x3"],
        ["4x6 --wrap x", "4x6 --wrap moebius"],
    ] {
        let count = "rowsweep count hard-squares";
        let shards = format!("{count} {first} --shard 1/2 > 1; {count} {second} --shard 2/2 > 2; rowsweep merge 1 2");
        assert_eq!(shell(&among(&files, &shards)).status, Some(2), "{first} and {second}");
        let resumed = format!("{count} {first} --checkpoint c > out; {count} {second} --checkpoint c");
        assert_eq!(shell(&among(&files, &resumed)).status, Some(2), "{first} and {second}");
    }
}

#[test]
fn a_graph_that_looks_misread_gets_a_remark() {
    for (text, remark) in [("u,v\na,b\nb,c\n", "if it is a heading"), ("a-b\nb-c\n", "no edges")] {
        let outcome = shell(&among(&[("g", text)], "rowsweep count hard-squares --graph g"));
        assert!(outcome.status == Some(0) && outcome.stderr.contains(remark), "{}", outcome.stderr);
    }
}

#[test]
fn a_small_lattice_may_be_swept_as_a_graph() {
    assert_eq!(object("rowsweep explain knight-tours 4x4x2")["as_graph"], true);
    assert_eq!(
        printed("rowsweep count knight-tours 3x4x2"),
        printed("rowsweep count knight-tours 3x4x2 --strategy cells")
    );
}

#[test]
fn tiles_of_another_area_than_the_board_are_not_tried() {
    assert_eq!(printed("rowsweep count pentominoes 4x4x4 --memory 16M"), "0");
}
