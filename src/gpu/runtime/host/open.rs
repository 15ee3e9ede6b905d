//! Finds an adapter and opens its device.

use super::super::errors::one_line;
use super::{Gpu, wgpu};
use crate::{Error, Result};

fn no_adapter() -> Error {
    Error::NoAdapter(
        "there is no GPU adapter with compute shaders; install a GPU driver, or a software one such as lavapipe \
         (Debian: mesa-vulkan-drivers and libvulkan1), as wgpu-reduce's `scripts/with-adapter` does"
            .into(),
    )
}

fn instance() -> Result<wgpu::Instance> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err(Error::NoAdapter(
            "wgpu was built with no backend; enable the feature `backends`, or one of wgpu's".into(),
        ));
    }
    // Debug builds would otherwise turn on the drivers' slow validation layers. WGPU_VALIDATION=1 still does.
    let flags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
    Ok(wgpu::Instance::new(
        wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env(),
    ))
}

fn can_compute(adapter: &wgpu::Adapter) -> bool {
    adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
}

/// The lowest is preferred.
fn order_of_choice(kind: wgpu::DeviceType, preference: wgpu::PowerPreference) -> u32 {
    match kind {
        wgpu::DeviceType::IntegratedGpu if preference == wgpu::PowerPreference::LowPower => 0,
        wgpu::DeviceType::DiscreteGpu => 1,
        wgpu::DeviceType::IntegratedGpu => 2,
        wgpu::DeviceType::Other | wgpu::DeviceType::VirtualGpu => 3,
        wgpu::DeviceType::Cpu => 4,
    }
}

impl Gpu {
    /// Opens the fastest adapter that has compute shaders. wgpu's variables `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` and
    /// `WGPU_POWER_PREF` narrow the choice.
    pub async fn open() -> Result<Self> {
        if let Ok(name) = std::env::var("WGPU_ADAPTER_NAME") {
            return Self::open_named(&name).await;
        }
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let adapter =
            instance()?.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }).await;
        let adapter = match adapter.ok().filter(can_compute) {
            Some(adapter) => Some(adapter),
            // wgpu does not ask for compute shaders, so an old GPU can hide an adapter that has them.
            None => {
                let order = |adapter: &wgpu::Adapter| order_of_choice(adapter.get_info().device_type, power_preference);
                Self::adapters().await?.into_iter().min_by_key(order)
            }
        };
        Self::open_adapter(&adapter.ok_or_else(no_adapter)?).await
    }

    /// Opens the first adapter whose name holds `name`, in any case.
    pub async fn open_named(name: &str) -> Result<Self> {
        let adapters = Self::adapters().await?;
        let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        match names.iter().position(|known| known.to_lowercase().contains(&name.to_lowercase())) {
            Some(index) => Self::open_adapter(&adapters[index]).await,
            None if names.is_empty() => Err(no_adapter()),
            None => {
                Err(Error::NoAdapter(format!("no adapter's name holds `{name}`; choose from {}", names.join(", "))))
            }
        }
    }

    /// Opens `adapter` with its highest limits, and with the optional features that are of use.
    pub async fn open_adapter(adapter: &wgpu::Adapter) -> Result<Self> {
        use wgpu::Features as F;
        let useful =
            F::SUBGROUP | F::SHADER_F64 | F::SHADER_INT64 | F::SHADER_F16 | F::TIMESTAMP_QUERY | F::PIPELINE_CACHE;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("wgpu-reduce"),
            required_features: adapter.features() & useful,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            Error::NoAdapter(format!(
                "{} gave no device; choose another adapter ({})",
                adapter.get_info().name,
                one_line(&error)
            ))
        })?;
        Ok(Self::from_device(&device, &queue))
    }

    /// Every adapter that can run compute shaders.
    pub async fn adapters() -> Result<Vec<wgpu::Adapter>> {
        Ok(instance()?.enumerate_adapters(wgpu::Backends::all()).await.into_iter().filter(can_compute).collect())
    }
}
