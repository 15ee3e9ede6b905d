//! Which of its node's adapters a rank takes.

use crate::error::INTERCOMMUNICATOR;
use mpi::traits::Communicator;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::wgpu::{AdapterInfo, Backend, DeviceType};

/// Opens a device for this rank, so that the ranks of one node take its adapters in turn.
///
/// Discrete GPUs come first, and software adapters count only on a node with no other. A GPU that shows under several
/// backends or drivers counts once. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the choice.
///
/// Every rank of `comm` must call it. An error is this rank's alone: go on with [`Part::cpu`](crate::Part::cpu), or
/// tell the others with [`Part::failed`](crate::Part::failed).
pub fn open_gpu(comm: &(impl Communicator + ?Sized)) -> wgpu_reduce::Result<Gpu> {
    if comm.test_inter() {
        return Err(wgpu_reduce::Error::Invalid(INTERCOMMUNICATOR.into()));
    }
    let turn = comm.split_shared(comm.rank()).rank() as usize;
    let adapters = Gpu::adapters()?;
    let infos: Vec<AdapterInfo> = adapters.iter().map(|adapter| adapter.get_info()).collect();
    let name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    match choose(&infos, &name, turn) {
        Some(index) => Gpu::open_adapter(&adapters[index]),
        // It finds none either, and says why.
        None => Gpu::open_named(&name),
    }
}

/// The index of the adapter for the node's rank number `turn`, among those whose name holds `name`.
fn choose(adapters: &[AdapterInfo], name: &str, turn: usize) -> Option<usize> {
    let mut usable: Vec<(usize, &AdapterInfo)> = adapters.iter().enumerate().collect();
    usable.retain(|(_, info)| info.name.to_lowercase().contains(&name.to_lowercase()));
    if usable.iter().any(|(_, info)| info.device_type != DeviceType::Cpu) {
        usable.retain(|(_, info)| info.device_type != DeviceType::Cpu);
    }

    // Nothing identifies a GPU across all backends, so take the one backend that shows the most.
    let choices = usable.iter().map(|(_, info)| (info.backend, distinct(&usable, info.backend)));
    let (_, mut gpus) =
        choices.min_by_key(|(backend, gpus)| (std::cmp::Reverse(gpus.len()), *backend == Backend::Gl))?;
    // By bus as well, since processes may list the adapters in different orders.
    gpus.sort_by_key(|&index| (preference(adapters[index].device_type), &adapters[index].device_pci_bus_id));
    Some(gpus[turn % gpus.len()])
}

/// The indices of `backend`'s adapters, less those that are an earlier one under another driver.
fn distinct(adapters: &[(usize, &AdapterInfo)], backend: Backend) -> Vec<usize> {
    let own = || adapters.iter().filter(|(_, info)| info.backend == backend);
    let has_first_driver = |info: &AdapterInfo| {
        let bus = &info.device_pci_bus_id;
        let first = own().find(|(_, other)| other.device_pci_bus_id == *bus);
        bus.is_empty() || first.is_some_and(|(_, first)| first.driver == info.driver)
    };
    own().filter(|(_, info)| has_first_driver(info)).map(|&(index, _)| index).collect()
}

/// The lowest is taken first.
fn preference(kind: DeviceType) -> u32 {
    match kind {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::Other | DeviceType::VirtualGpu | DeviceType::Cpu => 2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Backend::{Dx12, Gl, Vulkan};
    use DeviceType::{Cpu, DiscreteGpu, IntegratedGpu, Other};

    fn adapter(name: &str, kind: DeviceType, backend: Backend, bus: &str) -> AdapterInfo {
        AdapterInfo { name: name.into(), device_pci_bus_id: bus.into(), ..AdapterInfo::new(kind, backend) }
    }

    /// What the first four ranks of a node take.
    fn taken(adapters: &[AdapterInfo], name: &str) -> [usize; 4] {
        [0, 1, 2, 3].map(|turn| choose(adapters, name, turn).unwrap())
    }

    #[test]
    fn like_gpus_are_taken_in_turn_and_in_bus_order() {
        let on = |buses: [&str; 3]| buses.map(|bus| adapter("A100", DiscreteGpu, Vulkan, bus));
        assert_eq!(taken(&on(["03", "01", "02"]), ""), [1, 2, 0, 1]);
        assert_eq!(taken(&on(["", "", ""]), ""), [0, 1, 2, 0]);
    }

    #[test]
    fn discrete_gpus_come_first_and_software_only_alone() {
        let adapters = [
            adapter("llvmpipe", Cpu, Vulkan, ""),
            adapter("SwiftShader", Cpu, Vulkan, ""),
            adapter("Iris", IntegratedGpu, Vulkan, "00"),
            adapter("Radeon", DiscreteGpu, Vulkan, "01"),
        ];
        assert_eq!(taken(&adapters, ""), [3, 2, 3, 2]);
        assert_eq!(taken(&adapters[..2], ""), [0, 1, 0, 1]);
        assert_eq!(taken(&[adapters[0].clone(), adapter("Mali", Other, Gl, "")], ""), [1; 4]);
    }

    #[test]
    fn a_gpu_counts_once_under_two_backends_or_drivers() {
        let adapters = [
            adapter("RTX/PCIe", Other, Gl, ""),
            adapter("RTX", DiscreteGpu, Vulkan, "01"),
            adapter("RTX", DiscreteGpu, Dx12, "01"),
            adapter("Arc", DiscreteGpu, Dx12, "02"),
        ];
        assert_eq!(taken(&adapters[..3], ""), [1; 4]);
        assert_eq!(taken(&adapters, ""), [2, 3, 2, 3]);

        let under =
            |driver: &str, bus| AdapterInfo { driver: driver.into(), ..adapter("RX", DiscreteGpu, Vulkan, bus) };
        let adapters = [under("radv", "01"), under("radv", "02"), under("amdvlk", "01"), under("amdvlk", "02")];
        assert_eq!(taken(&adapters, ""), [0, 1, 0, 1]);
    }

    #[test]
    fn a_name_narrows_the_choice_even_to_software() {
        let adapters = [adapter("Radeon", DiscreteGpu, Vulkan, "01"), adapter("llvmpipe", Cpu, Vulkan, "")];
        assert_eq!(taken(&adapters, "LLVM"), [1; 4]);
        assert_eq!(choose(&adapters, "GeForce", 0), None);
        assert_eq!(choose(&[], "", 0), None);
    }
}
