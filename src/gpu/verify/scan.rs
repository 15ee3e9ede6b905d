//! Checks of each scan algorithm, and of a scan in place.

use super::check::{Check, MOST_SETUPS, Setup::*};
use super::trial::{Stop, Trial, describe, sub_slice};
use crate::ScanAlgorithm::{self, *};
use crate::reference::Scanner;
use crate::verify::data::Random;
use crate::verify::probes::{Chain, Hash};

pub(super) fn checks() -> Vec<Check> {
    vec![
        check(ReduceThenScan).quick(&[Hardware, Software]).full(MOST_SETUPS),
        check(HillisSteele).quick(&[Hardware]).full(&[Hardware]),
        check(Blelloch).quick(&[Hardware]).full(&[Hardware]),
        check(Propagate).quick(&[Hardware]).full(&[Hardware]),
        check(LookBack).quick(&[Hardware, Stalled]).full(&[Hardware, Software, Stalled]),
        Check::fixed_tree("scan/in-place").run(|t| Box::pin(in_place(t))),
    ]
}

fn keeps_order(algorithm: ScanAlgorithm) -> bool {
    matches!(algorithm, ReduceThenScan | LookBack)
}

fn check(algorithm: ScanAlgorithm) -> Check {
    let named = if keeps_order(algorithm) { Check::fixed_tree } else { Check::exact };
    named(&format!("scan/{algorithm}")).run(move |t| Box::pin(scan(t, algorithm)))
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
