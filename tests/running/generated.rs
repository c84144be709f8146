//! The generator draws on all that a scenario can say.

use std::collections::BTreeSet;

use serde_json::Value;
use volsim::internal::model::settings::ProfileKind;
use volsim::internal::scenario::{Overrides, Scenario, schema};

use super::generator;

/// The scenarios that the property tests run.
pub const SEEDS: std::ops::Range<u64> = 0..400;

/// Every field, anywhere in `value`, with each text that it holds.
fn collect(field: &str, value: &Value, found: &mut BTreeSet<(String, String)>) {
    match value {
        Value::Object(fields) => {
            for (name, value) in fields {
                collect(name, value, found);
            }
        }
        Value::Array(values) => {
            for value in values {
                collect(field, value, found);
            }
        }
        Value::String(text) => {
            found.insert((field.to_owned(), text.clone()));
        }
        _ => {}
    }
}

/// The words that the schema allows in a field of some step.
fn words_of(field: &str) -> Vec<String> {
    let schema = schema();
    let step = &schema["definitions"]["step"];
    let of_actions = step["allOf"].as_array().unwrap().iter();
    let words: Vec<_> = of_actions
        .map(|action| &action["then"])
        .chain([step])
        .filter_map(|part| part["properties"][field]["enum"].as_array())
        .flatten()
        .map(|word| word.as_str().unwrap().to_owned())
        .collect();
    assert!(!words.is_empty(), "the schema has no words for `{field}`");
    words
}

#[test]
fn the_generator_draws_every_step_fault_profile_and_release() {
    let mut drawn = BTreeSet::new();
    for seed in SEEDS {
        let documents = generator::scenario(seed);
        let scenario = Scenario::from_documents(&documents);
        let resolved = scenario.and_then(|own| own.resolve("base", &Overrides::default()));
        if let Err(error) = resolved {
            panic!("seed {seed}: {error}");
        }
        collect("", &documents.into(), &mut drawn);
    }
    let mut wanted = Vec::new();
    for field in ["do", "call", "result", "process", "health"] {
        wanted.extend(
            words_of(field)
                .into_iter()
                .map(|word| (field.to_owned(), word)),
        );
    }
    for (field, kind) in [
        ("storage", ProfileKind::Storage),
        ("kernel", ProfileKind::Kernel),
        ("strategies", ProfileKind::Strategy),
    ] {
        wanted.extend(kind.names().map(|name| (field.to_owned(), name.to_owned())));
    }
    wanted.extend((2..=36).map(|minor| ("kubernetes".to_owned(), format!("1.{minor}"))));
    wanted.retain(|pair| !drawn.contains(pair));
    assert!(wanted.is_empty(), "never drawn: {wanted:?}");
}
