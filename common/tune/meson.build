core_sources += files('advice.c', 'settings.c', 'trial.c', 'tuning.c')

# The table is compiled in, as a string per line.
table = import('fs').read('settings.yaml').replace('\\', '\\\\').replace('"', '\\"')
configure_file(
  output: 'shipped_settings.h',
  configuration: {'SHIPPED_SETTINGS': '"' + '", \\\n"'.join(table.split('\n')) + '"'},
)
