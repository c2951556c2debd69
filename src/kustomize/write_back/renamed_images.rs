//! The names that `images` entries replace, by which people go on calling an image.

use std::path::Path;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::read_kustomization;
use crate::krm::Image;
use crate::kustomize::Builder;

/// Returns each name that an entry of the overlay or of its bases replaces, with each name that it leads to.
pub fn renamed_images(builder: &Builder, folder: &Path) -> Vec<(SmolStr, SmolStr)> {
    let files = &*builder.options().file_system;
    let mut renames: Vec<(SmolStr, SmolStr)> = Vec::new();
    let (mut pending, mut seen) = (vec![folder.to_path_buf()], FxHashSet::default());
    while let Some(folder) = pending.pop() {
        let Some(model) = read_kustomization(builder, &folder) else { continue };
        let names = model.images.iter().map(|entry| [&entry.name, &entry.new_name].map(|it| Image::split(it).name));
        renames.extend(
            names.filter(|[old, new]| !new.is_empty() && old != new).map(|[old, new]| (old.into(), new.into())),
        );
        let included = model.resources.iter().chain(&model.components);
        let folders = included.map(|path| folder.join(&**path)).filter(|path| files.is_dir(path));
        pending.extend(folders.filter_map(|path| files.canonicalize(&path).ok()).filter(|it| seen.insert(it.clone())));
    }
    let direct = renames.clone();
    let mut known: FxHashSet<_> = renames.iter().cloned().collect();
    let mut next = 0;
    while let Some((first, last)) = renames.get(next).cloned() {
        let further = direct.iter().filter(|(old, _)| *old == last).map(|(_, new)| (first.clone(), new.clone()));
        renames.extend(further.filter(|pair| known.insert(pair.clone())));
        next += 1;
    }
    renames
}
