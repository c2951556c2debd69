//! What the differential tests share: resources as JSON, and seeds run side by side.

use serde_json::Value;

use crate::support::{Outcome, Sandbox, command, documents, run};

pub fn json_documents(text: &str) -> Vec<Value> {
    documents(text).iter().map(|document| serde_json::to_value(document).unwrap()).collect()
}

pub fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}

/// Runs `inlay apply` on a stream.
pub fn apply(config: &Value, stream: &str) -> Outcome {
    let sandbox = Sandbox::with(&[("config.json", &config.to_string())]);
    run(command("inlay").args(["apply", "-c", "config.json"]).current_dir(sandbox.path()), stream)
}

/// Returns the distinct codes of a run's errors.
pub fn error_codes(outcome: &Outcome) -> Vec<&str> {
    let errors = outcome.stderr.lines().filter(|line| line.starts_with("error: "));
    let mut codes: Vec<&str> = errors.filter_map(|line| Some(line.strip_suffix(']')?.rsplit_once('[')?.1)).collect();
    codes.sort_unstable();
    codes.dedup();
    codes
}

pub fn pick<'a, T>(rng: &mut fastrand::Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

/// Starting the other tool is what takes the time, so several seeds run at once.
pub fn for_seeds<T: Send>(count: u64, case: impl Fn(u64) -> T + Sync) -> Vec<T> {
    const THREADS: u64 = 4;
    let share = |first| (first..count).step_by(THREADS as usize).map(&case).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|first| scope.spawn(move || share(first))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    SameChange,
    NoChange,
    BothFail,
    /// One of the differences that docs/reference/switching.md lists.
    Stated(&'static str),
    Differs(String),
}

/// Insists that none differs, and that `changes` of them did something.
pub fn judge(verdicts: &[Verdict], changes: usize) {
    let mut counts = std::collections::BTreeMap::new();
    let mut faults = Vec::new();
    for verdict in verdicts {
        match verdict {
            Verdict::Differs(how) => faults.push(how.as_str()),
            _ => *counts.entry(format!("{verdict:?}")).or_insert(0) += 1,
        }
    }
    println!("{counts:?}");
    assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults[..faults.len().min(10)].join("\n"));
    assert!(counts["SameChange"] >= changes && counts["BothFail"] > 0, "{counts:?}");
}
