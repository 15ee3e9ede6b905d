//! A set of complete shaders that between them use every module, under both profiles.

use crate::config::platform::Platform;
use crate::op::{self, Operator, predicates};
use crate::plan::{
    Binner, Bounder, Choices, Expander, Grouper, Kept, Keyed, Keying, LineShape, LineSorter, Lines, Mapper, Program,
    Quantiler, Reducer, RunReducer, Scanner, Selector, Sorter, Spec, TopFinder, Utility,
};
use crate::types::Layout;
use crate::verify::{floats, probes};
use crate::wgsl::{Shader, SourceKind, joinable};
use crate::{Grid, Item, Kernel, Profile, Result, ScanAlgorithm, f16};

/// A complete compute shader, whose entry point is `main`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShippedShader {
    /// A name fit for a file: the profile, the kernel and the operator.
    pub name: String,
    /// The WGSL, as naga reads it. A browser wants `enable subgroups;` before one that uses subgroups.
    pub source: String,
}

/// The least that an application adds to the workgroup reduce, so that it can be validated as a whole shader.
const JOINED: &str = "
@group(0) @binding(0) var<storage, read_write> values: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) rank: u32) {
    values[rank] = sum_reduce(sum_all_reduce(values[rank], rank, 1u, 64u, group.z), rank, 1u, 64u, group.z);
    values[rank] = sum_exclusive_scan(sum_scan(values[rank], rank, 1u, group.z), rank, 1u, group.z);
}";

const JOINED_WITH_SUBGROUPS: &str = "
@group(0) @binding(0) var<storage, read_write> values: array<f32, 64>;

@compute @workgroup_size(64)
fn main(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) size: u32,
    @builtin(num_subgroups) subgroups: u32,
) {
    let lanes = sum_usable_lanes(size, subgroups);
    let rank = sum_rank_of(local, lane, subgroup, lanes);
    values[rank] = sum_reduce(sum_all_reduce(values[rank], rank, lanes, 64u, group.z), rank, lanes, 64u, group.z);
    values[rank] = sum_scan(values[rank], rank, lanes, group.z);
}";

struct List {
    platform: Platform,
    shaders: Vec<ShippedShader>,
}

impl List {
    fn push(&mut self, variant: &str, shader: &Shader) {
        self.push_source(&format!("{} {variant}", shader.label), &shader.text);
    }

    fn push_source(&mut self, label: &str, source: &str) {
        if self.shaders.iter().any(|known| known.source == source) {
            return;
        }
        let form = if self.platform.subgroups { "" } else { "no subgroups" };
        let name = format!("{} {label} {form}", self.platform.profile);
        let words: Vec<&str> =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut name = words.join("-");
        if self.shaders.iter().any(|known| known.name == name) {
            name += &format!("-{}", self.shaders.len());
        }
        self.shaders.push(ShippedShader { name, source: source.into() });
    }

    fn add<P: Program>(&mut self, variant: &str, spec: Spec, choices: Choices) -> Result<()> {
        let program = P::build(&spec, &self.platform, choices)?;
        program.shaders().into_iter().for_each(|shader| self.push(variant, shader));
        Ok(())
    }

    fn reduce<T: Item, O: Operator<T>>(&mut self, variant: &str, op: O) -> Result<()> {
        self.add::<Reducer>(variant, Spec::of(&op)?, Choices::default())
    }

    fn operators(&mut self) -> Result<()> {
        self.reduce::<f32, _>("", op::Sum)?;
        self.reduce::<u32, _>("", op::Sum)?;
        self.reduce::<f16, _>("from f16", op::Sum)?;
        self.reduce::<f64, _>("", op::Mean)?;
        self.reduce::<i64, _>("", (op::CheckedSum, op::CheckedProduct, op::Product, op::MinMax))?;
        self.reduce::<u8, _>("from u8", (op::Wide(op::Sum), op::Any, op::All, op::BitXor))?;
        self.reduce::<f32, _>("", op::Exact(op::Sum))?;
        self.reduce::<f64, _>("", op::Exact(op::Sum))?;
        self.reduce::<f32, _>("", op::Exact(op::Mean))?;
        self.reduce::<f32, _>("", op::Compensated(op::Sum))?;
        self.reduce::<f32, _>("", op::Stats::default())?;
        self.reduce::<f32, _>("", op::Mean)?;
        self.reduce::<f32, _>("", op::Compensated(op::ScaledSum))?;
        self.reduce::<f32, _>("", op::SkipNan(op::ArgMax))?;
        self.reduce::<f32, _>("", (op::LogSumExp, op::SumOfSquares, op::MaxMagnitude, op::Product))?;
        self.reduce::<u32, _>("", (op::BitAnd, op::BitOr, op::Count, op::Mean))?;
        self.reduce::<f32, _>("", op::Summary)?;
        self.reduce::<f64, _>("", op::ToBf16(op::Max))?;
        self.reduce::<[i32; 2], _>("", op::Wide(op::Sum))?;
        self.reduce::<([f32; 2], [f32; 2]), _>("", op::Dot)?;
        self.reduce::<[f32; 3], _>("", op::MinMax)?;
        self.reduce::<(f32, f32), _>("", op::Dot)
    }

