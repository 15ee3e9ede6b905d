//! What the page calls: wgpu-reduce on the browser's WebGPU.

use wasm_bindgen::prelude::*;
use wgpu_reduce::verify::{Outcome, Suite};
use wgpu_reduce::{Gpu, Tolerance, op::Stats};

/// The browser's GPU.
#[wasm_bindgen]
pub struct Device(Gpu);

#[wasm_bindgen]
impl Device {
    /// Fails if the browser has no WebGPU adapter.
    pub async fn open() -> Result<Device, JsError> {
        Ok(Self(Gpu::open().await?))
    }

    /// The statistics of `values`, and how they compare with the CPU reference's, as lines of text.
    pub async fn summarize(&self, values: Vec<f32>) -> Result<String, JsError> {
        let (stats, verdict) = self.0.reduce_checked(Stats::default(), &values, Tolerance::Promised).await?;
        let (count, sum, min, max) = (stats.count(), stats.sum(), stats.min(), stats.max());
        let (mean, std) = (stats.mean(), stats.std_dev());
        Ok(format!(
            "count  {count}\nsum    {sum}\nmin    {min}\nmax    {max}\nmean   {mean}\nstd    {std}\ncheck  {verdict}"
        ))
    }

    /// Runs the conformance checks, hands `print` each line of the report, and says whether all passed.
    pub async fn verify(&self, quick: bool, print: js_sys::Function) -> Result<bool, JsError> {
        let print = |line: &str| drop(print.call1(&JsValue::NULL, &line.into()));
        print(Outcome::HEADING);
        let suite = if quick { Suite::quick() } else { Suite::full() };
        let report = self.0.verify(&suite, |outcome| print(&outcome.to_string())).await?;
        print(&format!("\n{report}"));
        Ok(report.passed())
    }
}
