//! One face for every kind of operation, so that all are compiled and cached alike.

use super::Spec;
use super::bins::Binner;
use super::groups::Grouper;
use super::lines::{LineTask, Lines};
use super::quantiles::Quantiler;
use super::reduce::Reducer;
use super::runs::Runs;
use super::scan::Scanner;
use super::select::Selector;
use super::sort::Sorter;
use super::top::TopFinder;
use crate::element::Layout;
use crate::quantile::sealed::Rule;
use crate::schedule::{Grid, Kernel, ScanAlgorithm};
use crate::shader::kernels::{Kept, LineShape};
use crate::shader::keyed::Keying;
use crate::shader::{Parts, Shader, Target};
use crate::{Extreme, Result};

/// Everything that a builder can choose. Each program reads its own share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Choices {
    pub kernel: Kernel,
    pub grid: Grid,
    pub algorithm: ScanAlgorithm,
    pub exclusive: bool,
    pub in_place: bool,
    pub kept: Kept,
    pub shape: LineShape,
    pub scans_lines: bool,
    pub key: Layout,
    pub keying: Keying,
    /// Whether accumulators must last from one plan to the next.
    pub streams: bool,
    pub rule: Rule,
    pub extreme: Extreme,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            kernel: Kernel::Tuned,
            grid: Grid::Auto,
            algorithm: ScanAlgorithm::Auto,
            exclusive: false,
            in_place: false,
            kept: Kept::Values,
            shape: LineShape::Axis,
            scans_lines: false,
            key: Layout::WORD,
            keying: Keying::Function,
            streams: false,
            rule: Rule::default(),
            extreme: Extreme::Greatest,
        }
    }
}

impl Choices {
    pub fn lines(shape: LineShape, scans_lines: bool) -> Self {
        Self { shape, scans_lines, ..Self::default() }
    }
}

/// An operation's shaders, ready to plan work of any size.
pub(crate) trait Program: Send + Sync + Sized + 'static {
    fn build(spec: &Spec, target: &Target, choices: Choices) -> Result<Self>;

    fn parts(&self) -> &Parts;

    /// Every shader that its plans may use, the utilities aside.
    fn shaders(&self) -> Vec<&Shader>;
}

macro_rules! program {
    ($program:ty, |$parts:ident, $choices:ident| $build:expr, $($path:ident).+) => {
        program!($program, |spec, target, $choices| {
            let $parts = spec.link(target)?;
            $build
        }, $($path).+);
    };
    ($program:ty, |$spec:ident, $target:ident, $choices:ident| $build:expr, $($path:ident).+) => {
        impl Program for $program {
            fn build($spec: &Spec, $target: &Target, $choices: Choices) -> Result<Self> {
                $build
            }

            fn parts(&self) -> &Parts {
                &self.$($path).+
            }

            fn shaders(&self) -> Vec<&Shader> {
                <$program>::shaders(self)
            }
        }
    };
}

program!(Reducer, |parts, choices| Self::new(parts, choices.kernel, choices.grid), parts);
program!(Scanner, |parts, choices| Self::new(parts, choices.algorithm, choices.exclusive, choices.in_place), parts);
program!(Selector, |parts, choices| Self::new(parts, choices.kept), parts);
program!(Runs, |parts, choices| Self::new(parts, choices.key, false), segments.parts);
program!(Sorter, |parts, _choices| Self::new(parts), mover.parts);
program!(Grouper, |parts, choices| Self::new(parts, choices.key), sorter.mover.parts);
program!(Binner, |spec, target, choices| Self::new(spec, target, choices.keying, choices.streams), parts);
program!(Quantiler, |parts, choices| Self::new(parts, choices.rule), ranker.parts);
program!(TopFinder, |parts, choices| Self::new(parts, choices.extreme), ranker.parts);
program!(Lines, |parts, choices| Self::new(parts, choices.shape, line_task(choices)), parts);

fn line_task(choices: Choices) -> LineTask {
    if choices.scans_lines { LineTask::Scan { exclusive: choices.exclusive } } else { LineTask::Reduce }
}
