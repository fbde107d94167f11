- id: proofbook-guard
  name: proofbook guard
  description: Refuses staged secrets under .roll, and staged pictures unless the repository is private.
  entry: proofbook guard
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
