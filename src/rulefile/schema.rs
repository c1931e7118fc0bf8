//! The keys of a problem file, and what each may hold.

use itertools::Itertools;

use super::{
    draft::{ConnectivityDraft, Draft, SumDraft, TileDraft},
    field::{Field, Table},
};
use crate::{
    error::{Error, Result, unknown},
    model::{
        KnownAnswer, MOST_VALUES, Orient,
        parser::{Parameters, Scope, is_built_in, is_name},
        source::{Excerpt, brief},
    },
};

/// The newest version of the format. A file without `format` is of version 1.
const FORMAT: i64 = 1;

/// The keys that stand above the first header.
const PLAIN_KEYS: [&str; 11] =
    ["about", "format", "values", "where", "forbid", "orient", "require", "on", "connected", "terminals", "acyclic"];
const TABLE_KEYS: [&str; 5] = ["parameters", "grades", "sum", "tile", "check"];

/// All that a file states.
pub(super) struct Contents {
    pub(super) about: String,
    pub(super) parameters: Vec<(String, i64)>,
    pub(super) rule: Draft,
    pub(super) answers: Vec<KnownAnswer>,
}

pub(super) fn read(file: &Table) -> Result<Contents> {
    // First, since a newer format explains any unknown key.
    file.optional("format", check_format)?;
    check_keys(file, &[&PLAIN_KEYS[..], &TABLE_KEYS].concat())?;
    let about = file.optional("about", |field| field.string("a line of text in quotes"))?;
    let mut tile_names = Vec::new();
    let rule = Draft {
        connectivity: connectivity(file)?,
        values: file.optional("values", Field::expression)?,
        region: file.optional("where", Field::expression)?,
        forbidden: file.list("forbid", Field::picture)?,
        orient: orient(file)?,
        required: file.list("require", Field::expression)?,
        grades: file.entries("grades", grade)?,
        sums: file.list("sum", sum)?,
        tiles: file.list("tile", |field| tile(field, &mut tile_names))?,
    };
    if !rule.tiles.is_empty() {
        refuse(file, "values", "in a tiling a cell's value is the number of its tile: remove `values`")?;
        if rule.forbidden.is_empty() {
            refuse(file, "orient", "this `orient` turns only the pictures of `forbid`: move it into each [[tile]]")?;
        }
    }
    Ok(Contents {
        about: about.unwrap_or_default().split_whitespace().join(" "),
        parameters: file.entries("parameters", |field| parameter(field, file))?,
        rule,
        answers: file.list("check", known_answer)?,
    })
}

fn check_format(field: &Field) -> Result<()> {
    let complaint = match field.integer()? {
        1..=FORMAT => return Ok(()),
        ..1 => format!("formats are numbered from 1: write format = {FORMAT}"),
        newer => format!(
            "format {newer} is written for a newer release, and this one reads up to {FORMAT}: upgrade rowsweep"
        ),
    };
    Err(field.at_value(Error::bad_input(complaint)))
}

fn connectivity(file: &Table) -> Result<ConnectivityDraft> {
    let on_edges = file
        .optional("on", |field| field.choice("kind of variable", &[("cells", false), ("edges", true)]))?
        == Some(true);
    if !on_edges {
        for key in ["terminals", "acyclic"] {
            refuse(
                file,
                key,
                &format!("`{key}` is about edges, and this rule is on cells: add on = \"edges\", or remove it"),
            )?;
        }
        let members = file.optional("connected", |field| {
            field.string("an expression like \"v == 1\" in a rule on cells").and_then(|_| field.expression())
        })?;
        return Ok(ConnectivityDraft { on_edges, is_connected: members.is_some(), is_acyclic: false, members });
    }
    for key in ["values", "forbid", "orient", "tile"] {
        let advice = "state the rule in `require`, with `degree`, `right` and `down`";
        refuse(file, key, &format!("`{key}` is about the values of cells, and this rule is on edges: {advice}"))?;
    }
    let is_set = |key| file.optional(key, Field::truth).map(Option::unwrap_or_default);
    let (is_connected, is_acyclic) = (is_set("connected")?, is_set("acyclic")?);
    if !is_connected {
        refuse(file, "terminals", "`terminals` are cells of the connected piece: add connected = true")?;
    }
    Ok(ConnectivityDraft {
        on_edges,
        is_connected,
        is_acyclic,
        members: file.optional("terminals", Field::expression)?,
    })
}

