core_sources += files('advice.c', 'settings.c', 'tuning.c')
