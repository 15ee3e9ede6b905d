//! An operator's GPU half, as plain data.

use super::Revision;
use super::module::BuiltIn;
use crate::types::WordKind;
use crate::{Item, Scalar};
use std::borrow::Cow;

/// Some WGSL under a name: an operator with what may be assumed of it, or else the one function that a
/// [`Map`](super::Map), [`Filter`](super::Filter), [`Then`](super::Then) or select asks for.
///
/// An operator's source defines these functions over types of its own choice. Each `at` may be left out.
///
/// | Function | Meaning | If absent |
/// |---|---|---|
/// | `fn identity() -> Acc` | The accumulator of no elements | Required |
/// | `fn combine(left: Acc, right: Acc) -> Acc` | Joins neighbours, in order | Required |
/// | `fn lift(x: In, at: WrPosition) -> Acc` | The accumulator of one element | `In` is `Acc` |
/// | `fn finish(acc: Acc, at: WrPosition) -> Out` | The result | `Out` is `Acc` |
/// | `fn absorb(into: ptr<function, Sponge>, x: In, at: WrPosition) -> bool` | A faster way in | `lift` is used |
/// | `fn drain(sponge: Sponge) -> Acc` | What was absorbed | `Sponge` is `Acc` |
///
/// `In` and `Out` must have the sizes of the Rust element and result. Nothing is converted, so a float on
/// one side and an integer on the other is refused, unless you ask for [`raw_bits`](Self::raw_bits). An `f64` may go as
/// its two words. Only an operator that is both
/// [`commutative`](Self::commutative) and [`exact`](Self::exact) may `absorb`. A sponge starts zeroed, or
/// as `identity()` when there is no `drain`, and takes at most 64 elements. `absorb` may return `false`
/// to refuse an element, which then goes through `lift` and `combine`; with no return type it takes all.
///
/// The source may declare uniforms and read-only storage buffers in `@group(1)`, with binding numbers
/// below 64. An accumulator takes at most 1,280 bytes. `WrPosition` has the fields of
/// [`Position`](super::Position), and may gain more: keep it out of accumulators and results.
///
/// | Helper | Does |
/// |---|---|
/// | `wr_pin(x)`, `wr_pin_f64(x)` | Rounds here, so that the compiler neither fuses nor regroups across it |
/// | `wr_pin_vec2(v)`, `wr_pin_vec3(v)`, `wr_pin_vec4(v)` | The same for each component of a vector of `f32` |
/// | `wr_is_nan(x)`, `wr_is_finite(x)` | Classify an `f32` by its bits |
/// | `wr_infinity()`, `wr_nan()` | Values that WGSL rejects as constants |
/// | `wr_add_u64(a, b)` | Adds two `vec2<u32>` as 64-bit integers |
/// | `wr_f64_to_bits(x)`, `wr_f64_from_bits(bits)` | Between an `f64` and a `vec2<u32>`, low word first |
///
/// Names that begin with `wr_`, `Wr` or `WR_` belong to the library, and only these are promised. Any
/// other name is free for good.
///
/// ```
/// use wgpu_reduce::{blocking::Gpu, op::{Filter, Sum, Wgsl}};
///
/// let above = Wgsl::new("above", "
///     @group(1) @binding(0) var<uniform> threshold: f32;
///     fn keep(x: f32) -> bool { return x > threshold; }");
/// let gpu = Gpu::open()?;
/// let (values, threshold, sum) = (gpu.upload(&[4.0f32, 1.0, 2.5])?, gpu.upload(&[2.0f32])?, gpu.allocate(1)?);
/// let reduce = gpu.context().reduce::<f32, _>(Filter::new(above, Sum)).compile_lazily()?;
/// gpu.run(&reduce.resource(0, &threshold).bind(&values, &sum)?)?;
/// assert_eq!(gpu.read(&sum)?, [6.5]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wgsl {
    pub(crate) name: Cow<'static, str>,
    pub(crate) code: Code,
    pub(crate) commutative: bool,
    pub(crate) exact: bool,
    pub(crate) loop_steps: Option<u32>,
    pub(crate) raw_bits: bool,
    /// Whether each result of its scans is the carry tree of the elements so far, as for a running sum of floats.
    pub(crate) is_running: bool,
    /// How each word of the accumulator merges atomically, those of its parts aside. Empty if they cannot.
    pub(crate) atomics: Vec<Atomic>,
    pub(crate) parts: Vec<Part>,
    /// Stands in on a device with no f64.
    pub(crate) without_f64: Option<Box<Wgsl>>,
    /// How its own accumulator differs from the one in stored states.
    pub(crate) revision: Option<Revision>,
    pub(crate) narrow_total: Option<Box<NarrowTotal>>,
}

/// A total of narrow integers in 32 bits, which must not wrap unseen.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NarrowTotal {
    pub element: Scalar,
    pub growth: Growth,
    /// The same operator with room to spare, which raises an alarm if a result does not fit.
    pub watched: Wgsl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Growth {
    Sum,
    SumOfProducts,
    Product,
}

