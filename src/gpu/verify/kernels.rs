//! Checks of each kernel, grid strategy and scan algorithm, and of the protocols between workgroups under load.

use super::super::{Builder, Input, Plan, Reduce, Slice, wgpu};
use super::trial::{Stop, Trial, describe, part};
use crate::op::{Sum, Twin};
use crate::plan::core::{Dispatch, Spec};
use crate::reference::{self, Grouping, Scanner};
use crate::types::element::Layout;
use crate::verify::data::{self, Random};
use crate::verify::probes::{Aliases, Chain, Hash};
use crate::{Element, Grid, Kernel, Result, ScanAlgorithm};
use bytemuck::Pod;
use std::fmt::Debug;
use std::iter::repeat_n;

/// A plan, its output, and what that should hold.
type Contender<R> = (Plan, Slice<R>, Vec<R>);

/// Where the inputs of the scans that race begin.
const LOADED_STARTS: [usize; 2] = [0, 1000];

impl Trial {
    pub(super) async fn kernel(&mut self, kernel: Kernel, grid: Grid) -> Result<(), Stop> {
        if kernel != Kernel::Tuned {
            // Their tiles are far shorter.
            self.longest /= 16;
        }
        let (values, spans) = (self.values(Random::word), data::spans(self.longest, 1));
        let choose = |builder: Builder<Reduce<u32, u32>>| builder.kernel(kernel).grid(grid);
        if kernel.keeps_tree() && grid != Grid::Atomic {
            self.reduce(Hash, &values, &spans, choose, Grouping::Tree).await
        } else {
            self.reduce(Sum, &values, &spans, choose, Grouping::Any).await
        }
    }

    pub(super) async fn algorithm(&mut self, algorithm: ScanAlgorithm) -> Result<(), Stop> {
        if algorithm == ScanAlgorithm::ReduceThenScan {
            let values = self.values(Random::word);
            return self.scan(Hash, &values, false, |builder| builder.algorithm(algorithm)).await;
        }
        // These always scan by the workgroup, in shorter tiles.
        self.longest /= 4;
        let values = self.values(Random::word);
        let exclusive = algorithm == ScanAlgorithm::Blelloch;
        if algorithm == ScanAlgorithm::LookBack {
            return self.scan(Hash, &values, exclusive, |builder| builder.algorithm(algorithm)).await;
        }
        self.scan(Chain, &values, exclusive, |builder| builder.algorithm(algorithm)).await
    }

    /// Also exclusive, with an initial value and a total.
    pub(super) async fn scan_in_place(&mut self) -> Result<(), Stop> {
        let (values, initial) = (self.values(Random::word), self.random.word());
        let scan = self.gpu.context().scan(Hash).exclusive().in_place().compile_lazily()?;
        for span in self.spans(3) {
            let (whole, total) = (self.gpu.upload(&values)?, self.gpu.allocate(1)?);
            let scan = scan.initial(self.gpu.upload(&[initial])?).total(&total);
            self.gpu.run(&scan.bind(part(&whole, span), part(&whole, span))?).await?;
            let (mut scanner, mut expected) = (Scanner::new(Hash).exclusive().initial(initial), values.clone());
            expected[span.0..][..span.1].copy_from_slice(&scanner.feed(&values[span.0..][..span.1]));
            expected.push(scanner.total());
            let got = [self.gpu.read(whole).await?, self.gpu.read(total).await?].concat();
            self.same(&describe(span), &got, &expected)?;
        }
        Ok(())
    }

    /// Enough tiles to fill a GPU, and to keep every core of a software adapter busy.
    fn load(&mut self) -> Vec<u32> {
        let len = if self.gpu.context().platform().is_software { 1 << 16 } else { 1 << 21 };
        self.random.many(len, Random::word)
    }

    pub(super) async fn loaded_reduce(&mut self, grid: Grid) -> Result<(), Stop> {
        match grid {
            Grid::Atomic => self.loaded(Sum, grid).await,
            _ => self.loaded(Hash, grid).await,
        }
    }

    async fn loaded<O: Twin<u32, Output = u32>>(&mut self, op: O, grid: Grid) -> Result<(), Stop> {
        let values = self.load();
        let (input, reduce) = (self.gpu.upload(&values)?, self.gpu.context().reduce(&op).grid(grid).compile_lazily()?);
        let mut contenders = Vec::new();
        for start in (0..8).map(|place| place * 1000) {
            let output = self.gpu.allocate(1)?;
            let plan = reduce.bind(part(&input, (start, values.len() - start)), &output)?;
            contenders.push((plan, output, vec![reference::reduce(&op, &values[start..])]));
        }
        self.race(&contenders).await
    }

