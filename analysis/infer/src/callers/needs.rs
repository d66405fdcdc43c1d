//! Turns a footprint into a precondition: what each parameter, and each cell behind one, needs to hold.
//!
//! Cycles of origins become inductive structures. It guarantees nothing.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;
use petgraph::unionfind::UnionFind;
use shapecheck_ir::{Allocator, GlobalId, Program, TypeId, TypeKind};

use super::footprint::{Footprint, Origin, OriginId, PARAMETERS, Signature, Target};
use super::words::field_path;

/// The last word of the name of a field that leads back along a link.
const BACK_NAMES: [&str; 5] = ["prev", "previous", "back", "parent", "up"];
/// Parts of the name of a number that says how much room there is, rather than how much is used.
const CAPACITY_NAMES: [&str; 3] = ["cap", "alloc", "max"];

pub type ShapeId = usize;

pub struct Needs {
    /// Only those that some need names have a meaning.
    pub shapes: Vec<Shape>,
    /// Its cells are the parameters, by their index.
    pub parameters: ShapeId,
    /// The globals that may have changed.
    pub globals: Vec<(GlobalId, ShapeId)>,
}

/// What one value must be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Need {
    pub size: u8,
    /// What it points to. Without that, it may be any number.
    pub shape: Option<ShapeId>,
    pub may_be_null: bool,
    /// Whether the shape leads round to the one that holds this value.
    pub is_link: bool,
}

impl Need {
    pub fn number(size: u8) -> Need {
        Need { size, shape: None, may_be_null: false, is_link: false }
    }
}

#[derive(Clone, Default)]
pub struct Shape {
    pub kind: ShapeKind,
    /// By their offset from the pointer.
    pub cells: BTreeMap<i64, Need>,
    /// The offsets from the pointer at which the block starts and ends.
    pub start: i64,
    pub end: i64,
    /// A type, and the offset at which it starts.
    pub view: Option<(TypeId, i64)>,
    /// The most that an access asks for, or zero.
    pub align: u64,
    pub freed: Option<(Allocator, Option<u64>)>,
    pub is_recursive: bool,
    /// If its links end at the block that holds its first pointer, and not at null: how far into it.
    pub ring: Option<i64>,
    /// The cell that points to the block which links to this one.
    pub back: Option<i64>,
    /// Pairs of cells, of which the first is no greater than the second.
    pub limits: Vec<(i64, i64)>,
}

#[derive(Clone, Default)]
pub enum ShapeKind {
    #[default]
    Record,
    String,
    Array(Count),
    /// Its result is the cell at 0.
    Function(Signature),
}

/// How many elements an array has.
#[derive(Clone, Copy)]
pub struct Count {
    pub stride: u64,
    /// The cell, beside the pointer, that says so.
    pub cell: i64,
    pub is_signed: bool,
    /// Whether that is the index of the last element, and not their number.
    pub is_index: bool,
}

impl Needs {
    pub fn of(program: &Program, footprint: &Footprint, globals: &[GlobalId]) -> Needs {
        let origins = &footprint.origins;
        let rings: Vec<_> = (0..origins.len()).map(|id| ring_end(origins, id)).collect();
        let classes = classes(origins, &rings);
        let mut cells = vec![BTreeMap::<i64, Vec<OriginId>>::new(); origins.len()];
        let mut targets = vec![Target::default(); origins.len()];
        let mut graph = DiGraphMap::<ShapeId, ()>::new();
        for (id, origin) in origins.iter().enumerate() {
            merge(program, &mut targets[classes[id]], &origin.target);
            for (&offset, &cell) in &origin.cells {
                cells[classes[id]].entry(offset).or_default().push(cell);
                graph.add_edge(classes[id], classes[cell], ());
            }
        }

        let mut shapes: Vec<Shape> = targets.iter().map(|it| block(program, it)).collect();
        for (id, own) in cells.iter().enumerate() {
            let need = |values: &Vec<OriginId>| {
                let (class, any) = (classes[values[0]], |test: fn(&Origin) -> bool| {
                    values.iter().any(|&value| test(&origins[value]))
                });
                let is_pointer = targets[class].is_accessed()
                    || targets[class].called.is_some()
                    || any(|it| it.is_required);
                let is_link = is_pointer && has_path_connecting(&graph, class, id, None);
                Need {
                    size: origins[values[0]].size,
                    shape: is_pointer.then_some(class),
                    may_be_null: is_link || any(|it| it.is_tested) && !any(|it| it.is_required),
                    is_link,
                }
            };
            let needs = own.iter().map(|(&offset, values)| (offset, need(values)));
            let shape = &mut shapes[id];
            shape.cells = if id == classes[PARAMETERS] { needs.collect() } else { disjoint(needs) };
            shape.is_recursive = shape.cells.values().any(|need| need.is_link);
            shape.ring = (0..rings.len()).filter(|&it| classes[it] == id).find_map(|it| rings[it]);
            shape.back = back_cell(program, shape);
        }
        let sizer = Sizer { program, origins, targets: &targets, cells: &cells };
        (0..shapes.len()).for_each(|holder| sizer.size_arrays_of(&mut shapes, holder));

        let globals = globals.iter().map(|&global| {
            let known = footprint.globals.get(&global).map(|&origin| classes[origin]);
            let id = known.unwrap_or_else(|| {
                shapes.push(Shape::default());
                shapes.len() - 1
            });
            shapes[id].end = program.globals[global].size as i64;
            (global, id)
        });
        let globals = globals.collect();
        Needs { shapes, parameters: classes[PARAMETERS], globals }
    }

