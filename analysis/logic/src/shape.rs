//! Learned definitions, as data for people to read.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use shapecheck_ir::TypeId;

/// A pointer to a structure is null, or points into a block that one of the rules describes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub ty: TypeId,
    /// How far into the block the pointer points.
    pub entry: i64,
    /// Further pointer parameters, each named by the offset of the field that holds it.
    pub params: Vec<u64>,
    pub rules: Vec<ShapeRule>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShapeRule {
    /// The offset, size and content of each field that is known to be initialised, in order.
    pub fields: Vec<(u64, u64, ShapeField)>,
    pub calls: Vec<ShapeCall>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ShapeField {
    Is(ShapeTerm),
    Within(RangeInclusive<i128>),
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ShapeTerm {
    Constant(i128),
    /// An address in the rule's own block, at this offset.
    This(i64),
    Param(u64),
    /// What the field at the first offset holds, plus the second. The field that gives the name
    /// says so too: it `Is(Field(its offset, 0))`.
    Field(u64, i64),
    /// A pointer that no field of the block holds.
    Hidden,
}

/// A structure that hangs from a block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShapeCall {
    /// Its index among the shapes, which may be the caller's own.
    pub shape: usize,
    /// The pointer, then the parameters.
    pub start: Vec<ShapeTerm>,
    /// For a segment, the arguments with which the part that it leaves out would be called.
    pub end: Option<Vec<ShapeTerm>>,
    pub may_be_null: bool,
}

/// The shapes of all roots, without repeats.
pub fn merge_shapes<'a>(roots: impl Iterator<Item = &'a [Shape]>) -> Vec<Shape> {
    let mut merged: Vec<Shape> = Vec::new();
    for shapes in roots {
        let mut indices: Vec<usize> = Vec::new();
        for shape in shapes {
            let placed_at = |own: usize| {
                let mut shape = shape.clone();
                for call in shape.rules.iter_mut().flat_map(|rule| &mut rule.calls) {
                    call.shape = indices.get(call.shape).copied().unwrap_or(own);
                }
                shape
            };
            let index =
                (0..merged.len()).find(|&at| merged[at] == placed_at(at)).unwrap_or(merged.len());
            if index == merged.len() {
                merged.push(placed_at(index));
            }
            indices.push(index);
        }
    }
    merged
}
