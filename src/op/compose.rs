//! Builds one operator's WGSL from others'.

use super::source::{Source, shader};
use super::{Atomic, Role, Wgsl};
use crate::Item;

/// The words that WGSL sees of a `T`. `None` leaves a bad layout to be reported where it is bound.
pub(super) fn words<T: Item>() -> Option<u32> {
    T::layouts().ok().map(|layouts| layouts.iter().map(|layout| layout.words()).sum())
}

/// An operator's WGSL, with the sizes of its Rust input and output.
#[derive(Clone)]
pub(super) struct Stage {
    pub wgsl: Wgsl,
    input: Option<u32>,
    pub output: Option<u32>,
}

impl Stage {
    pub fn new<In: Item, Out: Item>(wgsl: Wgsl) -> Self {
        Self { wgsl, input: words::<In>(), output: words::<Out>() }
    }

    pub fn of<T: Item, O: super::Operator<T>>(op: &O) -> Self {
        Self::new::<T, O::Output>(op.wgsl())
    }

    /// Applies `function`, which defines `map`, to each `In` first.
    pub fn after_map<In: Item>(self, function: Wgsl) -> Self {
        let (input, output) = (words::<In>(), self.output);
        let role = Role::Function { entry: "map", input, output: self.input };
        let name = format!("map({}, {})", function.name, self.wgsl.name);
        let source = Source::default().with(shader!("combinator/wrap")).with(shader!("combinator/map"));
        Self { wgsl: self.inside(source.named(name)).part("before", role, function), input, output }
    }

    /// Passes the result through `function`, which defines `then`.
    pub fn then<Out: Item>(self, function: Wgsl) -> Self {
        let (input, output) = (self.input, words::<Out>());
        let role = Role::Function { entry: "then", input: self.output, output };
        let name = format!("{}({})", function.name, self.wgsl.name);
        let source = Source::default().with(shader!("combinator/wrap")).with(shader!("combinator/then"));
        Self { wgsl: self.inside(source.named(name)).part("after", role, function), input, output }
    }

    /// Takes only the elements that `predicate` keeps.
    pub fn filtered(self, predicate: Wgsl) -> Self {
        let (input, output) = (self.input, self.output);
        let name = format!("filter({}, {})", predicate.name, self.wgsl.name);
        let source = Source::default().constant("EXACT", self.wgsl.exact).with(shader!("combinator/filter"));
        let mut wgsl = self.inside(source.named(name)).part("test", Role::Predicate { input }, predicate);
        wgsl.atomics = joined(&[Atomic::Add, Atomic::Carry], &wgsl.atomics);
        Self { wgsl, input, output }
    }

    /// Runs `other` over the same elements.
    pub fn and(self, other: Self) -> Self {
        let (name, input) = (format!("({}, {})", self.wgsl.name, other.wgsl.name), self.input);
        self.pair(other, shader!("combinator/pair_shared"), name, input)
    }

    /// Runs on each of an element's `lanes` components apart.
    pub fn lanes(&self, lanes: usize) -> Self {
        if lanes <= 1 {
            return self.clone();
        }
        let (name, input) = (format!("[{}; {lanes}]", self.wgsl.name), self.input.map(|words| words * lanes as u32));
        self.lanes(lanes / 2).pair(self.lanes(lanes - lanes / 2), shader!("combinator/pair_split"), name, input)
    }

    fn pair(self, other: Self, input_file: &str, name: String, input: Option<u32>) -> Self {
        let (a, b) = (&self.wgsl, &other.wgsl);
        let (commutative, exact) = (a.commutative && b.commutative, a.exact && b.exact);
        let absorb = if commutative && exact { shader!("combinator/pair_absorb") } else { "" };
        let source = Source::default().with(input_file).with(shader!("combinator/pair")).with(absorb);
        let wgsl = Wgsl { commutative, exact, atomics: joined(&a.atomics, &b.atomics), ..source.named(name) };
        let output = self.output.zip(other.output).map(|(a, b)| a + b);
        let wgsl = wgsl.part("first", self.role(), self.wgsl).part("second", other.role(), other.wgsl);
        Self { wgsl, input, output }
    }

    /// Makes this the part `inner` of `outer`, which takes on its properties.
    fn inside(self, outer: Wgsl) -> Wgsl {
        let Wgsl { commutative, exact, .. } = self.wgsl;
        Wgsl { commutative, exact, atomics: self.wgsl.atomics.clone(), ..outer }.part("inner", self.role(), self.wgsl)
    }

    fn role(&self) -> Role {
        Role::Operator { input: self.input, output: self.output }
    }
}

/// Two accumulators end to end merge atomically only if each does.
fn joined(first: &[Atomic], second: &[Atomic]) -> Vec<Atomic> {
    if first.is_empty() || second.is_empty() { Vec::new() } else { [first, second].concat() }
}
