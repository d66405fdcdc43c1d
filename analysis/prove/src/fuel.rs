//! Counts steps, so that giving up does not depend on the machine. A step is about the work of
//! copying one cell of a state.

pub struct Fuel {
    limit: u64,
    spent: u64,
}

impl Fuel {
    pub fn of(limit: u64) -> Fuel {
        Fuel { limit, spent: 0 }
    }

    /// The steps that were spent stay spent.
    pub fn lower(&mut self, limit: u64) {
        self.limit = limit.max(self.spent).min(self.limit);
    }

    pub fn spend(&mut self, steps: u64) {
        self.spent += steps;
    }

    pub fn is_spent(&self) -> bool {
        self.spent > self.limit
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }
}