    /// The shape, with what is done to other blocks of its type. A contract may make them one block.
    pub fn with_its_kin(&self, program: &Program, id: ShapeId) -> Shape {
        let mut shape = self.shapes[id].clone();
        let view = shape.view.filter(|view| is_record(program, view.0));
        for kin in self.shapes.iter().filter(|kin| view.is_some() && kin.view == view) {
            shape.align = shape.align.max(kin.align);
            shape.freed = shape.freed.or(kin.freed);
            let payload =
                |cell: &(&i64, &Need)| cell.1.shape.is_none_or(|it| self.shapes[it].view != view);
            let cells = shape.cells.iter().chain(kin.cells.iter().filter(payload));
            shape.cells = disjoint(cells.map(|(&offset, &need)| (offset, need)));
        }
        shape
    }
}

pub fn is_record(program: &Program, ty: TypeId) -> bool {
    matches!(program.types[ty].kind, TypeKind::Record(_))
}

/// If a walk from `id` goes on until it meets the block that holds `id`: how far into that block.
fn ring_end(origins: &[Origin], id: OriginId) -> Option<i64> {
    let holds = |from: OriginId, to: OriginId| origins[from].cells.values().any(|&cell| cell == to);
    let goes_on = origins[id].cells.values().any(|&next| holds(next, next));
    let mut ends = origins[id].meets.iter().filter(|end| end.0 != id && holds(end.0, id));
    ends.next().filter(|_| goes_on && !origins[id].is_tested).map(|end| end.1)
}

/// For each origin, the one that speaks for all that point to blocks of the same structure.
fn classes(origins: &[Origin], rings: &[Option<i64>]) -> Vec<OriginId> {
    let mut graph = DiGraphMap::<OriginId, ()>::new();
    let edges = || {
        let origins = origins.iter().enumerate();
        origins.flat_map(|(id, origin)| origin.cells.iter().map(move |(&at, &to)| (id, at, to)))
    };
    edges().for_each(|(from, _, to)| _ = graph.add_edge(from, to, ()));
    let mut classes = UnionFind::new(origins.len());
    let is_cyclic =
        |id| graph.neighbors(id).any(|next| has_path_connecting(&graph, next, id, None));
    for (from, offset, to) in edges() {
        let view = origins[from].target.view;
        let goes_on = origins[to].cells.get(&offset).is_some_and(|&next| is_cyclic(next));
        if view.is_some() && view == origins[to].target.view && rings[to].is_none() && goes_on {
            classes.union(from, to);
        }
    }
    let mut merged = true;
    while std::mem::take(&mut merged) {
        let mut first = BTreeMap::new();
        for (from, offset, to) in edges() {
            merged |= classes.union(*first.entry((classes.find(from), offset)).or_insert(to), to);
        }
    }
    classes.into_labeling()
}

fn merge(program: &Program, into: &mut Target, from: &Target) {
    from.extent.into_iter().for_each(|(start, end)| into.cover(start, end.abs_diff(start)));
    from.view.into_iter().for_each(|view| into.see_as(program, view));
    into.stride = into.stride.or(from.stride);
    into.element = into.element.or(from.element);
    into.indices.extend(&from.indices);
    into.lengths.extend(&from.lengths);
    into.is_written |= from.is_written;
    into.align = into.align.max(from.align);
    into.freed = into.freed.or(from.freed);
    into.called = into.called.take().or(from.called.clone());
}

fn block(program: &Program, target: &Target) -> Shape {
    let mut target = target.clone();
    target.cover(0, 0);
    target.view.into_iter().for_each(|(ty, start)| target.cover(start, program.types[ty].size));
    let (start, end) = target.extent.unwrap_or_default();
    let kind = target.called.map_or(ShapeKind::Record, ShapeKind::Function);
    let Target { view, align, freed, .. } = target;
    Shape { kind, start, end, view, align, freed, ..Shape::default() }
}

