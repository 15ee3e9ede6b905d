//! Waiting and reading back on a queue that others use too. `versions` runs the same on wgpu 30.

macro_rules! on_a_shared_queue {
    ($api:ident) => {
        use std::sync::mpsc;
        use std::time::Duration;
        use wgpu_reduce::$api::{Readback, blocking::Gpu, wgpu};

        /// Runs `work`, which calls its argument after each step. Another thread submits, and then waits for a step
        /// without polling.
        fn beside_a_submitter(gpu: &Gpu, work: impl FnOnce(&dyn Fn())) {
            let (stepped, steps) = mpsc::channel();
            let busy = gpu.allocate::<u32>(1 << 18).unwrap();
            std::thread::scope(|scope| {
                let submitter = scope.spawn(move || {
                    let mut hangs = 0;
                    for turn in 0.. {
                        // A submission does harm only at one moment of a step, so they come at all moments.
                        std::thread::sleep(Duration::from_micros(turn * 37 % 400));
                        let mut encoder = gpu.device().create_command_encoder(&Default::default());
                        encoder.clear_buffer(busy.buffer(), 0, None);
                        gpu.queue().submit([encoder.finish()]);
                        steps.try_iter().for_each(drop);
                        match steps.recv_timeout(Duration::from_secs(if hangs == 0 { 60 } else { 0 })) {
                            Ok(()) => {}
                            Err(mpsc::RecvTimeoutError::Timeout) => hangs += 1,
                            Err(mpsc::RecvTimeoutError::Disconnected) => break,
                        }
                    }
                    hangs
                });
                work(&move || stepped.send(()).unwrap());
                assert_eq!(submitter.join().unwrap(), 0, "a wait ended only when the other thread submitted again");
            });
        }

        #[test]
        fn no_wait_depends_on_another_threads_polling() {
            use wgpu_reduce::op::Sum;
            let gpu = Gpu::open().unwrap();
            let sum = gpu.context().reduce::<u32, _>(Sum).compile_lazily().unwrap();
            let values = gpu.upload(&[1u32, 2, 3]).unwrap();
            beside_a_submitter(&gpu, |step| {
                let mut stream = gpu.reduce_stream(&sum).unwrap();
                for _ in 0..1500 {
                    stream.feed_buffer(&values).unwrap();
                    step();
                }
                assert_eq!(stream.finish(), Ok(9000));
                let futures = wgpu_reduce::$api::Gpu::from_device(gpu.device(), gpu.queue());
                let mut stream = futures.reduce_stream(&sum).unwrap();
                for turn in 1..=200 {
                    pollster::block_on(stream.feed_buffer(&values)).unwrap();
                    step();
                    assert_eq!(pollster::block_on(stream.state()).unwrap().count(), 3 * turn);
                    step();
                    assert_eq!(gpu.read(&values), Ok(vec![1, 2, 3]));
                    step();
                }
            });
        }

        #[test]
        fn a_readback_passes_over_a_rejected_frame() {
            let gpu = Gpu::open().unwrap();
            let value = gpu.allocate::<u32>(1).unwrap();
            let mut readback = Readback::new(gpu.context(), &value, 1).unwrap();
            let mut seen = Vec::new();
            for (frame, is_rejected) in (0u32..).zip([true, false, true, true, false, false, true, false]) {
                gpu.queue().write_buffer(value.buffer(), 0, &(100 + frame).to_le_bytes());
                let scope = gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
                let mut encoder = gpu.device().create_command_encoder(&Default::default());
                assert!(readback.record(&mut encoder));
                if is_rejected {
                    encoder.clear_buffer(value.buffer(), 1024, Some(4));
                }
                gpu.queue().submit([encoder.finish()]);
                assert_eq!(pollster::block_on(scope.pop()).is_some(), is_rejected);
                gpu.read(&value).unwrap();
                seen.extend(readback.try_take().unwrap().map(|snapshot| (snapshot.frame, snapshot.values[0])));
            }
            assert_eq!(seen, [(1, 101), (4, 104), (5, 105), (7, 107)]);
        }
    };
}
#[cfg(feature = "wgpu-30")]
pub(crate) use on_a_shared_queue;

on_a_shared_queue!(wgpu_31);
