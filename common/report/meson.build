core_sources += files(
  'chart.c', 'chart_bars.c', 'chart_frames.c', 'chart_plot.c', 'groups.c', 'page.c',
  'page_parts.c',
  'section_cases.c', 'section_curves.c', 'section_gate.c',
  'section_leaks.c', 'section_peaks.c', 'section_recordings.c',
)
