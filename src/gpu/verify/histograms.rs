//! Checks of histograms, above all of values that lie on an edge or next to one.

use super::super::Texture;
use super::sources::{RECTANGLES, describe_rectangle, inside};
use super::trial::{Stop, Trial};
use crate::op::Twin;
use crate::verify::data::Random;
use crate::{Binned, Edges, Element, Result, reference};
use std::fmt::Debug;

/// Even edges that `f32` cannot hold, more of them than fit workgroup memory, and uneven ones with a bin of no width.
fn float_edges() -> Result<[Edges; 3]> {
    let uneven = [f64::NEG_INFINITY, -1e30, -0.1, -1e-42, 0.0, 0.0, 1e-300, 1e-40, 0.3, 1.0, 3e38, 1e300];
    Ok([Edges::even(100, -0.7, 1.3)?, Edges::even(17_001, -300.0, 300.0)?, Edges::new(&uneven)?])
}

/// The nearest `f32` to each edge with its two neighbours, and `others` more of any kind.
fn floats_around(edges: &Edges, others: usize, random: &mut Random) -> Vec<f32> {
    let near = edges.values().iter().map(|&edge| edge as f32).flat_map(|x| [x.next_down(), x, x.next_up()]);
    let any = |random: &mut Random| if random.below(4) == 0 { random.awkward_float() } else { random.float() };
    near.chain(random.many(others, any)).collect()
}

impl Trial {
    async fn histogram<T: Element>(&mut self, values: &[T], edges: &Edges) -> Result<(), Stop> {
        let got = self.gpu.histogram(values, edges).await?;
        let case = format!("{} values in {} bins", values.len(), edges.bins());
        self.same_bins(&case, &got, &reference::histogram(values, edges)?)
    }

    pub(super) async fn histogram_edges(&mut self) -> Result<(), Stop> {
        for edges in float_edges()? {
            let values = floats_around(&edges, self.longest, &mut self.random);
            self.histogram(&values, &edges).await?;
        }
        Ok(())
    }

    /// These values differ from an edge by less than `f32` can tell, and the integers by less than `f64` can.
    pub(super) async fn long_histograms(&mut self) -> Result<(), Stop> {
        for edges in float_edges()? {
            let near = edges.values().iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]);
            let values: Vec<f64> = near.chain(self.random.many(1000, Random::awkward_double)).collect();
            self.histogram(&values, &edges).await?;
        }
        // The second reach nearly as far as float arithmetic alone is trusted to find an integer's bin.
        for edges in [Edges::even(77, -9e18, 9e18)?, Edges::even(524, -262e3, 262e3)?] {
            let near = edges.values().iter().flat_map(|&edge| [-1, 0, 1].map(|step| edge as i64 + step));
            let values: Vec<i64> = near.chain(self.values(Random::awkward_long)).collect();
            self.histogram(&values, &edges).await?;
        }
        Ok(())
    }

    pub(super) async fn texture_histogram(&mut self) -> Result<(), Stop> {
        // Every edge is an `f16`, so some texels lie on them.
        let ((texture, texels), edges) = (self.half_float_texture()?, Edges::even(64, -8.0, 8.0)?);
        let histogram = self.gpu.context().histogram::<[f32; 4]>().texture().compile_lazily()?;
        for rectangle @ (origin, size) in RECTANGLES {
            let (counts, left_out) = (self.gpu.allocate(4 * u64::from(edges.bins()))?, self.gpu.allocate(1)?);
            let input = Texture::new(&texture).rect(origin, size);
            self.gpu.run(&histogram.left_out(&left_out).bind(input, &edges, &counts)?).await?;
            let results = self.gpu.read(counts).await?.into_iter().map(u64::from).collect();
            let got = Binned { results, left_out: self.gpu.read(left_out).await?[0].into() };
            let expected = reference::histogram(&inside(&texels, rectangle), &edges)?;
            self.same_bins(&describe_rectangle(rectangle), &got, &expected)?;
        }
        Ok(())
    }

    pub(super) async fn weighted_histogram<W, O>(&mut self, op: O, make: fn(&mut Random) -> W) -> Result<(), Stop>
    where
        W: Element,
        O: Twin<W, Output: Debug>,
    {
        for edges in float_edges()? {
            let values = floats_around(&edges, self.longest / 4, &mut self.random);
            let weights = self.random.many(values.len(), make);
            let got = self.gpu.weighted_histogram(&op, &values, &weights, &edges).await?;
            let expected = reference::weighted_histogram(&op, &values, &weights, &edges)?;
            self.same_bins(&format!("{} weights in {} bins", weights.len(), edges.bins()), &got, &expected)?;
        }
        Ok(())
    }
}
