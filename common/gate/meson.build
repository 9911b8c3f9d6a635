core_sources += files(
  'blame_circumstances.c', 'blame_steps.c', 'catalog.c', 'comparison.c', 'judge_budgets.c',
  'judge_case.c', 'judge_metric.c', 'judgement.c', 'rules.c', 'rules_input.c',
)
