# Each asset becomes a macro that lists its lines as C strings.
page_assets = configuration_data()
foreach name : ['chart.css', 'page.css', 'save.js']
  text = import('fs').read(name).replace('\\', '\\\\').replace('"', '\\"')
  page_assets.set(name.underscorify().to_upper(), '"' + text.replace('\n', '", "') + '"')
endforeach
configure_file(output: 'assets.h', configuration: page_assets)

core_sources += files(
  'canvas.c', 'chart.c', 'chart_bars.c', 'chart_lines.c', 'entries.c', 'lines.c', 'markup.c',
  'page.c', 'peaks.c', 'section_cases.c', 'section_curves.c', 'section_explanations.c',
  'section_gate.c', 'section_leaks.c', 'section_peaks.c', 'section_site.c',
)