    pub(super) async fn loaded_look_back(&mut self) -> Result<(), Stop> {
        let values = self.load();
        self.loaded_scan(Chain, &values, |values| Scanner::sequential(Chain).feed(values)).await
    }

    /// However the tiles race, one pass must give the bits of this device's three.
    pub(super) async fn loaded_float_scan(&mut self) -> Result<(), Stop> {
        let len = self.load().len();
        let values = self.random.many(len, Random::float);
        let in_three_passes = self.gpu.context().scan(Sum).algorithm(ScanAlgorithm::ReduceThenScan).compile_lazily()?;
        let (input, output) = (self.gpu.upload(&values)?, self.gpu.allocate(len as u64)?);
        let mut expected = Vec::new();
        for start in LOADED_STARTS {
            self.gpu.run(&in_three_passes.bind(part(&input, (start, len - start)), &output)?).await?;
            expected.push(self.gpu.read(part(&output, (0, len - start))).await?);
        }
        self.loaded_scan(Sum, &values, |_| expected.remove(0)).await
    }

    async fn loaded_scan<T: Element, O: Twin<T, Output: PartialEq + Debug>>(
        &mut self,
        op: O,
        values: &[T],
        mut expected: impl FnMut(&[T]) -> Vec<O::Output>,
    ) -> Result<(), Stop> {
        let scan = self.gpu.context().scan(op).algorithm(ScanAlgorithm::LookBack).compile_lazily()?;
        let input = self.gpu.upload(values)?;
        let mut contenders = Vec::new();
        for start in LOADED_STARTS {
            let output = self.gpu.allocate((values.len() - start) as u64)?;
            let plan = scan.bind(part(&input, (start, values.len() - start)), &output)?;
            contenders.push((plan, output, expected(&values[start..])));
        }
        self.race(&contenders).await
    }

    /// Workgroups of several subgroups, and enough of them that each finds another's values in its memory.
    pub(super) async fn broadcast(&mut self) -> Result<(), Stop> {
        let linked = Spec::of(&Chain)?.link(self.gpu.context().platform())?;
        let shader = linked.broadcast_probe()?;
        let (workgroup, mut values) = (shader.geometry.workgroup as usize, self.load());
        values.truncate((values.len() / workgroup).min(4096));
        // Every fourth workgroup leaves without writing.
        let seen = |(ticket, &x): (usize, &u32)| if ticket % 4 == 3 { [0; 2] } else { reference::reduce(Chain, &[x]) };
        let expected: Vec<_> = values.iter().enumerate().flat_map(|drawn| repeat_n(seen(drawn), workgroup)).collect();
        let (input, output) = (self.gpu.upload(&values)?, self.gpu.allocate(expected.len() as u64)?);
        let plan = self.gpu.context().bind(|binder| {
            let source = binder.source(&Input::from(&input).raw, &linked)?;
            let view = binder.view("output", &output.raw, Layout::of::<[u32; 2]>()?)?;
            let planner = &mut binder.planner;
            let dispatch =
                Dispatch::new(&shader, source.len).read(&source, &planner.limits).write(view, &planner.limits);
            let dispatch = planner.with_protocol(dispatch, source.len.capacity, 0)?;
            planner.push(dispatch)
        })?;
        self.race(&[(plan, output, expected)]).await
    }

    pub(super) async fn user_types(&mut self) -> Result<(), Stop> {
        let values = self.values(Random::word);
        self.reduce(Aliases, &values, &self.spans(2), |builder| builder, Grouping::Tree).await
    }

    /// Runs the plans back to back in one pass, again and again over the same scratch memory.
    async fn race<R: Element + Pod + PartialEq + Debug>(&mut self, contenders: &[Contender<R>]) -> Result<(), Stop> {
        for round in 0..if self.is_quick { 4 } else { 24 } {
            self.gpu.submit_recorded(|encoder| {
                contenders.iter().for_each(|(_, output, _)| encoder.clear_buffer(output.buffer(), 0, None));
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
                contenders.iter().for_each(|(plan, ..)| plan.record(&mut pass));
            })?;
            for (place, (_, output, expected)) in contenders.iter().enumerate() {
                let got = self.gpu.read(output).await?;
                self.same(&format!("plan {place} of round {round}"), &got, expected)?;
            }
        }
        Ok(())
    }
}
