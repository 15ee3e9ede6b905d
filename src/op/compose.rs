//! Builds one operator's WGSL from others'.

use super::source::Source;
use super::wgsl::Part;
use super::{Atomic, Code, Role, RustType, Wgsl};
use crate::Item;

/// It tells its operator the count of what it kept, and so needs none itself.
pub(crate) const FILTER: &str = "op::wrap::filter";
pub(super) const EXACT_SUM: &str = "op::exact";
/// The name of the part that is a bin's key function.
pub(crate) const KEY_PART: &str = "key";

/// An operator's WGSL, with its Rust input and output.
pub(crate) struct Stage {
    pub wgsl: Wgsl,
    input: Option<RustType>,
    pub output: Option<RustType>,
}

impl Stage {
    pub fn new<In: Item, Out: Item>(wgsl: Wgsl) -> Self {
        Self { wgsl, input: RustType::of::<In>(), output: RustType::of::<Out>() }
    }

    pub fn of<T: Item, O: super::Operator<T>>(op: &O) -> Self {
        Self::new::<T, O::Output>(op.wgsl())
    }

    /// Applies `function`, which defines `map`, to each `In` first.
    pub fn after_map<In: Item>(self, function: Wgsl) -> Self {
        let (input, output) = (RustType::of::<In>(), self.output.clone());
        let role = Role::Function { entry: "map", input: input.clone(), output: self.input.clone() };
        let name = format!("map({}, {})", function.name, self.wgsl.name);
        let source = Source::new("op::wrap::wrap").with("MAPS", true);
        Self { wgsl: self.inside(source.named(name)).part("before", role, function), input, output }
    }

    /// Passes the result through `function`, which defines `then`.
    pub fn then<Out: Item>(self, function: Wgsl) -> Self {
        let (input, output) = (self.input.clone(), RustType::of::<Out>());
        let role = Role::Function { entry: "then", input: self.output.clone(), output: output.clone() };
        let name = format!("{}({})", function.name, self.wgsl.name);
        let source = Source::new("op::wrap::wrap").with("FOLLOWS", true);
        Self { wgsl: self.inside(source.named(name)).part("after", role, function), input, output }
    }

    /// Takes only the elements that `predicate` keeps.
    pub fn filtered(self, predicate: Wgsl) -> Self {
        let (input, output) = (self.input.clone(), self.output.clone());
        let name = format!("filter({}, {})", predicate.name, self.wgsl.name);
        let source = Source::new(FILTER).with("EXACT", self.wgsl.exact);
        let wgsl = self.inside(source.named(name).atomics(Atomic::sum(2)));
        Self { wgsl: wgsl.part("test", Role::Predicate { input: input.clone() }, predicate), input, output }
    }

    /// Runs `other` over the same elements.
    pub fn and(self, other: Self) -> Self {
        let (a, b) = (&self.wgsl, &other.wgsl);
        let (commutative, exact) = (a.commutative && b.commutative, a.exact && b.exact);
        let source = Source::new("op::several::pair").with("ORDER_FREE", commutative && exact);
        let wgsl = source.named(format!("({}, {})", a.name, b.name));
        let wgsl = Wgsl { commutative, exact, ..wgsl };
        let wgsl = wgsl.part("first", self.role(), self.wgsl).part("second", other.role(), other.wgsl);
        Self {
            wgsl,
            input: self.input,
            output: self.output.zip(other.output).map(|(a, b)| RustType([a.0, b.0].concat())),
        }
    }

    /// Runs on each of an element's `lanes` components apart.
    pub fn lanes(self, lanes: u32) -> Self {
        if lanes <= 1 {
            return self;
        }
        let [input, output] =
            [&self.input, &self.output].map(|ty| ty.as_ref().map(|ty| RustType(ty.0.repeat(lanes as usize))));
        let is_order_free = self.wgsl.commutative && self.wgsl.exact;
        let source = Source::new("op::several::lanes").with("LANES", lanes).with("ORDER_FREE", is_order_free);
        let outer = source.named(format!("[{}; {lanes}]", self.wgsl.name));
        let mut wgsl = self.inside(outer);
        wgsl.parts[0].lanes = lanes;
        Self { wgsl, input, output }
    }

    /// With an exact sum at its heart left ready to be rounded again. See `Twin::finish_to_odd`.
    pub fn rounding_to_odd(mut self) -> Self {
        let is_users_then = |part: &Part| part.role.is_then() && matches!(part.wgsl.code, Code::Text(_));
        let mut next = Some(&mut self.wgsl);
        while let Some(wgsl) = next.filter(|wgsl| !wgsl.parts.iter().any(is_users_then)) {
            if let Code::BuiltIn(built_in) = &mut wgsl.code
                && built_in.path == EXACT_SUM
            {
                built_in.overrides = built_in.overrides.clone().with("TO_ODD", true);
            }
            next = wgsl.parts.iter_mut().find(|part| part.name == "inner").map(|part| &mut part.wgsl);
        }
        self
    }

    /// Makes this the part `inner` of `outer`, which takes on its properties.
    fn inside(self, outer: Wgsl) -> Wgsl {
        let Wgsl { commutative, exact, is_running, .. } = self.wgsl;
        Wgsl { commutative, exact, is_running, ..outer }.part("inner", self.role(), self.wgsl)
    }

    fn role(&self) -> Role {
        Role::Operator { input: self.input.clone(), output: self.output.clone() }
    }
}

/// The forms of an operator that a result for each bin needs. The operator itself has been checked.
impl Wgsl {
    fn unchecked(self) -> Stage {
        Stage { wgsl: self, input: None, output: None }
    }

    fn wrapped(self, source: Source) -> Self {
        let name = self.name.clone();
        self.unchecked().inside(source.named(name))
    }

    /// With its own count of its elements, which are `words` long.
    pub(crate) fn counted(self, words: u32) -> Self {
        let (name, all) = (self.name.clone(), Source::new("op::select::always").with("WORDS", words).named("always"));
        Self { name, ..self.unchecked().filtered(all).wgsl }
    }

    /// With the packed accumulator as its result.
    pub(crate) fn unfinished(self) -> Self {
        self.wrapped(Source::new("op::wrap::wrap").with("UNFINISHED", true))
    }

    /// With `function`, which defines `key`, linked beside it.
    pub(crate) fn with_key(self, function: Wgsl, input: Option<RustType>, output: Option<RustType>) -> Self {
        self.beside(function, Role::Function { entry: "key", input, output })
    }

    /// With any `function` in that place.
    pub(crate) fn beside(self, function: Wgsl, role: Role) -> Self {
        self.wrapped(Source::new("op::wrap::wrap")).part(KEY_PART, role, function)
    }
}
