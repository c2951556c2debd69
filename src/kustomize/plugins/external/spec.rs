//! Reads the part of a plugin's config that says which function to run.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Fields, Reader, Strictness, Text};
use crate::kustomize::context::Context;
use crate::kustomize::load::first_document;
use crate::kustomize::model::Resource;
use crate::yaml::{Style, Value};

/// The annotations that hold a function's spec. The first that is there counts.
const ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/function", "config.k8s.io/function"];
/// The oldest annotation, which holds only an image.
const IMAGE_ANNOTATION: &str = "config.kubernetes.io/container";

/// The function that a config asks for. A container comes before a program.
#[derive(Default)]
pub struct FunctionSpec {
    pub container: Option<ContainerSpec>,
    pub exec: Option<ExecSpec>,
}

#[derive(Default)]
pub struct ContainerSpec {
    pub image: Text,
    pub needs_network: bool,
    pub mounts: Vec<Mount>,
    pub variables: Vec<Text>,
}

pub struct ExecSpec {
    pub path: Text,
    pub arguments: Vec<Text>,
    pub variables: Vec<Text>,
}

/// Storage that a container gets.
#[derive(Default)]
pub struct Mount {
    /// `bind`, `volume` or `tmpfs`.
    pub kind: Text,
    pub source: Text,
    pub target: Text,
    pub is_writable: bool,
}

impl FunctionSpec {
    /// Returns the config's function, or none if it is the config of a legacy plugin.
    pub fn of(context: &Context, config: &Resource) -> Result<Option<Self>> {
        let annotation = |key: &str| {
            let value = config.metadata("annotations")?.get(key)?;
            let text = value.text().filter(|text| !text.is_empty())?;
            Some(Text { is_literal: value.style == Style::Literal, ..Text::new(text, value.origin) })
        };
        let read = |spec: &Value| Reader::read(Strictness::KnownKeys, spec, Self::read).map(Some);
        if let Some(text) = ANNOTATIONS.into_iter().find_map(annotation) {
            let spec = first_document(context, &*context.sources.inline("the function annotation", &text)?)?;
            return read(&spec.unwrap_or_else(|| Value::map([])));
        }
        if let Some(spec) = config.metadata("configFn").filter(|spec| !spec.is_null()) {
            return read(spec);
        }
        let container = annotation(IMAGE_ANNOTATION).map(|image| ContainerSpec { image, ..ContainerSpec::default() });
        Ok(container.map(|container| Self { container: Some(container), exec: None }))
    }

    fn read(fields: &Fields) -> Self {
        // A deferred failure fails the build all the same.
        fields.flag("deferFailure");
        let container = fields.nested("container", |fields| ContainerSpec {
            image: fields.text("image"),
            needs_network: fields.flag("network"),
            mounts: fields.list("mounts", Mount::read),
            variables: fields.texts("envs"),
        });
        let exec = fields.nested("exec", |fields| ExecSpec {
            path: fields.text("path"),
            arguments: fields.texts("args"),
            variables: fields.texts("envs"),
        });
        Self {
            container: container.filter(|container| !container.image.is_empty()),
            exec: exec.filter(|exec| !exec.path.is_empty()),
        }
    }
}

impl Mount {
    fn read(fields: &Fields) -> Self {
        Self {
            kind: fields.text("type"),
            source: fields.text("src"),
            target: fields.text("dst"),
            is_writable: fields.flag("rw"),
        }
    }

    /// Parses the value of `--mount`, such as `type=bind,src=a,dst=/b,rw=true`.
    pub fn parse(flag: &str) -> Result<Self> {
        let mut mount = Self::default();
        for option in flag.split(',') {
            let Some((key, value)) = option.split_once('=') else {
                return Err(Diagnostic::new(Code::InvalidArgument, format!("--mount has {option:?} with no value"))
                    .hint("write it as type=bind,src=PATH,dst=PATH, and add rw=true to allow writing"));
            };
            let value = Text { text: value.into(), ..Text::default() };
            match key {
                "type" => mount.kind = value,
                "src" | "source" => mount.source = value,
                "dst" | "target" => mount.target = value,
                "rw" => mount.is_writable = *value == *"true",
                _ => {}
            }
        }
        Ok(mount)
    }
}
