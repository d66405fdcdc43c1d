//! Sums up the definitions of a proof as one shape for each type. It is for people, and guarantees
//! nothing.

use std::collections::BTreeMap;

use shapecheck_ir::TypeId;
use shapecheck_logic::{Call, Content, DefId, Grammar, Range, Rule, State, Term};
use shapecheck_logic::{Shape, ShapeCall, ShapeField, ShapeRule, ShapeTerm};

use super::rule::UPWARD_LANE;
use super::unite::{unite, without_path};

/// A type and a lane.
type Family = (TypeId, u8);

/// The definitions in the outermost invariants that each family is in. Deeper ones also describe
/// structures that are half taken apart.
#[derive(Default)]
pub struct Catalogue(BTreeMap<Family, (usize, Vec<DefId>)>);

impl Catalogue {
    pub fn note(&mut self, invariant: &State, depth: usize, grammar: &Grammar) {
        invariant.preds.iter().for_each(|pred| self.add(pred.def, depth, grammar));
    }

    fn add(&mut self, def: DefId, depth: usize, grammar: &Grammar) {
        let Some(ty) = grammar[def].ty.filter(|_| grammar[def].lane != UPWARD_LANE) else { return };
        let (least, defs) = self.0.entry((ty, grammar[def].lane)).or_insert((depth, Vec::new()));
        if depth < *least {
            (*least, *defs) = (depth, Vec::new());
        }
        if depth == *least && !defs.contains(&def) {
            defs.push(def);
            let nested =
                grammar[def].rules.iter().flat_map(|rule| &rule.calls).filter_map(|call| call.def);
            nested.for_each(|nested| self.add(nested, depth, grammar));
        }
    }

    /// The linked structures, each after those that it holds.
    pub fn shapes(&self, grammar: &mut Grammar) -> Vec<Shape> {
        let summary = |(&family, (_, defs)): (&Family, &(usize, Vec<DefId>))| {
            let most = defs.iter().map(|&def| grammar[def].params.len()).max()?;
            let fullest: Vec<DefId> =
                defs.iter().copied().filter(|&def| grammar[def].params.len() == most).collect();
            let united = fullest.into_iter().reduce(|a, b| unite(grammar, a, b).unwrap_or(a))?;
            Some((family, without_path(grammar, united)?))
        };
        let defs: BTreeMap<Family, DefId> = self.0.iter().filter_map(summary).collect();
        let mut export = Export { grammar, defs: &defs, done: Vec::new(), shapes: Vec::new() };
        let is_linked = |def: DefId| export.grammar[def].is_recursive();
        for family in defs
            .iter()
            .filter(|entry| is_linked(*entry.1))
            .map(|entry| *entry.0)
            .collect::<Vec<_>>()
        {
            export.shape(family, 0);
        }
        export.shapes
    }
}

struct Export<'a> {
    grammar: &'a Grammar,
    defs: &'a BTreeMap<Family, DefId>,
    done: Vec<Family>,
    shapes: Vec<Shape>,
}

impl Export<'_> {
    /// Types that hold each other are cut off by `depth`.
    fn shape(&mut self, family: Family, depth: usize) -> Option<usize> {
        let definition =
            &self.grammar[*self.defs.get(&family).filter(|_| depth <= self.defs.len())?];
        for call in definition.rules.iter().flat_map(|rule| &rule.calls) {
            if let Some(nested) =
                self.family(call).filter(|&nested| nested != family && !self.done.contains(&nested))
            {
                self.shape(nested, depth + 1);
            }
        }
        if !self.done.contains(&family) {
            self.done.push(family);
            let rules = definition.rules.iter().map(|rule| self.rule(rule)).collect();
            self.shapes.push(Shape {
                ty: family.0,
                entry: definition.entry,
                params: definition.params.clone(),
                rules,
            });
        }
        self.done.iter().position(|&done| done == family)
    }

    fn family(&self, call: &Call) -> Option<Family> {
        let definition = &self.grammar[call.def?];
        Some((definition.ty?, definition.lane))
    }

    fn rule(&self, rule: &Rule) -> ShapeRule {
        let term = |term: &Term| match *term {
            Term::Fixed(ref value) => {
                value.as_constant().map_or(ShapeTerm::Hidden, ShapeTerm::Constant)
            }
            Term::This(offset) => ShapeTerm::This(offset),
            Term::Param(name) => ShapeTerm::Param(name),
            Term::Local(name, offset) if rule.cells.iter().any(|cell| cell.0 == name) => {
                ShapeTerm::Field(name, offset)
            }
            Term::Local(..) => ShapeTerm::Hidden,
        };
        let field = |content: &Content| match content {
            Content::Is(own) => Some(ShapeField::Is(term(own))),
            Content::Within(Range::ANY) => Some(ShapeField::Anything),
            Content::Within(range) => Some(ShapeField::Within(range.lo..=range.hi)),
            Content::Partial(_) => None,
        };
        let call = |call: &Call| {
            let own = self.done.len() - 1;
            let shape = call.def.map_or(Some(own), |_| {
                self.done.iter().position(|&done| Some(done) == self.family(call))
            })?;
            let params = self.shapes.get(shape).map(|shape| &shape.params);
            let terms = |terms: &Vec<Term>| match call.def.zip(params) {
                Some((def, params)) => {
                    self.grammar[def].project::<_, Vec<_>>(terms, params).iter().map(term).collect()
                }
                None => terms.iter().map(term).collect::<Vec<_>>(),
            };
            let (start, end) = (terms(&call.start), call.end.as_ref().map(terms));
            let is_whole = params.is_none_or(|params| start.len() == 1 + params.len());
            is_whole.then_some(ShapeCall { shape, start, end, may_be_null: call.length.lo == 0 })
        };
        ShapeRule {
            fields: rule
                .cells
                .iter()
                .filter_map(|cell| Some((cell.0, cell.1, field(&cell.2)?)))
                .collect(),
            calls: rule.calls.iter().filter_map(call).collect(),
        }
    }
}
