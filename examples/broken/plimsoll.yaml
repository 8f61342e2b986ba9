config: config.yaml
jobs: jobs
