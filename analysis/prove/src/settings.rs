//! How one attempt goes about its proof.

use shapecheck_logic::SetDomain;

/// The switches are on by default. Another choice may cost time or proofs, but never soundness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Techniques {
    /// Joins states whose silhouettes are similar, and not only those with the same one.
    pub clumping: bool,
    /// Lets a join supply the empty segments that only one of its states has.
    pub guided_join: bool,
    /// Keeps a disjunction for each independent part of the heap.
    pub decomposition: bool,
    pub set_domain: SetDomain,
}

impl Default for Techniques {
    fn default() -> Techniques {
        Techniques {
            clumping: true,
            guided_join: true,
            decomposition: true,
            set_domain: SetDomain::Linear,
        }
    }
}

/// How many cases to keep apart. More of them prove more, and cost more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Coarse,
    /// Also keeps apart small integers, the tags of folded blocks, and runs that may leak; and widens
    /// later.
    Fine,
}

/// A way to keep what only a few programs need, and what would slow down all the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refinement {
    /// Folds and joins nothing, which only ends if the program has finitely many states.
    Exhaustion,
    /// Keeps the stretches of a list apart whose blocks have different tags.
    Stretches,
    /// Keeps the signs of numbers in folded blocks, and assumes that signed sums do not overflow.
    Signs,
}

/// How one attempt goes about its proof.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub precision: Precision,
    pub refinement: Option<Refinement>,
    pub steps: u64,
    /// After how many steps it asks whether to go on, unless an alarm comes first.
    pub pause: Option<u64>,
    pub clumps: bool,
    /// The guide is told this, and the prover does not use it.
    pub guides_joins: bool,
    pub decomposes: bool,
    pub forgets_links: bool,
    pub set_domain: SetDomain,
    /// Whether a recursive call is kept from what its back pointers lead to.
    pub descends: bool,
    /// Whether it leaves out the runs in which an allocation fails.
    pub has_memory: bool,
    /// Whether it keeps track of which bytes are UTF-8. That costs cases, and few roots ask for it.
    pub follows_text: bool,
    /// Whether it keeps the elements that a shift leaves behind, and apart the turns of a loop that break an
    /// equality which its earlier ones kept.
    pub keeps_values: bool,
    /// Whether it takes the cheaper form of an obligation that has one.
    pub sketches: bool,
}

impl Settings {
    pub fn new(precision: Precision, steps: u64, techniques: Techniques) -> Settings {
        let Techniques { clumping, guided_join, decomposition, set_domain } = techniques;
        Settings {
            precision,
            refinement: None,
            pause: None,
            steps,
            clumps: clumping,
            guides_joins: guided_join,
            decomposes: decomposition,
            forgets_links: clumping,
            set_domain,
            descends: true,
            has_memory: false,
            follows_text: false,
            keeps_values: false,
            sketches: false,
        }
    }

    /// Without the guesses that trade precision for speed.
    pub fn cautious(self) -> Settings {
        Settings {
            decomposes: false,
            forgets_links: false,
            follows_text: true,
            keeps_values: true,
            sketches: false,
            ..self
        }
    }
}
