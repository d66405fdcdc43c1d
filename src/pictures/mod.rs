//! Box-and-arrow pictures of inferred shapes, and of the heap during a faulty run.

mod dot;
mod fields;
pub mod heap;
mod shape;
pub mod svg;

use std::collections::BTreeMap;

use shapecheck_analysis::Outcome;

use crate::rerun::Programs;
use crate::results::Results;

/// The id of the node that lists the variables of a run. Those of its blocks are their indices.
const VARIABLES: usize = usize::MAX;

/// All the pictures of a check.
pub struct Gallery {
    /// By the name of the type.
    pub shapes: BTreeMap<String, Vec<Picture>>,
    /// One for each finding. It is empty if there is no run to show.
    pub runs: Vec<Vec<heap::Step>>,
}

impl Gallery {
    /// `shown` are the findings to draw, as indices among those of all the outcomes.
    pub fn new<'a>(
        checked: impl Iterator<Item = (&'a Programs<'a>, &'a Outcome)>,
        shown: &[usize],
    ) -> Gallery {
        let (mut shapes, mut findings) = (BTreeMap::new(), Vec::new());
        for (programs, outcome) in checked {
            shapes.extend(shape::pictures(programs.cleaned, &outcome.shapes));
            findings.extend(outcome.findings.iter().map(|finding| (programs, finding)));
        }
        let runs = shown.iter().map(|&index| findings[index]).map(|(programs, finding)| {
            finding.replay.as_ref().map_or(Vec::new(), |it| heap::steps(programs, it, finding.code))
        });
        Gallery { shapes, runs: runs.collect() }
    }

    /// Each shape, and the heap at each fault.
    pub fn to_dot(&self, results: &Results) -> String {
        let shapes =
            self.shapes.iter().flat_map(|(name, all)| all.iter().map(|it| (name.clone(), it)));
        let faults = results.findings.iter().zip(&self.runs).filter_map(|(finding, steps)| {
            let (file, line) = (results.relative(&finding.place.file), finding.place.start.line);
            Some((format!("{} at {file}:{line}", finding.code), &steps.last()?.picture))
        });
        dot::graph(&shapes.chain(faults).collect::<Vec<_>>())
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Picture {
    /// What the arrows start from comes first.
    pub nodes: Vec<Node>,
}

#[derive(Clone, PartialEq)]
pub struct Node {
    /// The same in each picture of a series.
    pub id: usize,
    pub title: String,
    pub style: Style,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Heap,
    /// Variables and statics.
    Named,
    /// Freed, or out of scope.
    Dead,
    Leaked,
    /// Any number of blocks.
    Summary,
}

#[derive(Clone, PartialEq)]
pub struct Row {
    pub name: String,
    pub value: Value,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    Text(String),
    /// Text that tells of a fault.
    Alarm(String),
    /// To the node with this id.
    Arrow(usize),
}

impl Picture {
    fn node(&self, id: usize) -> Option<&Node> {
        self.nodes.iter().find(|node| node.id == id)
    }
}

impl Row {
    fn text(&self) -> &str {
        match &self.value {
            Value::Text(text) | Value::Alarm(text) => text,
            Value::Arrow(_) => "",
        }
    }
}
