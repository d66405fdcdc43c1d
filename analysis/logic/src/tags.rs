//! What the first block of a structure holds in its small fields. With this, each call in a rule
//! can pick some of a definition's rules, as the nonterminals of Lee, Yang and Yi (2005) do.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Block, Content, Range, Read, Rule, State};

/// The values that a field can be told to hold.
const VALUES: Range = Range { lo: -2, hi: 13 };
/// A larger field is only told apart by these, which is enough for a count of owners.
const COUNTS: Range = Range { lo: 1, hi: 3 };
/// The size of an `int` or an `enum`.
pub const LARGEST_TAG: u64 = 4;

/// For some fields, by offset and size, a bit for each value that it may hold. It says nothing of
/// a structure that is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tags(SmallVec<[(u32, u8, u16); 2]>);

fn bits(range: Range) -> Option<u16> {
    VALUES
        .covers(range)
        .then(|| (range.lo..=range.hi).fold(0, |bits, value| bits | 1 << (value - VALUES.lo)))
}

impl Tags {
    /// The constants in the small fields of a rule.
    pub fn of(rule: &Rule) -> Tags {
        let tag = |(offset, size, content): &(u64, u64, Content)| {
            let value = content.as_number().filter(|range| {
                range.single().is_some()
                    && (*size <= LARGEST_TAG || *size == 8 && COUNTS.covers(*range))
            })?;
            Some((u32::try_from(*offset).ok()?, *size as u8, bits(value)?))
        };
        Tags(rule.cells.iter().filter_map(tag).collect())
    }

    /// Whether a block whose fields `read` gives, as signed numbers, has these tags.
    pub fn admit(&self, read: impl Fn(u64, u8) -> Option<i128>) -> bool {
        self.0.iter().all(|&(offset, size, own)| {
            let held = read(offset.into(), size).and_then(|value| bits(Range::point(value)));
            held.is_some_and(|held| held & own != 0)
        })
    }

    fn allowed(&self, offset: u32, size: u8) -> Option<u16> {
        self.0.iter().find(|tag| (tag.0, tag.1) == (offset, size)).map(|tag| tag.2)
    }

    pub fn union(&self, other: &Tags) -> Tags {
        let both = |&(offset, size, own): &(u32, u8, u16)| {
            Some((offset, size, own | other.allowed(offset, size)?))
        };
        Tags(self.0.iter().filter_map(both).collect())
    }

    pub fn covers(&self, other: &Tags) -> bool {
        self.0.iter().all(|&(offset, size, own)| {
            other.allowed(offset, size).is_some_and(|bits| bits & !own == 0)
        })
    }

    /// Whether no block of `rule` has these tags.
    pub(super) fn exclude(&self, rule: &Rule) -> bool {
        rule.cells.iter().any(|(offset, size, content)| {
            let tag =
                self.0.iter().find(|tag| (u64::from(tag.0), u64::from(tag.1)) == (*offset, *size));
            tag.zip(content.as_number().and_then(bits)).is_some_and(|(tag, held)| tag.2 & held == 0)
        })
    }

    pub(super) fn hold_in(&self, block: &Block, state: &State) -> bool {
        self.0.iter().all(|&(offset, size, own)| match block.read(offset.into(), size.into()) {
            Read::Exact(value) => bits(state.range(&value)).is_some_and(|held| held & !own == 0),
            Read::Junk | Read::Opaque => false,
        })
    }
}
