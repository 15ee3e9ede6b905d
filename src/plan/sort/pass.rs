//! What one pass of the radix sort is told, on either profile.

use super::kernels::DIGIT_BITS;
use crate::config::platform::Limits;
use crate::plan::core::{Count, Dispatch, KeyOrder, Source, View};
use crate::wgsl::{Binding, Shader};
use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Payload {
    Nothing,
    Positions,
    Words(View),
}

/// Some bits of a key, cut into digits of even widths. The last may be narrower, or empty.
#[derive(Clone, Debug)]
pub(super) struct Digits {
    pub bits: Range<u32>,
    pub passes: u32,
}

impl Digits {
    /// As few as cover `bits`, and at least one.
    pub fn new(bits: Range<u32>, must_be_even: bool) -> Self {
        let passes = (bits.len() as u32).div_ceil(DIGIT_BITS).max(1);
        Self { bits, passes: passes.next_multiple_of(1 + u32::from(must_be_even)) }
    }

    pub fn width(&self) -> u32 {
        (self.bits.len() as u32).div_ceil(self.passes)
    }

    pub fn of(&self, pass: u32) -> Range<u32> {
        let edge = |pass: u32| (self.bits.start + pass * self.width()).min(self.bits.end);
        edge(pass)..edge(pass + 1)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Pass {
    pub number: u32,
    pub digits: Digits,
    pub keys: View,
    pub len: Count,
    pub order: KeyOrder,
    /// Keys above it are dropped.
    pub greatest: u32,
    pub payload: Payload,
    pub to_keys: Option<View>,
    pub to_payload: Option<View>,
}

impl Pass {
    pub fn digit(&self) -> Range<u32> {
        self.digits.of(self.number)
    }

    fn reading(&self, shader: &Shader, views: Vec<View>, limits: &Limits) -> Dispatch {
        (Dispatch::new(shader, 0u32).read(&Source::of(views, self.len), limits).ordered(self.order))
            .set("greatest", self.greatest)
            .set("shift", self.digit().start)
            .set("mask", (1u32 << self.digit().len()) - 1)
    }

    pub fn counting(&self, shader: &Shader, limits: &Limits) -> Dispatch {
        self.reading(shader, vec![self.keys], limits)
    }

    pub fn scattering(&self, shader: &Shader, limits: &Limits) -> Dispatch {
        let mut scatter = match self.payload {
            Payload::Nothing => self.counting(shader, limits),
            Payload::Positions => self.counting(shader, limits).set("payload", 1u32),
            Payload::Words(words) => self.reading(shader, vec![self.keys, words], limits).set("payload", 2u32),
        };
        if let Some(to) = self.to_keys {
            scatter = scatter.at_word(Binding::Output, "keys_word", to, limits).set("writes_keys", true);
        }
        self.to_payload
            .into_iter()
            .fold(scatter, |scatter, to| scatter.at_word(Binding::SecondOutput, "payload_word", to, limits))
    }
}
