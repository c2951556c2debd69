//! Renders a Helm chart with the user's `helm`, by the commands that kustomize runs.

mod chart_copy;
mod values;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{HelmChart, Text};
use crate::kustomize::context::Context;
use crate::kustomize::load::{Folder, Source, resource_documents};
use crate::kustomize::model::Resource;
use crate::kustomize::remote::{Memo, is_http, redact, redact_in};
use crate::system::process::{ToolError, run_tool};
use crate::system::{Disk, FileSystem, FileType, TemporaryFolder, normalize, print_stderr, signals};

const DEFAULT_CHART_HOME: &str = "charts";
const VALUES_FILE: &str = "values.yaml";

/// The work that is done once in a run, however many charts need it.
#[derive(Default)]
pub struct HelmCache {
    version_check: Memo<(), ()>,
    /// The pulls into a work tree, by the chart's folder.
    pulls: Memo<PathBuf, ()>,
    /// The charts that were pulled for a revision or a remote base, by repository, name and version.
    temporary_pulls: Memo<[SmolStr; 3], Arc<TemporaryFolder>>,
}

/// Returns the resources of a chart. `namespace` is for a chart that has none of its own.
pub fn render(context: &Context, folder: &Folder, chart: &HelmChart, namespace: &Text) -> Result<Vec<Resource>> {
    // A download cannot be interrupted, so it must be over before signals are deferred.
    for url in chart.additional_values_files.iter().chain([&chart.values_file]).filter(|path| is_http(path)) {
        folder.read(context, url)?;
    }
    // The deferral lets the temporary copies of the values be removed after a signal.
    signals::deferring(|| Helm::new(context, folder, chart)?.render(chart.namespace.or(namespace)))
        .map_err(|error| error.at_origin(chart.origin))
}

/// The rendering of one chart.
struct Helm<'h> {
    context: &'h Context<'h>,
    folder: &'h Folder,
    chart: &'h HelmChart,
    program: &'h OsStr,
    /// The folder for the values files, helm's own config, and a copy of the chart.
    scratch: TemporaryFolder,
}

impl<'h> Helm<'h> {
    fn new(context: &'h Context<'h>, folder: &'h Folder, chart: &'h HelmChart) -> Result<Self> {
        let Some(program) = &context.options.plugins.helm.command else {
            return Err(Diagnostic::new(Code::NeedsFlag, "this chart runs helm, which needs --enable-helm")
                .hint("pass --enable-helm"));
        };
        if chart.name.is_empty() {
            return Err(Diagnostic::new(Code::InvalidConfig, "this chart has no `name`")
                .hint("give the name of its folder, or its name in the `repo`"));
        }
        if let Some(name) = [&chart.name, &chart.release_name].into_iter().find(|name| name.starts_with('-')) {
            return Err(Diagnostic::new(Code::InvalidConfig, "helm would take this name for an option")
                .at_origin(name.origin)
                .hint("remove the `-`"));
        }
        Ok(Self { context, folder, chart, program, scratch: TemporaryFolder::new()? })
    }

    fn render(&self, namespace: &str) -> Result<Vec<Resource>> {
        let Self { context, folder, chart, .. } = *self;
        let merge = values::Merge::of(chart)?;
        let mut more_values = Vec::new();
        for path in &chart.additional_values_files {
            more_values.push(folder.read(context, path)?);
        }
        let location = self.locate()?;
        let own_values = || match &location.pulled_into {
            Some(_) => self.read_pulled(&location.on_disk.join(VALUES_FILE)),
            None => folder.read(context, &Text::new(format!("{}/{VALUES_FILE}", &*self.chart_path()), chart.origin)),
        };
        let read_values =
            || if chart.values_file.is_empty() { own_values() } else { folder.read(context, &chart.values_file) };
        let mut values_files = vec![self.scratch.write(VALUES_FILE, &merge.values(context, chart, read_values)?)?];
        // helm gets copies, since the files may be those of a revision.
        for (index, source) in more_values.iter().enumerate() {
            values_files.push(self.scratch.write(format!("values-{}.yaml", index + 1), &source.bytes)?);
        }

        self.check_version()?;
        let mut command = self.template_command(&location.on_disk, namespace, &values_files);
        let output = self.run(&mut command, Code::HelmFailed, &format!("render the chart {}", &*chart.name))?;
        let source = context.sources.generated("helm's output", output, &Text::new("", chart.origin))?;
        let mut resources = Vec::new();
        for document in resource_documents(context, &source)? {
            let mut resource =
                Resource::new(context, document).map_err(|error| error.prefixed("in helm's output, "))?;
            resource.history.is_from_helm = true;
            resource.normalize_annotations(context);
            resources.push(resource);
        }
        Ok(resources)
    }

