//! Gangway, the API that starts jobs.

use rustc_hash::FxHashMap;

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::ApiClientGcp;
use crate::project::model::choices::CONSUMER_TYPE;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&INVALID_GANGWAY_CLIENT], checks: &[Check::Project(check)] };

static INVALID_GANGWAY_CLIENT: Rule = Rule {
    name: "invalid-gangway-client",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A Gangway client is listed twice, or is incomplete. Each needs a `gcp` block with the type `PROJECT` \
        and a project number, and at least one job filter, each with a `tenant_id`.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut projects = FxHashMap::default();
    for (index, client) in cx.config.gangway.allowed_api_clients.iter().enumerate() {
        let at = cx.config_at("gangway.allowed_api_clients").item(index);
        let number_at = at.path("gcp.endpoint_api_consumer_number");
        match &client.gcp {
            None => {
                _ = out
                    .add(&INVALID_GANGWAY_CLIENT, &at, "this client has no identity")
                    .lacks(["gcp"])
                    .help("add a `gcp` block")
            }
            Some(gcp) => {
                consumer(gcp, &at.get("gcp"), out);
                let number = &gcp.endpoint_api_consumer_number;
                if let Some(first) = projects.insert(number, number_at.clone()).filter(|_| !number.is_empty()) {
                    out.add(&INVALID_GANGWAY_CLIENT, number_at, format!("the project `{number}` is listed twice"))
                        .label(first, "the other client")
                        .help("merge their job filters");
                }
            }
        }
        let filters_at = at.get("allowed_jobs_filters");
        if client.allowed_jobs_filters.is_empty() {
            out.add(&INVALID_GANGWAY_CLIENT, &filters_at, "this client has no job filter")
                .lacks(["allowed_jobs_filters"])
                .help("list the tenants whose jobs it may start under `allowed_jobs_filters`");
        }
        for (index, _) in
            client.allowed_jobs_filters.iter().enumerate().filter(|(_, filter)| filter.tenant_id.is_empty())
        {
            out.add(&INVALID_GANGWAY_CLIENT, filters_at.item(index).get("tenant_id"), "this job filter has no tenant")
                .lacks(["tenant_id"])
                .help("set `tenant_id`; jobs that have none belong to `GlobalDefaultID`");
        }
    }
}

fn consumer(gcp: &ApiClientGcp, at: &Place, out: &mut Findings) {
    if gcp.endpoint_api_consumer_type != CONSUMER_TYPE {
        out.add(
            &INVALID_GANGWAY_CLIENT,
            at.get("endpoint_api_consumer_type"),
            "`endpoint_api_consumer_type` must be `PROJECT`",
        )
        .lacks(["endpoint_api_consumer_type"]);
    }
    let number = &gcp.endpoint_api_consumer_number;
    if number.is_empty() || !number.bytes().all(|byte| byte.is_ascii_digit()) {
        out.add(
            &INVALID_GANGWAY_CLIENT,
            at.get("endpoint_api_consumer_number"),
            "`endpoint_api_consumer_number` must be digits",
        )
        .lacks(["endpoint_api_consumer_number"])
        .help("give the project's number, in quotes, not its id");
    }
}
