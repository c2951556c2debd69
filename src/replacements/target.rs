//! Where a replacement's value goes.

use super::config::TargetConfig;
use super::options::Options;
use super::resolve::{Purpose, Route, Search};
use super::source::Copied;
use super::write::FieldWriter;
use crate::krm::{Diagnostic, Matching, Package, Report, ResourceId, Result, Selector, Site};
use crate::schema::Schemas;

pub(super) struct Target {
    site: Site,
    select: Selector,
    reject: Vec<(Site, Selector)>,
    routes: Box<[Route]>,
    options: Options,
}

impl Target {
    pub fn new(site: Site, mut config: TargetConfig) -> Result<Self> {
        let reject = config.reject.iter().enumerate().map(|(index, entry)| {
            let site = site.part(format_args!("reject[{index}]"), entry.node);
            Selector::compile(&entry.value, Matching::ReplacementTarget, &site).map(|selector| (site, selector))
        });
        let reject = reject.collect::<Result<_>>()?;
        if config.field_paths.is_empty() {
            config.field_paths.push(String::new());
        } else if config.field_paths.iter().any(String::is_empty) {
            return Err(site.error("one of the `fieldPaths` is empty"));
        }
        let routes = config.field_paths.iter().map(|text| Route::parse(text, &site)).collect::<Result<_>>()?;
        let select = Selector::compile(&config.select, Matching::ReplacementTarget, &site)?;
        Ok(Self { select, reject, routes, options: Options::new(config.options, &site)?, site })
    }

    pub fn write(
        &self,
        package: &mut Package,
        schemas: &mut Schemas,
        copied: &Copied,
        report: &mut Report,
    ) -> Result<()> {
        self.options.warn_of_slips(&self.site, report);
        let ids = self.selected(package, report);
        // With a prefix, a suffix or a pattern, it is enough that one resource has the text.
        let (mut first_miss, mut has_hit) = (None, false);
        for &id in &ids {
            report.trace(|| format!("{} selects {}", self.site, package.identity(id)));
            package.tree.read_ahead(package.root(id));
            let mut writer = FieldWriter {
                package,
                id,
                schemas,
                report,
                copied,
                options: &self.options,
                site: &self.site,
                has_changed: false,
            };
            for route in &self.routes {
                let wants_reason = !self.options.is_optional && first_miss.is_none();
                match self.write_route(&mut writer, route, wants_reason).map_err(|error| error.caused_by(&self.site))? {
                    Ok(()) => has_hit = true,
                    Err(Some(miss)) if !self.options.is_selective() => return Err(miss.caused_by(&self.site)),
                    Err(miss) => first_miss = first_miss.or(miss),
                }
            }
            if writer.has_changed {
                package.resource_mut(id).holds_secret |= copied.is_secret;
                package.outdate(id);
            }
        }
        let lead = if ids.len() > 1 {
            format!("none of the {} selected resources has the text; in the first, ", ids.len())
        } else {
            String::new()
        };
        first_miss.filter(|_| !has_hit).map_or(Ok(()), |miss| Err(miss.prefixed(&lead).caused_by(&self.site)))
    }

    /// The inner error is a miss, with its reason if that is wanted.
    fn write_route(
        &self,
        writer: &mut FieldWriter,
        route: &Route,
        wants_reason: bool,
    ) -> Result<std::result::Result<(), Option<Diagnostic>>> {
        let purpose = if self.options.creates { Purpose::Create } else { Purpose::Write };
        let mut search = Search::run(writer.package, writer.id, route, purpose)?;
        search.warnings.drain(..).for_each(|(path, warning)| writer.warn(warning, &path));
        let mut has_hit = false;
        for (path, node) in &search.found {
            let node = if has_hit { writer.current(path, *node) } else { *node };
            has_hit |= writer.overwrite(path, node).map_err(|error| writer.locate(error, path))?;
        }
        for gap in search.gaps.iter_mut().filter(|_| self.options.creates) {
            if has_hit {
                gap.node = writer.current(&gap.path, gap.node);
            }
            has_hit |= writer.create(route, gap).map_err(|error| writer.locate(error, &gap.path))?;
        }
        let reason = || match search.found.first() {
            None => search.explain(writer.package, writer.id),
            Some((path, _)) => {
                let hint = "`create: true` appends it to a list, and `optional: true` skips the resource";
                writer.locate(
                    Diagnostic::new(format!("{} has no text with {}", route.path, self.options.describe())).hint(hint),
                    path,
                )
            }
        };
        Ok(if has_hit { Ok(()) } else { Err(wants_reason.then(reason)) })
    }

    fn selected(&self, package: &Package, report: &mut Report) -> Vec<ResourceId> {
        let mut ids = package.select(&self.select);
        if ids.is_empty() {
            report.warn(self.select.explain_miss(package, "the target").caused_by(&self.site));
            return ids;
        }
        ids.retain(|&id| {
            let mut half_matched = None;
            for (site, selector) in &self.reject {
                match (selector.matches_identity(package, id), selector.matches_metadata(package, id)) {
                    (Some(true), Some(true) | None) | (None, Some(true)) => return false,
                    (Some(true), _) | (_, Some(true)) => half_matched = Some(site),
                    _ => {}
                }
            }
            if let Some(site) = half_matched {
                let warning = site.error("this resource is not rejected, since only some of the entry's fields hold; kustomize would have rejected it");
                report.warn(warning.hint("to reject by either, give the labels or annotations an entry of their own").about(package, id));
            }
            true
        });
        if ids.is_empty() {
            report.warn(
                self.site.error(format!("the target ({}) selects no resource that `reject` lets through", self.select)),
            );
        }
        ids
    }
}
