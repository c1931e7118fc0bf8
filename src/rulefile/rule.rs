//! This module builds the cell rule that a problem file states, for given values of its parameters.

use super::field::{TomlField, TomlTable};
use super::schema::{check_keys, grade, hoods};
use crate::error::{Error, Result};
use crate::model::parser::{Parameters, Role, Scope};
use crate::model::source::{Excerpt, brief};
use crate::model::{CellRule, Connectivity, MOST_VALUES, Orient, Sum, Tile};

pub(super) fn read(file: &TomlTable, parameters: &Parameters) -> Result<CellRule> {
    // The keys of all tables are checked first, since a misplaced key explains the mistakes that its absence causes.
    let grades = file.entries("grades", grade)?;
    let sums = tables(file, "sum", &["of", "per", "is"])?;
    let tile_tables = tables(file, "tile", &["name", "shape", "orient", "uses"])?;

    let hoods = hoods(file)?;
    let constants = Scope { hoods: &hoods, ..Scope::of(parameters) };
    let (connectivity, values) = (connectivity(file, constants)?, file.optional("values", TomlField::expression)?);
    let (pictures, picture_orient) = (file.list("forbid", TomlField::picture)?, orient(file)?);
    let tiles = tiles(&tile_tables, constants)?;
    if !tiles.is_empty() {
        refuse(file, "values", "in a tiling a cell's value is the number of its tile: remove `values`")?;
        if pictures.is_empty() {
            refuse(file, "orient", "this `orient` turns only the pictures of `forbid`: move it into each [[tile]]")?;
        }
    }
    let scope = Scope { tiles: &tiles, on_edges: connectivity.on_edges, ..constants };
    let mut rule = match values {
        Some(values) => CellRule::new(number_of_values(&values, constants)?),
        None if connectivity.on_edges => CellRule::on_edges(),
        None if tiles.is_empty() => CellRule::new(2),
        None => CellRule::tiling(tiles.clone()),
    };
    rule.connectivity = connectivity;
    rule.region = file.optional("where", |field| scope.expression(&field.expression()?, Role::Region))?;
    pictures.iter().try_for_each(|picture| rule.add_forbidden(picture, picture_orient))?;
    rule.required = file.list("require", |field| scope.expression(&field.expression()?, Role::Cell))?;
    for (name, term) in grades {
        rule.add_grade(&name, scope.expression(&term, Role::Cell)?).map_err(|error| term.blame(error))?;
    }
    for table in sums {
        let (of, per) = (table.required("of", "v")?.expression()?, table.optional("per", TomlField::expression)?);
        rule.sums.push(Sum::parse(scope, &of, per.as_ref(), &table.required("is", "s == 1")?.expression()?)?);
    }
    Ok(rule)
}

/// Returns the tables that are listed under a key. They may have only the `known` keys.
fn tables<'a>(file: &TomlTable<'a>, key: &str, known: &[&str]) -> Result<Vec<TomlTable<'a>>> {
    file.list(key, |field| field.table().and_then(|table| check_keys(&table, known).map(|()| table)))
}

/// Reads whether the rule is on cells or on edges, and what it asks about components. Keys of the other kind are refused.
fn connectivity(file: &TomlTable, scope: Scope) -> Result<Connectivity> {
    let kinds = [("cells", false), ("edges", true)];
    let on_edges = file.optional("on", |field| field.choice("kind of variable", &kinds))? == Some(true);
    let links = file.optional("links", |field| scope.links(&field.word()?))?.unwrap_or_default();
    let members = |field: &TomlField, role| Scope { on_edges, ..scope }.expression(&field.expression()?, role);
    if !on_edges {
        for key in ["terminals", "acyclic"] {
            let advice = "add on = \"edges\", or remove it";
            refuse(file, key, &format!("`{key}` is about edges, and this rule is on cells: {advice}"))?;
        }
        file.optional("connected", |field| field.string("an expression like \"v == 1\" in a rule on cells"))?;
        let members = file.optional("connected", |field| members(field, Role::Member))?;
        return Ok(Connectivity { links, is_connected: members.is_some(), members, ..Connectivity::default() });
    }
    for key in ["values", "forbid", "orient", "tile"] {
        let advice = "state the rule in `require`, with `degree`, `right` and `down`";
        refuse(file, key, &format!("`{key}` is about the values of cells, and this rule is on edges: {advice}"))?;
    }
    let is_set = |key| file.optional(key, TomlField::truth).map(Option::unwrap_or_default);
    let (is_connected, is_acyclic) = (is_set("connected")?, is_set("acyclic")?);
    if !is_connected {
        refuse(file, "terminals", "`terminals` are cells of the connected piece: add connected = true")?;
    }
    let members = file.optional("terminals", |field| members(field, Role::Terminal))?;
    Ok(Connectivity { on_edges, links, is_connected, is_acyclic, members, ..Connectivity::default() })
}

fn tiles(tables: &[TomlTable], scope: Scope) -> Result<Vec<Tile>> {
    if let Some(extra) = tables.get(MOST_VALUES as usize) {
        let complaint = format!("there are more than {MOST_VALUES} kinds of tile, the limit: use fewer");
        return Err(extra.blame(Error::too_large(complaint)));
    }
    let mut tiles: Vec<Tile> = Vec::new();
    for table in tables {
        let named = table.required("name", "domino")?;
        let name = named.string("a name in quotes")?.trim();
        if tiles.iter().any(|tile| tile.name == name) {
            let complaint = format!("there are two tiles named `{}`: rename one", brief(name));
            return Err(named.at_value(Error::bad_input(complaint)));
        }
        let tile = Tile::drawn(name, &table.required("shape", "##")?.picture()?, orient(table)?);
        tile.mistake.clone().map_or(Ok(()), Err)?;
        let uses = table.optional("uses", |field| natural("uses", &field.expression()?, scope))?;
        tiles.push(Tile { uses, ..tile });
    }
    Ok(tiles)
}

/// Fails with the complaint if the table has this key.
fn refuse(table: &TomlTable, key: &str, complaint: &str) -> Result<()> {
    table.get(key).map_or(Ok(()), |field| Err(field.at_key(Error::bad_input(complaint))))
}

fn orient(table: &TomlTable) -> Result<Orient> {
    let choices = [("fixed", Orient::Fixed), ("rotations", Orient::Rotations), ("all", Orient::All)];
    Ok(table.optional("orient", |field| field.choice("orientation", &choices))?.unwrap_or_default())
}

/// Returns the value of an expression of the parameters, which must not be negative. `key` stands for it in errors.
fn natural(key: &str, excerpt: &Excerpt, scope: Scope) -> Result<u64> {
    let value = scope.constant(excerpt)?;
    value.try_into().map_err(|_| excerpt.blame(Error::bad_input(format!("`{key}` is {value}: make it 0 or more"))))
}

fn number_of_values(excerpt: &Excerpt, scope: Scope) -> Result<u32> {
    let values = natural("values", excerpt, scope)?;
    u32::try_from(values).ok().filter(|&values| values <= MOST_VALUES).ok_or_else(|| {
        excerpt.blame(Error::too_large(format!("`values` is {values}, and the limit is {MOST_VALUES}: use fewer")))
    })
}