/// Of cells that overlap, as in a union, keeps pointers and then small numbers.
fn disjoint(cells: impl Iterator<Item = (i64, Need)>) -> BTreeMap<i64, Need> {
    let mut cells: Vec<_> = cells.collect();
    cells.sort_by_key(|(_, need)| (need.shape.is_none(), need.size));
    let mut kept: BTreeMap<i64, Need> = BTreeMap::new();
    for (offset, need) in cells {
        let before = kept.range(..offset.saturating_add(need.size.into())).next_back();
        if before.is_none_or(|(&start, other)| start + i64::from(other.size) <= offset) {
            kept.insert(offset, need);
        }
    }
    kept
}

fn cell_name(program: &Program, shape: &Shape, offset: i64) -> String {
    let path = shape.view.and_then(|(ty, start)| field_path(program, ty, offset - start));
    path.unwrap_or_default().to_lowercase()
}

fn back_cell(program: &Program, shape: &Shape) -> Option<i64> {
    let leads_back = |&(&offset, need): &(&i64, &Need)| {
        let name = cell_name(program, shape, offset);
        need.shape.is_some()
            && BACK_NAMES.iter().any(|back| name.rsplit(['.', '_']).next() == Some(back))
            && shape.cells.iter().any(|(&other, need)| other != offset && need.is_link)
    };
    shape.cells.iter().find(leads_back).map(|cell| *cell.0)
}

/// Guesses the lengths of the blocks that are indexed.
struct Sizer<'a> {
    program: &'a Program,
    origins: &'a [Origin],
    targets: &'a [Target],
    cells: &'a [BTreeMap<i64, Vec<OriginId>>],
}

impl Sizer<'_> {
    fn size_arrays_of(&self, shapes: &mut [Shape], holder: ShapeId) {
        for (offset, need) in shapes[holder].cells.clone() {
            let Some(id) = need.shape else { continue };
            let target = &self.targets[id];
            let Some(mut stride) = target.stride else { continue };
            let element = shapes[id].view.map(|view| view.0);
            let size = element.map(|ty| self.program.types[ty].size);
            // An array that is a member of a record has the size that its type says.
            if element.is_some_and(|ty| is_record(self.program, ty)) && size != Some(stride)
                || shapes[id].is_recursive
            {
                continue;
            }
            stride = size.unwrap_or(stride).max(1);
            let ends_at_zero = target.element.is_some_and(|it| self.origins[it].is_tested);
            let count = self.count(&shapes[holder], (holder, offset), target, stride);
            let kind = match count {
                _ if stride == 1 && ends_at_zero => ShapeKind::String,
                Some(count) => ShapeKind::Array(count),
                None if stride == 1 && !target.is_written => ShapeKind::String,
                None => continue,
            };
            if let ShapeKind::Array(count) = kind
                && !count.is_index
                && shapes[holder].view.is_some()
            {
                let size = shapes[holder].cells[&count.cell].size;
                let is_used = |&(&cell, need): &(&i64, &Need)| {
                    cell != count.cell && need.size == size && self.rank(holder, cell, target) > 1
                };
                let cells = shapes[holder].cells.iter().filter(is_used);
                let limits: Vec<_> = cells.map(|cell| (*cell.0, count.cell)).collect();
                shapes[holder].limits.extend(limits);
            }
            shapes[id] = Shape { kind, cells: BTreeMap::new(), start: 0, ..shapes[id].clone() };
        }
    }

    /// How likely a cell is to say how long `array` is.
    fn rank(&self, holder: ShapeId, cell: i64, array: &Target) -> u8 {
        let values = &self.cells[holder][&cell];
        let is_among = |set: &BTreeSet<OriginId>| values.iter().any(|value| set.contains(value));
        let any =
            |test: fn(&Origin) -> bool| values.iter().any(|&value| test(&self.origins[value]));
        match () {
            () if any(|origin| origin.target.is_accessed() || !origin.meets.is_empty()) => 0,
            () if is_among(&array.lengths) => 5,
            () if any(|origin| origin.is_bound) => 4 - u8::from(is_among(&array.indices)),
            () if is_among(&array.indices) => 2,
            () => u8::from(any(|origin| origin.is_tested && !origin.may_point)),
        }
    }

    fn count(
        &self,
        shape: &Shape,
        (holder, pointer): (ShapeId, i64),
        array: &Target,
        stride: u64,
    ) -> Option<Count> {
        let numbers = shape.cells.iter().filter(|cell| cell.1.shape.is_none()).map(|cell| *cell.0);
        let ranked = numbers.map(|cell| (self.rank(holder, cell, array), cell));
        let (rank, cell) = ranked.filter(|it| it.0 > 0).max_by_key(|&(rank, cell)| {
            let name = cell_name(self.program, shape, cell);
            let is_capacity = CAPACITY_NAMES.iter().any(|part| name.contains(part));
            (is_capacity, rank, cell > pointer, -(cell - pointer).abs())
        })?;
        let is_signed = self.cells[holder][&cell].iter().any(|&it| self.origins[it].is_signed);
        Some(Count { stride, cell, is_signed, is_index: rank == 2 })
    }
}
