- id: handrail
  name: handrail check
  description: Refuse protected files, and security patterns in the lines that a commit adds.
  entry: handrail check --staged --
  language: python
  require_serial: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"

- id: handrail-files
  name: handrail check (whole files)
  description: The same rules on every line of each file, for `pre-commit run --all-files` and CI.
  entry: handrail check --
  language: python
  require_serial: true
