//! One trait for every kind of operation, so that all are compiled and cached alike.

use super::{
    Binner, Bounder, Expander, Grouper, Kept, Keyed, Keying, LineShape, LineSorter, LineTask, Lines, Mapper, Quantiler,
    Reducer, RunReducer, Scanner, Selector, Sorter, Spec, TopFinder, Utility,
};
use crate::config::platform::Platform;
use crate::quantile::sealed::Rule;
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, Shader};
use crate::{Extreme, Grid, Kernel, Result, ScanAlgorithm};

/// Everything that a builder can choose. Each program reads its own share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Choices {
    pub kernel: Kernel,
    pub grid: Grid,
    pub algorithm: ScanAlgorithm,
    pub exclusive: bool,
    pub in_place: bool,
    /// Whether a map has no input.
    pub of_indices: bool,
    pub kept: Kept,
    pub shape: LineShape,
    pub scans_lines: bool,
    pub key: Layout,
    /// The bits of a group's key that count.
    pub key_bits: Option<(u32, u32)>,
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
            of_indices: false,
            kept: Kept::Values,
            shape: LineShape::Axis,
            scans_lines: false,
            key: Layout::WORD,
            key_bits: None,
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
    fn build(spec: &Spec, platform: &Platform, choices: Choices) -> Result<Self>;

    fn linked(&self) -> &LinkedSpec;

    /// Every shader that its plans may use, the utilities aside.
    fn shaders(&self) -> Vec<&Shader>;

    /// Those that `compile` makes pipelines of.
    fn usual_shaders(&self) -> Vec<&Shader> {
        self.shaders()
    }

    /// The utilities that they may use, beside those that any plan may.
    const UTILITIES: &[Utility];
}

macro_rules! program {
    ($program:ty, |$linked:ident, $choices:ident| $build:expr, $($path:ident).+ $(, $utility:ident)* $(; $usual:ident)?) => {
        program!($program, |spec, platform, $choices| {
            let $linked = spec.link(platform)?;
            $build
        }, $($path).+ $(, $utility)* $(; $usual)?);
    };
    ($program:ty, |$spec:ident, $platform:ident, $choices:ident| $build:expr, $($path:ident).+ $(, $utility:ident)* $(; $usual:ident)?) => {
        impl Program for $program {
            const UTILITIES: &[Utility] = &[$(Utility::$utility),*];

            fn build($spec: &Spec, $platform: &Platform, $choices: Choices) -> Result<Self> {
                $build
            }

            fn linked(&self) -> &LinkedSpec {
                &self.$($path).+
            }

            fn shaders(&self) -> Vec<&Shader> {
                <$program>::shaders(self)
            }

            $(fn usual_shaders(&self) -> Vec<&Shader> {
                self.$usual()
            })?
        }
    };
}

program!(Reducer, |linked, choices| Self::new(linked, choices.kernel, choices.grid), linked);
program!(Scanner, |linked, choices| Self::new(linked, choices.algorithm, choices.exclusive, choices.in_place), linked);
program!(Selector, |linked, choices| Self::new(linked, choices.kept), linked, Report);
program!(RunReducer, |linked, choices| Self::new(linked, choices.key, None), segments.linked, Report);
program!(LineSorter, |linked, _choices| Self::new(linked), sorter.radix.mover.linked, FindDescent);
program!(
    Grouper,
    |linked, choices| Self::new(linked, choices.key, choices.key_bits),
    sorter.radix.mover.linked,
    Report
);
program!(Binner, |spec, platform, choices| Self::new(spec, platform, choices.keying, choices.streams), linked);
program!(Quantiler, |linked, choices| Self::new(linked, choices.rule), radix.linked; shaders_for_few);
program!(TopFinder, |linked, choices| Self::new(linked, choices.extreme), radix.linked; shaders_for_few);
program!(Lines, |linked, choices| Self::new(linked, choices.shape, line_task(choices)), linked, FindDescent);
program!(Mapper, |linked, choices| Self::new(linked.clone(), linked.output, choices.of_indices), linked);
program!(Bounder, |linked, _choices| Self::new(linked), linked);
program!(Expander, |linked, _choices| Self::new(linked), linked, Report);
program!(
    Keyed<Sorter>,
    |linked, choices| Self::new(linked.clone(), choices.key, Sorter::new(linked, choices.key)?),
    mapper.linked
);
program!(
    Keyed<TopFinder>,
    |linked, choices| {
        let finder = TopFinder::new(Spec::tallying_of(vec![choices.key]).link(&linked.platform)?, choices.extreme)?;
        Self::new(linked, choices.key, finder)
    },
    mapper.linked;
    shaders_for_few
);

impl Keyed<Sorter> {
    fn shaders(&self) -> Vec<&Shader> {
        [self.mapper.shaders(), self.inner.shaders()].concat()
    }
}

impl Keyed<TopFinder> {
    fn shaders_for_few(&self) -> Vec<&Shader> {
        [self.mapper.shaders(), self.inner.shaders_for_few()].concat()
    }

    fn shaders(&self) -> Vec<&Shader> {
        [self.mapper.shaders(), self.inner.shaders()].concat()
    }
}

fn line_task(choices: Choices) -> LineTask {
    if choices.scans_lines { LineTask::Scan { exclusive: choices.exclusive } } else { LineTask::Reduce }
}
