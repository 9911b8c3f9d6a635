core_sources += files('advice.c', 'settings.c', 'trial.c', 'tuning.c')
