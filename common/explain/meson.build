core_sources += files('account.c', 'causes.c', 'difference.c', 'explanation.c', 'saved.c')
