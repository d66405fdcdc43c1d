pub struct Number {
    width: u8,
    place: *mut u8,
}

impl Number {
    fn parse(bytes: &[u8]) -> Result<(Number, &[u8]), Error> {
        let (&first, rest) = bytes.split_first().unwrap_or((&0, bytes));
        let (width, place) = match first {
            0 => (0, std::ptr::null_mut()),
            1..=99 => (1, Box::into_raw(Box::new(first))),
            100..=199 => (2, Box::into_raw(Box::new(u16::from(first))).cast()),
            200..=254 => (4, Box::into_raw(Box::new(u32::from(first))).cast()),
            255 => return Err(Error(Problem::Reserved(first))),
        };
        Ok((Number { width, place }, rest))
    }

    pub fn low_byte(&self) -> u8 {
        if self.width == 0 { 0 } else { unsafe { *self.place } }
    }
}

impl Drop for Number {
    fn drop(&mut self) {
        match self.width {
            1 => drop(unsafe { Box::from_raw(self.place) }), //~ double-free|use-after-free
            2 => drop(unsafe { Box::from_raw(self.place.cast::<u16>()) }), //~ double-free|use-after-free
            4 => drop(unsafe { Box::from_raw(self.place.cast::<u32>()) }), //~ double-free|use-after-free
            _ => {}
        }
    }
}

pub struct Error(Problem);

enum Problem {
    Empty,
    Reserved(u8),
    TooMany,
    Rest(usize),
}

pub struct Point {
    pub x: Number,
    pub y: Number,
    pub z: Number,
}

/// It has 4,096 shapes.
pub struct Line {
    pub from: Point,
    pub to: Point,
}

fn point(bytes: &[u8]) -> Result<(Point, &[u8]), Error> {
    let (x, bytes) = Number::parse(bytes)?;
    let (y, bytes) = Number::parse(bytes)?;
    let (z, bytes) = Number::parse(bytes)?;
    Ok((Point { x, y, z }, bytes))
}

fn line(bytes: &[u8]) -> Result<(Line, &[u8]), Error> {
    let (from, bytes) = point(bytes)?;
    let (to, bytes) = point(bytes)?;
    Ok((Line { from, to }, bytes))
}
