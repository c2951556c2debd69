use crate::support::pages::{self, Tools};
use crate::support::{project, read};

#[test]
fn every_example_does_what_its_page_says() {
    let commands: usize = pages::all().iter().map(|page| pages::check(page, Tools::OursOnly)).sum();
    assert!(commands > 0);
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    for page in pages::all() {
        for link in links(&read(&page)) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            assert!(file.exists(), "{}: {link}", page.display());
            assert!(heading.is_empty() || anchors(&read(file)).any(|it| it == heading), "{}: {link}", page.display());
        }
    }
}

#[test]
fn the_index_lists_every_page_of_the_manual() {
    let docs = project().join("docs");
    let index = read(docs.join("README.md"));
    for page in pages::all() {
        let Ok(name) = page.strip_prefix(&docs).map(|name| name.to_str().unwrap()) else { continue };
        assert!(name == "README.md" || links(&index).any(|link| link == name), "docs/README.md lacks {name}");
    }
}

/// The links of a page to files of the project.
fn links(page: &str) -> impl Iterator<Item = &str> {
    let targets = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    targets.filter(|target| !target.contains("://") && !target.contains(' '))
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    page.lines().filter(|line| line.starts_with('#')).map(|line| {
        let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&letter| letter.is_alphanumeric() || letter == '-' || letter == '_').collect()
    })
}
