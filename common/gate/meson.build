core_sources += files(
  'blame_steps.c', 'catalog.c', 'comparison.c', 'findings.c', 'formats.c', 'job_circumstances.c',
  'job_comparison.c', 'job_findings.c', 'json.c', 'judge_case.c', 'judge_metric.c',
  'judge_pair.c', 'judgement.c', 'rules.c', 'rules_input.c',
)
