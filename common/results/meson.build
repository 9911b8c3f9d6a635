core_sources += files(
  'closing.c', 'csv.c', 'header.c', 'levels.c', 'lines.c', 'mangling.c', 'metric.c', 'number.c',
  'output.c', 'reader.c', 'results.c', 'resume.c', 'row.c', 'seal.c',
)