fn refuse(table: &Table, key: &str, complaint: &str) -> Result<()> {
    table.get(key).map_or(Ok(()), |field| Err(field.at_key(Error::bad_input(complaint))))
}

fn check_keys(table: &Table, known: &[&str]) -> Result<()> {
    match table.fields.iter().find(|field| !known.contains(&field.key)) {
        None => Ok(()),
        Some(stray) if is_plain_key(stray.key) => Err(misplaced(stray)),
        Some(stray) => Err(stray.at_key(unknown("key", &brief(stray.key), known.iter().copied()))),
    }
}

fn is_plain_key(key: &str) -> bool {
    PLAIN_KEYS.contains(&key)
}

/// TOML gives a line added at the end of a file to the last table, where it would quietly mean something else.
fn misplaced(field: &Field) -> Error {
    field.at_key(Error::bad_input(format!(
        "`{}` is a key of the whole file, but here it falls under a [header]: move it above the first one",
        field.key
    )))
}

fn orient(table: &Table) -> Result<Orient> {
    let choices = [("fixed", Orient::Fixed), ("rotations", Orient::Rotations), ("all", Orient::All)];
    Ok(table.optional("orient", |field| field.choice("orientation", &choices))?.unwrap_or_default())
}

fn parameter(field: &Field, file: &Table) -> Result<(String, i64)> {
    let refusal = |complaint| field.at_key(Error::bad_input(format!("`{}` {complaint}", brief(field.key))));
    // A parameter may share its name with a key that the file sets, as in `values = "values"`.
    if is_plain_key(field.key) && file.get(field.key).is_none() {
        return Err(misplaced(field));
    }
    if !is_name(field.key) {
        return Err(refusal("cannot stand in an expression: use letters, digits and `_`, and start with a letter"));
    }
    if is_built_in(field.key) {
        return Err(refusal("is a built-in name: call the parameter something else"));
    }
    let default = if field.is_string() {
        Scope::of(&Parameters::default()).constant(&field.expression()?)?
    } else {
        field.integer()?
    };
    Ok((field.key.to_owned(), default))
}

fn grade(field: &Field) -> Result<(String, Excerpt)> {
    if is_plain_key(field.key) && !matches!(field.key, "on" | "format") {
        return Err(misplaced(field));
    }
    if !is_name(&field.key.replace('-', "_")) || field.key.starts_with('-') {
        let complaint =
            "a grade is named on the command line: use letters, digits, `_` and `-`, and start with a letter";
        return Err(field.at_key(Error::bad_input(complaint)));
    }
    Ok((field.key.to_owned(), field.expression()?))
}

fn sum(field: &Field) -> Result<SumDraft> {
    let table = field.table()?;
    check_keys(&table, &["of", "per", "is"])?;
    Ok(SumDraft {
        of: table.required("of", "v")?.expression()?,
        per: table.optional("per", Field::expression)?,
        is: table.required("is", "s == 1")?.expression()?,
    })
}

fn tile<'a>(field: &Field<'a>, names: &mut Vec<&'a str>) -> Result<TileDraft> {
    let table = field.table()?;
    if names.len() >= MOST_VALUES as usize {
        let complaint = format!("there are more than {} kinds of tile, the limit: use fewer", names.len());
        return Err(field.at_value(Error::too_large(complaint)));
    }
    check_keys(&table, &["name", "shape", "orient", "uses"])?;
    let named = table.required("name", "domino")?;
    let name = named.string("a name in quotes")?.trim();
    if names.contains(&name) {
        return Err(
            named.at_value(Error::bad_input(format!("there are two tiles named `{}`: rename one", brief(name))))
        );
    }
    names.push(name);
    Ok(TileDraft {
        name: name.to_owned(),
        shape: table.required("shape", "##")?.picture()?,
        orient: orient(&table)?,
        uses: table.optional("uses", Field::expression)?,
    })
}

fn known_answer(field: &Field) -> Result<KnownAnswer> {
    let table = field.table()?;
    check_keys(&table, &["run", "answer", "source"])?;
    let request = table.required("run", "count 4x4")?.string("a command in quotes")?;
    let output = table.required("answer", "1234")?.string_or_integer("an integer, or the output in quotes")?;
    let source = table.optional("source", |field| field.string("text in quotes"))?;
    Ok(KnownAnswer {
        request: request.trim().to_owned(),
        output: output.trim().lines().map(str::trim).join("\n"),
        source: source.unwrap_or_default().trim().to_owned(),
    })
}
