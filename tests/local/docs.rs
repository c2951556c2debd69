use crate::support::pages::{self, Tools};
use crate::support::read;

#[test]
fn every_example_does_what_its_page_says() {
    let commands: usize = pages::all().iter().map(|page| pages::check(page, Tools::OursOnly)).sum();
    assert!(commands > 0);
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages::all() {
        let text = read(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://") && !target.contains(' ')) {
            assert!(page.parent().unwrap().join(target).exists(), "{}: {target}", page.display());
        }
    }
}