    /// Returns the path of the chart's folder from the kustomization's.
    fn chart_path(&self) -> Text {
        let HelmChart { name, version, repo, chart_home, .. } = self.chart;
        let home = if chart_home.is_empty() { DEFAULT_CHART_HOME } else { chart_home };
        let path = if version.is_empty() || repo.is_empty() {
            format!("{home}/{}", &**name)
        } else {
            format!("{home}/{0}-{1}/{0}", &**name, &**version)
        };
        Text::new(path, name.origin)
    }

    /// Finds the chart, and pulls it if it is missing.
    fn locate(&self) -> Result<ChartLocation> {
        let Self { context, folder, chart, .. } = *self;
        let cache = &context.options.plugins.helm.cache;
        let path = self.chart_path();
        let is_missing = || folder.resolve(context, &path).is_err_and(|error| error.code == Code::MissingFile);
        if !chart.repo.is_empty() && folder.is_in_work_tree(context) {
            // Another thread may be unpacking the chart, so even the test for it waits for that.
            let destination = normalize(&folder.real.join(&*path));
            let parent = destination.parent().unwrap_or(&folder.real);
            cache
                .pulls
                .get_or_compute(destination.clone(), || if is_missing() { self.pull(parent) } else { Ok(()) })?;
        } else if !chart.repo.is_empty() && is_missing() {
            let key = [&chart.repo, &chart.name, &chart.version].map(|text| text.text.clone());
            let parent = cache.temporary_pulls.get_or_compute(key, || {
                let parent = TemporaryFolder::new()?;
                self.pull(parent.path())?;
                Ok(Arc::new(parent))
            })?;
            let name = Path::new(&*chart.name).file_name().unwrap_or_default();
            return Ok(ChartLocation { on_disk: parent.path().join(name), pulled_into: Some(parent) });
        }
        if is_missing() {
            let name = folder.name_of(&normalize(&folder.real.join(&*path)));
            return Err(Diagnostic::new(Code::MissingFile, format!("there is no chart at {name}"))
                .hint("unpack it there, correct its `name` or the `chartHome`, or give the `repo` to pull it from"));
        }
        let (real, file_type) = folder.resolve(context, &path)?;
        if file_type != FileType::Directory {
            return Err(Diagnostic::new(Code::MissingFile, format!("{} is not a folder", folder.name_of(&real)))
                .hint("unpack the chart there"));
        }
        let on_disk = if folder.is_in_work_tree(context) {
            real
        } else {
            chart_copy::copy(context, folder, &real, &self.scratch)?
        };
        Ok(ChartLocation { on_disk, pulled_into: None })
    }

    fn read_pulled(&self, path: &Path) -> Result<Arc<Source>> {
        let name = format!("the {VALUES_FILE} of the chart {}", &*self.chart.name);
        let text = Disk.read_text(&name, path)?;
        self.context.sources.generated(&name, text.into_bytes(), &Text::new("", self.chart.origin))
    }

    fn pull(&self, parent: &Path) -> Result<()> {
        let HelmChart { name, version, repo, is_devel, .. } = self.chart;
        let what = format!("the chart {} from {}", &**name, redact(repo));
        self.context.options.remotes.ensure_may_fetch(&what)?;
        self.check_version()?;
        let mut command = self.command("pull");
        command.args(["--untar", "--untardir"]).arg(parent);
        if repo.starts_with("oci://") {
            command.arg(format!("{}/{}", repo.trim_end_matches('/'), &**name));
        } else {
            command.args(["--repo", repo, name]);
        }
        add_option(&mut command, "--version", version);
        if *is_devel {
            command.arg("--devel");
        }
        self.run(&mut command, Code::FetchFailed, &format!("pull {what}")).map(drop)
    }

