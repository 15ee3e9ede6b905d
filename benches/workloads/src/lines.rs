//! The workloads that give a result for each line or segment.

use crate::data;
use crate::failure::{Fault, same_bits};
use crate::inputs::Inputs;
use crate::work::Checked;
use wgpu_reduce::op::Sum;
use wgpu_reduce::{Axis, reference};

impl Inputs {
    pub(crate) fn along_axes(&self, shape: &[u64], axes: &[usize]) -> Result<Checked, Fault> {
        let elements: u64 = shape.iter().product();
        let expected = reference::reduce_axes(Sum, &self.normal()?.host[..elements as usize], shape, axes)?;
        self.lines(&Axis::over(shape, axes), elements, &expected)
    }

    /// The shape of a nearly square matrix.
    pub(crate) fn square(&self) -> [u64; 2] {
        let width = 1 << (self.elements.ilog2() / 2);
        [self.elements / width, width]
    }

    /// A result for each channel of a batch of images, which is 64 × 64 × 64 × 64 at 2²⁴ elements.
    pub(crate) fn channels(&self) -> Result<Checked, Fault> {
        let edge = 1 << (self.elements.ilog2() / 4);
        self.along_axes(&[self.elements / (edge * edge * edge), edge, edge, edge], &[0, 2, 3])
    }

    pub(crate) fn transposed(&self) -> Result<Checked, Fault> {
        let (host, [rows, width]) = (&self.normal()?.host, self.square());
        let columns: Vec<f32> = (0..rows * width).map(|i| host[(i % rows * width + i / rows) as usize]).collect();
        let view = Axis::over(&[width, rows], &[0, 1]).strides(&[1, width]);
        self.lines(&view, rows * width, &[reference::reduce_threaded(Sum, &columns)])
    }

    fn lines(&self, axis: &Axis, elements: u64, expected: &[f32]) -> Result<Checked, Fault> {
        let (gpu, output) = (&self.gpu, self.gpu.allocate(expected.len() as u64)?);
        let reduce = gpu.context().reduce_axis::<f32, _>(Sum).compile_lazily()?;
        let plan = reduce.bind(&self.normal()?.device, axis, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, expected)?;
        Ok(Checked::of_plan(plan, elements, expected.len() as u64))
    }

    pub(crate) fn row_segments(&self, width: u32) -> Result<Checked, Fault> {
        let (gpu, values, rows) = (&self.gpu, self.normal()?, self.elements as u32 / width);
        let (offsets, elements) = (data::tiny_segments(rows), rows * width);
        let expected = reference::reduce_row_segments(Sum, &values.host[..elements as usize], &offsets, width)?;
        let output = gpu.allocate(expected.len() as u64)?;
        let reduce = gpu.context().reduce_row_segments::<f32, _>(Sum).compile_lazily()?;
        let plan = reduce.bind(&values.device, gpu.upload(&offsets)?, width, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &expected)?;
        Ok(Checked::of_plan(plan, elements.into(), (expected.len() + offsets.len()) as u64))
    }

    pub(crate) fn segments(&self, offsets: &[u32]) -> Result<Checked, Fault> {
        let (gpu, values, segments) = (&self.gpu, self.normal()?, offsets.len() as u64 - 1);
        let output = gpu.allocate(segments)?;
        let reduce = gpu.context().reduce_segments::<f32, _>(Sum).compile_lazily()?;
        let plan = reduce.bind(&values.device, gpu.upload(offsets)?, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::reduce_segments(Sum, &values.host, offsets)?)?;
        Ok(Checked::of_plan(plan, self.elements, 2 * segments + 1))
    }

    pub(crate) fn segment_scans(&self, offsets: &[u32]) -> Result<Checked, Fault> {
        let (gpu, values) = (&self.gpu, self.normal()?);
        let output = gpu.allocate(self.elements)?;
        let scan = gpu.context().scan_segments::<f32, _>(Sum).compile_lazily()?;
        let plan = scan.bind(&values.device, gpu.upload(offsets)?, &output)?;
        gpu.run(&plan)?;
        same_bits(&gpu.read(&output)?, &reference::scan_segments(Sum, &values.host, offsets)?)?;
        Ok(Checked::of_plan(plan, self.elements, self.elements + offsets.len() as u64))
    }
}
