//! Which item of a returned list keeps a marker, and what is reported when none does.

use super::{TestPackage, config_map, yaml};

/// Items are parted by commas, and `!` stands for a marker.
fn list(items: &str) -> String {
    let items: String = items.split(',').map(|item| format!("- {item}\n")).collect();
    config_map("map", &format!("args:\n{}", items.replace('!', " # kpt-set: ${x}")))
}

/// A function that drops comments returns `after`. Returns whether there was a warning.
#[track_caller]
fn warns(before: &str, after: &str) -> bool {
    let package = TestPackage::with(&[("pkg/map.yaml", &list(before))]);
    let messages = package.render_items(|items| items[0]["args"] = yaml(&list(after))["args"].clone()).ok().messages;
    assert_eq!(package.read("pkg/map.yaml"), list(after));
    messages.contains("warning: this item goes with its marker")
}

#[test]
fn a_marker_stays_with_the_value_of_its_flag() {
    for (before, after) in [
        ("--port,80!", "--port,8080!,--public-port,80"),
        ("--port,80!", "--public-port,80,--port,8080!"),
        ("--port=80!", "--public-port=80,--port=8080!"),
        ("--host,db!", "--host,db2!,-v"),
        ("--host,db!", "--hostname,db!"),
        ("--offset,-1!", "--offset,-2!,--limit,-1"),
        ("-e,A=1!,-e,B=1", "-e,N=1,-e,A=2!,-e,B=1"),
        ("-e,a,-e,b!", "-e,a,-e,c!,-v"),
        ("--set=a=1!", "--set=b=1,--set=a=2!"),
        ("-v,file!", "-v,-q,file!"),
        ("-v,file!", "-v,other,file!"),
        ("file!", "-v,file!"),
        ("-Xmx1g!,app.Main", "-Xmx2g!,app.Main"),
        ("a!,b", "b"),
    ] {
        assert!(!warns(before, after), "{after}");
    }
}

#[test]
fn a_marker_that_no_new_item_plainly_owns_goes_with_a_warning() {
    for (before, after) in [
        ("--host,db!", "--user,bob"),
        ("--host=db!", "--user=bob"),
        ("--from,db:1!", "--to,db:2"),
        ("--port,80!", "--port=8080,--public-port,80,-v"),
        ("-e,a!,-e,b", "-e,b,-e,c"),
        ("-e,A=1!,-e,B=1", "-e,C=1,-e,B=1"),
        ("port: 80!", "port: 81,port: 90"),
    ] {
        assert!(warns(before, after), "{after}");
    }
}

#[test]
fn a_function_that_keeps_comments_and_a_list_with_aliases_are_no_different() {
    let package = TestPackage::with(&[("pkg/map.yaml", &list("--port,80!"))]);
    let edit = |sent: String| sent.replace("80 # kpt-set: ${x}", "8080 # kpt-set: ${x}\n  - --public-port\n  - 80");
    package.render_text(edit).ok();
    assert_eq!(package.read("pkg/map.yaml"), list("--port,8080!,--public-port,80"));

    package.write("pkg/map.yaml", list("--host,db!"));
    let messages = package.render_text(|sent| sent.replace("--host", "--user").replace("db #", "bob #")).ok().messages;
    assert!(messages.contains("warning: this item goes with its marker"), "{messages}");
    assert_eq!(package.read("pkg/map.yaml"), list("--user,bob"));

    let shared = |items| list(items).replace("args:", "args: &args") + "more: *args\n";
    package.write("pkg/map.yaml", shared("--port,80!"));
    let new = yaml("[--public-port, 80, --port, 80]");
    package
        .render_items(|items| {
            for key in ["args", "more"] {
                items[0][key] = new.clone();
            }
        })
        .ok();
    assert_eq!(package.read("pkg/map.yaml"), shared("--public-port,80,--port,80!"));
}
