//! Builds the `Wgsl` of a built-in.

use super::module::{BuiltIn, Constant, Overrides};
use super::number::Word;
use super::wgsl::{Code, Wgsl};

pub(super) struct Source(BuiltIn);

impl Source {
    pub fn new(path: &'static str) -> Self {
        Self(BuiltIn { path, overrides: Overrides::default(), is_approximate: false })
    }

    /// One whose `Bits` and `Value` are a `W`.
    pub fn of<W: Word>(path: &'static str) -> Self {
        Self::new(path).with("WORDS", W::WORDS).with("FLOAT", W::FLOAT).with("SIGNED", W::SIGNED)
    }

    pub fn with(self, name: &str, value: impl Constant) -> Self {
        Self(BuiltIn { overrides: self.0.overrides.with(name, value), ..self.0 })
    }

    pub fn approximate(self) -> Self {
        Self(BuiltIn { is_approximate: true, ..self.0 })
    }

    pub fn named(self, name: impl Into<String>) -> Wgsl {
        Wgsl::of_code(name.into().into(), Code::BuiltIn(self.0))
    }

    /// A function called `{name}<{W}>`.
    pub fn function<W: Word>(self, name: &str) -> Wgsl {
        self.named(format!("{name}<{}>", W::NAME))
    }

    /// A commutative operator called `{name}<{W}>`.
    pub fn operator<W: Word>(self, name: &str) -> Wgsl {
        self.function::<W>(name).commutative()
    }
}
