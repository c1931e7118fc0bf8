//! A file's rule before its parameters have values.

use crate::{
    error::{Error, Result},
    model::{
        CellRule, Connectivity, MOST_VALUES, Orient, Picture, Tile,
        parser::{Parameters, Role, Scope},
        source::Excerpt,
    },
};

pub(super) struct Draft {
    pub(super) connectivity: ConnectivityDraft,
    pub(super) values: Option<Excerpt>,
    pub(super) region: Option<Excerpt>,
    pub(super) forbidden: Vec<Excerpt>,
    pub(super) orient: Orient,
    pub(super) required: Vec<Excerpt>,
    pub(super) grades: Vec<(String, Excerpt)>,
    pub(super) sums: Vec<SumDraft>,
    pub(super) tiles: Vec<TileDraft>,
}

pub(super) struct ConnectivityDraft {
    pub(super) on_edges: bool,
    pub(super) is_connected: bool,
    pub(super) is_acyclic: bool,
    pub(super) members: Option<Excerpt>,
}

pub(super) struct SumDraft {
    pub(super) of: Excerpt,
    pub(super) per: Option<Excerpt>,
    pub(super) is: Excerpt,
}

pub(super) struct TileDraft {
    pub(super) name: String,
    pub(super) shape: Excerpt,
    pub(super) orient: Orient,
    pub(super) uses: Option<Excerpt>,
}

impl Draft {
    pub(super) fn rule(&self, parameters: &Parameters) -> Result<CellRule> {
        let constants = Scope::of(parameters);
        let ConnectivityDraft { on_edges, is_connected, is_acyclic, ref members } = self.connectivity;
        let tiles: Vec<Tile> = self.tiles.iter().map(|tile| tile.tile(constants)).collect::<Result<_>>()?;
        let scope = Scope { parameters, tiles: &tiles, on_edges };
        let mut rule = match &self.values {
            Some(values) => CellRule::new(number_of_values(values, constants)?),
            None if on_edges => CellRule::on_edges(),
            None if tiles.is_empty() => CellRule::new(2),
            None => CellRule::tiling(tiles.clone()),
        };
        let role = if on_edges { Role::Terminal } else { Role::Member };
        let members = members.as_ref().map(|members| scope.expression(members, role)).transpose()?;
        rule.connectivity = Connectivity { on_edges, is_connected, is_acyclic, members };
        rule.region = self.region.as_ref().map(|region| scope.expression(region, Role::Region)).transpose()?;
        for picture in &self.forbidden {
            rule.add_forbidden(picture, self.orient)?;
        }
        for constraint in &self.required {
            rule.required.push(scope.expression(constraint, Role::Cell)?);
        }
        for (name, term) in &self.grades {
            rule.add_grade(name, scope.expression(term, Role::Cell)?).map_err(|error| term.blame(error))?;
        }
        for SumDraft { of, per, is } in &self.sums {
            rule.sums.push(scope.sum(of, per.as_ref(), is)?);
        }
        Ok(rule)
    }
}

impl TileDraft {
    fn tile(&self, scope: Scope) -> Result<Tile> {
        Ok(Tile {
            name: self.name.clone(),
            shapes: self.shape.read(Picture::of_shape)?.orientations(self.orient),
            uses: self.uses.as_ref().map(|uses| natural("uses", uses, scope)).transpose()?,
            mistake: None,
        })
    }
}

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
