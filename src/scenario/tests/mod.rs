use super::*;

const SAMPLE: &str = include_str!("sample.yaml");

#[test]
fn the_sample_resolves_in_each_variant() {
    let scenario = Scenario::parse("sample.yaml", SAMPLE).unwrap();
    let steps = |name: &String| scenario.resolve(name, &Overrides::default()).unwrap().plan.steps.len();
    assert_eq!(scenario.variants().iter().map(steps).collect::<Vec<_>>(), [4, 5]);
}