    fn kernels(&mut self) -> Result<()> {
        let (floats, integers) = (Spec::of::<f32, _>(&op::Sum)?, Spec::of::<u32, _>(&op::Sum)?);
        let default = Choices::default();
        for &kernel in Kernel::ALL {
            self.add::<Reducer>("", floats.clone(), Choices { kernel, grid: Grid::MultiPass, ..default })?;
        }
        for grid in [Grid::LastBlock, Grid::Atomic] {
            self.add::<Reducer>("", floats.clone(), Choices { grid, ..default })?;
        }
        for (variant, multisampled) in [("from texture", false), ("from multisampled", true)] {
            self.add::<Reducer>(
                variant,
                Spec { source: SourceKind::Texture { multisampled }, ..floats.clone() },
                default,
            )?;
        }
        self.add::<Scanner>("", floats.clone(), default)?;
        self.add::<Scanner>("", floats.clone(), Choices { algorithm: ScanAlgorithm::ReduceThenScan, ..default })?;
        self.add::<Scanner>("", floats.clone(), Choices { in_place: true, ..default })?;
        for algorithm in
            [ScanAlgorithm::HillisSteele, ScanAlgorithm::Blelloch, ScanAlgorithm::Propagate, ScanAlgorithm::LookBack]
        {
            self.add::<Scanner>("", integers.clone(), Choices { algorithm, ..default })?;
        }
        for (shape, scans_lines) in
            [LineShape::Axis, LineShape::Offsets].into_iter().flat_map(|s| [(s, false), (s, true)])
        {
            self.add::<Lines>("", floats.clone(), Choices::lines(shape, scans_lines))?;
        }
        // Other operators scan in another order than float sums.
        self.add::<Lines>("", Spec::of::<f32, _>(&op::SumOfSquares)?, Choices::lines(LineShape::Axis, true))?;
        self.add::<Lines>("", Spec::of(&probes::Hash)?, Choices::lines(LineShape::Offsets, true))?;
        self.add::<Lines>("", floats.clone(), Choices::lines(LineShape::RowOffsets, false))?;
        self.add::<RunReducer>("", floats.clone(), default)?;
        for kept in [Kept::Values, Kept::Indices] {
            self.add::<Selector>("", Spec::selecting::<u32>(probes::keep().0)?, Choices { kept, ..default })?;
        }
        self.add::<Selector>("", Spec::selecting::<u32>(probes::keep_by_floats().0)?, default)?;
        self.add::<Selector>("from u8", Spec::selecting::<(u8, bool)>(predicates::flagged(2))?, default)?;
        for utility in Utility::ALL {
            self.push("", &utility.shader(&self.platform)?);
        }
        Ok(())
    }

    fn by_key_and_order(&mut self) -> Result<()> {
        let (default, floats) = (Choices::default(), Spec::tallying::<f32>()?);
        let (keyed, beside) = (|keying| Choices { keying, ..default }, Keying::Beside(Layout::WORD));
        let (texture, sums) = (SourceKind::Texture { multisampled: false }, Spec::of::<f32, _>(&op::Sum)?);
        self.add::<LineSorter>("from texture", Spec { source: texture, ..floats.clone() }, default)?;
        self.add::<LineSorter>("", Spec::tallying::<f64>()?, default)?;
        let depth = op::Wgsl::new("depth", "fn key(p: vec4<f32>) -> f32 { return length(p.xyz); }");
        self.add::<Keyed<Sorter>>(
            "",
            Spec::keying::<[f32; 4], f32>(depth)?,
            Choices { key: Layout::of::<f32>()?, ..default },
        )?;
        let mixing = Spec::mapping::<u32, [u32; 2]>(probes::mixing())?;
        self.add::<Mapper>("by index", mixing.clone(), Choices { of_indices: true, ..default })?;
        self.add::<Expander>("", mixing, default)?;
        self.add::<Grouper>("by f32", sums.clone(), Choices { key: Layout::of::<f32>()?, ..default })?;
        self.add::<Binner>("", sums, keyed(beside))?;
        self.add::<Binner>("", Spec::of::<f32, _>(&op::Exact(op::Sum))?, keyed(beside))?;
        self.add::<Binner>("", Spec::of::<i64, _>(&op::Max)?, Choices { streams: true, ..keyed(beside) })?;
        let key = Some(op::Wgsl::new("low-byte", "fn key(x: u32) -> u32 { return x % 256u; }"));
        self.add::<Binner>("by function", Spec { key, ..Spec::of::<u32, _>(&op::MinMax)? }, keyed(Keying::Function))?;
        let edges = |channels| keyed(Keying::Edges { channels, weight: None });
        self.add::<Binner>("between f32 edges", floats.clone(), edges(1))?;
        self.add::<Binner>("between f64 edges", Spec::tallying::<f64>()?, edges(1))?;
        self.add::<Binner>("between u8 edges", Spec::tallying::<u8>()?, edges(1))?;
        self.add::<Binner>("of texels", Spec { source: texture, ..Spec::tallying::<[f32; 4]>()? }, edges(4))?;
        self.push("", &self.platform.copy_view(Layout::of::<f16>()?)?);
        for (variant, spec) in [("f32", floats), ("i64", Spec::tallying::<i64>()?)] {
            self.add::<Quantiler>(variant, spec.clone(), default)?;
            self.add::<Bounder>(variant, spec.clone(), default)?;
            self.add::<TopFinder>(variant, spec, default)?;
        }
        Ok(())
    }

