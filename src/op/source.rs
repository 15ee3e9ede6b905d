//! Joins the files of `shaders/op` into an operator's source.

use super::{Wgsl, Word};
use std::fmt::Display;

/// The text of `shaders/op/{name}.wgsl`.
macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!("../../shaders/op/", $name, ".wgsl"))
    };
}
pub(super) use shader;

/// A source under construction.
#[derive(Default)]
pub(super) struct Source(String);

impl Source {
    /// The files that treat a `W` as `Bits`, with no float instruction.
    pub fn bits<W: Word>() -> Self {
        let source = Self::default().constant("SIGNED", W::SIGNED).with(shader!("number/words"));
        match (W::WORDS, W::FLOAT) {
            (1, false) => source.with(shader!("number/bits32")).with(shader!("number/integer")),
            (_, false) => source.with(shader!("number/bits64")).with(shader!("number/integer")),
            (1, true) => source.with(shader!("number/bits32")).float(shader!("number/binary32")),
            (_, true) => source.with(shader!("number/bits64")).float(shader!("number/binary64")),
        }
    }

    /// Those, and the file that gives arithmetic on a `W` as `Value`.
    pub fn arithmetic<W: Word>() -> Self {
        Self::bits::<W>().with(match (W::WORDS, W::FLOAT) {
            (_, false) => shader!("number/wrapping"),
            (1, true) => shader!("number/single"),
            (_, true) => shader!("number/double"),
        })
    }

    fn float(self, format: &str) -> Self {
        self.with(format).with(shader!("number/float"))
    }

    pub fn with(mut self, text: &str) -> Self {
        self.0.extend([text, "\n"]);
        self
    }

    pub fn constant(self, name: &str, value: impl Display) -> Self {
        self.with(&format!("const {name} = {value};"))
    }

    pub fn named(self, name: impl Into<String>) -> Wgsl {
        Wgsl::new(name.into(), self.0)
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
