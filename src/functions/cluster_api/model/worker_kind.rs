//! The two kinds of worker, and the keys that name each in classes, selectors, builtins and labels.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WorkerKind {
    Deployment,
    Pool,
}

impl WorkerKind {
    pub const ALL: [Self; 2] = [Self::Deployment, Self::Pool];

    fn pick(self, deployment: &'static str, pool: &'static str) -> &'static str {
        if self == Self::Deployment { deployment } else { pool }
    }

    pub fn list_key(self) -> &'static str {
        self.pick("machineDeployments", "machinePools")
    }

    pub fn selector_key(self) -> &'static str {
        self.pick("machineDeploymentClass", "machinePoolClass")
    }

    pub fn builtin_key(self) -> &'static str {
        self.pick("machineDeployment", "machinePool")
    }

    pub fn name_label(self) -> &'static str {
        self.pick("topology.cluster.x-k8s.io/deployment-name", "topology.cluster.x-k8s.io/pool-name")
    }
}
