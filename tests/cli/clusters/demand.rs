use super::*;

#[test]
fn the_worst_case_takes_the_largest_runs_that_every_limit_allows() {
    let presubmit = |name: &str, fields: &str, cpu: u8| {
        let job = job(name, "", &format!("resources: {{requests: {{cpu: {cpu}}}}}"));
        format!("  {}", job.replace("interval: 1h", fields))
    };
    let repo = cluster(&[job("nightly", "", "resources: {requests: {cpu: 100}}")], &[]);
    repo.append("jobs/a.yaml", "presubmits:\n  acme/widgets:\n");
    repo.append("jobs/a.yaml", &presubmit("small", "job_queue_name: lab", 1));
    repo.append("jobs/a.yaml", &presubmit("large", "job_queue_name: lab, max_concurrency: 2", 10));
    repo.append("jobs/a.yaml", &presubmit("free", "always_run: true", 4));
    repo.replace("config.yaml", "plank:", "plank:\n  job_queue_capacities: {lab: 5}");
    let demand = |id: &str| {
        let node = reported(&repo, id);
        (node["cpu"]["demand"].as_f64().unwrap(), node["unlimited_jobs"].as_u64().unwrap_or_default())
    };
    assert_eq!(demand("queue/lab"), (2.0 * 10.0 + 3.0, 0));
    assert_eq!(demand("cluster/default"), (100.0 + 23.0 + 4.0, 1));
    repo.replace("config.yaml", "plank:", "plank:\n  max_concurrency: 6");
    assert_eq!(demand("cluster/default"), (100.0 + 2.0 * 10.0 + 3.0 * 4.0, 0));
}
