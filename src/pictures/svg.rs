//! Lays pictures out, and draws them.
//!
//! The layout is made for a whole series, so that a block stays where it is from step to step. A
//! general graph layout would move them all.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Node, Picture, Style, VARIABLES, Value};
use crate::html::escape;

const ROW: f32 = 20.0;
const CHARACTER: f32 = 7.3;
const GAP: (f32, f32) = (52.0, 26.0);
const MARGIN: f32 = 22.0;
const LONGEST_TEXT: usize = 32;
/// A longer chain goes on in a new line.
const MOST_COLUMNS: usize = 6;

pub struct Layout {
    /// The column and the line of each node.
    cells: FxHashMap<usize, (usize, usize)>,
    widths: Vec<f32>,
    heights: Vec<f32>,
}

impl Layout {
    /// A node goes to the right of the first that points to it, in a cell that is free in every
    /// picture that has it.
    pub fn new(series: &[&Picture]) -> Layout {
        let mut layout =
            Layout { cells: FxHashMap::default(), widths: Vec::new(), heights: Vec::new() };
        for node in series.iter().flat_map(|picture| &picture.nodes) {
            if !layout.cells.contains_key(&node.id) {
                let cell = layout.free_cell(node, series);
                layout.cells.insert(node.id, cell);
            }
            let (column, line) = layout.cells[&node.id];
            layout.widths.resize(layout.widths.len().max(column + 1), 0.0);
            layout.heights.resize(layout.heights.len().max(line + 1), 0.0);
            layout.widths[column] = layout.widths[column].max(width(node));
            layout.heights[line] = layout.heights[line].max(height(node));
        }
        layout
    }

    fn free_cell(&self, node: &Node, series: &[&Picture]) -> (usize, usize) {
        let together =
            || series.iter().filter(|it| it.node(node.id).is_some()).flat_map(|it| &it.nodes);
        let holders =
            together().filter(|it| it.rows.iter().any(|row| row.value == Value::Arrow(node.id)));
        let holders =
            holders.filter_map(|holder| Some((holder.style, *self.cells.get(&holder.id)?)));
        // The blocks that hold it say more about its place than a variable does.
        let holder =
            holders.min_by_key(|(style, (column, _))| (*column == 0, *style == Style::Named));
        let (column, first) = match holder.map(|holder| holder.1) {
            _ if node.id == VARIABLES => (0, 0),
            Some((column, line)) if column + 1 < MOST_COLUMNS => {
                (column + 1, if column == 0 { 0 } else { line })
            }
            Some((_, line)) => (1, line + 1),
            None => (usize::from(series.len() > 1), 0),
        };
        let is_free = |line: &usize| {
            together().all(|other| self.cells.get(&other.id) != Some(&(column, *line)))
        };
        (column, (first..).find(is_free).unwrap_or(first))
    }

    /// Its left, top and width.
    fn frame(&self, id: usize) -> (f32, f32, f32) {
        let (column, line) = self.cells[&id];
        (
            start(&self.widths[..column], GAP.0),
            start(&self.heights[..line], GAP.1),
            self.widths[column],
        )
    }

    pub fn draw(&self, picture: &Picture) -> String {
        let wide = start(&self.widths, GAP.0) - GAP.0 + 2.0 * MARGIN;
        let high = start(&self.heights, GAP.1) - GAP.1 + MARGIN;
        let mut svg = format!(
            "<svg role='img' viewBox='0 0 {wide:.0} {high:.0}' width='{wide:.0}' style='min-width:{:.0}px'>",
            wide * 0.8
        );
        picture.nodes.iter().for_each(|node| self.draw_node(node, &mut svg));
        for node in &picture.nodes {
            for (index, row) in node.rows.iter().enumerate() {
                if let Value::Arrow(id) = row.value
                    && let Some(target) = picture.node(id)
                {
                    self.draw_arrow(node, index, target, &mut svg);
                }
            }
        }
        svg + "</svg>"
    }

