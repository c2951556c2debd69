//! One object of Flux or Argo CD, with all that its build needs.

use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::{Builder, Built};
use crate::review::flux::Variables;
use crate::review::gitops::{Object, failed};
use crate::review::{argocd, flux};

pub enum Plan {
    Flux(Box<flux::Plan>),
    ArgoCd(Box<argocd::Plan>),
    Impossible(Diagnostic),
}

pub struct Deployment {
    pub object: Object,
    pub plan: Plan,
    /// The variables, once discovery has looked for their sources.
    pub variables: Option<Result<Variables>>,
    /// No known object deploys the first in its chain, though one is meant to. That parent may patch the spec.
    pub is_orphan: bool,
    /// What kustomize gave, and the final output, if discovery has needed them.
    pub kustomized: Option<Built>,
    pub built: Option<Built>,
}

impl Deployment {
    /// Returns the output before substitution.
    pub fn kustomize(&self, builder: &Builder) -> Built {
        self.kustomized.clone().unwrap_or_else(|| match &self.plan {
            Plan::Flux(plan) => plan.kustomize(builder),
            Plan::ArgoCd(plan) => plan.build(builder, &self.object),
            Plan::Impossible(reason) => failed(reason.clone()),
        })
    }

    pub fn build(&self, builder: &Builder) -> Built {
        let built = match (&self.built, &self.plan, &self.variables) {
            (Some(built), ..) => return built.clone(),
            (None, Plan::Flux(_), Some(variables)) => {
                flux::finish(builder, &self.object, variables, !self.is_orphan, self.kustomize(builder))
            }
            _ => self.kustomize(builder),
        };
        self.object.pass_on_secrets(built)
    }
}
