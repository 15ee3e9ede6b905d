//! A set of complete shaders that between them use every shader file, under both profiles.

use crate::algorithm::lines::Lines;
use crate::algorithm::reduce::Reducer;
use crate::algorithm::runs::Runs;
use crate::algorithm::scan::Scanner;
use crate::algorithm::select::Selector;
use crate::algorithm::{Choices, Program, Spec};
use crate::op::{self, Operator, Wgsl};
use crate::shader::kernels::{Kept, LineShape, Utility};
use crate::shader::{Shader, SourceKind, Target, predicates};
use crate::{Algorithm, Grid, Item, Kernel, Profile, Result, f16};

/// A complete compute shader, whose entry point is `main`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ShippedShader {
    /// A name fit for a file: the profile, the kernel and the operator.
    pub name: String,
    /// The WGSL, as naga reads it. A browser wants `enable subgroups;` before one that uses subgroups.
    pub source: String,
}

struct List {
    target: Target,
    shaders: Vec<(String, Shader)>,
}

impl List {
    fn push(&mut self, variant: &str, shader: &Shader) {
        if self.shaders.iter().any(|(_, known)| known == shader) {
            return;
        }
        let name = format!("{} {} {variant}", self.target.profile, shader.label);
        let words: Vec<&str> =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut name = words.join("-");
        if self.shaders.iter().any(|(known, _)| *known == name) {
            name += &format!("-{}", self.shaders.len());
        }
        self.shaders.push((name, shader.clone()));
    }

    fn add<P: Program>(&mut self, variant: &str, spec: Spec, choices: Choices) -> Result<()> {
        let program = P::build(spec.link(&self.target)?, choices)?;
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
        self.reduce::<f32, _>("", op::Compensated(op::Sum))?;
        self.reduce::<f32, _>("", op::Stats::default())?;
        self.reduce::<f32, _>("", op::SkipNan(op::ArgMax))?;
        self.reduce::<f32, _>("", (op::LogSumExp, op::SumOfSquares, op::MaxMagnitude, op::Product))?;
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
        self.add::<Scanner>("", floats.clone(), Choices { in_place: true, ..default })?;
        for algorithm in [Algorithm::HillisSteele, Algorithm::Blelloch, Algorithm::Propagate, Algorithm::LookBack] {
            self.add::<Scanner>("", integers.clone(), Choices { algorithm, ..default })?;
        }
        for (shape, scans_lines) in
            [LineShape::Axis, LineShape::Offsets].into_iter().flat_map(|s| [(s, false), (s, true)])
        {
            self.add::<Lines>("", floats.clone(), Choices { shape, scans_lines, ..default })?;
        }
        self.add::<Runs>("", floats.clone(), default)?;
        let odd = Wgsl::new("odd", "fn keep(x: u32) -> bool { return x % 2u == 1u; }");
        for kept in [Kept::Values, Kept::Indices] {
            self.add::<Selector>("", Spec::selecting::<u32>(odd.clone())?, Choices { kept, ..default })?;
        }
        self.add::<Selector>("from u8", Spec::selecting::<(u8, bool)>(predicates::flagged(2))?, default)?;
        for utility in Utility::ALL {
            self.push("", &utility.shader(&self.target)?);
        }
        self.target.subgroups = false;
        self.add::<Reducer>("no subgroups", floats, default)
    }
}

/// Complete shaders for both profiles, as a device with WebGPU's default limits would get them. Between
/// them they use every kernel, source and family of operators.
pub fn shipped_shaders() -> Result<Vec<ShippedShader>> {
    let mut list = List { target: Target::TYPICAL, shaders: Vec::new() };
    for &profile in Profile::ALL {
        list.target = Target { profile, ..Target::TYPICAL };
        list.operators()?;
        list.kernels()?;
    }
    Ok(list.shaders.into_iter().map(|(name, shader)| ShippedShader { name, source: shader.text.clone() }).collect())
}