impl NarrowTotal {
    /// The most elements whose total fits, whatever they are.
    pub fn longest_safe(&self) -> u64 {
        let is_signed = u32::from(self.element.is_signed());
        let greatest = match self.element {
            Scalar::Bool => 1,
            element => (1u64 << (8 * element.size() as u32 - is_signed)) - u64::from(1 - is_signed),
        };
        let limit = u64::from(u32::MAX >> is_signed);
        match self.growth {
            Growth::Sum => limit / greatest,
            Growth::SumOfProducts => limit / (greatest * greatest),
            Growth::Product => limit.checked_ilog(greatest).map_or(u64::MAX, u64::from),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    /// A user's.
    Text(Cow<'static, str>),
    BuiltIn(BuiltIn),
}

/// The atomic operation that merges one word of an accumulator, counted without padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atomic {
    /// Wrapping addition: a number's only or lowest word.
    Add,
    /// The next word of the same number, which takes the carry.
    Carry,
    /// The least, as `u32`.
    Min,
    /// The greatest, as `u32`.
    Max,
    And,
    Or,
    Xor,
    FloatAdd,
}

impl Atomic {
    /// The wrapping sum of a number of `words` words.
    pub fn sum(words: u32) -> Vec<Self> {
        (0..words).map(|word| if word == 0 { Self::Add } else { Self::Carry }).collect()
    }
}

/// Another source that this one builds on. It imports the part's interface as `name`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub name: &'static str,
    pub role: Role,
    /// How many times it is applied side by side.
    pub lanes: u32,
    pub wgsl: Wgsl,
}

/// The words that WGSL must agree with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RustType(pub Vec<WordKind>);

impl RustType {
    /// `None` leaves a bad layout to be reported where it is bound.
    pub fn of<T: Item>() -> Option<Self> {
        T::layouts().ok().map(|_| Self(T::word_kinds()))
    }
}

/// What a source must define, and the Rust types of its element and result. `None` leaves one unchecked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// It gets the interface of `shaders/operator.wgsl`, and the others that of `function.wgsl`.
    Operator { input: Option<RustType>, output: Option<RustType> },
    /// The source defines the function `entry`.
    Function { entry: &'static str, input: Option<RustType>, output: Option<RustType> },
    /// The source defines `keep`.
    Predicate { input: Option<RustType> },
}

impl Role {
    /// Whether it is a function of an operator's result.
    pub fn is_then(&self) -> bool {
        matches!(self, Self::Function { entry: "then", .. })
    }
}

impl Wgsl {
    /// An operator that keeps its order and the carry tree's grouping.
    ///
    /// `name` labels its errors and GPU objects. It also marks saved stream states, so change it when
    /// the accumulator's meaning changes.
    pub fn new(name: impl Into<Cow<'static, str>>, source: impl Into<Cow<'static, str>>) -> Self {
        Self::of_code(name.into(), Code::Text(source.into()))
    }

    pub(super) fn of_code(name: Cow<'static, str>, code: Code) -> Self {
        Self {
            name,
            code,
            commutative: false,
            exact: false,
            loop_steps: None,
            raw_bits: false,
            is_running: false,
            atomics: Vec::new(),
            parts: Vec::new(),
            without_f64: None,
            revision: None,
            narrow_total: None,
        }
    }

    /// Declares that `combine(a, b)` equals `combine(b, a)`, which admits the kernels that reorder.
    #[must_use]
    pub fn commutative(mut self) -> Self {
        self.commutative = true;
        self
    }

    /// Declares that no grouping changes a bit of the result, and that `identity` changes nothing, as in
    /// integer arithmetic. The defaults may then regroup for speed.
    #[must_use]
    pub fn exact(mut self) -> Self {
        self.exact = true;
        self
    }

    /// Lets the source take a float's bits as an integer, or an integer's as a float, and give them so.
    #[must_use]
    pub fn raw_bits(mut self) -> Self {
        self.raw_bits = true;
        self
    }

    /// Scans in the order of float sums, so that a test can watch that order with an operator of its own.
    #[cfg(feature = "unstable")]
    #[doc(hidden)]
    #[must_use]
    pub fn running(self) -> Self {
        Self { is_running: true, ..self }
    }

    /// Declares the most loop iterations that one call of any of the source's functions runs. Loops that count up to a
    /// constant, and make at most 256 in all, need no declaration.
    ///
    /// Some software drivers silently end an invocation's loops after 65,535 iterations in all, so there each
    /// invocation's share of the input is sized by this number, and `bind` refuses any other loop that lacks it. A host
    /// call tries such a loop, and gives [`Error::Unsupported`](crate::Error::Unsupported) if it was cut short.
    #[must_use]
    pub fn loop_steps(mut self, steps: u32) -> Self {
        self.loop_steps = Some(steps);
        self
    }

    /// Whether it was declared [`commutative`](Self::commutative).
    pub fn is_commutative(&self) -> bool {
        self.commutative
    }

    /// Whether it was declared [`exact`](Self::exact).
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    pub(crate) fn atomics(mut self, words: impl Into<Vec<Atomic>>) -> Self {
        self.atomics = words.into();
        self
    }

    /// A source with parts absorbs only if its own text defines `absorb` and some part really absorbs.
    pub(crate) fn part(mut self, name: &'static str, role: Role, wgsl: Wgsl) -> Self {
        self.parts.push(Part { name, role, lanes: 1, wgsl });
        self
    }

    /// Puts the watched form in place of each total within it that `longest` elements could wrap.
    pub(crate) fn watch_totals(&mut self, longest: u64) {
        if let Some(total) = self.narrow_total.take_if(|total| longest > total.longest_safe()) {
            *self = Self { name: std::mem::take(&mut self.name), ..total.watched };
        }
        self.parts.iter_mut().for_each(|part| part.wgsl.watch_totals(longest));
    }

    pub(crate) fn without_f64(mut self, fallback: Wgsl) -> Self {
        self.without_f64 = Some(Box::new(fallback));
        self
    }
}
