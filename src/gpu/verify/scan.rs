//! Checks of each scan algorithm, and of a scan in place.

use super::check::{Setup::*, *};
use super::trial::{Stop, Trial, describe, sub_slice};
use crate::ScanAlgorithm::{self, *};
use crate::reference::Scanner;
use crate::verify::data::Random;
use crate::verify::probes::{Chain, Hash};

pub(super) fn checks() -> Vec<Check> {
    vec![
        check(ReduceThenScan, BOTH, MOST),
        check(HillisSteele, HARDWARE, HARDWARE),
        check(Blelloch, HARDWARE, HARDWARE),
        check(Propagate, HARDWARE, HARDWARE),
        check(LookBack, &[Hardware, Stalled], &[Hardware, Software, Stalled]),
        fixed_tree("scan/in-place", NONE, BOTH).run(|t| Box::pin(in_place(t))),
    ]
}

fn keeps_order(algorithm: ScanAlgorithm) -> bool {
    matches!(algorithm, ReduceThenScan | LookBack)
}

fn check(algorithm: ScanAlgorithm, quick: Setups, full: Setups) -> Check {
    let named = if keeps_order(algorithm) { fixed_tree } else { exact };
    named(&format!("scan/{algorithm}"), quick, full).run(move |t| Box::pin(scan(t, algorithm)))
}

async fn scan(trial: &mut Trial, algorithm: ScanAlgorithm) -> Result<(), Stop> {
    if algorithm != ReduceThenScan {
        // The other algorithms' tiles are shorter, so a shorter input spans as many.
        trial.longest /= 4;
    }
    let (values, exclusive) = (trial.values(Random::word), algorithm == Blelloch);
    if keeps_order(algorithm) {
        trial.scan(Hash, &values, exclusive, |builder| builder.algorithm(algorithm)).await
    } else {
        trial.scan(Chain, &values, exclusive, |builder| builder.algorithm(algorithm)).await
    }
}

/// The scan is also exclusive, and has an initial value and a total.
async fn in_place(trial: &mut Trial) -> Result<(), Stop> {
    let (values, initial) = (trial.values(Random::word), trial.random.word());
    let scan = trial.gpu.context().scan(Hash).exclusive().in_place().compile_lazily()?;
    for span in trial.spans(3) {
        let (whole, total) = (trial.gpu.upload(&values)?, trial.gpu.allocate(1)?);
        let scan = scan.initial(trial.gpu.upload(&[initial])?).total(&total);
        trial.gpu.run(&scan.bind(sub_slice(&whole, span), sub_slice(&whole, span))?).await?;
        let (mut scanner, mut expected) = (Scanner::new(Hash).exclusive().initial(initial), values.clone());
        expected[span.0..][..span.1].copy_from_slice(&scanner.feed(&values[span.0..][..span.1]));
        expected.push(scanner.total());
        let got = [trial.gpu.read(whole).await?, trial.gpu.read(total).await?].concat();
        trial.same(&describe(span), &got, &expected)?;
    }
    Ok(())
}
