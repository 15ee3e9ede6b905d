//! Runs the binary in a directory of its own, and reads and writes .npy files with another crate's code.

use npyz::WriterBuilder;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub arguments: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command that needs no files.
pub fn run(arguments: &str, stdin: impl AsRef<[u8]>) -> Outcome {
    Sandbox::new().run(arguments, stdin)
}

pub fn finish(command: &mut Command, stdin: impl AsRef<[u8]>) -> Outcome {
    let mut child = command.spawn().unwrap();
    let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // A command that refuses its options never reads its input.
        scope.spawn(move || pipe.write_all(stdin).ok());
        child.wait_with_output().unwrap()
    });
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { arguments: format!("{:?}", command.get_args()), code: output.status.code(), stdout, stderr }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wgpu-reduce"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Outcome {
        finish(&mut self.command(arguments), stdin)
    }

    /// Runs with so many MiB of address space, where there is such a cap to set.
    pub fn run_capped(&self, mebibytes: u32, arguments: &str) -> Outcome {
        if !cfg!(target_os = "linux") {
            return self.run(arguments, "");
        }
        let mut command = Command::new("sh");
        command.args(["-c", &format!(r#"ulimit -v {} && exec "$0" {arguments}"#, mebibytes << 10)]);
        command.arg(env!("CARGO_BIN_EXE_wgpu-reduce")).current_dir(self.0.path());
        // Each thread's stack and heap would count, so the cap would mean less on more cores.
        command.env("RAYON_NUM_THREADS", "2").env("MALLOC_ARENA_MAX", "1");
        finish(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), "")
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn save<T: npyz::AutoSerialize + Copy>(&self, name: &str, shape: &[u64], values: &[T]) {
        let file = File::create(self.path(name)).unwrap();
        let mut writer = npyz::WriteOptions::new().default_dtype().shape(shape).writer(file).begin_nd().unwrap();
        writer.extend(values.iter().copied()).unwrap();
        writer.finish().unwrap();
    }

    /// The shape and the values. It panics unless the file's type is `T`.
    pub fn load<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let file = npyz::NpyFile::new(File::open(self.path(name)).unwrap()).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }
}

impl Outcome {
    /// The lines of a successful run, joined by spaces.
    #[track_caller]
    pub fn values(&self) -> String {
        assert_eq!(self.code, Some(0), "{}: {}", self.arguments, self.stderr);
        self.stdout.lines().collect::<Vec<&str>>().join(" ")
    }

    /// As [`values`](Self::values), with a colon for each tab.
    #[track_caller]
    pub fn rows(&self) -> String {
        self.values().replace('\t', ":")
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.values()).unwrap()
    }

    #[track_caller]
    pub fn assert_fails(&self, code: i32, words: &str) {
        assert!(
            self.code == Some(code) && self.stdout.is_empty() && self.stderr.contains(words),
            "{words:?}: {self:?}"
        );
    }
}
