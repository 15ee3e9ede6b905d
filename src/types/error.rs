//! The one error type.

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Every message names the cause and the remedy. Match on the variant: the wording may change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An operator's WGSL does not compile, or lacks a function that it must have.
    #[error("the WGSL of `{name}` is not valid: {message}")]
    #[non_exhaustive]
    Wgsl {
        /// The operator or function at fault.
        name: String,
        /// The compiler's report. Its line numbers are those of the text that was given.
        message: String,
    },
    /// A Rust type and the WGSL type that stands for it differ in size.
    #[error(
        "{what} is {rust} bytes in Rust but {wgsl} bytes in WGSL; give both the same fields and padding \
         (WGSL aligns vec3 and vec4 to 16 bytes)"
    )]
    #[non_exhaustive]
    Layout {
        /// Which value of which operator.
        what: String,
        /// Its size in Rust, with narrow scalars counted as widened to 4 bytes.
        rust: u64,
        /// Its size in WGSL.
        wgsl: u64,
    },
    /// A buffer or texture was created without a usage flag that it needs.
    #[error("the {what} lacks the usage {usage}; add that flag where it is created")]
    #[non_exhaustive]
    MissingUsage {
        /// Which argument.
        what: String,
        /// The flag, as wgpu names it.
        usage: &'static str,
    },
    /// A slice or rectangle reaches past its resource's end, is misaligned, or has the wrong length.
    #[error("{0}")]
    Range(String),
    /// A written range overlaps another range of the same plan.
    #[error("{0}")]
    Overlap(String),
    /// An argument is wrong in itself: descending offsets, an axis that the shape lacks, a negative tolerance.
    #[error("{0}")]
    Invalid(String),
    /// The combination could not keep its promise on any device.
    #[error("{0}")]
    Refused(String),
    /// This device lacks a feature or a limit that the work needs, or the input is too long for the operation.
    #[error("{0}")]
    Unsupported(String),
    /// No adapter was found, or none with the name asked for.
    #[error("{0}")]
    NoAdapter(String),
    /// The device could not allocate a buffer.
    #[error("the device is out of memory; free some, or pass less data at a time ({0})")]
    OutOfMemory(String),
    /// The device was lost or destroyed.
    #[error("the device was lost; open a new one and repeat the work ({0})")]
    DeviceLost(String),
    /// The device reported success, but submitted work did not run to its end.
    #[error("the device did not finish the work, so there is no result; repeat it, on less data if this recurs")]
    Incomplete,
    /// The backend's shader compiler, such as Microsoft's FXC, rejected valid WGSL. The message holds its first error.
    #[error("{0}")]
    Compiler(String),
    /// wgpu rejected a call, for instance over a destroyed buffer or one from another device.
    #[error("wgpu rejected the work; check that each resource is alive and belongs to this device ({0})")]
    Device(String),
}
