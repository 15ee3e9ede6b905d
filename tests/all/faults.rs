//! Whatever befalls the device or a call, there is a typed error or a clean cancel: no panic, hang or stale result.

use crate::misuse::{assert_refused, own_devices};
use crate::probes::{HASH, hash_of, hash_prefixes};
use crate::support::{Random, Setup, assert_same, gpu, write};
use std::pin::Pin;
use std::task::{Context, Waker};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::Sum;
use wgpu_reduce::unstable::Switches;
use wgpu_reduce::{Error, Options, Profile, Readback, Slice, wgpu};

/// A device to ruin. Its small bindings make 100,000 elements a stream of several submissions.
fn doomed() -> Gpu {
    let [gpu] = own_devices(&wgpu::Limits::default());
    gpu.with_options(&Options::new().switches(Switches { binding_limit: Some(64 << 10), ..Switches::default() }))
}

fn wait(gpu: &Gpu) {
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
}

#[test]
fn a_destroyed_device_fails_every_call_and_stream() {
    let gpu = doomed();
    let values = Random(1).words(100_000);
    let reduce = gpu.context().reduce::<u32, _>(Sum).compile_lazily().unwrap();
    let scan = gpu.context().scan::<u32, _>(Sum).compile_lazily().unwrap();
    let (input, output) = (gpu.upload(&[1u32, 2]).unwrap(), gpu.allocate(1).unwrap());
    let plan = reduce.bind(&input, &output).unwrap();
    gpu.run(&plan).unwrap();
    let mut readback = Readback::new(gpu.context(), &output, 2).unwrap();
    let mut streams = [(); 3].map(|()| gpu.reduce_stream(&reduce).unwrap());
    streams.iter_mut().for_each(|stream| stream.feed(&values).unwrap());
    let mut scan_stream = gpu.scan_stream(&scan).unwrap();
    scan_stream.feed(&values[..10]).unwrap();

    gpu.device().destroy();
    let [mut fed, mut saved, finished] = streams;
    // Before wgpu has noticed the loss, and after.
    for _ in 0..2 {
        assert_refused(gpu.run(&plan), "DeviceLost", "open a new one");
        assert_refused(gpu.read(&output), "DeviceLost", "open a new one");
        assert_refused(gpu.reduce(Sum, &values), "DeviceLost", "open a new one");
        assert_refused(gpu.scan(HASH, &values), "DeviceLost", "open a new one");
        assert_refused(gpu.upload(&values), "DeviceLost", "open a new one");
        assert_refused(reduce.bind(&input, &output), "DeviceLost", "open a new one");
        let _ = gpu.device().poll(wgpu::PollType::wait_indefinitely());
    }
    assert_refused(fed.feed(&values), "DeviceLost", "open a new one");
    assert_refused(fed.finish(), "Invalid", "start a new stream");
    assert_refused(saved.state(), "DeviceLost", "open a new one");
    assert_refused(finished.finish(), "DeviceLost", "open a new one");
    assert_refused(scan_stream.finish(), "DeviceLost", "open a new one");

    // The application's frame goes on until it hears of the loss.
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    plan.record(&mut encoder.begin_compute_pass(&Default::default()));
    readback.record(&mut encoder);
    gpu.queue().submit([encoder.finish()]);
    assert!(matches!(readback.try_take(), Ok(None) | Err(Error::DeviceLost(_))));
}

/// A call that has submitted work, and is waiting for it.
fn half_done<F: Future>(call: F) -> Pin<Box<F>> {
    let mut future = Box::pin(call);
    assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    future
}

#[test]
fn a_device_destroyed_during_a_call_gives_no_wrong_result() {
    let values = Random(2).words(200_000);
    let gpu = wgpu_reduce::Gpu::from(doomed());
    let (reduce, scan) = (half_done(gpu.reduce(HASH, &values)), half_done(gpu.scan(HASH, &values)));
    gpu.device().destroy();
    // A call whose last submission was under way may still succeed.
    let is_lost = |error: &Error| matches!(error, Error::DeviceLost(_));
    let result = pollster::block_on(reduce);
    assert!(result.as_ref().map_or_else(is_lost, |&hash| hash == hash_of(&values)), "{result:?}");
    let result = pollster::block_on(scan);
    assert!(result.as_ref().map_or_else(is_lost, |got| got[..] == hash_prefixes(&values, None)[1..]));
}

#[test]
fn a_dropped_future_cancels_its_call_and_spoils_only_its_stream() {
    let values = Random(3).words(70_000);
    let gpu = wgpu_reduce::Gpu::from(
        Setup::full(Profile::Software).with(|switches| switches.binding_limit = Some(64 << 10)).gpu(),
    );
    let slice = gpu.upload(&values).unwrap();
    for _ in 0..3 {
        drop(half_done(gpu.reduce(HASH, &values)));
        drop(half_done(gpu.read(&slice)));
    }
    assert_eq!(pollster::block_on(gpu.reduce(HASH, &values)), Ok(hash_of(&values)));

    let mut stream = gpu.reduce_stream(&gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap()).unwrap();
    drop(half_done(stream.feed(&values)));
    assert_refused(pollster::block_on(stream.feed(&values)), "Invalid", "start a new stream");
    assert_refused(pollster::block_on(stream.finish()), "Invalid", "start a new stream");
}

#[test]
fn work_that_never_ran_is_an_error_though_an_old_result_lies_there() {
    let (input, output) = (gpu().upload(&[1u32, 2]).unwrap(), gpu().allocate(1).unwrap());
    let plan = gpu().context().reduce::<u32, _>(Sum).compile_lazily().unwrap().bind(&input, &output).unwrap();
    gpu().run(&plan).unwrap();
    input.buffer().destroy();
    assert_refused(gpu().run(&plan), "Device", "is alive");
    assert_eq!(gpu().read(&output), Ok(vec![3]));
}

