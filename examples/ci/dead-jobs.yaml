# A Prow job that lists, once a week, the jobs whose branch, watched paths or script no longer exist.
periodics:
- name: ci-infra-dead-jobs
  cron: "0 6 * * 1"
  decorate: true
  extra_refs:
  - {org: acme, repo: infra, base_ref: main}
  spec:
    containers:
    - image: registry.example/ci/plimsoll:0.1.0 # built from plimsoll's Dockerfile
      command: [sh, -ec]
      args:
      - |
        for repo in $(plimsoll jobs | awk 'NR > 1 && $3 != "-" { print $3 }' | sort -u); do
          git clone --quiet --bare --depth 1 --no-single-branch "https://git.example/$repo" "/tmp/src/$repo"
        done
        plimsoll check --strict --no-baseline --checkouts '/tmp/src/{org}/{repo}' --rule unusable-checkout \
          --rule absent-branch --rule unmatched-changes --rule absent-script --rule absent-make-target
