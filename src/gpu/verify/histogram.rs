//! Checks of histograms, above all of values that lie on an edge or next to one.

use super::super::Texture;
use super::check::*;
use super::texture::{RECTANGLES, describe_rectangle, half_float_texture, inside};
use super::trial::{Stop, Trial};
use crate::op::{Exact, Sum, Twin};
use crate::verify::data::Random;
use crate::verify::probes::Hash;
use crate::{Binned, Edges, Element, Result, reference};
use std::fmt::Debug;

pub(super) fn checks() -> Vec<Check> {
    vec![
        exact("histogram/edges", OWN, MOST).run(|t| Box::pin(floats(t))),
        exact("histogram/64-bit", NONE, BOTH).run(|t| Box::pin(wide_values(t))),
        exact("histogram/texture", NONE, BOTH).needs(Need::Textures).run(|t| Box::pin(texels(t))),
        fixed_tree("histogram/weights", NONE, BOTH)
            .run(|t| Box::pin(weighted(t, Exact(Sum), Random::float)))
            .run(|t| Box::pin(weighted(t, Hash, Random::word))),
    ]
}

/// Three sets: even edges that `f32` cannot hold, too many bins for workgroup memory, and uneven edges of which two
/// are equal.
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

async fn histogram<T: Element>(trial: &mut Trial, values: &[T], edges: &Edges) -> Result<(), Stop> {
    let got = trial.gpu.histogram(values, edges).await?;
    let case = format!("{} values in {} bins", values.len(), edges.bins());
    trial.same_bins(&case, &got, &reference::histogram(values, edges)?)
}

async fn floats(trial: &mut Trial) -> Result<(), Stop> {
    for edges in float_edges()? {
        let values = floats_around(&edges, trial.longest, &mut trial.random);
        histogram(trial, &values, &edges).await?;
    }
    Ok(())
}

/// These values differ from an edge by less than `f32` can tell, and the integers by less than `f64` can.
async fn wide_values(trial: &mut Trial) -> Result<(), Stop> {
    for edges in float_edges()? {
        let near = edges.values().iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]);
        let values: Vec<f64> = near.chain(trial.random.many(1000, Random::awkward_double)).collect();
        histogram(trial, &values, &edges).await?;
    }
    // The second range is nearly the widest in which the kernel finds an integer's bin by float arithmetic alone.
    for edges in [Edges::even(77, -9e18, 9e18)?, Edges::even(524, -262e3, 262e3)?] {
        let near = edges.values().iter().flat_map(|&edge| [-1, 0, 1].map(|step| edge as i64 + step));
        let values: Vec<i64> = near.chain(trial.values(Random::awkward_long)).collect();
        histogram(trial, &values, &edges).await?;
    }
    Ok(())
}

async fn texels(trial: &mut Trial) -> Result<(), Stop> {
    // Every edge is an `f16`, so some texels lie on them.
    let ((texture, texels), edges) = (half_float_texture(trial)?, Edges::even(64, -8.0, 8.0)?);
    let histogram = trial.gpu.context().histogram::<[f32; 4]>().texture().compile_lazily()?;
    for rectangle @ (origin, size) in RECTANGLES {
        let (counts, left_out) = (trial.gpu.allocate(4 * u64::from(edges.bins()))?, trial.gpu.allocate(1)?);
        let input = Texture::new(&texture).rect(origin, size);
        trial.gpu.run(&histogram.left_out(&left_out).bind(input, &edges, &counts)?).await?;
        let results = trial.gpu.read(counts).await?.into_iter().map(u64::from).collect();
        let got = Binned { results, left_out: trial.gpu.read(left_out).await?[0].into() };
        let expected = reference::histogram(&inside(&texels, rectangle), &edges)?;
        trial.same_bins(&describe_rectangle(rectangle), &got, &expected)?;
    }
    Ok(())
}

async fn weighted<W, O>(trial: &mut Trial, op: O, make: fn(&mut Random) -> W) -> Result<(), Stop>
where
    W: Element,
    O: Twin<W, Output: Debug>,
{
    for edges in float_edges()? {
        let values = floats_around(&edges, trial.longest / 4, &mut trial.random);
        let weights = trial.random.many(values.len(), make);
        let got = trial.gpu.weighted_histogram(&op, &values, &weights, &edges).await?;
        let expected = reference::weighted_histogram(&op, &values, &weights, &edges)?;
        trial.same_bins(&format!("{} weights in {} bins", weights.len(), edges.bins()), &got, &expected)?;
    }
    Ok(())
}