#[test]
fn what_the_device_cannot_allocate_is_refused_and_streams_still_pass() {
    let [gpu] = own_devices(&wgpu::Limits { max_buffer_size: 1 << 16, ..wgpu::Limits::default() });
    let values = Random(4).words(100_000);
    assert_refused(gpu.upload(&values), "Unsupported", "use a stream");
    assert_refused(gpu.allocate::<u32>(1 << 14 | 1), "Unsupported", "largest buffer of 65536");
    assert_refused(gpu.reduce_segments(HASH, &values, &[0, 9]), "Unsupported", "split them");
    assert_eq!(gpu.reduce(HASH, &values), Ok(hash_of(&values)));
}

#[test]
fn one_context_serves_eight_threads() {
    // Fresh, so that the threads also race to compile.
    let gpu = gpu().with_options(&Options::new());
    let start = std::sync::Barrier::new(8);
    std::thread::scope(|scope| {
        for seed in 0..8 {
            let (gpu, start) = (&gpu, &start);
            scope.spawn(move || {
                let (mut random, unblocked) = (Random(seed), wgpu_reduce::Gpu::from(gpu.clone()));
                start.wait();
                for _ in 0..12 {
                    let len = random.below(9000);
                    let values = random.words(len);
                    assert_eq!(gpu.reduce(HASH, &values), Ok(hash_of(&values)));
                    let prefixes = pollster::block_on(unblocked.scan(HASH, &values)).unwrap();
                    assert_same(&prefixes, &hash_prefixes(&values, None)[1..], seed);
                    // An error goes to the thread that caused it, and to no other.
                    let destroyed = gpu.allocate::<u32>(1).unwrap();
                    destroyed.buffer().destroy();
                    assert_refused(gpu.read(destroyed), "Device", "is alive");
                }
            });
        }
    });
}

#[test]
fn ten_thousand_plans_leak_nothing() {
    // Every wgpu object lives on the heap too. With a device of its own, only this thread makes and frees them.
    let [gpu] = own_devices(&wgpu::Limits::default());
    let reduce = gpu.context().reduce::<u32, _>(Sum).compile_lazily().unwrap();
    let bind = |cycle: u64| {
        let arena = gpu.allocate::<u32>(64).unwrap();
        let output = Slice::<u32>::new(arena.buffer()).offset(252);
        let plan = reduce.bind(arena.len(cycle % 60), output).unwrap();
        // wgpu keeps what was uploaded until the next submission is done.
        if cycle % 100 == 99 {
            gpu.run(&plan).unwrap();
        }
        plan
    };
    let allocations_left_by = |work: &mut dyn FnMut()| {
        let counts = allocation_counter::measure(|| {
            work();
            gpu.queue().submit([]);
            wait(&gpu);
        });
        (counts.count_current, counts.bytes_current)
    };
    allocations_left_by(&mut || (0..500).for_each(|cycle| drop(bind(cycle))));
    let (count, bytes) = allocations_left_by(&mut || (0..10_000).for_each(|cycle| drop(bind(cycle))));
    assert!(count < 100 && bytes < 40_000, "{count} allocations of {bytes} bytes are left");

    let mut kept = Vec::new();
    let (count, bytes) = allocations_left_by(&mut || kept.extend((0..100).map(bind)));
    assert!(count >= 100 && bytes >= 40_000, "a leak of one plan in a hundred would go unseen: {count}, {bytes}");
}

#[test]
fn a_readback_skips_frames_when_full_and_passes_over_dropped_encoders() {
    let (gpu, words) = (gpu(), gpu().allocate::<u32>(2).unwrap());
    // Bytes 1, 4 and 7.
    let bytes = Slice::<u8>::new(words.buffer()).offset(1).stride(3).len(3);
    let mut readback = Readback::new(gpu.context(), bytes, 2).unwrap();
    let frame = |readback: &mut Readback<u8>, number: u8, is_submitted: bool| {
        write(gpu, &words, &bytemuck::cast::<_, [u32; 2]>([0, number, 0, 0, number + 10, 0, 0, number + 20]));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let is_recorded = readback.record(&mut encoder);
        if is_submitted {
            gpu.queue().submit([encoder.finish()]);
        }
        is_recorded
    };
    // Another test's thread may be the one that delivers a copy, a moment after this one's wait ends.
    let take = |readback: &mut Readback<u8>| {
        (0..100_000).find_map(|_| {
            wait(gpu);
            std::thread::yield_now();
            readback.try_take().unwrap().map(|snapshot| (snapshot.frame, snapshot.values))
        })
    };
    assert_eq!(readback.try_take(), Ok(None));
    assert_eq!([0, 1, 2].map(|number| frame(&mut readback, number, true)), [true, true, false]);
    assert_eq!(take(&mut readback), Some((0, vec![0, 10, 20])));
    assert!(frame(&mut readback, 3, false));
    assert_eq!(take(&mut readback), Some((1, vec![1, 11, 21])));
    assert!(frame(&mut readback, 4, true));
    assert_eq!(take(&mut readback), Some((4, vec![4, 14, 24])));
    assert_eq!(readback.try_take(), Ok(None));

    // A copy that is recorded but not yet submitted is waited for, and no buffer was lost above.
    let mut held = gpu.device().create_command_encoder(&Default::default());
    assert!(readback.record(&mut held) && frame(&mut readback, 6, true));
    wait(gpu);
    assert_eq!(readback.try_take(), Ok(None));
    drop(held.finish());
    assert_eq!(take(&mut readback), Some((6, vec![6, 16, 26])));
}
