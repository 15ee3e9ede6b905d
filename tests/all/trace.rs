//! The trace of the carry tree, and its closed forms.

use std::num::NonZeroUsize;
use wgpu_reduce::reference::trace::{Counts, Trace};

fn workers(count: usize) -> NonZeroUsize {
    NonZeroUsize::new(count).unwrap()
}

#[test]
fn five_values_group_as_the_carry_tree() {
    let trace = Trace::new(&["a", "b", "c", "d", "e"].map(String::from), workers(2), |a, b| format!("({a}{b})"));
    assert_eq!(trace.result.unwrap(), "(((ab)(cd))e)");
}

#[test]
fn more_workers_take_fewer_rounds() {
    let rounds = [1, 2, 3].map(|count| Trace::new(&[3, 1, 7, 0, 4], workers(count), |a, b| a + b).counts().rounds);
    assert_eq!(rounds, [6, 4, 3]);
}

#[test]
fn fewer_than_two_values_need_no_level() {
    for values in [&[][..], &[7]] {
        let trace = Trace::<i32>::new(values, workers(4), |_, _| unreachable!());
        assert_eq!((trace.counts(), trace.result), (Counts::default(), values.first().copied()));
    }
}

#[test]
fn closed_forms_and_subtotals_hold_at_every_length() {
    let words: Vec<String> = (0..256).map(|index| format!("{index} ")).collect();
    for n in 0..=words.len() {
        for count in [1, 2, 3, 5, 8, 31, 64, 200] {
            let mut calls = 0;
            let trace = Trace::new(&words[..n], workers(count), |left, right| {
                calls += 1;
                left + &right
            });
            assert_eq!(trace.counts(), Counts::predict(n, workers(count)), "{n} values, {count} workers");
            assert_eq!(trace.counts().combines, calls);
            for level in &trace.levels {
                assert_eq!(level.after.concat(), words[..n].concat());
                assert_eq!(level.jobs.len(), level.after.len());
                let deal = (0..).flat_map(|wave| (0..count).map(move |worker| (wave, worker)));
                for ((job, value), turn) in level.jobs.iter().zip(&level.after).zip(deal) {
                    assert_eq!(*value, words[job.interval.clone()].concat());
                    assert_eq!(*value, level.before[job.sources.clone()].concat());
                    assert_eq!((job.wave, job.worker), turn);
                }
            }
        }
    }
}

#[test]
fn closed_forms_do_not_overflow() {
    let counts = Counts::predict(usize::MAX, workers(usize::MAX));
    let bits = usize::BITS as usize;
    assert_eq!((counts.levels, counts.combines, counts.carries, counts.rounds), (bits, usize::MAX - 1, 1, bits));
}
