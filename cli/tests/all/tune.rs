//! `tune`, and the file that it writes.

use crate::support::Sandbox;
use serde_json::Value;

#[test]
fn a_tuning_is_written_used_passed_over_or_refused() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("tune -o tuning.json", "").values(), "");
    let text = std::fs::read_to_string(sandbox.path("tuning.json")).unwrap();
    let mut file: Value = serde_json::from_str(&text).unwrap();
    file["adapter"] = "Another GPU [metal]".into();
    sandbox.write("other.json", file.to_string());
    sandbox.write("cut.json", &text[..text.len() / 2]);

    let expected = sandbox.run("sum --random 300001 --cpu", "").values();
    for (name, is_passed_over) in [("tuning.json", false), ("other.json", true)] {
        let outcome = sandbox.run(&format!("sum --random 300001 --check=bits --tuning {name}"), "");
        assert_eq!((outcome.values(), outcome.stderr.contains("passed over")), (expected.clone(), is_passed_over));
    }
    sandbox.run("sum --tuning cut.json", "1 2").assert_fails(2, "cut.json: this is not a whole tuning file");
    sandbox.run("sum --tuning missing.json", "1 2").assert_fails(2, "missing.json: cannot be read");
    sandbox.run("sum --tuning tuning.json -o tuning.json", "1 2").assert_fails(2, "would replace");
    sandbox.run("tune --tuning tuning.json", "").assert_fails(2, "use -o");
    sandbox.run("tune -o missing/tuning.json", "").assert_fails(2, "choose another path");
}
