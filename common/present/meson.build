core_sources += files('coverage.c', 'leaks.c')
core_sources += files('bisect/answer.c', 'bisect/bug_report.c', 'bisect/leak.c')
core_sources += files(
  'compare/findings.c', 'compare/formats.c', 'compare/json.c', 'compare/junit.c',
  'compare/markdown.c', 'compare/phrases.c', 'compare/remarks.c',
)
core_sources += files('explain/account.c', 'explain/difference.c')
core_sources += files(
  'report/canvas.c', 'report/chart.c', 'report/chart_bars.c', 'report/chart_fold.c',
  'report/chart_lines.c', 'report/entries.c', 'report/markup.c', 'report/page.c', 'report/peaks.c',
  'report/section_cases.c', 'report/section_curves.c', 'report/section_explanations.c',
  'report/section_gate.c', 'report/section_leaks.c', 'report/section_peaks.c',
  'report/section_recordings.c', 'report/section_site.c',
)
core_sources += files('recording/json.c', 'recording/overview.c', 'recording/text.c')
core_sources += files(
  'tables/hca_table.c', 'tables/owner_table.c', 'tables/step_table.c', 'tables/summary.c',
)
core_sources += files('tune/advice.c')
