use proptest::prelude::*;

use super::{Engine, STACK_BYTES};
use crate::project::model::Subjects;

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

#[test]
fn mistakes_are_found_before_any_job_is_seen() {
    let table = [
        ("job.clustr == 'a'", "clustr", "did you mean `cluster`?"),
        ("job.spec.containers.all(c, c.imag != '')", "imag", "did you mean `image`?"),
        ("job.spec.volumes.map(v, v.secret).all(s, s.name == '')", "name", "no field `name`"),
        ("has(job.Hidden)", "Hidden", "did you mean `hidden`?"),
        ("'é' != '' && cluster == 'a'", "cluster", "did you mean `job.cluster`?"),
        ("kind in ['periodic', 'presubmits']", "'presubmits'", "never `presubmits`"),
        ("job.labels['a'] == true", "==", "`string` and `bool`"),
        ("job.spec != null", "null", "has("),
        ("job.spec.containers.image == ''", "image", "iterate over its items"),
        ("job.spec.containers[0].resources.limits.cpu < 7", "<", "quantity("),
        ("duration(job.interval) < 3", "<", "duration("),
        ("job.name.startswith('a')", "startswith", "did you mean `startsWith`?"),
        ("runsOn('main')", "runsOn", "cannot be called like this"),
        ("job.name.matches('(')", "'('", "not a regex"),
        ("quantity('2GB') > 1", "'2GB'", "not a quantity"),
        ("duration('1d') > duration('1h')", "'1d'", "not a duration"),
        ("job.name", "job.name", "not `true` or `false`"),
        ("job.hidden and job.optional", "and", "`&&`"),
        ("config.plank.max_concurency > 0", "max_concurency", "did you mean `max_concurrency`?"),
        ("size(config.periodics) > 0", "periodics", "no field `periodics`"),
        ("job.cluster in constants.clusters", "constants", "has no `constants`"),
        ("preset.labels == {}", "preset", "with this `for`"),
        ("jobs['a'].all(j, j.job.clustr == '')", "clustr", "did you mean `cluster`?"),
        ("job.branches.sum() > 0", "sum", "cannot be called like this"),
        ("job.hidden &&", "job.hidden &&", "ends too early"),
    ];
    on_large_stack(|| {
        let engine = Engine::new(&Default::default());
        for (text, place, said) in table {
            let problem =
                engine.compile(text, Subjects::Jobs, false).err().unwrap_or_else(|| panic!("{text} compiles"));
            assert_eq!(&text[problem.range.clone()], place, "{problem:?}");
            assert!(format!("{} {:?}", problem.message, problem.help).contains(said), "{problem:?}");
        }
    });
}

#[test]
fn huge_expressions_are_refused() {
    let texts = [
        format!("{}true{}", "(".repeat(4000), ")".repeat(4000)),
        "[".repeat(8000),
        format!("1{} > 0", "+1".repeat(4000)),
        format!("job{}", ".a".repeat(4000)),
        format!("{}true", "true?true:".repeat(800)),
        format!("true{}", " ".repeat(9000)),
    ];
    on_large_stack(|| {
        let engine = Engine::new(&Default::default());
        texts.iter().for_each(|text| assert!(engine.compile(text, Subjects::Jobs, false).is_err(), "{}", &text[..20]));
    });
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]
    #[test]
    fn a_problem_points_into_its_text(
        texts in prop::collection::vec(r#"(job|\.name|\.all\(|has\(|in|&&|==|[-()\[\]{}.,:?!'"\\é1a \n]){0,10}"#, 20)
    ) {
        on_large_stack(|| {
            let engine = Engine::new(&Default::default());
            for text in &texts {
                let range = engine.compile(text, Subjects::Jobs, false).err().map_or(0..0, |problem| problem.range);
                assert!(text.get(range).is_some(), "{text:?}");
            }
        });
    }
}
