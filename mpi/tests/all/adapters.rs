//! `open_gpu` on this machine's own adapters. Its choice among many has unit tests.

use crate::launch::on_ranks;
use wgpu_reduce::Error;
use wgpu_reduce_mpi::open_gpu;

#[test]
fn an_unknown_name_is_refused_with_the_known_ones() {
    let variables = ["WGPU_ADAPTER_NAME=no such adapter"];
    on_ranks("adapters::an_unknown_name_is_refused_with_the_known_ones", &[2], &variables, |world| {
        let error = open_gpu(world).unwrap_err();
        assert!(matches!(&error, Error::NoAdapter(why) if why.contains("`no such adapter`; choose from")), "{error}");
    });
}
