//! Whether an answer is right. A fast wrong one counts for nothing.

use serde::Deserialize;
use serde_json::Value;

use crate::workload::{self, Job};

fn expected(job: &Job, apps: usize) -> Vec<String> {
    (0..apps).flat_map(|number| job.expected(number)).collect()
}

/// Byte for byte.
pub fn resource_list(job: &Job, apps: usize, output: &str) {
    assert!(
        output.starts_with(&workload::resource_list(&expected(job, apps), "")),
        "{}: the items are wrong",
        job.name
    );
}

/// By meaning, and in any order, since kustomize sorts and restyles.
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
        "{}: kustomize gives another answer",
        job.name
    );
}
