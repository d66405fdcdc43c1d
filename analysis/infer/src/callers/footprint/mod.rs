//! Follows a function and its callees, to see what they do with the values that a caller provides.
//!
//! Each such value has an *origin*: a parameter, or a cell that is read through another origin before
//! it is written. One instruction makes at most one origin under each parameter, so a loop or a
//! recursion that walks a structure closes a cycle of origins. It guarantees nothing.

mod effects;
mod flow;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use shapecheck_ir::{Allocator, GlobalId, Program, Text, TypeId};

pub use self::flow::Flows;
use self::flow::Tracer;
use super::statics::Statics;
use super::{Export, ParameterKind};

pub type OriginId = usize;

/// The origin whose cells are the parameters, by their index.
pub const PARAMETERS: OriginId = 0;

pub struct Footprint {
    pub origins: Vec<Origin>,
    /// The origins that stand for the addresses of globals that may have changed.
    pub globals: FxHashMap<GlobalId, OriginId>,
}

#[derive(Clone, Default)]
pub struct Origin {
    pub size: u8,
    /// The parameter or global that it is reached from.
    root: OriginId,
    /// Whether nothing says that it is a number.
    pub may_point: bool,
    /// Whether it stands for the values of several cells.
    is_summary: bool,
    /// What is read through it, by offset. The result of a function is at 0.
    pub cells: BTreeMap<i64, OriginId>,
    pub target: Target,
    /// Whether it is compared with zero.
    pub is_tested: bool,
    /// Whether some run relies on its being no null pointer without having tested it.
    pub is_required: bool,
    /// The pointers that it is compared with.
    pub meets: BTreeSet<(OriginId, i64)>,
    /// Whether it is compared with something that is not constant.
    pub is_bound: bool,
    pub is_signed: bool,
}

/// What is done to the thing that a pointer points to.
#[derive(Clone, Default)]
pub struct Target {
    /// The offsets between which the accesses at constant offsets, and their objects, lie.
    pub extent: Option<(i64, i64)>,
    /// The largest type that it is accessed as, and the offset at which that starts.
    pub view: Option<(TypeId, i64)>,
    /// The size of what is accessed at offsets that are not constant.
    pub stride: Option<u64>,
    /// The origin of what is read there.
    pub element: Option<OriginId>,
    /// The numbers that such offsets, and the lengths of copies, are computed from.
    pub indices: BTreeSet<OriginId>,
    pub lengths: BTreeSet<OriginId>,
    pub is_written: bool,
    /// The most that an access asks for, or zero.
    pub align: u64,
    /// With the alignment that is given, if any.
    pub freed: Option<(Allocator, Option<u64>)>,
    pub called: Option<Signature>,
}

#[derive(Clone, Default)]
pub struct Signature {
    /// The size of each argument that is not constant, and whether it may point to the function's own memory.
    pub args: Vec<(Option<u8>, bool)>,
    pub result: Option<u8>,
}

impl Footprint {
    pub fn of(
        program: &Program,
        export: &Export,
        statics: &Statics,
        flows: &mut Flows,
    ) -> Result<Footprint, Text> {
        let body = program.functions[export.function].body.as_ref();
        let body = body.filter(|body| body.params.len() == export.params.len());
        let body = body.ok_or("its parameters are not modelled")?;
        let mut origins = vec![Origin::default()];
        for (index, (&reg, param)) in body.params.iter().zip(&export.params).enumerate() {
            let root = origins.len();
            let mut origin = Origin { size: body.registers[reg].size, root, ..Origin::default() };
            match param.kind {
                ParameterKind::Number | ParameterKind::Float => {}
                ParameterKind::Pointer(pointee) => {
                    origin.may_point = true;
                    origin.target.view = pointee.map(|ty| (ty, 0));
                }
                ParameterKind::Aggregate(ty) => {
                    (origin.may_point, origin.is_required) = (true, true);
                    origin.target.view = Some((ty, 0));
                    origin.target.cover(0, program.types[ty].size);
                }
            }
            origins[PARAMETERS].cells.insert(index as i64, root);
            origins.push(origin);
        }
        let footprint = Footprint { origins, globals: FxHashMap::default() };
        Tracer::new(program, statics, flows, footprint).trace(export.function).ok_or_else(|| {
            "it leads to too much code for a precondition to be inferred or completed".into()
        })
    }
}

impl Target {
    pub fn is_accessed(&self) -> bool {
        self.extent.is_some() || self.stride.is_some() || self.freed.is_some()
    }

    pub fn cover(&mut self, start: i64, size: u64) {
        let end = start.saturating_add_unsigned(size);
        let (low, high) = self.extent.unwrap_or((start, end));
        self.extent = Some((low.min(start), high.max(end)));
    }

    pub fn see_as(&mut self, program: &Program, view: (TypeId, i64)) {
        if self.view.is_none_or(|known| program.types[known.0].size < program.types[view.0].size) {
            self.view = Some(view);
        }
    }
}
