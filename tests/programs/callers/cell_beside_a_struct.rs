//! A struct with no cell must not change under a `&`, any more than a number.

use std::cell::Cell;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: u32,
}

pub fn cell_and_reader(pair: &mut (Point, Point)) -> (&Cell<Point>, &Point) {
    let read: *const Point = &pair.«0¦1»;
    (Cell::from_mut(&mut pair.0), unsafe { &*read }) //~ aliasing
}
