core_sources += files(
  'bisection.c', 'bug_report.c', 'candidates.c', 'finding.c', 'history.c', 'pair_findings.c',
  'record.c', 'search.c', 'verdict.c',
)
