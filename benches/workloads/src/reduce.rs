//! The workloads that reduce the whole input.

use crate::failure::{Fault, passed, same_bits};
use crate::inputs::{Inputs, Resident};
use crate::work::{Checked, Work};
use std::hint::black_box;
use wgpu_reduce::op::{Sum, Twin};
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Element, Grid, Kernel, Plan, Tolerance};

impl Inputs {
    pub(crate) fn cpu(&self, sum: fn(&[f32]) -> f32) -> Result<Checked, Fault> {
        self.check_any_grouping(|values| Ok(sum(&values.host)))?;
        let values = self.normal()?.host.clone();
        Ok(Checked::new(Work::Cpu(Box::new(move || _ = black_box(sum(black_box(&values))))), self.elements, 0))
    }

    /// An error bound is wide enough to hide a lost element, so a sum whose grouping is free must also be
    /// exactly right on whole numbers.
    fn check_any_grouping(&self, sum: impl Fn(&Resident<f32>) -> wgpu_reduce::Result<f32>) -> Result<(), Fault> {
        let values = self.whole_numbers()?;
        same_bits(&[sum(values)? + 0.0], &[values.host.iter().map(|&value| value as i64).sum::<i64>() as f32])
    }

    pub(crate) fn rung(&self, kernel: Kernel, grid: Grid) -> Result<Checked, Fault> {
        let (gpu, values) = (&self.gpu, self.normal()?);
        let reduce = gpu.context().reduce::<f32, _>(Sum).kernel(kernel).grid(grid).compile_lazily()?;
        let run = |values: &Resident<f32>| -> wgpu_reduce::Result<(Plan, f32)> {
            let output = gpu.allocate(1)?;
            let plan = reduce.bind(&values.device, &output)?;
            gpu.run(&plan)?;
            Ok((plan, gpu.read(&output)?[0]))
        };
        let (plan, got) = run(values)?;
        if kernel.keeps_tree() && grid != Grid::Atomic {
            same_bits(&[got], &[reference::reduce_threaded(Sum, &values.host)])?;
        } else {
            let grouping = if grid == Grid::Atomic { Grouping::Any } else { Grouping::Tree };
            passed(reference::check(Sum, &values.host, &got, Tolerance::Promised, grouping)?)?;
            self.check_any_grouping(|values| Ok(run(values)?.1))?;
        }
        Ok(Checked::of_plan(plan, self.elements, 0))
    }

    pub(crate) fn reduce<T: Element, O: Twin<T>>(
        &self,
        op: O,
        values: &Resident<T>,
        tolerance: Tolerance,
    ) -> Result<Checked, Fault> {
        let (gpu, output) = (&self.gpu, self.gpu.allocate(1)?);
        let plan = gpu.context().reduce::<T, _>(&op).compile_lazily()?.bind(&values.device, &output)?;
        gpu.run(&plan)?;
        passed(reference::check(&op, &values.host, &gpu.read(&output)?[0], tolerance, Grouping::Tree)?)?;
        Ok(Checked::of_plan(plan, self.elements, 0))
    }
}
