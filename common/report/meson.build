core_sources += files(
  'canvas.c', 'chart.c', 'chart_bars.c', 'chart_lines.c', 'entries.c',
  'page.c', 'page_parts.c', 'section_cases.c', 'section_curves.c', 'section_explanations.c',
  'section_gate.c', 'section_leaks.c', 'section_peaks.c', 'section_recordings.c',
)
