//! Finds a function of Cluster API by its name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{addresses, arithmetic, digests, words};
use crate::diagnostic::inline_suggestion;
use crate::go::template::functions::call::{ANY, Call, Function};
use crate::go::template::functions::{numbers, printing, table};
use crate::go::template::{Datum, Result};

/// The functions that `ApplyPatches` has from Helm, and that Cluster API lacks.
const HELM: [&str; 5] = ["toYaml", "fromYaml", "fromYamlArray", "fromJsonArray", "required"];
/// The `must` variants that sprig has.
const MUST: &str = "mustAppend mustChunk mustCompact mustDeepCopy mustFirst mustFromJson mustHas mustInitial mustLast \
    mustMerge mustMergeOverwrite mustPrepend mustRegexFind mustRegexFindAll mustRegexMatch mustRegexReplaceAll \
    mustRegexReplaceAllLiteral mustRegexSplit mustRest mustReverse mustSlice mustToJson mustToPrettyJson mustToRawJson \
    mustUniq mustWithout";
/// Sprig's aliases, each with the function that it stands for.
const OTHER_NAMES: [(&str, &str); 9] = [
    ("push", "append"),
    ("mustPush", "append"),
    ("trimall", "trimAll"),
    ("biggest", "max"),
    ("osBase", "base"),
    ("osDir", "dir"),
    ("osClean", "clean"),
    ("osExt", "ext"),
    ("osIsAbs", "isAbs"),
];
/// The functions that Cluster API admits but Inlay does not run. They draw random numbers, or work on times, keys or
/// Go's functions.
const UNRUNNABLE: &str = "ago durationRound must_date_modify mustDateModify toDate mustToDate unixEpoch shuffle randInt \
    bcrypt htpasswd derivePassword encryptAES decryptAES genPrivateKey buildCustomCert genCA genCAWithKey \
    genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey call";
static CANNOT_RUN: Function = Function("the function", 0..=ANY, |_| {
    Err("Cluster API has it, but Inlay does not run it; docs/reference/cluster.md lists these".into())
});

const FUNCTIONS: &[Function] = &[
    Function("hello", 0..=0, |call| call.new_text("Hello!")),
    Function("typeOf", 1..=1, |call| call.new_text(printing::go_type(&call.args[0]))),
    Function("typeIs", 2..=2, |call| Ok(Datum::Bool(call.text(0)? == printing::go_type(&call.args[1])))),
    Function("typeIsLike", 2..=2, |call| {
        let name = printing::go_type(&call.args[1]);
        Ok(Datum::Bool([name, name.trim_start_matches('*')].contains(&call.text(0)?)))
    }),
    Function("slice", 1..=3, slice),
];

/// Sprig's `slice`, which takes the place of Go's and cuts only lists.
fn slice(call: &Call) -> Result<Datum> {
    let items = call.list(0)?;
    let bound = |index: usize, otherwise: usize| match call.args.get(index) {
        Some(arg) => Result::Ok(usize::try_from(numbers::to_int(call, arg)?).unwrap_or(usize::MAX)),
        None => Ok(otherwise),
    };
    if items.is_empty() {
        return Ok(Datum::nothing());
    }
    call.new_list(items.get(bound(1, 0)?..bound(2, items.len())?).ok_or("the slice is outside the list")?)
}

static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
    let shared = table::names().filter(|name| !HELM.contains(name)).filter_map(|name| table::find(name).ok());
    let own = [FUNCTIONS, addresses::FUNCTIONS, arithmetic::FUNCTIONS, digests::FUNCTIONS, words::FUNCTIONS];
    let mut all: FxHashMap<_, _> =
        shared.chain(own.into_iter().flatten()).map(|function| (function.0, function)).collect();
    let must = MUST.split(' ').map(|name| (name, table::without_must(name)));
    for (name, same) in must.chain(OTHER_NAMES.map(|(name, same)| (name, same.into()))) {
        if let Some(&function) = all.get(&*same) {
            all.insert(name, function);
        }
    }
    all.extend(UNRUNNABLE.split(' ').map(|name| (name, &CANNOT_RUN)));
    all
});

pub fn names() -> impl Iterator<Item = &'static str> {
    BY_NAME.keys().copied()
}

pub fn find(name: &str) -> Result<&'static Function> {
    BY_NAME.get(name).copied().ok_or_else(|| match name {
        "toYaml" => "Cluster API has no function `toYaml`, which is Helm's; `toJson` gives the same value".into(),
        _ if HELM.contains(&name) => format!("Cluster API has no function `{name}`, which is Helm's; do without it"),
        _ => format!(
            "Cluster API has no function `{name}`{}; it has Go's, and those of sprig that read no clock or \
             environment, and a variable is written `.{name}`",
            inline_suggestion(name, names())
        ),
    })
}
