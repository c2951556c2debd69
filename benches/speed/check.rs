//! Checks that a job's output is right, before its time counts.

use serde::Deserialize;
use serde_json::Value;

use crate::workload::{self, Job};

fn expected(job: &Job, apps: usize) -> Vec<String> {
    (0..apps).flat_map(|number| job.expected(number)).collect()
}

/// Checks the items of a ResourceList, byte for byte.
pub fn resource_list(job: &Job, apps: usize, output: &str) {
    assert!(
        output.starts_with(&workload::resource_list(&expected(job, apps), "")),
        "{}: the items are wrong",
        job.name
    );
}

/// Checks a stream's documents by their values and in any order, since kustomize sorts and restyles
/// them.
pub fn stream(job: &Job, apps: usize, output: &str) {
    let meanings = |text: &str| {
        let mut all: Vec<String> = serde_yaml::Deserializer::from_str(text)
            .map(|document| Value::deserialize(document).unwrap().to_string())
            .collect();
        all.sort_unstable();
        all
    };
    assert!(
        meanings(output) == meanings(&expected(job, apps).join("---\n")),
        "{}: kustomize gives another output",
        job.name
    );
}
