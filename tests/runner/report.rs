//! The parts of the command's report that decide an outcome or go into a snapshot.

use serde::Deserialize;

use crate::marks::Mark;

#[derive(Deserialize)]
pub struct Report {
    pub verdict: String,
    pub findings: Vec<Finding>,
    pub functions: Vec<Function>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub code: String,
    certainty: String,
    pub location: Location,
}

#[derive(Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
}

#[derive(Deserialize)]
pub struct Function {
    pub name: String,
    pub location: Location,
    pub verdict: String,
    pub assumptions: Vec<String>,
}

impl Finding {
    pub fn is_confirmed(&self) -> bool {
        self.certainty == "confirmed"
    }

    pub fn is_at(&self, mark: &Mark) -> bool {
        mark.matches(&self.location.file, self.location.line, &self.code)
    }
}
