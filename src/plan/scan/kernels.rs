//! The kernels of a scan, and their sizes.

use crate::config::table::Run;
use crate::wgsl::{Assembly, Geometry, LinkedSpec, Reads, Shader, SourceKind};
use crate::{Result, ScanAlgorithm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writes {
    Words,
    Vectors,
    Partials,
}

impl LinkedSpec {
    /// As `walk`, for an invocation that scans its run.
    pub fn scan_walk(&self, wanted: Run, packet: Option<u32>) -> Geometry {
        // Results are stored as vectors only if a leaf's fill whole ones.
        let leaf = wanted.leaf.max(4 >> self.op.out_words.trailing_zeros().min(2));
        let mut geometry = self.walk(Run { leaf, ..wanted }, packet, false);
        while geometry.run() > 1 && self.scan_steps(geometry.leaf, geometry.run()) > self.platform.loop_budget() / 2 {
            geometry = match geometry.leaves {
                1 => Geometry { leaf: 1, packet: None, ..geometry },
                leaves => Geometry { leaves: leaves / 2, ..geometry },
            };
        }
        geometry
    }

    pub fn scanning(&self, reads: Reads, writes: Writes, geometry: Geometry) -> Assembly<'_> {
        (self.reading(reads, geometry))
            .with("VECTOR_STORES", writes == Writes::Vectors)
            .with("RUNNING", self.op.is_running)
            .with("LEAVES_PARTIALS", writes == Writes::Partials)
    }

    pub fn seed(&self) -> Result<Shader> {
        let linked = Self { source: SourceKind::Buffers, ..self.clone() };
        linked.reading(Reads::Elements, Geometry::SINGLE).finish("kernels::reduce::seed", "seed")
    }

    /// `algorithm` is not `Auto`.
    pub fn scan_tile(
        &self,
        reads: Reads,
        writes: Writes,
        geometry: Geometry,
        algorithm: ScanAlgorithm,
    ) -> Result<Shader> {
        let label = format!("{algorithm} scan of {reads:?} into {writes:?}").to_lowercase();
        let shader = self.scanning(reads, writes, geometry);
        if algorithm == ScanAlgorithm::LookBack {
            return self.looking_back(shader, geometry).finish("kernels::scan::scan_in_one_pass", &label);
        }
        (shader.with("RUNNING", self.op.is_running && algorithm == ScanAlgorithm::ReduceThenScan))
            .with("HILLIS_STEELE", algorithm == ScanAlgorithm::HillisSteele)
            .with("BLELLOCH", algorithm == ScanAlgorithm::Blelloch)
            .finish("kernels::scan::scan_tile", &label)
    }

    pub fn add_back(&self, writes: Writes, geometry: Geometry) -> Result<Shader> {
        self.scanning(Reads::Partials, writes, Geometry { packet: None, ..geometry })
            .finish("kernels::scan::add_back", &format!("add back into {writes:?}").to_lowercase())
    }

    pub fn scan_runs(&self, reads: Reads, writes: Writes, geometry: Geometry) -> Result<Shader> {
        self.scanning(reads, writes, geometry)
            .finish("software::scan::scan_runs", &format!("run scan of {reads:?} into {writes:?}").to_lowercase())
    }
}