    fn draw_node(&self, node: &Node, svg: &mut String) {
        let ((x, y, wide), high) = (self.frame(node.id), height(node));
        let class = match node.style {
            Style::Heap => "heap",
            Style::Named => "named",
            Style::Dead => "dead",
            Style::Leaked => "leaked",
            Style::Summary => "summary",
        };
        _ = write!(
            svg,
            "<g class='{class}'><rect x='{x:.0}' y='{y:.0}' width='{wide:.0}' height='{high:.0}' rx='5'/>\
             <text class='title' x='{:.0}' y='{:.0}'>{}</text>",
            x + 8.0,
            y + 16.0,
            escape(&clipped(&node.title))
        );
        for (index, row) in node.rows.iter().enumerate() {
            let top = y + 4.0 + ROW * (index + 1) as f32;
            let class = if matches!(row.value, Value::Alarm(_)) { "value alarm" } else { "value" };
            _ = write!(
                svg,
                "<path class='rule' d='M{x:.0} {top:.0}h{wide:.0}'/><text x='{:.0}' y='{baseline:.0}'>{}</text>\
                 <text class='{class}' x='{:.0}' y='{baseline:.0}'>{}</text>",
                x + 8.0,
                escape(&clipped(&row.name)),
                x + wide - 8.0,
                escape(&clipped(row.text())),
                baseline = top + 14.0,
            );
        }
        *svg += "</g>";
    }

    fn draw_arrow(&self, node: &Node, row: usize, target: &Node, svg: &mut String) {
        let ((x, y, wide), (to_x, to_y, to_wide)) = (self.frame(node.id), self.frame(target.id));
        let (from, y) = (x + wide - 10.0, y + 4.0 + ROW * (row as f32 + 1.5));
        let (title, bottom) = (to_y + 12.0, to_y + height(target));
        let path = if to_x > x + wide + GAP.0 + 1.0 && to_y <= y {
            // Over the nodes in between.
            let (over, land) = (to_y - 14.0, to_x + 24.0);
            format!(
                "H{:.0}Q{a:.0} {y:.0} {a:.0} {:.0}T{:.0} {over:.0}H{:.0}Q{land:.0} {over:.0} {land:.0} {to_y:.0}",
                x + wide,
                (y + over) / 2.0,
                x + wide + 36.0,
                land - 14.0,
                a = x + wide + 18.0
            )
        } else if to_x > x {
            format!(
                "C{:.0} {y:.0} {:.0} {title:.0} {to_x:.0} {title:.0}",
                x + wide + 30.0,
                to_x - 30.0
            )
        } else if to_x == x {
            let side = x + wide + 34.0;
            format!("C{side:.0} {y:.0} {side:.0} {title:.0} {:.0} {title:.0}", x + wide)
        } else {
            // A link back leaves by the left.
            let (end, level) = (to_x + to_wide, y.clamp(to_y + 8.0, bottom - 8.0));
            let level = if (level - y).abs() < 1.0 { (y + 7.0).min(bottom - 4.0) } else { level };
            let dot = format!("<circle class='arrow' cx='{x:.0}' cy='{y:.0}' r='3'/>");
            let path = format!(
                "M{x:.0} {y:.0}C{:.0} {y:.0} {:.0} {level:.0} {end:.0} {level:.0}",
                x - 26.0,
                end + 26.0
            );
            return self.push_arrow(&dot, &path, target, svg);
        };
        let dot = format!("<circle class='arrow' cx='{from:.0}' cy='{y:.0}' r='3'/>");
        self.push_arrow(&dot, &format!("M{from:.0} {y:.0}{path}"), target, svg);
    }

    fn push_arrow(&self, dot: &str, path: &str, target: &Node, svg: &mut String) {
        let class = if target.style == Style::Dead { "dangling" } else { "link" };
        _ = write!(svg, "<g class='{class}'>{dot}<path class='arrow' d='{path}'/></g>");
    }
}

fn start(earlier: &[f32], gap: f32) -> f32 {
    MARGIN + earlier.iter().filter(|&&size| size > 0.0).map(|size| size + gap).sum::<f32>()
}

fn clipped(text: &str) -> String {
    match text.chars().count() > LONGEST_TEXT {
        true => text.chars().take(LONGEST_TEXT - 1).chain(['…']).collect(),
        false => text.to_owned(),
    }
}

fn width(node: &Node) -> f32 {
    let length = |text: &str| text.chars().count().min(LONGEST_TEXT);
    let rows = node.rows.iter().map(|row| length(&row.name) + 2 + length(row.text()));
    16.0 + CHARACTER * rows.fold(length(&node.title), usize::max) as f32
}

fn height(node: &Node) -> f32 {
    4.0 + ROW * (node.rows.len() + 1) as f32
}
