prow_ignored:
  small: &small
    requests: {cpu: 500m, memory: 512Mi}
    limits: {cpu: 500m, memory: 512Mi}

presubmits:
  acme/infra:
  - name: pull-infra-plimsoll
    always_run: true
    annotations:
      team: infra
    spec:
      containers:
      - image: registry.example/ci/plimsoll:0.1.0
        command: [plimsoll, check, --strict]
        resources: *small

periodics:
- name: ci-infra-prune-images
  interval: 24h
  cluster: trusted
  extra_refs:
  - {org: acme, repo: infra, base_ref: main}
  labels:
    preset-registry-push: "true"
  annotations:
    team: infra
  spec:
    serviceAccountName: publisher
    containers:
    - image: registry.example/ci/image-builder:v7
      command: [./prune-images.sh]
      resources: *small