    /// What applications join to their own shaders, and what only tests and conformance checks run.
    fn others(&mut self) -> Result<()> {
        let floats = Spec::of::<f32, _>(&op::Sum)?;
        let application = if self.platform.subgroups { JOINED_WITH_SUBGROUPS } else { JOINED };
        let joined = joinable::source(&floats.link(&self.platform)?, floats.output, "sum", 64, application)?;
        self.push_source("joined workgroup reduce", &joined);
        self.push_source("subgroup size", include_str!("../verify/wgsl/lanes.wgsl"));
        self.push("", &Spec::of(&probes::Chain)?.link(&self.platform)?.broadcast_probe()?);
        self.reduce("", probes::Chain)?;
        self.reduce("", probes::Affine)?;
        self.reduce("", probes::Aliases)?;
        self.reduce("", floats::Experiments)
    }
}

/// Complete shaders for both profiles, with and without subgroups, as a device with WebGPU's default limits would
/// get them. Between them they use every kernel, source and family of operators.
pub fn shipped_shaders() -> Result<Vec<ShippedShader>> {
    let mut list = List { platform: Platform::typical(), shaders: Vec::new() };
    for subgroups in [true, false] {
        for &profile in Profile::ALL {
            list.platform = Platform { profile, subgroups, ..Platform::typical() };
            list.operators()?;
            list.kernels()?;
            // Of their own kernels only the sort's use subgroups.
            if !subgroups {
                list.by_key_and_order()?;
            } else if profile == Profile::Hardware {
                list.add::<LineSorter>("", Spec::tallying::<u32>()?, Choices::default())?;
                list.add::<LineSorter>("", Spec::tallying::<f64>()?, Choices::default())?;
            }
        }
        list.platform = Platform { subgroups, ..Platform::typical() };
        list.others()?;
    }
    list.platform = Platform { guesses_subgroup_id: true, ..Platform::typical() };
    list.reduce::<f32, _>("checked subgroups", op::Sum)?;
    list.platform = Platform { caches_atomic_loads: true, subgroups: false, ..Platform::typical() };
    list.add::<Scanner>("uncached polls", Spec::of::<u32, _>(&op::Sum)?, Choices::default())?;
    list.add::<Scanner>("", Spec::of::<f32, _>(&op::ToF16(op::Sum))?, Choices::default())?;
    list.reduce::<f32, _>("", op::ToF16(op::Exact(op::Sum)))?;
    list.platform = Platform { clears_workgroup_memory: true, ..Platform::typical() };
    list.reduce::<f32, _>("cleared", op::Stats::default())?;
    list.add::<Scanner>("cleared", Spec::of::<f32, _>(&op::Sum)?, Choices::default())?;
    list.add::<LineSorter>("cleared", Spec::tallying::<u32>()?, Choices::default())?;
    list.platform = Platform::typical();
    list.platform.limits.granted_workgroup_bytes = 32 << 10;
    let beside = Choices { keying: Keying::Beside(Layout::WORD), ..Choices::default() };
    list.add::<Binner>("", Spec::of::<u32, _>(&op::Sum)?, beside)?;
    list.platform = Platform { cuts_loops: true, ..Platform::typical() };
    list.reduce("watched loops", probes::Aliases)?;
    list.platform = Platform::typical();
    let mut totals = Spec::of::<i16, _>(&(op::SumOfSquares, op::Product))?;
    totals.wgsl.watch_totals(u64::MAX);
    list.add::<Reducer>("watched totals", totals, Choices::default())?;
    list.platform.switches.emulated_lanes = Some(32);
    list.reduce("emulated subgroups", probes::Hash)?;
    Ok(list.shaders)
}
