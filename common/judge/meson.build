core_sources += files('causes.c', 'growth.c', 'leaks.c', 'trend.c')
core_sources += files(
  'gate/blame_steps.c', 'gate/catalog.c', 'gate/comparison.c', 'gate/judge_budgets.c',
  'gate/judge_case.c', 'gate/judge_metric.c', 'gate/judgement.c', 'gate/rules.c',
  'gate/rules_input.c',
)
core_sources += files('gate/judge_leaks.c', 'gate/judge_unmeasured.c')
