//! The element and result types that a state was made with.

use crate::{Element, Item, Scalar};
use std::fmt;

/// The scalars of an operator's element, a pair's end to end, and of its result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Types {
    pub element: Vec<Scalar>,
    pub result: Vec<Scalar>,
}

impl Types {
    pub fn of<T: Item, R: Element>() -> Self {
        Self { element: T::all_scalars(), result: R::scalars() }
    }

    /// Whether an operator sees the same types in both. It never sees a narrow scalar, only its wide type.
    pub fn agree_with(&self, other: &Self) -> bool {
        let wide = |scalar: &Scalar| scalar.wide();
        self.element.iter().map(wide).eq(other.element.iter().map(wide)) && self.result == other.result
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "from {} to {}", describe(&self.element), describe(&self.result))
    }
}

/// As Rust would write it, such as `(u64, [f32; 5])`.
fn describe(scalars: &[Scalar]) -> String {
    let run = |run: &[Scalar]| {
        let name = format!("{:?}", run[0]).to_lowercase();
        if run.len() == 1 { name } else { format!("[{name}; {}]", run.len()) }
    };
    match &scalars.chunk_by(Scalar::eq).map(run).collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        runs => format!("({})", runs.join(", ")),
    }
}