    fn check_version(&self) -> Result<()> {
        self.context.options.plugins.helm.cache.version_check.get_or_compute((), || {
            let output = self.run(self.command("version").arg("--short"), Code::HelmFailed, "tell its version")?;
            let output = String::from_utf8_lossy(&output);
            let version = output.split(|c: char| !c.is_ascii_digit() && c != '.').find(|word| word.contains('.'));
            if version.is_some_and(|version| version.starts_with("3.") || version.starts_with("4.")) {
                return Ok(());
            }
            let message = format!("charts need helm 3 or 4, but the version is {}", version.unwrap_or("unknown"));
            Err(Diagnostic::new(Code::HelmFailed, message).hint("name another helm with --helm-command"))
        })
    }

    fn template_command(&self, chart_folder: &Path, namespace: &str, values_files: &[PathBuf]) -> Command {
        let chart = self.chart;
        let options = &self.context.options.plugins.helm;
        let mut command = self.command("template");
        command.arg(if chart.release_name.is_empty() { "--generate-name" } else { &chart.release_name });
        command.arg(chart_folder);
        add_option(&mut command, "--namespace", namespace);
        add_option(&mut command, "--name-template", &chart.name_template);
        for file in values_files {
            command.arg("-f").arg(file);
        }
        let mut api_versions: Vec<&str> = chart.api_versions.iter().map(|version| &**version).collect();
        if api_versions.is_empty() {
            api_versions.extend(options.api_versions.iter().map(String::as_str));
        }
        for version in api_versions {
            command.args(["--api-versions", version]);
        }
        let kube_version: &str =
            if chart.kube_version.is_empty() { &options.kube_version } else { &chart.kube_version };
        add_option(&mut command, "--kube-version", kube_version);
        for (flag, is_set) in [
            ("--include-crds", chart.includes_crds),
            ("--skip-tests", chart.skips_tests),
            ("--no-hooks", chart.skips_hooks),
            ("--debug", self.is_debug()),
            ("--devel", chart.is_devel),
        ] {
            if is_set {
                command.arg(flag);
            }
        }
        command
    }

    fn is_debug(&self) -> bool {
        self.chart.is_debug || self.context.options.plugins.helm.is_debug
    }

    fn command(&self, subcommand: &str) -> Command {
        // helm loads credentials and plugins from its config folder, so a remote base may not choose that.
        let home = if self.chart.config_home.is_empty() || self.folder.checkout.is_some() {
            self.scratch.path().join("helm")
        } else {
            PathBuf::from(&*self.chart.config_home)
        };
        let mut command = Command::new(self.program);
        command.arg(subcommand);
        command.env("HELM_CACHE_HOME", home.join(".cache")).env("HELM_DATA_HOME", home.join(".data"));
        command.env("HELM_CONFIG_HOME", home);
        command
    }

    /// Returns helm's stdout. An error has `code`, and says that helm cannot do `task`.
    fn run(&self, command: &mut Command, code: Code, task: &str) -> Result<Vec<u8>> {
        let redacted = |text: &str| redact_in(text, &self.chart.repo);
        let error = match run_tool(command, self.context.options.plugins.launcher.timeout) {
            Ok(output) => {
                if self.is_debug() {
                    print_stderr(output.stderr.lines().map(redacted));
                }
                return Ok(output.stdout);
            }
            Err(error) => error,
        };
        let hint = match error {
            ToolError::NotStarted(_) => {
                return Err(Diagnostic::new(
                    Code::HelmFailed,
                    format!("cannot run {}: {error}", self.program.display()),
                )
                .hint("install helm, or name it with --helm-command"));
            }
            ToolError::TimedOut(_) => "if it needs longer, raise --timeout",
            ToolError::Failed(_) if code == Code::FetchFailed => "check the chart's `repo`, `name` and `version`",
            ToolError::Failed(_) => "check the chart and its values; --helm-debug shows more",
        };
        Err(Diagnostic::new(code, format!("helm cannot {task}: {}", redacted(&error.to_string()))).hint(hint))
    }
}

/// Where helm finds a chart.
struct ChartLocation {
    on_disk: PathBuf,
    /// The folder that holds the chart, if it was pulled and could not go into the `chartHome`.
    pulled_into: Option<Arc<TemporaryFolder>>,
}

/// Adds an option with its value, unless the value is empty.
fn add_option(command: &mut Command, option: &str, value: &str) {
    if !value.is_empty() {
        command.args([option, value]);
    }
}
