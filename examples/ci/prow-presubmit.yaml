# A Prow job that checks the repository which holds Prow's configuration.
presubmits:
  acme/infra:
  - name: pull-infra-plimsoll
    always_run: true
    decorate: true
    spec:
      containers:
      - image: registry.example/ci/plimsoll:0.1.0 # built from plimsoll's Dockerfile
        command: [sh, -c]
        args:
        - |
          plimsoll report --format html > "$ARTIFACTS/report.html"
          plimsoll diff "$PULL_BASE_SHA"
          plimsoll check --strict
