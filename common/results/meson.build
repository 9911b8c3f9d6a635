core_sources += files(
  'figures.c', 'levels.c', 'output.c', 'results.c', 'resume.c', 'row.c', 'seal.c', 'tally.c',
)
core_sources += files('csv/csv.c', 'csv/lines.c', 'csv/number.c', 'csv/reader.c')
