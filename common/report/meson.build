core_sources += files(
  'json.c', 'junit.c', 'markdown.c', 'phrases.c', 'report.c',
)
