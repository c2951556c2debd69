use crate::support::pages::{self, Tools};

#[test]
fn every_example_that_needs_other_tools_does_what_its_page_says() {
    let commands: usize = pages::all().iter().map(|page| pages::check(page, Tools::All)).sum();
    assert!(commands > 0);
}
